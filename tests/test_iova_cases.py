# SPDX-License-Identifier: GPL-2.0-only
"""The sequences of iova_cases.py, played in the module."""
import re

from guests import ONLY_LATEST, in_guest
from harness import ROOT, figures
from iova_cases import BURST, MISSES_WITH_FIXED_DEPOT, ROUNDS, line_of_retry

FIXTURE = ROOT / "tests" / "fixtures" / "version-1-iova.capture"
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


@in_guest(f"""
sed '/^domain 7 65536/,/^alloc/d' {FIXTURE} |
    maplescope bench iova-replay --engine kernel --capture - >out
maplescope bench iova-replay --engine kernel --capture {FIXTURE} >whole
""", boot="iova-cases", **ONLY_LATEST)
def test_every_kind_of_line_is_played(job):
    runs, failed = figures(job.text("out")), failed_lines(job)
    for allocator in ALLOCATORS:
        run = runs[f"kernel {allocator}"]
        # One free has nothing to free.
        assert (run["ops"], run["failed_only_here"]) == (8, 1)
        assert failed[f"kernel {allocator}"] == [18, 20]
    assert "calls on 2 CPUs and this machine has 1" in job.text("stderr")
    # Its last domain has larger pages than this kernel, and one more call.
    whole = figures(job.text("whole"))
    for allocator in ALLOCATORS:
        run = whole[f"kernel {allocator}"]
        assert (run["ops"], run["failed_only_here"]) == (9, 1)


@in_guest("""
maplescope bench iova-replay --engine kernel --capture ../byte_pages.capture
""", boot="iova-cases", **ONLY_LATEST)
def test_a_page_may_be_one_byte(job):
    runs = figures(job.text("stdout"))
    for allocator in ALLOCATORS:
        run = runs[f"kernel {allocator}"]
        assert (run["ops"], run["failed_allocs"]) == (4, 0)


@in_guest("""
cat >c <<END
maplescope capture 1
domain 1 4096 1
alloc-fast 1 1 1 255 cpu=5
free-fast 1 1 cpu=9
alloc-fast 1 2 1 255 cpu=5
alloc-fast 1 3 1 255 cpu=5
alloc-fast 1 4 1 255 cpu=9
free-fast 1 4 cpu=9
alloc-fast 1 5 1 255 cpu=5
end
END
maplescope record --engine v6_12 --op alloc_iova_fast -o r.json -- \\
    maplescope bench iova-replay --engine v6_12 --capture c
""", boot="module", **ONLY_LATEST)
def test_each_call_uses_the_cache_of_its_cpu(job):
    recording = job.recording("r.json")
    for allocator in ALLOCATORS:
        assert [recording.total(engine="v6_12", op="alloc_iova_fast",
                                tree=allocator, path=path)
                for path in ("cache_hit", "cache_miss")] == [1, 4]
