# SPDX-License-Identifier: GPL-2.0-only
"""What stands out in a sweep, and two sweeps compared layout by layout."""
import json
import random
import re

import numpy
import pytest
from scipy.stats import binomtest

from guests import ONLY_LATEST, in_guest
from harness import run
from made_up import (finding, gate, headline_change, profile, rows, series,
                     text, write_runs)

USUAL = [series("node_store", [100] * 200), series("slot_store", [50] * 100)]
AT_AN_EDGE = [series("node_store", [100] * 100),
              series("spanning", [900] * 200)]
COSTS = [10000 + 700 * layout for layout in range(24)]


def sweep(parent, name, costs, at_an_edge=(), clock="instructions", times=1):
    """`times` runs of each layout, or as many as `costs` has for it."""
    runs = [{"layout": layout, "untraced_ns": round(cost),
             "series": AT_AN_EDGE if layout in at_an_edge else USUAL}
            for layout, each in enumerate(costs)
            for cost in (each if isinstance(each, list) else [each] * times)]
    return write_runs(parent, name, [[]] * len(runs), runs, clock=clock)


def scaled(factor):
    return [cost * factor(layout) for layout, cost in enumerate(COSTS)]


@pytest.mark.parametrize("clock, slower, status", [
    ("native", lambda layout: 1.06, 1),
    ("native", lambda layout: 2 if layout % 8 == 0 else 1, 125),
    ("instructions", lambda layout: 2 if layout % 8 == 0 else 1, 1),
    ("instructions", lambda layout: 1.002, 0),
])
def test_sweeps_are_compared_layout_by_layout(tmp_path, clock, slower, status):
    costs = [round(cost) for cost in scaled(slower)]
    sides = (sweep(tmp_path, "a", COSTS, clock=clock),
             sweep(tmp_path, "b", costs, clock=clock))
    row = rows(*sides)["all", "untraced_ns"]
    assert float(row["new"]) == pytest.approx(numpy.mean(costs))
    moved = sum(base != new for base, new in zip(COSTS, costs))
    assert float(row["p_value"]) == pytest.approx(binomtest(0, moved).pvalue)
    assert gate(*sides).returncode == status


@pytest.mark.parametrize("clock", ["instructions", "native"])
@pytest.mark.parametrize("others, verdict", [(1, "unsure"), (1.02, "higher")])
def test_one_layout_fails_no_gate(tmp_path, clock, others, verdict):
    costs = scaled(lambda layout: 200 if layout == 7 else others)
    sides = (sweep(tmp_path, "a", COSTS, clock=clock),
             sweep(tmp_path, "b", costs, clock=clock))
    assert rows(*sides)["all", "untraced_ns"]["verdict"] == verdict
    assert gate(*sides).returncode == 125
    assert (f"without layout 7 the change is {others - 1:+.1%}"
            in finding(*sides))
    if verdict == "higher":
        assert re.match(r"Slower: the workload may take .* "
                        r"\(\+2\.0% without layout 7\)\.", text(*sides))
    assert "3 runs of each layout" in gate(*sides).stderr


def test_one_odd_layout_of_the_base_hides_no_rise(tmp_path):
    sides = (sweep(tmp_path, "a", scaled(lambda n: 200 if n == 7 else 1)),
             sweep(tmp_path, "b", scaled(lambda _: 1.1)))
    assert rows(*sides)["all", "untraced_ns"]["verdict"] == "unsure"
    assert gate(*sides).returncode == 125


@pytest.mark.parametrize("slow_runs, status", [(1, 0), (3, 1)])
def test_three_runs_tell_a_slow_layout_from_an_odd_run(tmp_path, slow_runs,
                                                       status):
    costs = [*COSTS]
    costs[7] = [9 * COSTS[7]] * slow_runs + [COSTS[7]] * (3 - slow_runs)
    assert gate(sweep(tmp_path, "a", COSTS, times=3),
                sweep(tmp_path, "b", costs, times=3)).returncode == status


