# SPDX-License-Identifier: GPL-2.0-only
"""Net figures below the probe's jitter or the clock's step."""
import csv
import json
from functools import partial

import pytest

from harness import export, ranking, report, run
from made_up import gate, rows, series, text, write_runs

PROBE_NS = 20


@pytest.fixture
def side(tmp_path):
    return partial(write_runs, tmp_path)


def runs_of(jitter=16, runs=3, **paths):
    """Each path is (count, net duration)."""
    return [[series(path, [PROBE_NS + ns] * count, probe_ns=PROBE_NS,
                    jitter_ns=jitter)
             for path, (count, ns) in paths.items()]] * runs


@pytest.mark.parametrize("jitter, step, cause", [
    (16, 1, "the module probe's jitter (16ns)"),
    (3, 14, "the clock's step (14ns)"),
])
def test_a_report_marks_just_the_figures_below_it(side, jitter, step, cause):
    path = side("a", runs_of(jitter, append=(9, 15), slot_store=(9, 16),
                             exact_fit=(9, 0)), clock_step_ns=step) / "0.json"
    shown = report(path, "--full")
    assert "35ns 35ns 35ns 15ns? slot_store" in shown
    assert "36ns 36ns 36ns 16ns exact_fit" in shown
    assert "20ns 20ns 20ns <probe? " in shown
    assert "net mean 15ns?, p50 15ns?, p99 15ns? " in shown
    assert "net mean 16ns, p50 16ns, p99 16ns " in shown
    assert shown.count(f"with ? is within {cause},") == 1
    page = export("html", path)
    assert ">15ns?<" in page and ">16ns<" in page
    assert "with ? is within" in page


def test_a_reading_of_one_step_is_marked(side):
    shown = report(side("a", runs_of(0, append=(9, 280), split=(9, 558)),
                        clock_step_ns=279) / "0.json")
    assert " 280ns? split" in shown and "558ns?" not in shown


def test_with_nothing_below_it_there_is_no_mark_or_explanation(side):
    assert "?" not in report(side("a", runs_of(append=(9, 16))) / "0.json",
                             "--full")


def test_a_culprit_is_marked_though_its_path_is_not(side):
    key = {"engine": "kernel", "op": "store", "tree": "vma", "path": "split"}
    quick = {**key, "count": 1, "timed": 1, "sum_ns": 25, "max_ns": 25}
    shown = report(side(
        "a", [[series("split", [25] + [900] * 9, probe_ns=20, jitter_ns=16)]],
        processes=[{**quick, "pid": 7, "comm": "quick"}],
        stacks=[{**quick, "frames": [{"function": "g", "offset": 1}]}]
    ) / "0.json")
    assert "quick 7 1 10.0% 5ns? 25ns" in shown
    assert "net mean 5ns? g+0x1" in shown
    assert shown.count("with ? is within") == 1


@pytest.mark.parametrize("paths, phrase", [
    (dict(append=(900, 10), split=(9, 30)), "cannot be ranked by time: dur"),
    (dict(append=(900, 0)), "cannot be ranked by time: dur"),
    # 900 appends may take up to 14,400 ns, and the splits take 9,000.
    (dict(append=(900, 1), split=(9, 1000)), "append are too short to res"),
    (dict(append=(900, 1), split=(90, 1000)),
     "time: an estimated 99% of all that was measured, in 90 events.<"),
    (dict(append=(9, 1), split=(90, 1000)), "time: 100% of all"),
])
def test_the_headline_ranks_only_what_is_resolved(side, paths, phrase):
    assert phrase in ranking(side("a", runs_of(**paths)) / "0.json") + "<"


@pytest.fixture
def sides(side):
    """On the instruction clock, where three equal runs decide."""
    def both(base, new):
        return [side(name, runs, clock="instructions")
                for name, runs in (("a", base), ("b", new))]
    return both


@pytest.mark.parametrize("jitter, verdict, status", [
    (0, "higher", 1), (16, "unsure", 125)])
