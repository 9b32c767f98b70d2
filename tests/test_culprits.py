# SPDX-License-Identifier: GPL-2.0-only
"""--stacks, --slow, the IOVA diagnosis and the sampled estimates."""
import re

import pytest

from guests import (MODULE_ON_LATEST, MODULE_ON_OLDEST, ONLY_LATEST,
                    WITHOUT_MODULES, in_guest)
from harness import MAPLESCOPE, TOOLS, Recording, assert_refused, run

ON_BOTH_ENDS = {**MODULE_ON_LATEST, "kernels": ["6.12"]}


def words(job, name="report"):
    return " ".join(job.text(name).split())


def of_path(recording, member, path):
    return [item for item in recording.json[member] if item["path"] == path]


def functions(item):
    return [frame["function"] for frame in item["frames"]]


@in_guest("""
maplescope record --slow 100us -o r.json -- maplescope bench iova-stall >report
maplescope record --full -- true >idle
""", boot="icount", **ON_BOTH_ENDS)
def test_the_stall_is_blamed_on_searching(job):
    recording = job.recording("r.json")
    assert re.search(r"\(0000:00:\S+ virtio-pci\)\. This is the linear search",
                     words(job))
    domain = max(recording.json["domains"], key=lambda d: d["allocs"])
    # A third of the reads, unless a very busy host lets the disk, which keeps
    # the host's time, finish the writes that hold the IOVAs.
    stalls = int(re.search(r"stalls_arranged (\d+)", words(job))[1])
    assert stalls >= 20
    assert domain["long_searches"] == pytest.approx(stalls, abs=5)
    assert domain["wait_ns"] == 0 and domain["wait_measured"]
    assert domain["sizes"][6]["requests"] == 302
    assert domain["allocs"] - domain["frees"] > 50000
    series, = [s for s in recording.json["series"]
               if (s["op"], s["path"]) == ("alloc_iova", "ok")]
    assert sum(n for low, n in series["buckets"]
               if low > 5e5) == pytest.approx(stalls, abs=5)
    assert sum(n for low, n in series["buckets"] if low < 5e3) > 50000
    # Stalls that are all alike leave only the outer calls among the slowest.
    slowest = of_path(recording, "slow", "oversize")[0]
    assert slowest["arguments"].startswith("64 pages")
    submit = "__arm64_sys_io_submit" if job.is_arm64 else "__x64_sys_io_submit"
    assert {"iommu_dma_alloc_iova", submit} <= {*functions(slowest)}
    assert recording.losses.keys() == {"slow_buffer_full"}
    assert "Nothing reached" in words(job, "idle")
    assert max(map(len, job.text("report").splitlines())) <= 80


@pytest.mark.thorough
@in_guest("""
maplescope record --engine kernel --timing tracepoint --slow 20us \\
    -o r.json -- sh -ec '
    echo 1 >/sys/devices/system/cpu/cpu1/online
    maplescope bench iova-contend --engine kernel --allocator rbtree
    echo 0 >/sys/devices/system/cpu/cpu1/online' >report
""", boot="parallel", **ONLY_LATEST)
def test_contention_is_blamed_on_waiting(job):
    assert "The lock is contended" in words(job)
    assert "linear search" not in words(job)


@pytest.mark.parametrize("source", ["auto", "tracepoint"])
@pytest.mark.other_kernels
@pytest.mark.arm64
@in_guest("""
maplescope record --timing $source --stacks -o r.json -- sh -c '
    for padding in $(seq 0 15); do
        maplescope bench brk --ops 20 --padding $padding
    done' >report
""", kernels=["7.1"], without=["6.1"])
def test_a_stack_leads_from_brk_to_the_split(job, source):
    recording = job.recording("r.json")
    stacks = [stack for stack in of_path(recording, "stacks", "split")
              if any("sys_brk" in name for name in functions(stack))]
    assert functions(stacks[0])[0].startswith("mas_store")
    for member in ("stacks", "processes"):
        assert sum(item["count"] for item in of_path(
            recording, member, "split")) == recording.total(path="split")
    assert not re.search(r"ffff[0-9a-f]{12}", job.text("r.json"))


@pytest.mark.arm64
@in_guest("""
maplescope record --stacks --slow 1ns -o r.json -- sh -c '
    maplescope bench tree-dup --ops 2
    maplescope bench iova-remote --engine v6_12 --cache off --ops 200' >report
""", boot="module", **MODULE_ON_OLDEST)
def test_an_engines_stacks_have_lines_and_inlined_frames(job):
    recording = job.recording("r.json")
    frames = [frame for stack in of_path(recording, "stacks", "split")
              for frame in stack["frames"] if stack["engine"] == "v6_12"]
    caller = next(f for f in frames if f["function"] == "store")
    assert caller["inlined"] and caller["file"] == "core/tree_workloads.c"
    source = (MAPLESCOPE.parent.parent / "kmod" / caller["file"]).read_text()
    assert "ops->store(" in source.splitlines()[caller["line"] - 1]
    assert "source/maple_tree.c" in {frame.get("file") for frame in frames}
    assert any(s["engine"] == "kernel" and "mas_store" in functions(s)[:1]
               for s in of_path(recording, "stacks", "split"))
    assert {event["context"] for event in recording.json["slow"]
            if event["op"] == "free_iova"} == {"interrupt"}


