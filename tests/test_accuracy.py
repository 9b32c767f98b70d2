# SPDX-License-Identifier: GPL-2.0-only
"""Durations against lengths measured with no probe."""
import pytest

from guests import ONLY_LATEST, in_guest
from harness import ROOT, assert_refused, run

WITH_RULER = f"""
. {ROOT}/tests/peers/tracers.sh
[ -d $RULER ] || insmod ../ruler.ko
"""

STORE_PATHS = ["slot_store", "split", "rebalance", "spanning"]

# Preparing a tree makes a few stores of its own, too few to move a median.
TIME_STORES = WITH_RULER + f"""
for path in {" ".join(STORE_PATHS)}; do
    call="$path $([ $path = slot_store ] && echo 5 || echo 20)"
    true_length $call 9 >$path.truth
    echo "echo $call >$RULER/prepare; echo 199 >$RULER/run"
done >stores
under $source - ". ./stores"
"""


def check_median(job, truth, source, **key):
    recording = job.recording("r.json")
    assert recording.row(**key)["source"] == source
    assert recording.corrected_median(**key) == pytest.approx(
        int(job.text(truth)), rel=0.05, abs=20), key


def check_stores(job, source):
    for path in STORE_PATHS:
        check_median(job, f"{path}.truth", source, tree="other", path=path)


TIME_CALLS = WITH_RULER + """
true_length $op $size 99 >truth
under $source - "echo 99 >$RULER/run"
"""


# free_iova is probed last, so it shows what the other probes add to it.
@pytest.mark.parametrize("source, op, size, path", [
    ("fentry", "free_iova", 100, "ok"),
    ("kprobe", "free_iova", 100, "ok"),
    pytest.param("kprobe", "alloc_iova", 260, "failed",
                 marks=pytest.mark.thorough)])
@in_guest(TIME_CALLS, kernels=["6.12"], only=True, boot="module-icount")
def test_a_calls_net_median_is_its_true_length(job, source, op, size, path):
    check_median(job, "truth", source, tree="rbtree", op=op, path=path)


@pytest.mark.parametrize("source, op, size", [("kprobe", "free_iova", 100)])
@in_guest(TIME_CALLS, boot="sabotaged", **ONLY_LATEST)
def test_the_same_by_kprobe_multi(job, source, op, size):
    check_median(job, "truth", source, tree="rbtree", op=op, path="ok")


@pytest.mark.thorough
@pytest.mark.parametrize("source, op, size", [("kprobe", "free_iova", 100)])
@in_guest(TIME_CALLS, kernels=["6.12"], only=True, boot="preempt-icount")
def test_the_same_with_returns_alone_by_kprobe_multi(job, source, op, size):
    check_median(job, "truth", source, tree="rbtree", op=op, path="ok")


@pytest.mark.parametrize("source", ["module", "breakpoint"])
@in_guest(TIME_STORES, kernels=["6.12"], only=True, boot="module-icount")
def test_a_stores_net_median_is_its_steps_on_6_12(job, source):
    check_stores(job, source)


@in_guest(WITH_RULER + """
clock=/sys/devices/system/clocksource/clocksource0/current_clocksource
maplescope record --engine kernel --timing module -o tsc.json -- true
trap "echo tsc >$clock" EXIT
true_length split 20 9 >truth
echo hpet >$clock
under module - "echo split 20 >$RULER/prepare; echo 199 >$RULER/run"
""", kernels=["6.12"], only=True, boot="module-icount")
def test_the_module_reads_cycles_only_if_the_kernel_does(job):
    """The kernel's clock takes dozens of instructions more to read."""
    key = {"tree": "other", "path": "split"}
    check_median(job, "truth", "module", **key)
    by_cycles, by_hpet = (int(job.recording(name).row(**key)["probe_ns"])
                          for name in ("tsc.json", "r.json"))
    assert by_hpet > by_cycles + 30


# No carried engine takes part: this boot is the one on the instruction clock.
@pytest.mark.parametrize("source", ["module", "breakpoint"])
@in_guest(TIME_STORES, boot="sabotaged", **ONLY_LATEST)
def test_a_stores_net_median_is_its_steps_on_the_newest_kernel(job, source):
    check_stores(job, source)


@in_guest(WITH_RULER + """
gap_update=$(awk '$3 ~ /^mas_update_gap/ { print $1; exit }' /proc/kallsyms)
for call in "slot_store 20" "node_store 9"; do
    whole=$(true_length $call 9)
    echo $gap_update >$RULER/step
    echo $((whole - $(<$RULER/steps))) >${call% *}.truth
    echo "echo $call >$RULER/prepare; echo 199 >$RULER/run"
done >stores
maplescope record --engine kernel --timing tracepoint -o r.json -- bash stores
""", kernels=["6.12"], only=True, boot="module-icount")
def test_tracepoints_time_all_of_a_store_but_its_gap_update(job):
    """mas_update_gap() follows the closing event. Here it takes 187 of the
    slot store's 255 instructions, and 152 of the node store's 515."""
    for path in ("slot_store", "node_store"):
        check_median(job, f"{path}.truth", "tracepoint", tree="other",
                     path=path)


@in_guest("""
brk="maplescope bench brk --ops 10000 --padding 5"
maplescope record --timing breakpoint -o all.json -- $brk
maplescope record --fraction 10% -o some.json -- $brk
""", kernels=["7.1"], without=["6.1"], boot="icount")
def test_a_fraction_keeps_the_counts_and_the_medians(job):
    every, some = job.recording("all.json"), job.recording("some.json")
    # A node store's median is the middle of a bucket that is 32 wide, so one
    # instruction can move it by that much.
    for path, leeway in ("slot_store", 10), ("node_store", 32):
        key = {"tree": "vma", "path": path}
        assert some.total(**key) == every.total(**key)
        assert 0 < some.total("timed", **key) < some.total(**key) / 4
        assert some.corrected_median(**key) == pytest.approx(
            every.corrected_median(**key), rel=0.05, abs=leeway)


@pytest.mark.parametrize("args, phrase", [
    (["0.5"], "with the sign"), (["0%"], "0.01%"),
    (["2%", "--stacks"], "every store"),
    (["2%", "--timing", "off"], "--timing breakpoint"),
])
def test_a_fraction_that_cannot_be(args, phrase):
    assert_refused(run("record", "--fraction", *args, "--", "true"), 2, phrase)
