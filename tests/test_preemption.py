# SPDX-License-Identifier: GPL-2.0-only
"""Counts stay exact when tasks are preempted inside the probes."""
import pytest

from guests import FOR_MODULE, ONLY_LATEST, in_guest


def thorough(*values):
    return pytest.param(*values, marks=pytest.mark.thorough)


# The tasks start before the recording, and make their stores within it. The
# recorder reads its maps often, and is preempted too.
STORES = """
here=$PWD
cd "$(mktemp -d -p /run)"
mkfifo go done
env $tasks taskset -c $cpus known_stores $rounds go done &
until grep -q partner /proc/$!/wchan; do sleep 0.1; done
$prefix taskset -c $cpus maplescope record --engine kernel --timing $source \\
    -i 20ms --comm known_stores -o r.json -- \\
    sh -c 'echo >go; cat done' >report
wait
cp r.json report "$here"
"""


def known_total(tasks, rounds):
    return 2 * int(tasks.partition("=")[2]) * rounds


# Threads take turns at their address space's lock, so processes are preempted
# more. Each of the 2,000 must run for longer than a time slice.
@pytest.mark.parametrize("source, tasks, cpus, rounds", [
    ("tracepoint", "PROCESSES=8", "0", 1000),
    ("breakpoint", "PROCESSES=8", "0", 300),
    ("module", "PROCESSES=8", "0", 500),
    thorough("tracepoint", "THREADS=2000", "0,1", 5),
    thorough("breakpoint", "THREADS=2000", "0,1", 5),
    thorough("module", "THREADS=2000", "0,1", 5),
    thorough("tracepoint", "PROCESSES=2000", "0,1", 50),
    thorough("breakpoint", "PROCESSES=2000", "0,1", 20),
    thorough("module", "PROCESSES=2000", "0,1", 50),
])
@in_guest(STORES.replace("$prefix ", ""), boot="module", **FOR_MODULE)
def test_store_counts_equal_the_known_totals(job, source, tasks, cpus, rounds):
    recording = job.recording("r.json")
    assert recording.total(tree="vma", source=source) == known_total(
        tasks, rounds)
    assert recording.row(tree="vma", path="node_store")["coverage"] == (
        "complete")
    assert not recording.losses.keys() - {"unwatched_callers"}


@pytest.mark.parametrize("source, tasks, cpus, rounds", [
    thorough("off", "PROCESSES=8", "0", 1000)])
@in_guest(STORES.replace("$prefix ", ""))
def test_counts_without_timing_are_exact_on_every_kernel(job, source, tasks,
                                                         cpus, rounds):
    recording = job.recording("r.json")
    assert recording.total(tree="vma") == known_total(tasks, rounds)
    assert not recording.losses


@pytest.mark.parametrize("source, tasks, cpus, rounds, prefix", [
    ("tracepoint", "PROCESSES=8", "0", 1000,
     "setpriv --bounding-set=-all,+bpf,+perfmon")], ids=["service"])
@in_guest(STORES, **ONLY_LATEST)
def test_raw_tracepoints_mark_what_they_lose(job, source, tasks, cpus, rounds,
                                             prefix):
    recording = job.recording("r.json")
    lost = known_total(tasks, rounds) - recording.total(tree="vma")
    assert 0 < lost <= recording.losses["recursion_misses"]
    assert {row["coverage"] for row in recording.select()} == {"partial"}
    assert "Stores to address spaces (vma): >=" in job.text("report")


CALLS = """
maplescope record --engine kernel --timing tracepoint --probe $probe \\
    -o r.json -- taskset -c $cpus maplescope bench iova-map --engine kernel \\
    --allocator rbtree --threads $threads --ops $ops
"""
CROWDS = [thorough(8, "0", 5000), (2000, "0,1", 40)]
IOVA_OPS = ["alloc_iova", "alloc_iova_fast", "free_iova"]


