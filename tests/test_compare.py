# SPDX-License-Identifier: GPL-2.0-only
"""`compare` and `merge`, on made-up runs whose answers are known."""
import json
import random
from functools import partial

import numpy
import pytest
from scipy.stats import mannwhitneyu

from harness import FIXTURE, Recording, assert_refused, run
from made_up import finding, gate, mix, rows, series, text, write_runs


@pytest.fixture
def side(tmp_path):
    return partial(write_runs, tmp_path)


@pytest.mark.parametrize("seed", range(20))
def test_statistics_agree_with_scipy(side, seed):
    rng = random.Random(seed)
    spread = rng.choice([8, 3000])  # with ties, and without
    counts = [[rng.randrange(spread) + 100 + shift * spread // 2
               for _ in range(rng.choice([4, 7, 8, 9, 30]))]
              for shift in (0, seed % 3)]
    table = rows(*(side(name, [[series("split", [], count=count)]
                               for count in sample])
                   for name, sample in zip("ab", counts)))
    row = table["split", "count"]
    assert float(row["p_value"]) == pytest.approx(
        mannwhitneyu(*counts).pvalue, rel=1e-9)
    base, new = map(numpy.median, counts)
    assert float(row["change_pct"]) == pytest.approx(100 * (new / base - 1))

    tested = sorted((float(row["p_value"]), float(row["p_holm"]))
                    for row in table.values() if row["p_holm"])
    steps = [min(1, p * (len(tested) - i)) for i, (p, _) in enumerate(tested)]
    assert [holm for _, holm in tested] == pytest.approx(
        numpy.maximum.accumulate(steps))

    if spread > 8:
        # The interval holds just the shifts that the test does not reject.
        for end, outwards in (("low_pct", -0.1), ("high_pct", 0.1)):
            shift = float(row[end]) * base / 100
            inside, outside = (
                mannwhitneyu(counts[0], numpy.array(counts[1]) - shift - step)
                .pvalue for step in (-outwards, outwards))
            assert outside <= 0.05 < inside


@pytest.mark.parametrize("new, phrase", [
    (dict(split=(400, 4000), append=(1600, 100)), "+100%, and the largest"
     " part is more stores: split (vma) went from 200 to 400"),
    (dict(split=(300, 4000), append=(700, 100)),
     "a different mix of paths: split (vma) went from 200 to 300"),
    (dict(split=(200, 4000), append=(800, 210)),
     "+10.0%, and the largest part is slower paths: append (vma)"),
    (dict(split=(200, 4000), append=(800, 100)), "is the same"),
])
def test_the_finding_names_the_cause(side, new, phrase):
    base = side("a", mix(split=(200, 4000), append=(800, 100)),
                clock="instructions")
    new = side("b", mix(**new), clock="instructions", duration_ns=2)
    assert phrase in finding(base, new).split(". ")[0]
    assert max(map(len, run("compare", "--full", base, new)
                   .stdout.splitlines())) <= 72


def test_too_few_runs_are_unsure_and_the_number_given_is_enough(side):
    def noisy(name, runs, ns):
        return side(name, [mix(1, split=(200, ns + 70 * i))[0]
                           for i in range(runs)])

    few = noisy("a", 3, 2000), noisy("b", 3, 4000)
    assert rows(*few)["split", "p50_ns"]["verdict"] == "unsure"
    assert rows(*few)["split", "count"]["verdict"] == "same"
    assert run("compare", "--fail-above", "5%", *few).returncode == 125
    needed = int(text(*few).split(" runs a side")[0].split()[-1])
    enough = noisy("c", needed, 2000), noisy("d", needed, 4000)
    assert rows(*enough)["split", "p50_ns"]["verdict"] == "higher"


@pytest.mark.parametrize("ns, status", [(1030, 0), (1100, 1), (800, 0)])
def test_fail_above(side, ns, status):
    sides = [side(name, mix(split=(500, cost)), clock="instructions")
             for name, cost in (("a", 1000), ("b", ns))]
    assert run("compare", "--fail-above", "5%", *sides).returncode == status
    assert run("compare", "--fail-above", "5%", sides[0],
               "/no/such").returncode == 125


def test_across_clocks_only_counts_are_compared(side):
    sides = (side("a", mix(split=(100, 10))),
             side("b", mix(split=(200, 99)), clock="emulated", command="x"))
    assert {metric for _, metric in rows(*sides)} == {"count", "share_pct"}
    assert rows(*sides)["split", "count"]["verdict"] == "higher"
    for warning in ("clock differs", "workload differs"):
        assert warning in text(*sides)


def test_unobservable_is_not_zero(side):
    hidden = series("split", [], coverage="unobservable", limit="l",
                    remedy="r")
    sides = (side("a", [[hidden]] * 9),
             side("b", mix(9, split=(50, 10), append=(5, 10))))
    for path in ("split", "append"):
        row = rows(*sides)[path, "count"]
        assert (row["base"], row["verdict"]) == ("", "unsure")
    assert "unobservable" in text("--full", *sides)


