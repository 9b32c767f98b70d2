# SPDX-License-Identifier: GPL-2.0-only
"""Paths that last only a few steps of the clock, in made-up recordings."""
import html
import json
import random
import re
from functools import partial

import pytest

from harness import export, report, run
from made_up import gate, rows, series, text, write_runs

STEP_NS = 40
PROBE_NS = 50


@pytest.fixture
def side(tmp_path):
    return partial(write_runs, tmp_path, clock_step_ns=STEP_NS)


def timed(path, net_ns, count=4000, phases=None, **more):
    """What the clock reads. By default, starts spread evenly over a step."""
    readings = [(phase % STEP_NS + PROBE_NS + net_ns) // STEP_NS * STEP_NS
                for phase in phases or range(count)]
    return series(path, readings, **{"probe_ns": PROBE_NS,
                                     "probe_margin_ns": 2, **more})


def report_of(folder, *options):
    return report(folder / "0.json", *options)


def test_one_note_has_the_step_the_paths_and_their_means(side):
    folder = side("a", [[timed("append", 23), timed("slot_store", 97),
                         timed("node_store", 60, count=99),
                         timed("split", 900)]])
    note = ("The clock's step (40ns) is too coarse for the percentiles of "
            "some paths. Go by their net means, with 95% margins: append "
            "(vma) 23ns +/- 3ns, slot_store (vma) 97ns +/- 3ns. Too few were "
            "timed for a mean (it takes 100): node_store (vma).")
    assert report_of(folder).count(note) == 1
    assert html.unescape(export("html", folder / "0.json")).count(note) == 1
    assert "net mean 23ns, p50 30ns?" in report_of(folder, "--full")


@pytest.mark.parametrize("step, net_ns, is_coarse", [
    (40, 159, True), (40, 160, False), (1, 2, False), (0, 2, False)])
def test_the_rule_is_a_net_median_under_four_steps(side, step, net_ns,
                                                   is_coarse):
    folder = side("a", [[series("append", [PROBE_NS + net_ns] * 200,
                                probe_ns=PROBE_NS)]], clock_step_ns=step)
    assert ("too coarse" in report_of(folder)) == is_coarse


def test_the_margin_holds_the_truth(side):
    chance = random.Random(1)
    truths = {f"path{ns}": ns for ns in range(20, 120)}
    shown = report_of(side("a", [[
        timed(path, ns, phases=chance.choices(range(STEP_NS), k=150),
              probe_margin_ns=1) for path, ns in truths.items()]]))
    found = re.findall(r"(path\d+) \(vma\) (\d+)ns \+/- (\d+)ns", shown)
    assert len(found) >= 95
    assert sum(abs(int(mean) - truths[path]) > int(margin)
               for path, mean, margin in found) <= 5


@pytest.mark.parametrize("path, words", [
    (timed("append", 2), "append (vma) under 5ns."),
    # A loop in time with the clock: every start has the same phase.
    (timed("append", 97, phases=[0] * 500), "70ns +/- 41ns."),
    # An older recording, whose probe's cost is a whole number of steps.
    (timed("append", 97, probe_ns=40, probe_margin_ns=0), "107ns +/- 41ns."),
])
def test_a_mean_claims_no_more_than_is_known(side, path, words):
    assert words in report_of(side("a", [[path]]))


@pytest.mark.parametrize("margins, merged", [((2, 5), 5), ((2, 0), None)])
def test_a_sum_has_the_widest_margin(side, tmp_path, margins, merged):
    folder = side("a", [[timed("append", 30, probe_margin_ns=margin)]
                        for margin in margins],
                  each=[{"started": 1}, {"started": 2}])
    run("merge", "-o", tmp_path / "sum.json", folder, check=True)
    saved, = json.loads((tmp_path / "sum.json").read_text())["series"]
    assert saved.get("probe_margin_ns") == merged


@pytest.mark.parametrize("base, new, p50, mean", [
    (89, 91, "unsure", "unsure"),  # p50 moves by a step, from 120 to 160
    (92, 125, "unsure", "higher"),  # and here not at all
    (89, 170, "higher", "higher"),
    (2000, 2000, "same", "same"),
])
def test_one_step_of_a_percentile_is_no_change(side, base, new, p50, mean):
    both = [side(name, [[timed("append", ns)]] * 9)
            for name, ns in (("a", base), ("b", new))]
    table = rows(*both)
    assert table["append", "p50_ns"]["verdict"] == p50
    assert table["append", "net_mean_ns"]["verdict"] == mean
    assert ("within one step" in text("--full", *both)) == (p50 == "unsure")
    assert (gate(*both).returncode == 1) == (mean == "higher")
