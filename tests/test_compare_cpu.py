# SPDX-License-Identifier: GPL-2.0-only
"""`compare` explains a change from the top, by the profiles."""
import csv
import random
import re
from collections import Counter

import pytest

from guests import in_guest
from harness import run
from made_up import finding, gate, profile, rows, series, text, write_runs

STORES = [series("append", [100] * 200)]
USUAL = dict(store=200, lookup=200, nodes=100, other_kernel=400, user=100)
CLEARED = re.compile("outside the maple tree|not the maple tree")


def busy(samples, **more):
    """A run of a command whose samples add up to its CPU time."""
    return {"target": "command", "profile": {**profile(**samples), **more},
            "command_cpu_ns": sum(samples.values()) * 1_000_000}


def side(parent, name, runs, stores=STORES, clock="instructions", **more):
    """Each of `runs` is the members of a recording."""
    return write_runs(parent, name, [stores] * len(runs), runs, clock=clock,
                      **more)


def sides(parent, base=USUAL, runs=1, clock="instructions", **changed):
    return (side(parent, "base", [busy(base)] * runs, clock=clock),
            side(parent, "new", [busy({**base, **changed})] * runs,
                 clock=clock))


def first_sentence(*args):
    return finding(*args).split(". ")[0].removesuffix(".")


@pytest.mark.parametrize("runs", [1, 3, 7, 8])
@pytest.mark.parametrize("changed, sentence", [
    (dict(nodes=900),
     "rose from 1.00G to 1.80G instructions (+80.0%), mostly in the maple "
     "tree (from 500M to 1.30G): node allocation went from 100M to 900M"),
    (dict(lookup=0),
     "fell from 1.00G to 800M instructions (-20.0%), mostly in the maple "
     "tree (from 500M to 300M): lookup went from 200M to about 0"),
    (dict(gap_search=500, nodes=500),
     "rose from 1.00G to 1.90G instructions (+90.0%), mostly in the maple "
     "tree (from 500M to 1.40G): the gap search went from about 0 to 500M,"
     " and node allocation from 100M to 500M"),
    (dict(user=700),
     "rose from 1.00G to 1.60G instructions (+60.0%), and the change is "
     "outside the maple tree: user space went from 100M to 700M"),
    (dict(iova=600),
     "rose from 1.00G to 1.60G instructions (+60.0%), and the change is "
     "outside the maple tree: the IOVA allocator went from about 0 to 600M"),
    (dict(other_kernel=3400, lookup=500),
     "rose from 1.00G to 4.30G instructions (+330%), and most of the change "
     "is outside the maple tree: the rest of the kernel went from 400M to "
     "3.40G; the tree's own time went from 500M to 800M, as lookup went "
     "from 200M to 500M"),
    (dict(other_kernel=900, lookup=600),
     "rose from 1.00G to 1.90G instructions (+90.0%), at least partly in the "
     "maple tree (from 500M to 900M): lookup went from 200M to 600M; "
     "elsewhere, the rest of the kernel went from 400M to 900M"),
])
def test_the_finding_says_where(tmp_path, runs, changed, sentence):
    assert (first_sentence(*sides(tmp_path, runs=runs, **changed))
            == f"The workload's CPU time {sentence}")


def test_the_tree_is_not_cleared_while_it_may_be_a_large_part(tmp_path):
    sentence = first_sentence(*sides(tmp_path, user=190, store=220))
    assert "the noise hides how much" in sentence
    assert "user space went from 100M to 190M" in sentence
    assert not CLEARED.search(sentence) and "storing" not in sentence


def test_no_activity_is_named_if_none_stands_out(tmp_path):
    base = dict.fromkeys(["store", "prepare", "nodes", "lookup", "iterate",
                          "dup", "destroy", "user"], 100)
    changed = {name: 120 for name in base if name != "user"}
    assert first_sentence(*sides(tmp_path, base, **changed)).endswith(
        "mostly in the maple tree (from 700M to 840M)")


