# SPDX-License-Identifier: GPL-2.0-only
"""What `compare` and `replay` print without --full."""
import random
import re
from collections import Counter

import pytest

import iova_cases
from harness import ROOT, run
from made_up import (gate, mix, paragraphs, profile, series, text, verdict,
                     write_runs)
from replays import (CAPTURE_FIXTURE, random_events, sources,
                     with_code_in_each_store, write_capture)

PATHS = ["exact_fit", "append", "slot_store", "node_store", "split",
         "rebalance", "spanning", "store_root"]
STATES = {"higher": "more that moved", "lower": "more that moved",
          "same": "unchanged", "unsure": "unsure",
          "too noisy": "too noisy to tell"}


def pair(folder, base, new, each=({}, {}), **more):
    return [write_runs(folder, name, runs, **{**more, **own})
            for name, runs, own in zip("ab", (base, new), each)]


def one_path(folder, ns, **more):
    return pair(folder, mix(split=(500, 1000)), mix(split=(500, ns)),
                **{"clock": "instructions", **more})


def everything_moves(folder):
    """A later path moves more time."""
    return pair(folder, mix(**dict.fromkeys(PATHS, (500, 1000))),
                mix(**{path: (500, 1200 + 200 * number)
                       for number, path in enumerate(PATHS)}),
                [{"untraced_ns": ms * 10**6, "duration_ns": ms * 10**6,
                  "profile": profile(store=ms, lookup=ms, nodes=ms, user=100)}
                 for ms in (200, 400)], clock="instructions", command="c")


def noise(folder):
    chance = random.Random(1)
    return pair(folder, *([[series(path, [chance.randrange(500, 1500)] * 200)
                            for path in PATHS] for _ in range(5)]
                          for _ in "ab"), profile=profile(store=50, user=50))


def one_path_unseen(folder):
    hidden = series("split", [], coverage="unobservable", limit="l",
                    remedy="r")
    return pair(folder, [[series("append", [10] * 500), hidden]] * 3,
                mix(append=(600, 10), split=(50, 1000)), clock="instructions")


def sweeps(folder):
    return [write_runs(folder, name, [
        mix(1, node_store=(200, 100), split=(300 * (n % every == 0), 900))[0]
        for n in range(40)],
        [{"layout": n, "untraced_ns": 10**6 * (1 + (n % every == 0))}
         for n in range(40)], clock="instructions", command="c")
        for name, every in (("a", 13), ("b", 3))]


CASES = [everything_moves, noise, one_path_unseen, sweeps]


def table_rows(markdown):
    """The cells of each row, by its table's first heading."""
    tables = {}
    for block in markdown.split("\n\n"):
        heading, *rows = [[cell.strip() for cell in line.split("|")[1:-1]]
                          for line in block.splitlines()]
        if heading:
            tables[heading[0]] = [row for row in rows[1:] if len(row) > 1]
    return tables


def shown_rows(*args):
    output = run("compare", "--format", "markdown", *args).stdout
    return table_rows(output).get("what moved", [])


def assert_fits_a_screen(output):
    lines = output.splitlines()
    assert len(lines) <= 40 and max(map(len, lines)) <= 80, output
    assert re.match("(Slower|Faster|Mixed): |No change |Cannot tell ", output)


@pytest.mark.parametrize("case", CASES)
def test_it_fits_a_screen_and_has_the_full_texts_verdict(tmp_path, case):
    sides = case(tmp_path)
    assert_fits_a_screen(run("compare", *sides).stdout)
    assert verdict(*sides) == verdict("--full", *sides)


@pytest.mark.parametrize("case", CASES)
def test_each_full_row_is_shown_or_counted(tmp_path, case):
    sides = case(tmp_path)
    full = table_rows(
        run("compare", "--full", "--format", "markdown", *sides).stdout)
    expected = Counter(
        "not compared" if (row[3], row[5]) == ("-", "unsure")
        else STATES[row[5]]
        for row in full["medians"] + full.get("CPU time", []))
    counted = Counter({"more that moved": len(shown_rows(*sides))})
    for part in re.search(r"Not shown: (.*?)\.", text(*sides))[1].split(", "):
        number, state = part.split(" ", 1)
        state = state.replace("with too few runs to tell", "unsure")
        counted[state] += int(number)
    assert counted == expected


