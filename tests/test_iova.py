# SPDX-License-Identifier: GPL-2.0-only
"""The running kernel's IOVA allocator, behind an emulated IOMMU."""
import pytest

from guests import WITHOUT_MODULES, in_guest
from harness import assert_refused, run

READS = """
record="maplescope record --op store,alloc_iova --probe $probe"
$record -o big.json -- maplescope bench dio --size 132K --ops 1000
maplescope bench dio --size 4K --ops 2000
$record -o small.json -- maplescope bench dio --size 4K --ops 8000
"""


def check_reads(job, probe):
    big, small = job.recording("big.json"), job.recording("small.json")
    oversize = big.row(op="alloc_iova_fast", path="oversize")
    assert 1000 <= int(oversize["count"]) <= 1005
    assert oversize["timed"] == oversize["count"]
    assert (oversize["source"], oversize["scope"]) == (probe, "machine")
    assert oversize["probe_ns"]
    assert big.total(op="alloc_iova") == (
        int(oversize["count"])
        + big.total(op="alloc_iova_fast", path="cache_miss"))
    assert big.total(op="free_iova") > 500
    assert small.total(op="alloc_iova_fast", path="cache_hit") >= 8000
    assert small.total(op="alloc_iova_fast", path="oversize") == 0
    assert not big.losses
    return small.total(op="alloc_iova") / small.total(op="alloc_iova_fast")


@pytest.mark.parametrize("probe", ["fentry", "kprobe"])
@pytest.mark.other_kernels
@in_guest(READS, without=WITHOUT_MODULES, boot="strict",
          kernels=["6.1", "latest"])
def test_only_oversize_reads_reach_the_allocator(job, probe):
    assert check_reads(job, probe) < 0.005


@pytest.mark.parametrize("probe", ["fentry"])
@in_guest(READS, kernels=["6.12"], without=WITHOUT_MODULES, boot="lazy")
def test_the_same_in_lazy_mode(job, probe):
    # Freed ranges wait for a flush, so a burst can outrun the cache.
    assert check_reads(job, probe) < 0.02


def test_writes_cannot_be_kept_without_disks():
    assert_refused(run("vm", "--kernel", "7.1", "--keep-writes", "true"), 2,
                   "--iommu")


@in_guest("""
head -c 1M /dev/urandom >written
for disk in vda nvme0n1; do
    dd if=written of=/dev/$disk bs=1M oflag=direct
    dd if=/dev/$disk of=$disk bs=1M count=1 iflag=direct
done
""", kernels=["6.12"], without=WITHOUT_MODULES, boot="lazy")
def test_disks_can_keep_what_is_written(job):
    for disk in ("vda", "nvme0n1"):
        assert ((job.folder / disk).read_bytes()
                == (job.folder / "written").read_bytes())


@pytest.mark.other_kernels
@in_guest("""
maplescope record --op store,free_iova -o r.json -- bash -c '
    for seed in 1 2 3 4; do maplescope bench dio --ops 250 --seed $seed & done
    maplescope bench brk --tasks 3 --ops 300
    wait'
""", without=WITHOUT_MODULES, boot="strict", kernels=["latest"])
def test_frees_in_interrupts_and_idle_tasks_are_all_counted(job):
    recording = job.recording("r.json")
    frees = recording.row(op="free_iova", path="ok")
    assert (frees["count"], frees["coverage"]) == ("1000", "complete")
    # An interrupt that lands in a kprobe's program is withheld from kprobes.
    assert (1000 - int(frees["timed"])
            <= recording.losses.get("withheld_calls", 0) < 200)
    assert recording.losses.keys() <= {"withheld_calls"}
    assert bool(frees["limit"]) == (frees["timed"] != "1000")


@in_guest("""
for probe in fentry kprobe; do
    maplescope record --probe $probe -o $probe.json -- maplescope bench dio
done
for source in breakpoint tracepoint; do
    maplescope record --timing $source -o $source.json -- maplescope bench brk
done
""", kernels=["6.12"], without=[*WITHOUT_MODULES, "6.1"], boot="icount")
def test_sources_agree_once_their_cost_is_taken_off(job):
    def medians(sources, **key):
        return [job.recording(f"{source}.json").corrected_median(**key)
                for source in sources]

    assert job.recording("fentry.json").json["clock"] == "instructions"
    for key in ({"op": "alloc_iova", "path": "ok"},
                {"op": "alloc_iova_fast", "path": "oversize"}):
        fentry, kprobe = medians(["fentry", "kprobe"], **key)
        assert kprobe == pytest.approx(fentry, rel=0.1)
    exact, events = medians(["breakpoint", "tracepoint"], tree="vma",
                            path="node_store")
    # mas_update_gap() follows the closing event: some 150 of this store's
    # 600 to 650 instructions. On 7.x the set-up also precedes the opening
    # event. test_accuracy.py holds the part that is timed to 5%.
    assert 0.65 * exact < events < exact