def test_the_probes_time_is_no_change(tmp_path):
    assert "shows no change" in first_sentence(*sides(tmp_path, probe=2000))


def test_a_change_between_activities_is_named(tmp_path):
    sentence = first_sentence(*sides(tmp_path, nodes=0, lookup=300))
    assert "shows no change" in sentence
    assert "node allocation went from 100M to about 0" in sentence


def test_fixed_time_is_not_called_faster_or_slower(tmp_path):
    pair = sides(tmp_path, runs=3, lookup=450, other_kernel=150)
    assert first_sentence(*pair).endswith(
        "but the maple tree's part of it went from 500M to 750M "
        "instructions: lookup went from 200M to 450M")
    assert "if the workload runs for a fixed time" in text(*pair)
    assert gate(*pair).returncode == 0


def test_time_that_the_probes_left_may_be_fixed_time(tmp_path):
    pair = sides(tmp_path, {**USUAL, "probe": 400}, runs=3, probe=0,
                 lookup=450, other_kernel=550)
    assert "The probes' time moved the other way" in text(*pair)
    assert gate(*pair).returncode == 0


def test_only_a_busy_commands_total_is_nearly_exact(tmp_path):
    def verdict(name, **members):
        return rows(*(
            side(tmp_path, f"{name}{user}",
                 [{**busy({**USUAL, "user": user}), **members}])
            for user in (100, 140)))["all", "cpu_ns"]["verdict"]

    assert verdict("busy") == "higher"
    assert verdict("bursts", command_cpu_ns=1_020_000_000) == "unsure"
    assert verdict("process", target="pid 1") == "unsure"