@pytest.mark.parametrize("ns, more, sentence", [
    (1200, {}, "Slower: the stores take 20.0% more instructions on the new "
     "side than on the base, above all in split (vma)."),
    (800, {}, "Faster: the stores take 20.0% fewer instructions"),
    (3000, {}, "Slower: the stores take 3.0 times as many instructions"),
    (1000, {}, "No change overall: the stores take as many instructions"),
    (1200, dict(clock="emulated"), "Cannot tell whether the stores are slower "
     "on the new side than on the base: the change in emulated time reads "
     "+20.0%, but is not sure."),
    (1200, dict(each=[{"kernel": {"release": name}} for name in "78"]),
     "Slower: the stores take 20.0% more instructions on 8 than on 7,"),
    (1000, dict(each=[{"rate": 100}, {"rate": 80}]),
     "Slower: the workload makes 20.0% fewer operations for the same number "
     "of instructions on the new side"),
    (1200, dict(untraced_ns=10**9), "No change overall, unless the workload "
     "runs for a fixed time: the workload takes as many instructions on the "
     "new side as on the base, to within 1%; but the stores take 20.0% more "
     "instructions."),
    (1000, dict(rate=100), "No change overall: the workload makes as many"),
    (800, dict(each=[{}, {"exit_status": 139}]),
     "Cannot tell whether the workload is slower on the new side than on the "
     "base: the command's exit status differs."),
    (800, dict(each=[{}, {"clock": "native"}]), "the clocks differ."),
])
def test_the_verdict_comes_first(tmp_path, ns, more, sentence):
    assert sentence in verdict(*one_path(tmp_path, ns, **more))


def test_with_no_overall_time_the_verdict_names_a_path_that_moved(tmp_path):
    assert verdict(*pair(tmp_path, *(
        [[series("append", [ns] * 500), series("split", [], count=500)]] * 3
        for ns in (1000, 1500)), clock="instructions")) == (
        "Cannot tell whether the stores are slower on the new side than on "
        "the base: no overall time can be compared; but on average append "
        "(vma) takes 50.0% more instructions.")


def test_the_verdict_owns_up_to_a_loss(tmp_path):
    def calls(**more):
        return [[series("split", [100] * 500),
                 series("ok", [900] * 500, op="alloc_iova", tree="rbtree",
                        **more)]] * 3

    said = verdict(*pair(tmp_path, calls(), calls(
        coverage="partial", limit="l", remedy="r"), clock="instructions"))
    assert said.startswith("No change in what was measured: the stores ")
    assert said.endswith("too many IOVA calls were lost to compare their "
                         "time.")


def test_the_rows_that_move_most_time_are_shown(tmp_path):
    names = [row[0] for row in shown_rows(*everything_moves(tmp_path))]
    assert len(names) == 8 and names[0] == "the workload, wall time"
    assert [name for name in names if "(vma)" in name][:2] == [
        "store_root (vma), net mean", "spanning (vma), net mean"]


def test_the_row_that_fails_the_gate_is_shown_however_little_it_moves(
        tmp_path):
    sides = pair(tmp_path, *(
        mix(exact_fit=(100, small), **dict.fromkeys(PATHS[1:], large))
        for small, large in ((100, (5000, 2000)), (120, (4000, 1000)))),
        clock="instructions")
    assert gate(*sides).returncode == 1
    assert "exact_fit (vma), net mean" not in text(*sides)
    assert shown_rows("--fail-above", "5%", *sides)[0][:4] == [
        "exact_fit (vma), net mean", "100", "120", "+20.0%"]


def test_the_row_that_leaves_the_gate_in_doubt_is_shown(tmp_path):
    sides = one_path(tmp_path, 2000, clock="native")
    assert gate(*sides).returncode == 125 and not shown_rows(*sides)
    row, = shown_rows("--fail-above", "5%", *sides)
    assert (row[0], row[-1]) == ("all stores, total time", "unsure")


