# SPDX-License-Identifier: GPL-2.0-only
"""gap_search, dup_mmap, exit_mmap and mmap_lock, against known answers."""
import re

import pytest

from guests import MODULE_ON_OLDEST, ONLY_LATEST, in_guest
from harness import TOOLS, Recording, export, run

THREE_KERNELS = ["6.1", "6.12", "latest"]


def counts(recording, op):
    """Of the paths that were taken. Every event must have its duration."""
    rows = recording.select(op=op)
    assert all(row["count"] == row["timed"] for row in rows)
    return {row["path"]: int(row["count"])
            for row in rows if int(row["count"])}


def slow_events(recording, op, path):
    return [event for event in recording.json["slow"]
            if (event["op"], event["path"]) == (op, path)]


def vmas_of(event):
    return int(re.search(r"(\d+) VMAs", event["arguments"])[1])


def functions_of(event):
    return [frame["function"] for frame in event["frames"]]


@pytest.mark.parametrize("probe", ["fentry", "kprobe"])
@pytest.mark.other_kernels
@pytest.mark.arm64
@in_guest("""
maplescope record --op gap_search,dup_mmap,exit_mmap --probe $probe \\
    --slow 1ns --stacks --comm known_calls -o r.json -- sh -ec '
    known_calls search 40
    known_calls no-room 3 500
    known_calls fork 5 300
    trap "echo 0 >/proc/sys/vm/overcommit_memory" EXIT
    echo 2 >/proc/sys/vm/overcommit_memory
    known_calls failed-fork 2 700'
""", kernels=THREE_KERNELS, boot="icount")
def test_calls_are_counted_with_their_outcomes_and_arguments(job, probe):
    recording = job.recording("r.json")
    assert not recording.losses
    assert recording.total(op="dup_mmap", source=probe) == 7
    assert counts(recording, "dup_mmap") == {"ok": 5, "failed": 2}
    # Four programs, five children, and what the failed forks had copied.
    assert counts(recording, "exit_mmap") == {"ok": 11}
    # failed-fork tries 13 sizes. After 6.1 each exec searches for the vDSO.
    searches = 40 + 13 + (0 if job.kernel == "6.1" else 4)
    # On arm64 a request that fails is two searches; see known_calls.c.
    assert counts(recording, "gap_search") == {
        "ok": searches, "failed": 6 if job.is_arm64 else 3}

    for event in slow_events(recording, "gap_search", "failed"):
        assert re.match(
            rf"length \d+, alignment {job.page_size}, " if job.is_arm64 else
            f"length {(3 << 29) + 4096}, alignment 4096, "
            "limits 0x4[0-9a-f]{7}-0x80000000, ", event["arguments"])
        assert 500 < vmas_of(event) < 520
        assert "do_mmap" in functions_of(event)
    copies = slow_events(recording, "dup_mmap", "ok")
    assert len(copies) == 5
    for event in copies:
        assert 300 < vmas_of(event) < 320
        assert "copy_process" in functions_of(event)
    assert sum(300 < vmas_of(event) < 320 for event in
               slow_events(recording, "exit_mmap", "ok")) == 6
    assert sum(stack["count"] for stack in recording.json["stacks"]
               if stack["op"] == "exit_mmap") == 11


@in_guest("""
maplescope record --op gap_search --slow 1ms -o r.json -- sh -ec '
    known_calls search 100
    known_calls no-room 2'
""", **ONLY_LATEST, boot="icount")
def test_a_failed_search_is_kept_however_quick(job):
    kept = job.recording("r.json").json["slow"]
    assert [event["path"] for event in kept] == ["failed"] * 2
    assert all(event["ns"] < 1e6 for event in kept)
    report = run("report", job.folder / "r.json", check=True).stdout
    assert "Events of 1.00M or more: 0 kept" in report
    assert "Failures of under 1.00M: 2 kept" in report


# The shell's wake-ups preempt many searches, and not only when a slice ends.
@in_guest("""
maplescope record --op gap_search -o quiet.json -- sh -c '
    for i in 1 2 3 4; do known_calls search 100; done'
maplescope record --op gap_search -o busy.json -- bash -c '
    for i in 1 2 3 4; do known_calls search 8000 & done
    exec 3<> <(:)
    for i in {1..1000}; do read -t 0.0002 -u 3; done
    wait'
""", kernels=["6.12"], only=True, boot="preempt-icount")
def test_a_preempted_search_is_neither_a_stall_nor_the_quickest(job):
    quiet, busy = (job.recording(name).row(op="gap_search", path="ok")
                   for name in ("quiet.json", "busy.json"))
    assert int(busy["timed"]) == int(busy["count"]) >= 32000
    # Three other tasks run for over a millisecond each before it goes on.
    assert int(busy["max_ns"]) < 1e6
    assert int(busy["min_ns"]) > 0.9 * int(quiet["min_ns"])


@in_guest("""
stall="maplescope bench gaps --vmas 10000"
maplescope record --op gap_search -o quiet.json -- $stall
sh -c 'while :; do :; done' &
trap "kill $!" EXIT
maplescope record --op gap_search -o busy.json -- $stall
""", kernels=["6.12"], only=True, boot="preempt-icount")
def test_a_stall_that_is_preempted_keeps_its_length(job):
    quiet, busy = (job.recording(name).total("max_ns", op="gap_search")
                   for name in ("quiet.json", "busy.json"))
    # It lasts several time slices, and the loop gets as many between them.
    assert quiet > 8e6
    assert busy == pytest.approx(quiet, rel=0.05)


