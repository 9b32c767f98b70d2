# SPDX-License-Identifier: GPL-2.0-only
"""A brief comparison must not claim more than its full text shows."""
import pytest

from made_up import finding, gate, mix, series, text, verdict, write_runs

UNOBSERVABLE = dict(coverage="unobservable", limit="l", remedy="r")
STORES = series("append", [1000] * 1000)
SLOWEST = "The stores' times leave out the slowest 1% of each path."


def calls(ns, count=1000, **more):
    return series("ok", [ns] * count, op="alloc_iova", tree="rbtree", **more)


NO_CALLS = calls(0, 0, **UNOBSERVABLE)


def pair(folder, base, new, runs=3, clock="instructions", each=({}, {})):
    return [write_runs(folder, name, [content] * runs, clock=clock, **own)
            for name, content, own in zip("ab", (base, new), each)]


def test_a_path_that_neither_side_can_observe_is_named(tmp_path):
    both = [STORES, series("split", [], **UNOBSERVABLE)]
    sides = pair(tmp_path, both, both)
    assert verdict(*sides).startswith("No change in what was measured: ")
    assert "Unobservable on both sides: split (vma)." in text(*sides)


def test_an_operation_that_one_side_cannot_observe_is_named(tmp_path):
    base, new = pair(tmp_path, [STORES, calls(500)], [STORES, NO_CALLS])
    said = verdict(base, new)
    assert said.startswith("No change in what was measured: ")
    assert said.endswith("some IOVA calls are unobservable on one side.")
    assert "on the new side only: alloc_iova (rbtree)." in text(base, new)
    assert "on the base side only: alloc_iova (rbtree)." in text(new, base)


def test_an_operation_that_neither_side_can_observe_is_no_news(tmp_path):
    sides = pair(tmp_path, [STORES, NO_CALLS], [STORES, NO_CALLS])
    assert verdict(*sides).startswith("No change overall: ")
    assert "nobservable" not in text(*sides)


def with_pauses(ns):
    return [series("split", [1000] * 995 + [ns] * 5)]


def test_a_change_in_the_slowest_stores_is_told(tmp_path):
    base, new = pair(tmp_path, with_pauses(1000), with_pauses(10**6))
    assert verdict(base, new).endswith("leaves out, are far slower.")
    assert verdict(new, base).endswith("leaves out, are far faster.")
    for options in [], ["--full"]:
        assert (f"{SLOWEST} Those differ greatly, in every run: they would "
                "add 0 instructions to the base's mean, and 499"
                ) in text(*options, base, new)
    assert gate(base, new).returncode == 0


@pytest.mark.parametrize("base_ns, new_ns, runs, clock", [
    (3950000, 3985000, 10, "native"), (10**6, 4 * 10**6, 10, "native"),
    (1000, 10**6, 3, "native"), (1000, 20000, 3, "instructions")])
def test_interrupts_raise_no_alarm(tmp_path, base_ns, new_ns, runs, clock):
    said = text(*pair(tmp_path, with_pauses(base_ns), with_pauses(new_ns),
                      runs, clock))
    assert SLOWEST in said and said.count("slowest") == 1
    assert "differ greatly" not in said


def test_iova_calls_keep_their_slowest(tmp_path):
    assert "slowest" not in text(*pair(tmp_path, [calls(500)], [calls(900)]))


@pytest.mark.parametrize("each, opening", [
    (({}, {}), "Mixed: the stores take 50.0% fewer"),
    (({"rate": 100}, {"rate": 120}), "Faster: the workload makes 20.0% more")])
def test_a_total_that_moved_the_other_way_is_in_the_verdict(tmp_path, each,
                                                            opening):
    sides = pair(tmp_path, [STORES, calls(500)],
                 [series("append", [500] * 1000), calls(900)], each=each)
    said = verdict(*sides)
    assert said.startswith(opening)
    assert said.endswith("; but the IOVA calls take 80.0% more instructions.")


def test_a_failed_gate_is_never_plain_good_news(tmp_path):
    sides = pair(tmp_path, *(mix(1, append=(100, small), split=(900, large))[0]
                             for small, large in ((100, 2000), (120, 1000))))
    assert verdict(*sides).startswith("Faster: ")
    said = verdict("--fail-above", "5%", *sides)
    assert gate(*sides).returncode == 1 and said.startswith("Mixed: ")
    assert said.endswith('--fail-above fails on "append (vma), net mean".')


def test_too_few_runs_are_not_called_noise(tmp_path):
    said = text(*pair(tmp_path, [STORES], [STORES], runs=1))
    assert "Not shown: 8 with too few runs to tell." in said


def test_figures_that_differ_do_not_print_alike(tmp_path):
    sides = pair(tmp_path, *([series("append", [7] * (1000 - n) + [8] * n)]
                             for n in (0, 400)))
    for options in [], ["--full"]:
        assert "net mean 7.0 7.4 +5.6%" in text(*options, *sides)
    assert "from 7.0 to 7.4 instructions" in finding(*sides)