def test_no_warning_is_left_to_the_full_text(tmp_path):
    sides = one_path(tmp_path, 1200, clock="emulated", each=[{}, {
        "command": "other", "exit_status": 1,
        "machine": {"arch": "a", "cpu": "d", "cpus": 2}}])
    brief, full = ([line for line in run("compare", "--format", "markdown",
                                         *options, *sides).stdout.splitlines()
                    if "Warning" in line] for options in ([], ["--full"]))
    assert brief == full and len(brief) == 3
    assert "durations are QEMU's, not hardware time" in text(*sides)


def test_a_mark_is_explained_only_if_it_is_on_the_screen(tmp_path):
    def sides(name, count):
        (tmp_path / name).mkdir()
        return pair(tmp_path / name, *(
            [[series("split", [ns] * 500),
              series("exact_fit", [], count=fits, coverage="partial",
                     source="tracepoint", limit="l", remedy="r")]] * 3
            for ns, fits in ((1000, 500), (1200, count))),
            each=[{}, {"duration_ns": 2}], clock="instructions")

    still, moved = sides("still", 500), sides("moved", 900)
    assert ">=" not in text(*still) and ">=" in text("--full", *still)
    assert ">=900" in text(*moved) and ">= is a lower bound" in text(*moved)


def test_markdown_has_a_whole_table_and_keeps_text_as_text(tmp_path):
    sides = one_path(tmp_path, 1200, command="a | <b>", each=[
        {"kernel": {"release": name}} for name in ("# *1*", "[2](x)")])
    output = run("compare", "--format", "markdown", *sides).stdout
    heading, rule, *rows = output.split("\n\n")[2].splitlines()
    assert rule == "|---|--:|--:|--:|" and rows
    assert {line.count("|") for line in [heading, *rows]} == {5}
    assert r"on \[2\](x) than on \# \*1\*" in output
    assert r"a \| \<b\>" in output and "\n#" not in output


@pytest.mark.parametrize("form", ["csv", "html"])
def test_full_changes_no_format_that_is_always_whole(tmp_path, form):
    command = ["compare", "--format", form, *everything_moves(tmp_path)]
    assert (run(*command, check=True).stdout
            == run(*command, "--full", check=True).stdout)


def test_replays_fit_a_screen(tmp_path):
    def replay(*args):
        result = run("replay", *args, "--runs", 3, cwd=tmp_path, check=True)
        assert_fits_a_screen(result.stdout)
        return " ".join(result.stdout.split())

    write_capture(tmp_path / "stores", random_events(1, 5000))
    write_capture(tmp_path / "calls", iova_cases.leak())
    with_code_in_each_store(tmp_path / "slow",
                            "for (volatile int i = 0; i < 900; i++);")
    assert replay("stores", *sources("latest", "slow")).startswith("Slower")
    three = replay("stores", *sources("6.12", "latest", "slow"))
    assert three.count("Not shown") == 2 and three.count("native clock") == 1
    calls = replay("calls", "--source", "latest")
    for allocator in ("rbtree", "maple", "augmented"):
        assert calls.count(f"On {allocator} the slowest call took") == 1


def test_a_replay_keeps_its_warnings_and_failed_allocations():
    said = " ".join(paragraphs(run(
        "replay", ROOT / "tests/fixtures/version-1-iova.capture", "--source",
        "latest", "--runs", 3, check=True).stdout))
    assert said.count("Warning: the capture lost 2 IOVA calls") == 1
    assert said.count("Allocation failed at lines 18, 20.") == 3


def test_one_source_gets_a_row_for_each_path_and_a_count_of_the_rest():
    brief, full = (run("replay", CAPTURE_FIXTURE, "--source", "latest",
                       "--runs", 3, "--format", "markdown", *options).stdout
                   for options in ([], ["--full"]))
    shown = sum(bool(cell) for row in table_rows(brief)["path"]
                for cell in row[1:])
    hidden = int(re.search(r"Not shown: (\d+) more", brief)[1])
    assert shown + hidden == len(table_rows(full)["means"])
    assert "lost 3 events" in brief and "native clock" in brief


def test_the_verdict_uses_the_names_that_it_is_given(tmp_path):
    sides = one_path(tmp_path, 1200)
    assert " on my\\x1bfix than on v7.3" in verdict(
        "--base-name", "v7.3", "--new-name", "my\x1bfix", *sides)
    assert run("compare", "--new-name", "", *sides).returncode == 2
