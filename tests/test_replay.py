# SPDX-License-Identifier: GPL-2.0-only
"""`replay`, on captures whose answers are known."""
import html
import json
import subprocess

import pytest

from harness import CACHE, assert_refused, export, latest_series, run
from replays import (CAPTURE_FIXTURE, Table, ascending, edited_source,
                     random_events, replay, sources, with_code_in_each_store,
                     write_capture)

SERIES = ["6.1", "6.12", "latest"]
NODE_BYTES = 256


def words(text):
    return " ".join(text.split())


@pytest.mark.parametrize("source", SERIES)
def test_version_1_plays_as_worked_out_by_hand(source):
    table = replay(CAPTURE_FIXTURE, "--source", source)
    assert table.base(op="store", tree="all", metric="count") == 21
    assert table.base(metric="on_recorded_path_pct") == 100
    assert table.base(tree="vma", path="node_store", metric="count") == 13
    assert table.base(tree="vma", path="split", metric="count") == 1
    # At the peak: a root and two leaves, their copy, and a tree with no node.
    assert table.base(metric="live_nodes") == 6
    assert table.base(metric="live_bytes") == 6 * NODE_BYTES
    assert table.base(metric="leaf_fill_pct") == 100 * 17 / 32
    assert table.base(metric="height") == 2
    for metric in "copy", "destroy", "lookup", "iteration", "gap_search":
        assert table.base(metric=f"{metric}_ns") > 0


def test_it_says_what_is_approximate_lost_modelled_or_a_stand_in():
    result = run("replay", CAPTURE_FIXTURE, "--source", "latest", "--runs", 3,
                 "--full")
    assert result.returncode == 0, result.stderr
    for sentence in [
            "of ./every-event # and its argument, made on 6.12.0 by module",
            "18 of 18 stores took the path that the kernel recorded.",
            "so the shape is approximate", "lost 3 events, first at line 31",
            "reached its size limit", "locks, RCU and slab are stand-ins",
            "modelled reads", "native clock"]:
        assert sentence in words(result.stdout)


def test_a_recorded_path_is_checked_and_never_followed(tmp_path):
    path = tmp_path / "wrong"
    path.write_text(CAPTURE_FIXTURE.read_text().replace(" split\n",
                                                        " rebalance\n"))
    result = run("replay", path, "--source", "latest", "--runs", 3, "--full")
    assert ("17 of 18 stores took the path that the kernel recorded; the first"
            " that did not is on line 21 (split for rebalance)"
            ) in words(result.stdout)
    assert "rebalance (vma)" not in result.stdout


def test_only_a_tree_outside_rcu_mode_appends(tmp_path):
    table = replay(write_capture(tmp_path / "c", [
        *ascending(10), "destroy 1", *ascending(10, "plain")]),
        "--source", "latest")
    assert table.base(tree="vma", path="node_store", metric="count") == 9
    assert table.base(tree="other", path="append", metric="count") == 9
    # A node store in RCU mode takes a new node, and an append none.
    assert table.base(metric="nodes_allocated") == 10 + 1


def test_every_source_agrees_with_the_model_on_random_events(tmp_path):
    lines = random_events(seed=1, count=40000)
    table = replay(write_capture(tmp_path / "c", lines), *sources(*SERIES))
    stores = sum(line.startswith(("set", "clear")) for line in lines)
    totals = table.select(op="store", tree="all", metric="count")
    assert [(row["base"], row["new"]) for row in totals] == [
        (str(stores), str(stores))] * 2
    assert [row["new_source"].rpartition(".")[0] for row in totals] == [
        "Linux 6.12", f"Linux {latest_series()}"]


@pytest.fixture(scope="module")
def growth(tmp_path_factory):
    return write_capture(tmp_path_factory.mktemp("growth") / "<b>&.capture",
                         ascending(5000))


@pytest.fixture(scope="module")
def slack_patch(tmp_path_factory):
    """A full node then always becomes two, and never lends to a sibling."""
    folder = tmp_path_factory.mktemp("slack")
    edited_source(folder / "b", "data_fits", "return true", "return false")
    (folder / "a").symlink_to(CACHE / "sources" / latest_series())
    (folder / "slack.patch").write_bytes(subprocess.run(
        ["diff", "-u", "a/lib/maple_tree.c", "b/lib/maple_tree.c"],
        cwd=folder, capture_output=True).stdout)
    return folder / "slack.patch"


def test_slack_shows_its_fewer_splits_and_its_greater_memory(
        growth, slack_patch):
    table = replay(growth, "--source", "latest", "--patch", slack_patch)
    assert table.row(path="split", metric="count")["verdict"] == "lower"
    assert table.row(metric="live_bytes")["verdict"] == "higher"
    fill = table.row(metric="leaf_fill_pct")
    # Each split leaves 9 of 17 slots behind, for good.
    assert float(fill["new"]) == pytest.approx(100 * 9 / 16, abs=0.2)
    assert float(fill["base"]) > 90
    assert fill["new_source"].endswith(" with slack.patch")