def test_a_difference_below_it_is_no_finding(sides, jitter, verdict, status):
    both = sides(runs_of(jitter, append=(500, 5)),
                 runs_of(jitter, append=(500, 15)))
    table = rows(*both)
    for key in [("append", "net_mean_ns"), ("append", "p50_ns"),
                ("append", "total_ns"), ("all", "total_ns")]:
        assert table[key]["verdict"] == verdict
        assert bool(table[key]["change_pct"]) == (not jitter)
        assert table[key]["below_resolution"] == ("both" if jitter else "")
    assert table["append", "count"]["below_resolution"] == ""
    assert ("slower paths" in text(*both)) == (not jitter)
    assert ("too short to resolve" in text(*both)) == bool(jitter)
    assert ("net mean 5? 15? - - unsure"
            in text("--full", *both)) == bool(jitter)
    assert ("figure with ? rests" in text("--full", *both)) == bool(jitter)
    assert gate(*both).returncode == status


def test_a_rise_from_below_it_to_above_it_is_one(sides):
    both = sides(runs_of(append=(500, 5)), runs_of(append=(500, 40)))
    mean = rows(*both)["append", "net_mean_ns"]
    assert (mean["verdict"], mean["below_resolution"]) == ("higher", "base")
    assert "went from 5 (below the resolution) to 40" in text(*both)
    assert gate(*both).returncode == 1


def test_the_coarser_side_decides(sides):
    both = sides(runs_of(1, append=(500, 5)), runs_of(16, append=(500, 15)))
    assert rows(*both)["append", "net_mean_ns"]["verdict"] == "unsure"


@pytest.mark.parametrize("base, new, total, status", [
    # The appends add under 1% to the total, and then 11%.
    (dict(split=(900, 900)), dict(split=(900, 900)), "same", 0),
    (dict(split=(100, 420)), dict(split=(100, 420)), "unsure", 125),
    (dict(split=(100, 420)), dict(split=(100, 840)), "higher", 1),
])
def test_paths_below_it_do_not_decide_a_total(sides, base, new, total, status):
    both = sides(runs_of(append=(500, 5), **base),
                 runs_of(append=(500, 15), **new))
    assert rows(*both)["all", "total_ns"]["verdict"] == total
    assert "slower paths: append" not in text(*both)
    assert gate(*both).returncode == status


def test_one_steady_path_does_not_pass_a_total_below_it(sides):
    both = sides(runs_of(append=(5000, 5), split=(100, 40)),
                 runs_of(append=(9000, 5), split=(100, 40)))
    assert rows(*both)["split", "net_mean_ns"]["verdict"] == "same"
    assert gate(*both).returncode == 125


def test_layouts_below_it_are_marked_and_not_compared(side):
    folders = [side(name, runs_of(runs=2, append=(500, ns)))
               for name, ns in (("a", 5), ("b", 15))]
    for path in (path for folder in folders for path in folder.iterdir()):
        path.write_text(json.dumps({**json.loads(path.read_text()),
                                    "layout": int(path.stem)}))
    assert "mean 2.50us? 7.50us? - " in text("--full", *folders)
    assert "A store time with ? rests" in text("--full", *folders)


def merged(tmp_path, *folders):
    result = run("merge", "-o", tmp_path / "sum.json", *folders)
    assert result.returncode == 0, result.stderr
    return tmp_path / "sum.json", result.stderr


def test_a_sum_has_the_coarsest_resolution_and_names_each_clocksource(
        side, tmp_path):
    tsc, hpet, older = (
        side(name, runs_of(jitter, 1, append=(9, 99)), started=jitter, **more)
        for name, jitter, more in (
            ("tsc", 4, dict(clocksource="tsc", clock_step_ns=1)),
            ("hpet", 30, dict(clocksource="hpet", clock_step_ns=70)),
            ("older", 0, {})))
    path, warning = merged(tmp_path, tsc, hpet)
    row, = csv.DictReader(export("csv", path).splitlines())
    assert (row["jitter_ns"], row["clock_step_ns"], row["clocksource"]) == (
        "30", "70", "tsc, hpet")
    assert "by the clocksource hpet, not tsc" in warning
    assert "(tsc, hpet, step 70ns)" in report(path)
    assert "had different clocksources" in report(path)
    assert "do not all have one clocksource" in text(path, path)
    assert "clocksource differs (tsc, against hpet)" in text(tsc, hpet)

    path, warning = merged(tmp_path, older, tsc)
    assert json.loads(path.read_text())["clocksource"] == "unknown, tsc"
    assert "clocksource" not in warning + report(path) + text(older, tsc)