@pytest.mark.parametrize("layouts", [3, 8])
def test_noisy_sweeps_are_seldom_told_apart(tmp_path, layouts):
    chance = random.Random(layouts)

    def noisy(name):
        return sweep(tmp_path, name,
                     [chance.gauss(10000, 500) for _ in range(layouts)])

    verdicts = [rows(noisy(f"a{n}"), noisy(f"b{n}"))["all", "untraced_ns"]
                ["verdict"] for n in range(100)]
    assert verdicts.count("higher") + verdicts.count("lower") <= 3


def test_one_layouts_profile_decides_nothing(tmp_path):
    sides = [write_runs(tmp_path, name, [USUAL] * 8, [
        {"layout": layout, "profile": profile(
            lookup=odd if layout == 2 else 500, user=500)}
        for layout in range(8)], clock="instructions")
        for name, odd in (("a", 500), ("b", 50000))]
    assert rows(*sides)["all", "tree_cpu_ns"]["verdict"] == "unsure"


def test_rates_are_averaged_as_costs(tmp_path):
    sides = [write_runs(tmp_path, name, [USUAL] * 8, [
        {"layout": layout, "rate": rate} for layout, rate in enumerate(rates)],
        clock="instructions")
        for name, rates in (("a", [100] * 8), ("b", [100] * 6 + [50] * 2))]
    assert headline_change(*sides) == -20
    assert rows(*sides)["all", "rate"]["verdict"] == "lower"


def test_slow_layouts_are_named_with_their_paths(tmp_path):
    costs = [{3: 20000, 10: 19000, 5: 30000}.get(n, 10000) for n in range(12)]
    output = text(sweep(tmp_path, "a", [10000] * 12),
                  sweep(tmp_path, "b", costs, at_an_edge=(3, 10)))
    assert "base: This sweep varied nothing" in output
    assert ("new: 2 of 12 layouts are slow: 3, 10. Layout 3 costs 2.00 times "
            "the usual (20000 against 10000 instructions), as it takes "
            "spanning (67% of its stores, against 0%). Layout 5 costs 3.00 "
            "times the usual (30000 against 10000 instructions) with the "
            "usual paths, so that may be noise.") in output
    assert "The sweeps varied nothing" not in output


def test_engines_are_compared_over_their_layouts(tmp_path):
    def on(engine, stores):
        return [{**each, "engine": engine, "tree": "other"} for each in stores]

    runs = write_runs(tmp_path, "a", [
        on("old", USUAL) + on("new", AT_AN_EDGE if layout < 2 else USUAL)
        for layout in range(8)],
        [{"layout": layout} for layout in range(8)], clock="instructions")
    output = text("--engines", "old,new", runs)
    # A usual layout's stores take 25,000, and the others' 190,000.
    assert "Total store time changed by +165%" in output
    assert "new: 2 of 8 layouts are slow: 0, 1." in output


def test_a_sweep_that_varied_nothing_says_so(tmp_path):
    result = run("sweep", "--layouts", 12, "-o", tmp_path, "--", "true")
    assert result.stdout.startswith("This sweep varied nothing")
    assert "The sweeps varied nothing" in text(tmp_path, tmp_path)


@in_guest("""
maplescope sweep --layouts 18 --op store -o swept -- fixed_time 5 >table
""", boot="icount", **ONLY_LATEST)
def test_a_real_slow_layout_is_found_without_its_rate(job):
    """The benchmark's own figures, in its kept output, give the answer."""
    rates = [int(re.search(r"average:(\d+)", file.read_text())[1])
             for file in sorted(job.folder.glob("swept/*.json"))]
    slow = [layout for layout, rate in enumerate(rates)
            if rate < numpy.median(rates) / 1.3]
    found = " ".join(job.text("table").split())
    assert slow and f"slow: {', '.join(map(str, slow))}. " in found
    layout, times, path = re.search(
        r"Layout (\d+) costs ([\d.]+) times .*?, as it takes (\w+)",
        found).groups()
    assert float(times) == pytest.approx(
        numpy.median(rates) / rates[int(layout)], rel=0.15)
    stores = json.loads((job.folder / f"swept/layout-{int(layout):04}.json")
                        .read_text())["series"]
    assert path in ("split", "spanning") and any(
        each["path"] == path and each["count"] > 100 for each in stores)