def test_two_engines_of_one_recording(side):
    both = side("a", [[series("split", [ns] * 200, engine=name, tree="other")
                       for name, ns in (("old", 1000), ("new", 1500))]] * 3,
                clock="instructions")
    row = rows("--engines", "old,new", both)["split", "net_mean_ns"]
    assert (float(row["change_pct"]), row["verdict"]) == (50, "higher")
    assert_refused(run("compare", "--engines", "old,gone", both), 1, "gone")
    assert_refused(run("compare", "--allocators", both), 1, "allocator")


@pytest.mark.parametrize("options, change", [
    (["--allocators"], 100),
    (["--allocators", "rbtree,augmented"], -50),
    (["--allocators=augmented,maple"], 300)])
def test_any_two_allocators_of_one_recording(side, options, change):
    costs = {"rbtree": 1000, "maple": 2000, "augmented": 500}
    runs = side("a,b", [[series("ok", [ns] * 200, op="alloc_iova", tree=name)
                         for name, ns in costs.items()]] * 3,
                clock="instructions")
    for words in ([*options, runs], [runs, *options]):
        assert float(rows(*words)["ok", "net_mean_ns"]["change_pct"]) == change


@pytest.mark.parametrize("names, status, phrase", [
    ("augmented", 2, "give two"),
    ("rbtree,btree", 2, "cannot be 'btree'"),
    ("rbtree,maple", 1, "no maple tree allocator"),
    ("rbtree,augmented", 1, "the augmented allocator saw no call")])
def test_allocators_that_cannot_be_compared(side, names, status, phrase):
    runs = side("a", [[series("ok", [900] * 9, op="alloc_iova", tree="rbtree"),
                       series("ok", [], op="alloc_iova", tree="augmented")]])
    assert_refused(run("compare", "--allocators", names, runs), status, phrase)


def test_merge_is_exact(side, tmp_path):
    rng = random.Random(1)
    parts = [[rng.randrange(1, 10**rng.randrange(1, 9)) for _ in range(size)]
             for size in (50, 0, 700)]
    out = tmp_path / "sum"
    run("merge", "-o", out, side("a", [[series("split", p)] for p in parts]))
    merged, = Recording(out).json["series"]
    assert merged == json.loads(json.dumps(
        series("split", sum(parts, []), machine_wide=False)))


def test_merging_a_real_recording_doubles_it(tmp_path):
    run("merge", "-o", tmp_path / "sum", FIXTURE, FIXTURE)
    for one, two in zip(Recording(FIXTURE).rows,
                        Recording(tmp_path / "sum").rows, strict=True):
        assert int(two["count"]) == 2 * int(one["count"])


@pytest.mark.parametrize("other, phrase", [
    ({"clock": "emulated"}, "clock"),
    ({"kernel": {"release": "2"}}, "kernel")])
def test_merge_refuses_unlike_runs(side, tmp_path, other, phrase):
    runs = mix(1, split=(1, 1))
    assert_refused(run("merge", "-o", tmp_path / "sum", side("a", runs),
                       side("b", runs, **other)), 1, phrase)
    assert not (tmp_path / "sum").exists()


def test_the_sum_is_not_added_to_itself(side):
    runs = side("a", mix(split=(1, 1)))
    assert run("merge", "-o", runs / "sum.json", runs).returncode == 0
    assert_refused(run("merge", "-o", runs / "sum.json", runs), 1, "both")


def test_a_total_that_lacks_a_path_is_not_compared(side):
    seen = mix(append=(500, 10), split=(50, 1000))
    hidden = [[seen[0][0], series("split", [], coverage="unobservable",
                                  limit="l", remedy="r")]] * 3
    sides = [side(name, runs, clock="instructions")
             for name, runs in (("a", seen), ("b", hidden))]
    assert rows(*sides)["all", "total_ns"]["change_pct"] == ""
    assert rows(*sides)["split", "count"]["new_coverage"] == "unobservable"
    assert "to 0 a run" not in text(*sides)


def test_a_rare_path_or_a_crash_decides_nothing(side):
    def runs(name, ns, **more):
        return side(name, mix(9, split=(500, 1000), append=(2, ns)),
                    clock="instructions", **more)

    base = runs("a", 10)
    assert gate(base, runs("b", 300)).returncode == 0
    crashed = gate(base, runs("c", 10, exit_status=139))
    assert crashed.returncode == 125 and "exit status" in crashed.stdout


def test_sampled_estimates_are_compared(side):
    result = gate(*(side(name, [[series(
        "split", [], count=1000, samples=samples + number, sample_ns=1000)]
        for number in range(9)]) for name, samples in (("a", 50), ("b", 99))))
    assert result.returncode == 1 and "estimate_ns of split" in result.stderr


def test_a_sum_that_overflows_is_not_written(side, tmp_path):
    runs = side("a", mix(2, split=(1, 1)), duration_ns=2**62)
    assert_refused(run("merge", "-o", tmp_path / "sum", runs), 1, "limits")
