# SPDX-License-Identifier: GPL-2.0-only
"""Store counts on real kernels, against tracefs and against arithmetic."""
import re
from collections import Counter

import pytest

from guests import in_guest

pytestmark = [pytest.mark.other_kernels, pytest.mark.arm64]


def thorough(*values):
    return pytest.param(*values, marks=pytest.mark.thorough)


WORKLOADS = [
    thorough("brk --ops 400"),
    "brk --ops 400 --mode thread --tasks 3 --padding 7",
    "mmap --ops 600 --mappings 600 --order random",
    thorough("mprotect --ops 300"),
    thorough("munmap --ops 3 --vmas 200"),
    "fork --ops 3 --vmas 200",
]

# One line of the kernel's own trace for each store that has a path event.
PATH_EVENTS = {
    ("ma_write", "mas_wr_append"): "append",
    ("ma_write", "mas_wr_slot_store"): "slot_store",
    ("ma_write", "mas_wr_node_store"): "node_store",
    ("ma_write", "mas_wr_split"): "split",
    ("ma_op", "mas_split"): "split",
    ("ma_op", "mas_rebalance"): "rebalance",
    ("ma_op", "mas_wr_rebalance"): "rebalance",
    ("ma_op", "mas_wr_spanning_store"): "spanning",
}

BESIDE_TRACEFS = """
t=/sys/kernel/tracing
echo 4096 >$t/buffer_size_kb
echo >$t/trace
echo ma_write ma_op sched_process_exec sched_process_fork >$t/set_event
maplescope record --op store --timing $source -o r.json -- \\
    maplescope bench $workload
echo >$t/set_event
cat $t/trace >trace
"""


def events_of_command(trace):
    """What the recorded command and its descendants did, from its exec on."""
    kept, written = re.search(r"entries-written: (\d+)/(\d+)", trace).groups()
    assert kept == written
    events, tasks, execs = Counter(), set(), 0
    for task, event, rest in re.findall(
            r"-(\d+) +\[\d+\] .*?: (\w+): (.*)", trace):
        if event == "sched_process_exec":
            execs += 1
            if execs == 2:
                tasks.add(task)
        elif task in tasks and event == "sched_process_fork":
            tasks.add(re.search(r"child_pid=(\d+)", rest)[1])
        elif task in tasks:
            events[event, rest.split()[0]] += 1
    return events


def check_against_tracefs(job):
    events = events_of_command(job.text("trace"))
    expected = Counter()
    for event, path in PATH_EVENTS.items():
        expected[path] += events[event]
    recording = job.recording("r.json")
    if events["ma_write", "mas_wr_bnode"]:
        # A big node that is neither split nor rebalanced replaces one node.
        assert sum(case["count"] for series in recording.json["series"]
                   for case in series.get("cases", [])
                   if case["name"] == "mas_wr_bnode") == (
            events["ma_write", "mas_wr_bnode"]
            - expected["split"] - expected["rebalance"])
    assert expected.total() > 100
    assert {path: recording.total(path=path) for path in expected} == expected
    assert not recording.losses.keys() - {"unwatched_callers"}
    return recording


@pytest.mark.parametrize("workload", WORKLOADS)
@pytest.mark.parametrize("source", ["tracepoint"])
@in_guest(BESIDE_TRACEFS)
def test_tracepoint_counts_equal_tracefs(job, source, workload):
    check_against_tracefs(job)


@pytest.mark.thorough
@pytest.mark.parametrize("workload", WORKLOADS)
@pytest.mark.parametrize("source", ["off"])
@in_guest(BESIDE_TRACEFS, kernels=["7.0"], only=True)
def test_classic_programs_count_the_paths_of_a_big_node(job, source, workload):
    """No other kernel has a big node and gets classic programs."""
    check_against_tracefs(job)


@pytest.mark.parametrize("workload", WORKLOADS)
@pytest.mark.parametrize("source", ["breakpoint"])
@in_guest(BESIDE_TRACEFS, without=["6.1"])
def test_breakpoints_equal_tracefs_and_time_99_percent(job, source, workload):
    recording = check_against_tracefs(job)
    assert (recording.total("timed", tree="vma")
            >= 0.99 * recording.total(tree="vma"))


# Stores to the address space for each operation. Start-up cancels out.
KNOWN_TOTALS = [
    ("brk", 300, 3),  # extend the heap; split off its last page; clear that
    thorough("mmap --mappings 100", 300, 2),
    thorough("mprotect", 300, 3),  # two splits and a merge
    ("munmap --vmas 50", 4, 51),
]


@pytest.mark.parametrize("workload, ops, stores", KNOWN_TOTALS)
@in_guest("""
maplescope record -o once.json -- maplescope bench $workload --ops $ops
maplescope record -o twice.json -- maplescope bench $workload --ops $((2*$ops))
""")
def test_counts_equal_the_known_totals(job, workload, ops, stores):
    if (job.kernel, workload) == ("6.1", "mprotect"):
        stores += 1  # its first split stores both halves
    assert (job.recording("twice.json").total(tree="vma")
            - job.recording("once.json").total(tree="vma")) == ops * stores


@in_guest("""
for n in 100 300; do
    maplescope record -o $n.json -- maplescope bench fork --ops 3 --vmas $n
done
""", kernels=["6.1", "latest"])
def test_fork_stores_each_vma_once(job):
    mapped, copied = 200, 3 * 200
    assert (job.recording("300.json").total(tree="vma")
            - job.recording("100.json").total(tree="vma")) == mapped + copied


@in_guest("""
for n in 100 400; do
    maplescope record -o $n.json -- maplescope bench brk --ops $n
done
""", kernels=["6.12", "latest"], without=["6.1"])
def test_munmaps_side_tree_is_not_an_address_space(job):
    assert (job.recording("400.json").total(tree="other")
            - job.recording("100.json").total(tree="other")) == 300


@in_guest("""
for n in 200 400; do
    maplescope record --op store -o $n.json -- \\
        maplescope bench brk --tasks 12 --ops $n
done
""", kernels=["latest"])
def test_preempted_and_migrating_tasks_lose_nothing(job):
    few, many = job.recording("200.json"), job.recording("400.json")
    assert many.total(tree="vma") - few.total(tree="vma") == 12 * 200 * 3
    assert not many.losses.keys() - {"unwatched_callers"}