@pytest.mark.parametrize("threads, cpus, ops", CROWDS)
@pytest.mark.parametrize("probe", ["auto"])
@pytest.mark.other_kernels
@in_guest(CALLS, boot="module", **FOR_MODULE)
def test_every_iova_call_is_counted_and_timed(job, probe, threads, cpus, ops):
    recording = job.recording("r.json")
    for op, path in zip(IOVA_OPS, ["ok", "oversize", "ok"]):
        row = recording.row(op=op, tree="rbtree", path=path)
        assert (row["source"], row["coverage"]) == ("kprobe", "complete")
        assert int(row["count"]) == int(row["timed"]) == threads * ops
    assert not recording.losses


@pytest.mark.parametrize("threads, cpus, ops", CROWDS)
@pytest.mark.parametrize("probe", ["fentry"])
@in_guest(CALLS, boot="module", **FOR_MODULE)
def test_fentry_counts_what_it_misses_and_marks_the_rest(job, probe, threads,
                                                         cpus, ops):
    recording = job.recording("r.json")
    assert recording.losses["withheld_calls"]
    for op in IOVA_OPS:
        rows = recording.select(op=op, tree="rbtree")
        assert sum(int(row["count"]) for row in rows) == threads * ops
        unknown = any(row["path"] == "unknown" and int(row["count"])
                      for row in rows)
        for row in rows:
            assert row["limit"] or row["timed"] == row["count"]
            if unknown and row["path"] != "unknown":
                assert row["coverage"] == "partial"


# Only a few time slices end inside the probe, and in one recording of six none
# does, so it is made again until some searches were withheld.
@in_guest("""
record() {
    setarch -R taskset -c 0 maplescope record --probe $1 --comm known_calls \\
        -o $1.json -- sh -c '
        for n in 1 2 3 4 5 6; do known_calls search 1000 & done; wait'
}
record kprobe
for attempt in {1..20}; do
    record fentry
    if grep -q '"recursion_misses","count":[1-9]' fentry.json; then break; fi
done
""", kernels=["6.1"], only=True)
def test_withheld_gap_searches_mark_only_the_gap_search(job):
    lossy, whole = job.recording("fentry.json"), job.recording("kprobe.json")
    assert whole.total(op="gap_search") >= 6 * 1000
    lost = whole.total(op="gap_search") - lossy.total(op="gap_search")
    assert 0 < lost <= lossy.losses["recursion_misses"]
    assert lossy.row(op="gap_search", path="ok")["coverage"] == "partial"
    assert lossy.row(tree="vma", path="node_store")["coverage"] == "complete"
    assert lossy.total(tree="vma") == whole.total(tree="vma")


# Each child's tree ends with an exact fit, whose frame nothing closes.
@pytest.mark.thorough
@in_guest("""
for n in 2 10000; do
    maplescope record --timing tracepoint -o $n.json -- \\
        env PROCESSES=$n known_stores 0
done
""", boot="icount", **ONLY_LATEST)
def test_more_live_trees_than_frames(job):
    def copied(name):
        return job.recording(name).total(tree="vma", path="exact_fit")

    one_fork = (copied("10000.json") - copied("2.json")) / (10000 - 2)
    assert one_fork == round(one_fork) > 5
    assert not job.recording("10000.json").losses


@in_guest("""
brk="maplescope bench brk --ops 500 --padding 5"
maplescope record --timing tracepoint -o classic.json -- $brk
setpriv --bounding-set=-all,+bpf,+perfmon \\
    maplescope record --timing tracepoint -o raw.json -- $brk
""", boot="icount", kernels=["7.1"],
          without=["6.1", "6.12", "6.18", "7.0"])
def test_classic_and_raw_programs_read_the_same_net_durations(job):
    classic, raw = job.recording("classic.json"), job.recording("raw.json")
    # A node store's median is the middle of a bucket that is 16 wide.
    for path, rounding in ("slot_store", 0), ("node_store", 16):
        key = {"tree": "vma", "path": path}
        assert (int(classic.row(**key)["probe_ns"])
                > 1.5 * int(raw.row(**key)["probe_ns"]))
        # Calibration takes a few branches that a recording does not.
        assert classic.corrected_median(**key) == pytest.approx(
            raw.corrected_median(**key), abs=30 + rounding)