def test_a_change_that_nearly_passes_is_not_called_none(tmp_path):
    base = side(tmp_path, "base", [{"profile": profile(**USUAL)}])
    new = side(tmp_path, "new", [{"profile": profile(
        **{name: count * 112 // 100 for name, count in USUAL.items()})}])
    assert first_sentence(base, new) == (
        "The workload's CPU time may have changed, though that could be "
        "chance (+3.0% to +21.0%)")


def test_missed_samples_may_account_for_a_change(tmp_path):
    base = side(tmp_path, "base", [busy(USUAL, missed_samples=300)])
    new = side(tmp_path, "new", [busy({**USUAL, "nodes": 400})])
    assert "shows no change" in first_sentence(base, new)


@pytest.mark.parametrize("runs, verdict", [(1, "unsure"), (7, "unsure"),
                                           (8, "higher")])
def test_few_runs_on_hardware_are_doubted(tmp_path, runs, verdict):
    pair = sides(tmp_path, runs=runs, clock="native", user=700)
    sentence = first_sentence(*pair)
    assert CLEARED.search(sentence)
    assert ("too few to be sure" in sentence) == (verdict == "unsure")
    assert rows(*pair)["user", "cpu_ns"]["verdict"] == verdict


@pytest.mark.parametrize("runs", [2, 4, 8])
def test_runs_that_vary_hide_what_the_samples_would_show(tmp_path, runs):
    def varying(name, extra):
        return side(tmp_path, name, [
            busy({**USUAL, "nodes": 100 + extra + 2000 * (number % 2)})
            for number in range(runs)])

    assert "shows no change" in first_sentence(varying("base", 0),
                                               varying("new", 300))


def test_layouts_that_differ_are_no_noise(tmp_path):
    def sweep(name, extra):
        return side(tmp_path, name, [
            {**busy({**USUAL, "nodes": 100 + extra + 2000 * (layout % 2)}),
             "layout": layout}
            for layout in range(8)])

    assert "node allocation went from 1.10G to 1.40G" in first_sentence(
        sweep("base", 0), sweep("new", 300))


@pytest.mark.parametrize("runs", [1, 3, 8])
def test_like_sides_are_seldom_told_apart(tmp_path, runs):
    chance = random.Random(runs)

    def drawn(name):
        return side(tmp_path, name, [
            busy(Counter(chance.choices(list(USUAL), USUAL.values(), k=300)))
            for _ in range(runs)])

    alarms = sum(" went " in first_sentence(drawn(f"a{n}"), drawn(f"b{n}"))
                 for n in range(100))
    assert alarms <= 4


def test_a_sure_change_in_stores_leads_if_the_samples_show_none(tmp_path):
    base = side(tmp_path, "base", [busy(USUAL)] * 3)
    new = side(tmp_path, "new", [busy(USUAL)] * 3,
               [series("append", [200] * 200)])
    assert "slower paths: append (vma)" in first_sentence(base, new)
    assert "CPU time shows no change" in text(base, new)


@pytest.mark.parametrize("ns, explained", [(200, False), (2_000_000, True)])
def test_stores_are_explained_next_unless_they_are_a_trifle(tmp_path, ns,
                                                            explained):
    base = side(tmp_path, "base", [busy(USUAL)] * 3)
    new = side(tmp_path, "new", [busy({**USUAL, "store": 600})] * 3,
               [series("append", [ns] * 200)])
    assert "storing went from 200M to 600M" in first_sentence(base, new)
    assert ("slower paths: append (vma)" in text(base, new)) == explained


def test_a_few_searches_do_not_stand_in_for_untimed_stores(tmp_path):
    events = [series("split", [], count=5000),
              series("ok", [100] * 20, op="gap_search")]
    assert "Too few paths were timed" in text(
        side(tmp_path, "base", [busy(USUAL)], events),
        side(tmp_path, "new", [busy(USUAL)], events))


def test_unknown_activities_join_their_realms(tmp_path):
    base = side(tmp_path, "base", [busy(USUAL)])
    new = side(tmp_path, "new", [{"profile": profile(
        **USUAL, pruning=900, paging=50,
        realms={"paging": "kernel", "other_kernel": "kernel",
                "user": "user"})}])
    found = rows(base, new)
    assert float(found["all", "tree_cpu_ns"]["new"]) == 1400e6
    assert float(found["all", "outside_cpu_ns"]["new"]) == 550e6
    assert found["paging", "cpu_ns"]["tree"] == "kernel"
    assert "pruning went from about 0 to 900M" in first_sentence(base, new)


def test_profiles_alone_can_be_compared(tmp_path):
    nothing = [series("append", [])]
    assert "lookup went from 200M to 900M" in first_sentence(
        side(tmp_path, "base", [busy(USUAL)], nothing),
        side(tmp_path, "new", [busy({**USUAL, "lookup": 900})], nothing))


SLOWER = busy({**USUAL, "nodes": 900})
CARRIED = [*STORES, series("append", [100] * 200, engine="v1", tree="other")]


@pytest.mark.parametrize("new, options, note", [
    ([{"target": "command"}] * 2, [], "have no profile"),
    ([SLOWER, {"target": "command"}], [], "have no profile"),
    ([{**SLOWER, "clock": "native"}] * 2, [], None),
    ([SLOWER] * 2, ["--engines", "kernel"], None),
    ([{**SLOWER, "series": CARRIED}] * 2, [], "a carried engine did work"),
    ([busy(dict(nodes=9, probe=500))] * 2, [], "too few samples"),
    ([busy(USUAL, event="cycles")] * 2, [], "the same event"),
    ([busy(USUAL, limit="l", remedy="r")] * 2, [], "lacks a part"),
])
def test_falls_back_to_the_stores(tmp_path, new, options, note):
    def outputs(name, base, new):
        pair = (side(tmp_path, f"{name}-base", base),
                side(tmp_path, f"{name}-new", new))
        return text(*options, *pair), rows(*options, *pair)

    def without_profiles(runs):
        return [{key: value for key, value in run.items() if key != "profile"}
                for run in runs]

    base = [busy(USUAL)] * 2
    words, figures = outputs("with", base, new)
    notes = re.findall(r" \* CPU time is not compared: [^.]*\.", words)
    assert [note in each for each in notes] == ([True] if note else [])
    assert (words.replace("".join(notes), ""), figures) == outputs(
        "without", without_profiles(base), without_profiles(new))


def test_the_other_figures_are_as_without_a_profile(tmp_path):
    def outputs(name, members, runs_needed):
        pair = [write_runs(
            tmp_path, f"{name}{ns}",
            [[series("append", [ns + 9 * run] * 200)] for run in range(5)],
            **members) for ns in (100, 200)]
        assert f"needs {runs_needed} runs" in text(*pair)
        return ({key: row for key, row in rows(*pair).items()
                 if row["op"] != "profile"},
                gate(*pair).returncode)

    # The advice covers the profile's verdicts too, which need more runs.
    assert outputs("with", busy(USUAL), 8) == outputs("without", {}, 6)


def test_csv_rows(tmp_path):
    lines = run("compare", "--format", "csv",
                *sides(tmp_path, nodes=900)).stdout.splitlines()
    assert len({len(row) for row in csv.reader(lines)}) == 1
    found = {(row["tree"], row["path"], row["metric"]): row
             for row in csv.DictReader(lines) if row["op"] == "profile"}
    assert len(found) == 3 + len(USUAL)
    nodes = found["tree", "nodes", "cpu_ns"]
    assert (nodes["base"], nodes["new"], nodes["change_pct"],
            nodes["verdict"]) == ("100000000", "900000000", "800", "higher")
    # The binomial variances are 90 and 450 samples.
    assert float(nodes["high_pct"]) - 800 == pytest.approx(
        1.96 * 540 ** 0.5, rel=0.01)


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_the_table_goes_from_the_top_down(tmp_path, form):
    output = run("compare", "--full", "--format", form,
                 *sides(tmp_path, nodes=900, dup=1)).stdout
    table = output[output.index("of total"):]
    places = [table.index(name) for name in (
        "the workload", "the maple tree", "storing", "node allocation",
        "everything else", "user space")]
    assert places == sorted(places)
    assert "copying trees" not in output
    assert ("CPU time in a run, by activity" in output) == (form == "html")
    assert form != "text" or max(map(len, output.splitlines())) <= 72


@pytest.mark.parametrize("runs, clock, changed, fails", [
    (3, "instructions", dict(lookup=400), True),
    (8, "native", dict(lookup=400), True),
    (1, "instructions", dict(lookup=400), False),
    (3, "native", dict(lookup=400), False),
    (3, "instructions", dict(user=700), False),
    (3, "instructions", dict(lookup=0), False),
    (30, "instructions", dict(lookup=226), False),  # 5% is in the interval
])
def test_the_gate_fails_on_a_sure_rise_in_the_tree(tmp_path, runs, clock,
                                                   changed, fails):
    result = gate(*sides(tmp_path, runs=runs, clock=clock, **changed))
    assert (result.returncode == 1) == fails
    assert ("CPU time of the maple tree" in result.stderr) == fails


HEAP_THEN_COPYING = """
record() {
    maplescope record --timing tracepoint --sampling 100us -o "$@" >/dev/null
}
heap="maplescope bench heap --ops 10000"
record heap.json -- $heap
record copying.json -- sh -c "$heap; dd if=/dev/zero of=/dev/null count=50000"
"""


@in_guest(HEAP_THEN_COPYING, kernels=["6.1"], boot="icount")
def test_real_work_outside_the_tree(job):
    sentence = first_sentence(job.folder / "heap.json",
                              job.folder / "copying.json")
    assert "outside the maple tree: the rest of the kernel went" in sentence


@in_guest("""
maplescope record --timing tracepoint --sampling 100us -o few.json -- \\
    maplescope bench gaps --vmas 1000 --ops 1 >/dev/null
maplescope record --timing tracepoint --sampling 100us -o many.json -- \\
    maplescope bench gaps --vmas 1000 --ops 40 >/dev/null
""", kernels=["latest"], boot="icount")
def test_real_gap_searches_are_named(job):
    sentence = first_sentence(job.folder / "few.json",
                              job.folder / "many.json")
    assert "mostly in the maple tree" in sentence
    assert "the gap search went" in sentence
