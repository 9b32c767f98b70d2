# SPDX-License-Identifier: GPL-2.0-only
"""Made-up profiles in the report, the exports and `merge`."""
import csv
import json

import pytest
from scipy.stats import binomtest

from harness import FIXTURE, assert_refused, export, report, run
from made_up import series
from test_exports import prometheus_samples


def row(activity, samples, realm="tree", each=1000, **more):
    return {"activity": activity, "realm": realm, "samples": samples,
            "cpu_ns": samples * each, **more}


ROWS = [row("store", 100, function="mas_wr_split", path="split"),
        row("store", 50, function="mas_wr_split"),
        row("nodes", 250, function="kmem_cache_alloc"),
        row("other_kernel", 400, "kernel"), row("user", 200, "user"),
        row("probe", 5000, "probe")]


@pytest.fixture
def write(tmp_path):
    def write(name, rows=ROWS, **more):
        recording = {**json.loads(FIXTURE.read_text()), "started": len(name)}
        if rows is not None:
            recording["profile"] = {"event": "cpu-clock", "rows": rows}
        (tmp_path / name).write_text(json.dumps({**recording, **more}))
        return tmp_path / name
    return write


def table(path):
    return {row["activity"]: row
            for row in csv.DictReader(export("profile", path).splitlines())}


def test_shares_leave_out_the_probes(write):
    rows = table(write("r"))
    for activity, samples in ("store", 150), ("nodes", 250), ("user", 200):
        interval = binomtest(samples, 1000).proportion_ci(method="wilson")
        assert [float(rows[activity][f"{name}_pct"]) / 100
                for name in ("share", "low", "high")] == pytest.approx(
                    [samples / 1000, *interval], abs=1e-5)
    assert float(rows["nodes"]["kernel_share_pct"]) == 31.25
    assert rows["user"]["kernel_share_pct"] == rows["probe"]["share_pct"] == ""
    assert report(write("r")).startswith(
        "The maple tree took 40% of the target's CPU time (95% interval 37.0"
        " to 43.1%), and 50% of its kernel time. Its largest part is node"
        " allocation (62% of the tree's time), led by kmem_cache_alloc;")


def test_a_close_second_is_named_too(write):
    assert "largest parts are lookup (52% of the tree's time) and iter" in (
        report(write("r", [row("lookup", 52), row("iterate", 48)])))


def test_no_sample_in_the_tree_is_a_bound_and_not_a_zero(write):
    assert report(write("r", [row("user", 100, "user")])).startswith(
        "The maple tree took under 4% of the target's CPU time")


def test_a_newer_activity_stays_in_the_trees_total(write):
    path = write("r", [*ROWS, row("compact", 1000)])
    assert "took 70% of" in report(path) and "part is compact" in report(path)
    assert 'activity="compact",realm="tree"} 1000' in export(
        "prometheus", path)


@pytest.mark.parametrize("durations, words", [
    ([900, 26_000_000, 26_100_000],
     "2 calls to vm_unmapped_area() took about 26.1ms each (3 calls in all)."),
    ([2 << 20, 26_000_000], "took 2.10ms to 26.0ms each"),
    ([5_000_000], "1 call to vm_unmapped_area() took 5.00ms"),
    ([900, 990_000], None)])
def test_stalls_come_first(write, durations, words):
    path = write("r", clock="native",
                 series=[series("ok", durations, op="gap_search")])
    assert report(path).startswith("The gap search stalled") == bool(words)
    assert not words or words in report(path)
    assert ("<h1>The gap search" in export("html", path)) == bool(words)


def test_an_emulators_slowness_is_no_stall(write):
    assert "stalled" not in report(write(
        "r", clock="emulated",
        series=[series("ok", [8_000_000], op="gap_search")]))


def test_prometheus_has_every_activity_from_the_start(write):
    samples = {
        (sample.name, sample.labels["activity"]): sample.value for sample
        in prometheus_samples(export("prometheus", write("r", clock="native")))
        if "activity" in sample.labels}
    assert samples["maplescope_profile_samples_total", "store"] == 150
    assert samples["maplescope_profile_cpu_seconds_total", "nodes"] == 250e-6
    assert samples["maplescope_profile_cpu_seconds_total", "lookup"] == 0


def test_a_sum_weighs_samples_by_their_time(write, tmp_path):
    run("merge", "-o", tmp_path / "sum", write("a"),
        write("bb", [row("user", 100, "user", each=10_000)]), check=True)
    rows = table(tmp_path / "sum")
    assert (rows["user"]["samples"], rows["user"]["share_pct"]) == (
        "300", "60.000")
    assert "incomplete" not in report(tmp_path / "sum")


@pytest.mark.parametrize("order", [1, -1])
def test_a_sum_says_if_a_run_had_no_profile(write, tmp_path, order):
    run("merge", "-o", tmp_path / "sum",
        *[write("a"), write("bb", None)][::order], check=True)
    assert "some of the merged runs have none" in report(tmp_path / "sum")
    assert table(tmp_path / "sum")["nodes"]["samples"] == "250"


@pytest.mark.parametrize("parts", [2, 3])
def test_an_older_maplescopes_sum_is_added_up(write, parts):
    each = {"event": "cpu-clock", "rows": ROWS}
    path = write("r", sum_of=list(range(parts)),
                 not_summed={"profile": [each, each]})
    assert table(path)["nodes"]["samples"] == "500"
    assert ("incomplete" in report(path)) == (parts == 3)


@pytest.mark.parametrize("rows, cause", [
    ([row("store", 1, "user")], "realm of 'store'"),
    ([row("store", 1, each=0)], "contradicts"),
    ([row("store", -1)], "'samples'"),
    ([row("store", 1, function="=cmd|' /C calc'")], "'function' cannot be"),
    ([row(name, 1, each=2**62) for name in ("store", "nodes")], "overflow")])
def test_a_damaged_profile_is_refused(write, rows, cause):
    assert_refused(run("report", write("r", rows)), 1, "profile: ", cause)


def test_an_older_recording_has_none():
    assert "rofile" not in report(FIXTURE, "--full")
    assert_refused(run("export", "--format", "profile", FIXTURE), 1,
                   "no profile", "older")
