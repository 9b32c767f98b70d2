# SPDX-License-Identifier: GPL-2.0-only
"""The sequences of iova_cases.py, played in the module."""
import re

from guests import ONLY_LATEST, in_guest
from harness import figures
from iova_cases import BURST, MISSES_WITH_FIXED_DEPOT, ROUNDS, line_of_retry

ALLOCATORS = ["rbtree", "maple", "augmented"]


# A worker trims 6.12's depot every 100 ms, but waits for a real-time task.
@in_guest("""
for engine in iova_6_1 v6_12; do
    maplescope record --engine $engine --op alloc_iova_fast -o $engine.json \\
        -- chrt --fifo 1 maplescope bench iova-replay --engine $engine \\
        --allocator rbtree --capture ../bursts.capture
done
""", boot="iova-cases", **ONLY_LATEST)
def test_bursts_overflow_only_the_old_depot(job):
    def count(engine, path):
        return job.recording(f"{engine}.json").total(
            engine=engine, op="alloc_iova_fast", tree="rbtree", path=path)

    assert MISSES_WITH_FIXED_DEPOT == 27_877
    for engine, misses in ("iova_6_1", 27_877), ("v6_12", BURST):
        assert count(engine, "cache_miss") == misses
        assert count(engine, "cache_hit") == ROUNDS * BURST - misses


RETRY = "maplescope bench iova-replay --capture ../retry.capture"


def failed_lines(job):
    return {title: [int(line) for line in lines.split(", ")]
            for title, lines in re.findall(
                r"maplescope: (.*): allocation failed at lines? (.*)",
                job.text("stderr"))}


@in_guest(RETRY, boot="iova-cases", **ONLY_LATEST)
def test_only_the_request_that_cannot_fit_fails(job):
    runs, failed = figures(job.text("stdout")), failed_lines(job)
    for engine in "kernel", "v6_12", "iova_6_1":
        for allocator in ALLOCATORS:
            title = f"{engine} {allocator}"
            assert failed[title] == [line_of_retry(11)]
            assert (runs[title]["ops"], runs[title]["failed_allocs"]) == (7, 1)


@in_guest(RETRY, boot="iova-cases", **ONLY_LATEST)
def test_an_rbtree_without_its_retry_refuses_what_fits(job):
    assert failed_lines(job)["no_retry rbtree"] == [line_of_retry(2),
                                                    line_of_retry(11)]


@in_guest("""
maplescope record --engine kernel --op alloc_iova_fast --stacks -o r.json -- \\
    maplescope bench iova-replay --engine kernel --allocator rbtree \\
    --capture ../leak.capture
maplescope export --format folded r.json >folded
""", boot="iova-cases", **ONLY_LATEST)
def test_each_caller_has_a_stack_of_its_own(job):
    assert set(re.findall(r"replayed_caller_(\d)", job.text("folded"))) == {
        "1", "2"}