@pytest.mark.thorough
@in_guest("""
for source in breakpoint tracepoint; do
    maplescope record --timing $source --sampling 100us -o $source.json -- \\
    sh -c '
        maplescope bench mmap --ops $0 --order random
        maplescope bench munmap --vmas 20 --ops $(($0 / 8))
        ' $([ $source = breakpoint ] && echo 8000 || echo 100000)
done
""", boot="icount", **ON_BOTH_ENDS)
def test_sampled_means_are_near_the_exact_ones(job):
    for path in ("split", "rebalance", "spanning"):
        exact, sampled = (job.recording(name).row(tree="vma", path=path)
                          for name in ("breakpoint.json", "tracepoint.json"))
        mean = float(exact["mean_ns"]) - int(exact["probe_ns"])
        print(job.kernel, path, round(mean), sampled["estimate_ns"])
        assert int(sampled["estimate_ns"]) == pytest.approx(mean, rel=0.2)
        assert sampled["timed"] == "0" and sampled["p50_ns"] == ""


def test_this_kernel_gives_a_cost_for_splits(tmp_path):
    result = run("record", "--timing", "tracepoint", "-o", tmp_path / "r",
                 "--", MAPLESCOPE, "bench", "mmap", "--ops", 100000)
    row = Recording(tmp_path / "r").row(tree="vma", path="split")
    assert (0 < int(row["estimate_low_ns"]) < int(row["estimate_ns"])
            < int(row["estimate_high_ns"]))
    assert "95% intervals: split (vma) " in " ".join(result.stdout.split())


def test_the_slowest_are_kept_and_the_rest_are_counted(tmp_path):
    run("record", "--slow", "1ns", "-o", tmp_path / "r", "--", MAPLESCOPE,
        "bench", "brk", "--tasks", 2)
    recording = Recording(tmp_path / "r")
    kept = [event["ns"] for event in recording.json["slow"]]
    assert len(kept) + recording.losses["slow_buffer_full"] == (
        recording.total("timed"))
    assert kept[0] == max(int(row["max_ns"] or 0) for row in recording.rows)
    assert sum(count for series in recording.json["series"]
               for low, count in series.get("buckets", [])
               if low > kept[-1]) < len(kept) == 64


def test_a_full_table_keeps_a_costly_latecomer(tmp_path):
    result = run("record", "--stacks", "-o", tmp_path / "r", "--", "sh", "-c",
                 f"for i in $(seq 3000); do {TOOLS}/known_stores 1; done;"
                 f"{MAPLESCOPE} bench brk --ops 30000")
    recording = Recording(tmp_path / "r")
    processes = recording.json["processes"]
    assert len(processes) <= 4096
    assert sum(process["count"] for process in processes) + (
        recording.losses["process_table_full"]) == sum(
        stack["count"] for stack in recording.json["stacks"])
    assert sum(process["count"] for process in processes
               if (process["comm"], process["tree"]) == ("maplescope", "vma")
               ) >= 3 * 30000
    assert re.search(r"costliest processes.*\n  maplescope ", result.stdout,
                     re.DOTALL)


# alloc_iova's caller is probed too, and its trampoline is gone by the end.
@in_guest("""
maplescope record --probe fentry --timing off --stacks -o r.json -- \\
    maplescope bench dio --ops 20
""", without=WITHOUT_MODULES, boot="strict", kernels=["latest"])
def test_an_address_outside_every_symbol_has_no_name(job):
    stacks = [stack for stack in job.recording("r.json").json["stacks"]
              if stack["op"] == "alloc_iova"]
    assert stacks
    for stack in stacks:
        names = functions(stack)
        assert set(names[:names.index("iommu_dma_alloc_iova")]) <= {
            "alloc_iova_fast", "unknown"}
        assert names.count("unknown") <= 1
    assert any("virtblk_add_req" in functions(stack) for stack in stacks)


# On one CPU, the lock is contended whenever its holder is preempted.
@in_guest("""
uname -v >version
maplescope record --timing tracepoint --slow 20us -o r.json -- \\
    maplescope bench iova-map --allocator rbtree --threads 8 --ops 2000 >report
""", boot="realtime", kernels=["latest-rt"], only=True)
def test_waiting_for_a_sleeping_lock_is_not_searching(job):
    assert "PREEMPT_RT" in job.text("version")
    assert "The lock is contended" in words(job)
    domain, = job.recording("r.json").json["domains"]
    assert domain["allocs"] == 8 * 2000 and not domain["long_searches"]


# Short slices, so that a few tasks are preempted while they hold another lock.
@pytest.mark.thorough
@in_guest("""
mountpoint -q /sys/kernel/debug || mount -t debugfs none /sys/kernel/debug
sched=/sys/kernel/debug/sched
trap "echo $(<$sched/base_slice_ns) >$sched/base_slice_ns
      echo NO_HRTICK >$sched/features" EXIT
echo 100000 >$sched/base_slice_ns
echo HRTICK >$sched/features
maplescope record --timing tracepoint --slow 20us -o r.json -- \\
    maplescope bench iova-map --allocator rbtree --threads 8 --ops 40000
""", boot="realtime", kernels=["latest-rt"], only=True)
def test_waiting_for_another_lock_is_not_searching(job):
    domain, = job.recording("r.json").json["domains"]
    assert domain["allocs"] == 8 * 40000 and not domain["long_searches"]


@pytest.mark.parametrize("file, phrase", [
    (__file__, "not a readable ELF"), (MAPLESCOPE, "build id")])
def test_wrong_debuginfo_is_refused(file, phrase):
    assert_refused(run("record", "--debuginfo", file, "--", "true"), 1, phrase)


def test_the_stall_writes_to_no_other_disk(tmp_path):
    (tmp_path / "disk").write_text("mine")
    assert_refused(run("bench", "iova-stall", "--device", tmp_path / "disk"),
                   1, "scratch disk")