FORKS = """
for ops in dup_mmap,exit_mmap all; do
    maplescope record --op $ops -o $ops.json -- known_calls fork 3 5000
done
"""


def assert_forks_are_not_inflated(job, source):
    alone, among = (job.recording(name + ".json")
                    for name in ("dup_mmap,exit_mmap", "all"))
    assert among.total(tree="vma", source=source) > 4 * 5000
    # The forks that calibrate are in neither.
    assert counts(among, "dup_mmap") == counts(alone, "dup_mmap") == {"ok": 3}
    assert counts(among, "exit_mmap") == {"ok": 4}
    # Uncorrected, the probes add half or more, and 15% if the tree's height is
    # ignored. A timer tick in this fork or in calibration's is worth up to 1%.
    # On 6.1 the paths of a fork's stores depend on its layout, and the
    # calibration's is another.
    error = 0.1 if job.kernel == "6.1" else 0.08
    for op in ("dup_mmap", "exit_mmap"):
        assert among.total("min_ns", op=op) == pytest.approx(
            alone.total("min_ns", op=op), rel=error)


@in_guest(FORKS, kernels=THREE_KERNELS, boot="icount")
def test_probes_on_stores_do_not_inflate_a_fork(job):
    assert_forks_are_not_inflated(
        job, "tracepoint" if job.kernel == "6.1" else "breakpoint")


@in_guest(FORKS, **MODULE_ON_OLDEST, boot="module-icount")
def test_nor_do_the_modules(job):
    assert_forks_are_not_inflated(job, "module")


@in_guest("""
for n in 0 200; do
    maplescope record --op mmap_lock --timing off -o $n.json -- \\
        known_calls lock $n
done
maplescope record --op mmap_lock --slow 1ms -o wait.json -- \\
    sh -c 'known_calls wait 64 >waited'
""", kernels=THREE_KERNELS, boot="icount")
def test_takings_of_the_lock_are_counted_and_a_wait_is_timed(job):
    few, many = job.recording("0.json"), job.recording("200.json")
    more = {path: many.total(op="mmap_lock", path=path) -
            few.total(op="mmap_lock", path=path) for path in ("read", "write")}
    # Page faults read too, and their number depends on the stack's place.
    assert more["write"] == 400 and 195 <= more["read"] <= 205

    waited = int(job.text("waited"))
    event = slow_events(job.recording("wait.json"), "mmap_lock", "write")[0]
    assert waited > 5e6 and 0.98 * waited < event["ns"] < waited
    assert "brk" in functions_of(event)[0]


def test_a_downgrade_is_no_wait(tmp_path):
    # munmap() takes the lock for writing, and downgrades it to free the pages.
    run("record", "--op", "mmap_lock", "-o", tmp_path / "r.json", "--",
        TOOLS / "known_calls", "search", 500, check=True)
    recording = Recording(tmp_path / "r.json")
    assert recording.total(op="mmap_lock", path="write") >= 900
    assert recording.total(op="mmap_lock", path="read") < 100


def test_timing_chooses_only_the_source_of_stores(tmp_path):
    run("record", "--op", "store,mmap_lock", "--timing", "tracepoint", "-o",
        tmp_path / "r.json", "--", "true", check=True)
    assert Recording(tmp_path / "r.json").total(op="mmap_lock",
                                                source="lock_events")


def test_what_cannot_be_probed_has_a_cause(tmp_path):
    run("record", "--op", "all", "-o", tmp_path / "r.json", "--", "sh", "-c",
        f"{TOOLS}/known_calls fork 1; {TOOLS}/known_calls search 1",
        check=True)
    series = Recording(tmp_path / "r.json").json["series"]
    for op in ("gap_search", "dup_mmap", "exit_mmap"):
        ok, = (each for each in series
               if (each["op"], each["path"]) == (op, "ok"))
        assert ok.get("count") or "the kernel refuses" in ok["limit"]


@in_guest("""
maplescope record --op all --timing tracepoint -o r.json -- \\
    sh -c 'known_calls search 5; known_calls fork 2'
""", **ONLY_LATEST, boot="icount")
def test_every_view_and_a_merge_have_them(job, tmp_path):
    path = job.folder / "r.json"
    run("merge", "-o", tmp_path / "twice.json", path, path, check=True)
    once, twice = Recording(path), Recording(tmp_path / "twice.json")
    report = run("report", path, check=True).stdout
    html, metrics = export("html", path), export("prometheus", path)
    for op, function in [
            ("gap_search", "vm_unmapped_area"), ("dup_mmap", "dup_mmap"),
            ("exit_mmap", "exit_mmap"), ("mmap_lock", "mmap_write_lock")]:
        assert twice.total(op=op) == 2 * once.total(op=op) > 0
        assert function in report and function in html
        assert once.total(op=op) == sum(map(int, re.findall(
            f'^maplescope_events_total{{.*op="{op}".*}} (.*)', metrics, re.M)))
