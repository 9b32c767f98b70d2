# SPDX-License-Identifier: GPL-2.0-only
"""Durations against lengths measured with no probe."""
import pytest

from guests import in_guest
from harness import ROOT, assert_refused, run


@pytest.mark.parametrize("source, call, key", [
    ("fentry", "free_iova 100", "op=free_iova path=ok"),
    ("kprobe", "alloc_iova 260", "op=alloc_iova path=failed"),
    ("breakpoint", "slot_store 5", "path=slot_store tree=other"),
    ("module", "spanning 20", "path=spanning tree=other"),
])
@in_guest(f"""
. {ROOT}/bench/tracers.sh
[ -d $RULER ] || insmod ../ruler.ko
true_length $call 99 >truth
under $source - "echo 99 >$RULER/run"
""", kernels=["6.12"], without=["6.1", "6.18", "7.0", "7.1", "7.2", "latest"],
          boot="module-icount")
def test_the_net_median_is_the_true_length(job, source, call, key):
    key = dict(pair.split("=") for pair in key.split())
    if "op" in key:
        key["tree"] = "rbtree"
    recording = job.recording("r.json")
    assert recording.row(**key)["source"] == source
    assert recording.corrected_median(**key) == pytest.approx(
        int(job.text("truth")), rel=0.05, abs=20)


@in_guest("""
brk="maplescope bench brk --ops 10000 --padding 5"
maplescope record --timing breakpoint -o all.json -- $brk
maplescope record --fraction 10% -o some.json -- $brk
""", kernels=["7.1"], without=["6.1"], boot="icount")
def test_a_fraction_keeps_the_counts_and_the_medians(job):
    every, some = job.recording("all.json"), job.recording("some.json")
    for path in ("slot_store", "node_store"):
        key = {"tree": "vma", "path": path}
        assert some.total(**key) == every.total(**key)
        assert 0 < some.total("timed", **key) < some.total(**key) / 4
        assert some.corrected_median(**key) == pytest.approx(
            every.corrected_median(**key), rel=0.1)


@pytest.mark.parametrize("args, phrase", [
    (["0.5"], "with the sign"), (["0%"], "0.01%"),
    (["2%", "--stacks"], "every store"),
    (["2%", "--timing", "off"], "--timing breakpoint"),
])
def test_a_fraction_that_cannot_be(args, phrase):
    assert_refused(run("record", "--fraction", *args, "--", "true"), 2, phrase)