def test_memory_fails_a_bisection(growth, slack_patch):
    result = run("replay", "--source", "latest", "--patch", slack_patch,
                 slack_patch.with_name("none.patch"), growth)
    assert_refused(result, 1, "cannot read the patch", "none.patch")
    result = run("replay", growth, "--source", "latest", "--patch",
                 slack_patch, "--fail-above", "50%", "--runs", 3)
    assert result.returncode == 1
    assert "live_bytes" in result.stderr
    assert "memory rose" in words(result.stdout)


def test_a_rare_stall_counts_in_the_total_and_fails_a_bisection(
        growth, tmp_path):
    """Too few stores for a mean that drops its slowest 1% to see."""
    slow = with_code_in_each_store(
        tmp_path / "slow", "if (mas->index % (500 * 4096) == 0)"
        " for (int i = 0; i < 500000; i++) barrier();")
    result = run("replay", growth, *sources("latest", slow), "--fail-above",
                 "50%", "--format", "csv", "--runs", 4)
    assert result.returncode == 1, result.stderr
    table = Table(result.stdout)
    assert table.row(tree="all", metric="total_ns")["verdict"] == "higher"
    assert table.row(metric="live_bytes")["verdict"] == "same"


def test_a_teardown_is_timed_only_if_it_is_no_trifle(tmp_path):
    for stores, is_timed in (1, True), (5000, False):
        capture = write_capture(tmp_path / "same", [
            "new 1 vma", *["set 1 5 5"] * stores, "destroy 1"])
        table = replay(capture, "--source", "latest")
        assert bool(table.select(metric="destroy_ns")) == is_timed


def test_what_was_mapped_before_allocates_nothing(tmp_path):
    capture = write_capture(tmp_path / "running", [
        line.replace("set", "mapped") for line in ascending(500)
    ] + ["clear 1 0x1000 0x1000"])
    table = replay(capture, "--source", "latest")
    assert table.base(metric="live_nodes") > 500 / 16
    # In RCU mode the one store copies its leaf.
    assert table.base(metric="nodes_allocated") == 1


def test_a_bulk_fill_pays_for_its_preallocation(tmp_path):
    """That is a few thousand nodes, against two for the same stores alone."""
    captures = [write_capture(tmp_path / str(count), [
        "new 1 gaps", f"bulk 1 {count}", "set 1 5 5", "set 1 15 5"])
        for count in (2, 20000)]
    table = replay(*captures, "--source", "6.12")
    few, many = (table.base(capture=str(capture), tree="all",
                            metric="total_ns") for capture in captures)
    assert many > 10 * few


def test_a_source_against_itself_passes_a_bisection(growth):
    result = run("replay", growth, *sources("latest", "latest"),
                 "--fail-above", "50%")
    assert result.returncode == 0, result.stderr


def test_kept_runs_compare_as_the_replay_did(growth, tmp_path):
    kept = tmp_path / "kept"
    for form in "text", "csv", "markdown", "html":
        result = run("replay", growth, *sources("6.12", "latest"), "--runs", 3,
                     "--format", form, "-o", kept.with_name(form))
        assert result.returncode == 0, result.stderr
        assert result.stdout == run(
            "compare", "--format", form, tmp_path / form / "side-1",
            tmp_path / form / "side-2").stdout
    assert "<b>&.capture" in html.unescape(result.stdout)
    assert "<b>&" not in result.stdout
    first = tmp_path / "text/side-1/run-0001.json"
    assert "stand-ins" in run("report", first).stdout
    assert "kernel,store,vma,split" in export("csv", first)
    # Two replays did not take turns with each other.
    assert json.loads(first.read_text())["replay"]["batch"] != json.loads(
        (tmp_path / "csv/side-1/run-0001.json").read_text())["replay"]["batch"]
    assert "\nmedians " in run("compare", "--full", tmp_path / "text/side-1",
                               tmp_path / "csv/side-2").stdout
    before = first.read_bytes()
    assert_refused(run("replay", growth, "--source", "latest", "-o",
                       tmp_path / "text"), 1, "has runs already")
    assert first.read_bytes() == before


@pytest.mark.parametrize("args, cause", [
    ([], "give a capture"),
    ([CAPTURE_FIXTURE], "give a source tree"),
    ([CAPTURE_FIXTURE, "--source", "latest", "--fail-above", "5"],
     "needs two sides"),
])
def test_an_incomplete_command_says_what_it_lacks(args, cause):
    assert_refused(run("replay", *args), 2, cause)


def test_a_folder_that_is_no_source_tree_is_named(tmp_path):
    assert_refused(run("replay", CAPTURE_FIXTURE, "--source", tmp_path), 1,
                   "has no lib/maple_tree.c")
