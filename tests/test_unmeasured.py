# SPDX-License-Identifier: GPL-2.0-only
"""No figure or verdict rests on outliers, or on what was lost or not timed."""
import csv
import json
import random
from functools import partial

import pytest

import harness
from harness import assert_refused, export, run
from made_up import finding, gate, mix, rows, series, text, write_runs

PARTIAL = dict(coverage="partial", limit="l", remedy="r")
FRACTION = ["Tracepoints counted the stores, and breakpoints timed those that"
            " began and ended within windows of 1ms, which covered 2% of the"
            " time."]


@pytest.fixture
def side(tmp_path):
    return partial(write_runs, tmp_path)


def report(folder, *options):
    return harness.report(folder / "0.json", *options)


def ranking(folder):
    return harness.ranking(folder / "0.json")


def verdicts(*sides):
    return {key: row["verdict"] for key, row in rows(*sides).items()}


def lost(name, count):
    return [{"name": name, "count": count, "meaning": "events"}]


def calls(path, durations, **more):
    return series(path, durations, **{"op": "alloc_iova", "tree": "rbtree",
                                      "source": "fentry", **more})


def traced(path, durations, **more):
    return series(path, durations, source="tracepoint", **more)


# Outliers

@pytest.mark.parametrize("pause", [40_000, 3_950_000, 3_985_000, 10**9, 2**35])
def test_preempted_stores_do_not_move_the_net_mean(side, pause):
    rng = random.Random(1)
    usual = sorted(rng.randint(150, 450) for _ in range(10000))
    base, new = (
        side(name, [[series("split", usual + [
            ns + rng.randrange(ns // 400) for _ in range(10)], probe_ns=50)]
            for _ in range(10)])
        for name, ns in (("a", 3_000), ("b", pause)))
    row = rows(base, new)["split", "net_mean_ns"]
    assert float(row["new"]) == pytest.approx(sum(usual[:9910]) / 9910 - 50,
                                              rel=0.003)
    assert gate(base, new).returncode == gate(new, base).returncode == 0


def test_one_more_outlier_does_not_bring_back_the_others(side):
    row = rows(*(side(name, [[series("split", [300] * (10000 - slow)
                                     + [30000] * slow)]])
                 for name, slow in (("a", 100), ("b", 101))))
    assert float(row["split", "net_mean_ns"]["change_pct"]) < 1.5


def repeating(side, name, ns, outliers, runs=3):
    return side(name, [[series("split", [900] + [ns] * 5000 + outliers,
                               probe_ns=800)]] * runs, clock="instructions")


def test_a_change_within_a_bucket_is_found_on_the_instruction_clock(side):
    ticks = list(range(6000, 9000, 200))
    row = rows(repeating(side, "a", 1026, ticks),
               repeating(side, "b", 1030, ticks))["split", "net_mean_ns"]
    assert row["verdict"] == "higher"
    assert float(row["change_pct"]) == pytest.approx(100 * 4 / 226, abs=0.05)


def test_what_outliers_hide_within_a_bucket_is_no_change(side):
    sides = (repeating(side, "a", 1025, [5000], runs=10),
             repeating(side, "b", 1025, [4_000_000] * 9 + [9**8], runs=10))
    assert not {"higher", "lower"} & {*verdicts(*sides).values()}


# Events that were not timed

def test_five_durations_make_no_total(side):
    sides = [side(name, [[traced("node_store", [ns] * 5, count=26690)]] * 9)
             for name, ns in (("a", 1000), ("b", 500))]
    table = rows(*sides)
    assert not any(metric == "total_ns" for _, metric in table)
    assert table["node_store", "net_mean_ns"]["verdict"] == "unsure"
    assert "1.00us*" in text("--full", *sides)
    assert "faster" not in text("--full", *sides).lower()
    assert gate(*sides).returncode == 125
    assert "takes the most time" not in ranking(sides[0])


def test_a_random_fraction_stays_comparable_and_is_marked(side):
    sides = [side(name, [[
        series("split", [ns] * 200, count=10000, source="breakpoint"),
        series("exact_fit", [], count=50, source="breakpoint", **PARTIAL)]
    ] * 9, notes=FRACTION) for name, ns in (("a", 1000), ("b", 1500))]
    row = rows(*sides)["all", "total_ns"]
    assert (float(row["new"]), row["verdict"]) == (15e6, "higher")
    assert ">=15.0ms*" in text(*sides)
    assert gate(*sides).returncode == 1
    assert "an estimated 100%" in ranking(sides[0])


def with_splits(count, ns=300):
    return [traced("node_store", [ns] * (10000 - count)),
            traced("split", [], count=count)]


def test_untimed_splits_leave_the_paths_unranked(side):
    many = ranking(side("a", [with_splits(3000)]))
    assert "cannot be ranked" in many and "split (30.0% of" in many
    few = ranking(side("b", [with_splits(50)]))
    assert "of the timed paths" in few and "Not timed: split" in few


def test_an_estimate_from_few_samples_decides_nothing(side):
    def with_samples(samples):
        return ranking(side(str(samples), [[
            traced("node_store", [300] * 40000),
            traced("split", [], count=5000, samples=samples,
                   sample_ns=10**6)]]))

    assert "cannot be ranked" in with_samples(0)
    assert "cannot be ranked" in with_samples(9)
    enough = with_samples(10)
    assert "takes the most time" in enough and "may take more" in enough


def test_stores_that_turn_into_untimed_splits_are_no_gain(side):
    base = side("a", [with_splits(10)] * 9)
    few, many = (side(name, [with_splits(count)] * 9)
                 for name, count in (("b", 90), ("c", 3000)))
    assert verdicts(base, few)["all", "total_ns"] == "unsure"
    assert "leaves out split (vma)" in text(base, few)
    assert gate(base, few).returncode == 125
    refused = gate(base, many)
    assert refused.returncode == 125 and "split" in refused.stderr


def test_runs_that_have_no_total_are_not_just_dropped(side):
    sides = (side("a", [with_splits(0)] * 9),
             side("b", [with_splits(0)] * 5 + [with_splits(5000)] * 4))
    assert rows(*sides)["all", "total_ns"]["change_pct"] == ""
    assert "Total store time changed" not in text(*sides)


def test_a_sweep_shows_no_store_time_that_it_lacks(side):
    folder = side("a", [[traced("split", [1000] * 5, count=26690)]] * 2)
    for layout, file in enumerate(folder.iterdir()):
        file.write_text(json.dumps({**json.loads(file.read_text()),
                                    "layout": layout}))
    assert "mean - - -" in text("--full", folder, folder)


def test_tracepoints_partial_exact_fits_are_no_loss(side):
    base, new = (side(name, [[
        traced("node_store", [ns] * 10000),
        traced("exact_fit", [], count=50, **PARTIAL)]] * 9)
        for name, ns in (("a", 300), ("b", 400)))
    assert verdicts(base, new)["all", "total_ns"] == "higher"
    assert "slower paths: node_store" in text(base, new)
    assert [gate(base, other).returncode for other in (base, new)] == [0, 1]
    assert "(vma): >=10,050 by" in report(base) and "~" not in report(base)


# Losses

SURVIVORS = [3000] * 1400
LOSSY = {
    "left complete": ([calls("ok", SURVIVORS)], lost("missed_returns", 8600)),
    "marked": ([calls("ok", SURVIVORS, **PARTIAL)],
               lost("missed_returns", 8600)),
    "of no known size": ([calls("ok", SURVIVORS, **PARTIAL)], []),
    "of a newer kind": ([calls("ok", SURVIVORS, **PARTIAL)],
                        lost("missed_returns", 1) + lost("newer", 8599)),
    "of outcomes": ([calls("ok", SURVIVORS, **PARTIAL),
                     calls("unknown", [], count=8600)], []),
}


@pytest.mark.parametrize("loss", LOSSY)
def test_slower_calls_that_were_mostly_lost_are_not_fewer(side, loss):
    content, losses = LOSSY[loss]
    whole = side("a", [[calls("ok", [1000] * 10000)]] * 9)
    lossy = side("b", [content] * 9, losses=losses)
    found = verdicts(whole, lossy)
    assert "lower" not in found.values()
    assert found["ok", "net_mean_ns"] == "higher"
    assert rows(whole, lossy)["ok", "count"]["change_pct"] == ""
    assert finding(whole, lossy).startswith(
        "Too many IOVA calls were lost on the new side")
    assert gate(whole, lossy).returncode == 1
    assert gate(lossy, whole).returncode == 125
    assert gate(lossy, lossy).returncode == 125


@pytest.mark.parametrize("loss", LOSSY)
def test_a_loss_marks_every_view(side, loss):
    content, losses = LOSSY[loss]
    folder = side("a", [content], losses=losses)
    file = folder / "0.json"
    total = "10,000" if loss == "of outcomes" else ">=1,400"
    assert f"(rbtree): {total} by" in report(folder)
    assert ">=1,400 ~" in report(folder)
    assert "No events were lost" not in report(folder)
    assert "too many events were lost" in report(folder).split(". ")[0]
    assert next(csv.DictReader(export("csv", file).splitlines()))[
        "coverage"] == "partial"
    assert 'coverage="partial"' in export("prometheus", file)
    assert "1400 of >=1400 timed" in export("hgrm", file)
    assert "not all timed" in export("svg", file)
    for form in ("gobench", "folded", "folded-counts", "trace"):
        assert "ok is a lower bound" in run("export", "--format", form,
                                            file).stderr


def test_both_sides_losing_stores_decides_no_count(side):
    sides = [side(name, [[traced("node_store", [300] * seen, **PARTIAL),
                          traced("exact_fit", [], count=seen // 200,
                                 **PARTIAL)]] * 9,
                  losses=lost("recursion_misses", 10000 - seen))
             for name, seen in (("a", 9000), ("b", 5500))]
    assert {*verdicts(*sides).values()} == {"unsure"}
    assert "lost on both sides" in text(*sides)
    assert gate(*sides).returncode == 125


def test_a_few_lost_events_spoil_only_a_change_of_their_size(side):
    def lossy(name, seen, ns):
        return side(name, [[series("split", [ns] * seen, **PARTIAL)]] * 9,
                    losses=lost("module_misses", 10000 - seen))

    base = lossy("a", 9999, 1000)
    assert verdicts(base, lossy("b", 9950, 1000))["all", "total_ns"] != "lower"
    assert verdicts(base, lossy("c", 9950, 1200))["all", "total_ns"] == (
        "higher")
    assert gate(base, base).returncode == 0


def test_a_loss_marks_only_what_it_can_touch(side):
    def both(name, count, **more):
        return side(name, [[series("split", [100] * 500),
                            calls("ok", [1000] * count)]] * 9, **more)

    sides = both("a", 1000), both("b", 140, losses=lost("missed_returns", 860))
    assert "(vma): 500 by" in report(sides[1])
    assert verdicts(*sides)["split", "total_ns"] == "same"
    assert finding(*sides).startswith("Too many IOVA calls were lost")


def test_an_unknown_path_that_no_call_took_is_hidden(side):
    folder = side("a", [[calls("ok", [1000] * 9, **PARTIAL),
                         calls("unknown", [])]])
    assert "unknown" not in report(folder, "--full")
    assert "unknown" not in text("--full", folder, folder)
    assert "* alloc_iova (counts are lower bounds)" in report(folder)


# Sides that saw nothing

@pytest.mark.parametrize("options, phrase", [
    (["--engines", "old,new"], "neither old nor new"),
    (["--allocators"], "neither allocator"),
    ([], "neither side")])
def test_two_empty_sides_are_not_alike(side, options, phrase):
    empty = [series("split", [], engine=name, tree="other")
             for name in ("old", "new")]
    empty += [calls("ok", [], tree=tree) for tree in ("rbtree", "maple")]
    kernels_own = [series("split", [100] * 200)] if options else []
    folder = side("a", [empty + kernels_own] * 9)
    assert_refused(run("compare", *options, folder, folder), 1, phrase)
    assert gate(*options, folder, folder).returncode == 125


def test_one_empty_side_is_not_faster(side):
    sides = side("a", mix(9, split=(500, 9))), side("b", mix(9, split=(0, 9)))
    assert finding(*sides).startswith("The new side saw nothing")
    assert gate(*sides).returncode == 125
