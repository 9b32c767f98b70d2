# SPDX-License-Identifier: GPL-2.0-only
"""What `record` finds out about IOVA domains, against known answers."""
import re

import pytest

from guests import MODULE_ON_OLDEST, ONLY_LATEST, WITHOUT_MODULES, in_guest
from iova_cases import (BURST, LEAKED, LEAKING_FUNCTION, MAPPINGS, MIB,
                        MISSES_WITH_FIXED_DEPOT)
from other_kernels import OUR_ALLOCATORS

RECORD = "maplescope record --full --op alloc_iova --sampling off"
ALLOCATORS = ["rbtree", "maple", "augmented"]
WITH_OUR_ALLOCATORS = {"kernels": [f"gcc-{name}" for name in OUR_ALLOCATORS],
                       "only": True}


def summaries(job, name="report"):
    """Each domain's part of the report, in one line."""
    return [" ".join(part.split()) for part in job.text(name).split("\n\n")
            if part.startswith("Domain ") and "* alloc_iova: " in part]


def each_domain(job):
    """Each domain's figures, with its part of the report."""
    return list(zip(domains(job), summaries(job), strict=True))


def domains(job, name="r.json"):
    return job.recording(name).json["domains"]


def functions(holder):
    return [frame["function"] for frame in holder["frames"]]


def held_and_cached(domain):
    census = domain["census"]
    assert census["exact"]
    return census["ranges"] - census["cached"], census["cached"]


# A worker trims a newer depot every 100 ms. It waits for a real-time task.
@in_guest(f"""
{RECORD} --slow 1s -o r.json -- sh -ec '
    replay="chrt --fifo 1 maplescope bench iova-replay"
    $replay --capture ../bursts.capture --engine iova_6_1 --allocator rbtree
    $replay --capture ../bursts.capture --engine v6_12 --allocator all' >report
""", boot="iova-cases", **ONLY_LATEST)
def test_a_depot_that_overflows_is_told_from_a_cold_cache(job):
    (old, *newer), (of_old, *of_newer) = domains(job), summaries(job)
    assert ("The depot overflows: the cache missed "
            f"{MISSES_WITH_FIXED_DEPOT:,} times, where a cold cache explains "
            f"{BURST:,}") in of_old
    assert of_old.endswith("depot overflow")
    assert old["caching_cpus"] == 1
    assert held_and_cached(old) == (0, 33 * 127 + 64)
    assert [domain["tree"] for domain in newer] == ALLOCATORS
    for domain, summary in zip(newer, of_newer):
        assert domain["allocs"] == BURST
        assert held_and_cached(domain) == (0, BURST)
        assert summary.endswith(" 0 cold cache") and "depot" not in summary
    for summary in summaries(job):
        assert "when it was freed: none held by callers" in summary


@in_guest(f"""
{RECORD} --slow 1ns -o r.json -- sh -ec '
    maplescope bench iova-replay --capture ../retry.capture
    maplescope bench iova-replay --capture ../retry.capture --engine kernel
    ' >report
""", boot="iova-cases", **ONLY_LATEST)
class TestFailures:
    def test_a_failure_has_its_size_and_limit_and_the_free_space(self, job):
        found = [(domain, summary) for domain, summary
                 in each_domain(job)
                 if "rbtree allocator of engine no_retry" not in summary]
        assert len(found) == 5 * 3 - 1
        for domain, summary in found:
            assert domain["failed"] == [{
                "pages": 11 * MIB, "limit_pfn": 1024 * MIB, "count": 1,
                "kind": "unaligned",
                "free": {"pages": 10 * MIB, "largest_gap": 10 * MIB,
                         "fits": 0, "exact": True}}]
            assert ("Failed: 2,816 pages, limit pfn 0x40000, unaligned. Pages "
                    "free up to there: 2,560, of which the largest gap had "
                    "2,560. The space was too full.") in summary

    def test_an_allocator_that_refuses_what_fits_is_blamed(self, job):
        summary, = [each for each in summaries(job)
                    if "rbtree allocator of engine no_retry" in each]
        for mib in (2, 11):
            assert (f"Failed: {mib * MIB:,} pages, limit pfn 0x40000, "
                    "unaligned. Pages free up to there: 3,072, of which the "
                    "largest gap had 3,072. It would have fitted") in summary

    # The slab allocator gives a new domain the memory of the last one.
    def test_a_domain_in_reused_memory_is_a_new_one(self, job):
        by_number = {domain["number"]: domain for domain in domains(job)}
        assert list(by_number) == list(range(1, 5 * 3 + 1))
        assert {(domain["allocs"], domain["freed"])
                for domain in by_number.values()} == {(6, True)}
        events = job.recording("r.json").json["slow"]
        assert len(events) == 5 * 3 * 7
        for event in events:
            domain = by_number[int(event["arguments"].split()[-1])]
            assert (event["engine"], event["tree"]) == (domain["engine"],
                                                        domain["tree"])


# The large request fits only once the cache has given the small ranges back.
@in_guest(f"""
{{
    printf '%s\\n' 'maplescope capture 1' 'domain 1 4096 1'
    for round in 1 2 3 4 5; do
        printf 'alloc-fast 1 %d 1 1023\\n' $(seq 1000)
        printf 'free-fast 1 %d\\n' $(seq 1000)
        printf '%s\\n' 'alloc-fast 1 0 512 1023' 'free-fast 1 0'
    done
    echo end
}} >flushes
{RECORD} --engine v6_12 --slow 1s -o r.json -- maplescope bench iova-replay \\
    --engine v6_12 --allocator all --capture flushes >report
""", boot="iova-cases", **ONLY_LATEST)
def test_a_flushed_cache_is_neither_an_overflow_nor_a_failure(job):
    assert [domain["tree"] for domain in domains(job)] == ALLOCATORS
    for domain, summary in each_domain(job):
        assert domain["cache_flushes"] == domain["failures"] == 5
        assert "failed" not in domain and held_and_cached(domain) == (0, 0)
        assert "cache flushed after failures" in summary
        assert "depot" not in summary


# There are only pages 1 to 3, and an aligned request cannot have them all.
@pytest.mark.parametrize("probe", ["auto", "fentry", "kprobe"])
@in_guest(f"""
printf '%s\\n' 'maplescope capture 1' 'domain 1 4096 1' \\
    'alloc 1 1 3 3 unaligned' 'alloc-fast 1 failed 1 3 no-flush' \\
    'alloc-fast 1 failed 1 3' 'free 1 1' 'alloc 1 failed 3 3' end >kinds
{RECORD} --engine v6_12 --probe $probe --slow 1s -o r.json -- \\
    maplescope bench iova-replay --engine v6_12 --capture kinds >report
""", boot="iova-cases", **ONLY_LATEST)
def test_each_kind_of_request_is_told_from_the_others(job, probe):
    assert [domain["tree"] for domain in domains(job)] == ALLOCATORS
    for domain, summary in each_domain(job):
        assert [each["kind"] for each in domain["failed"]] == [
            "first_try", "fast", "aligned"]
        assert " 2 requests failed." in summary
        assert "largest gap had 3. No gap had an aligned place" in summary


# Of every four pages, the two in the middle are free.
@in_guest(f"""
{RECORD} --engine v6_12 --slow 1s -o r.json -- sh -ec '
    for pages in 2 3; do
        maplescope bench iova-misfit --engine v6_12 --allocator all \\
            --live 3000 --ops 5 --pages $pages
    done' >report
""", boot="iova-cases", **ONLY_LATEST)
def test_the_gaps_of_a_deep_tree_are_all_found(job):
    assert [domain["tree"] for domain in domains(job)] == 2 * ALLOCATORS
    for domain, summary in each_domain(job):
        failed, = domain["failed"]
        assert failed["count"] == domain["failed_requests"] == 5
        assert failed["free"] == {"pages": 6000, "largest_gap": 2,
                                  "fits": 0, "exact": True}
        assert {2: "No gap had an aligned place for it.",
                3: "The space was fragmented."}[failed["pages"]] in summary
        assert held_and_cached(domain) == (3000, 0)


@in_guest(f"""
{RECORD} --engine kernel --stacks -o r.json -- sh -ec '
    bench() {{ maplescope bench "$@" --engine kernel --allocator all; }}
    bench iova-replay --capture ../leak.capture
    bench iova-depth --live 200 --ops 1000
    bench iova-map --live 200 --ops 1000
    bench iova-misfit --live 200' >report
""", boot="iova-cases", **ONLY_LATEST)
class TestLeaks:
    def test_a_leak_is_shown_with_its_stack(self, job):
        assert [domain["tree"] for domain in domains(job)[:3]] == ALLOCATORS
        for domain, summary in each_domain(job)[:3]:
            holder, = domain["holders"]
            assert holder["ranges"] == held_and_cached(domain)[0] == LEAKED
            assert domain["most_held"] == LEAKED + 1
            assert LEAKING_FUNCTION in functions(holder)
            assert f"a leak: about {LEAKED} of the {MAPPINGS:,} " in summary
            assert re.findall(r"replayed_caller_\d+", summary) == [
                LEAKING_FUNCTION]

    def test_ranges_that_are_replaced_or_set_up_once_are_no_leak(self, job):
        assert len(domains(job)) == 4 * 3
        for domain, summary in each_domain(job)[3:]:
            assert sum(each["ranges"] for each in domain["holders"]) == 200
            assert "leak" not in summary and "Never freed" not in summary


KNOWN = """
[ -d /sys/module/known_domain ] && rmmod known_domain
insmod ../known_domain.ko
export known=/sys/module/known_domain/parameters
"""


# Few enough that the depot is not trimmed.
USED_BEFORE = KNOWN + f"""
echo 5000 >$known/take
taskset 1 echo 300 >$known/give
taskset 2 echo 100 >$known/give
{RECORD} --stacks -o r.json -- taskset 2 sh -c 'echo 30 >$known/take' >report
"""


def check_used_before(job):
    domain, = [each for each in domains(job) if "device" not in each]
    assert held_and_cached(domain) == (4630, 370)
    assert (domain["cache"][0]["at_start"], domain["allocs"]) == (400, 0)
    assert domain["caching_cpus"] == 2
    assert [holder["ranges"] for holder in domain["holders"]] == [30]
    assert any("Ranges at the end: 4,630 held by callers or reserved, and 370 "
               "in the cache." in summary for summary in summaries(job))


@pytest.mark.other_kernels
@in_guest(USED_BEFORE, boot="lazy", **MODULE_ON_OLDEST)
def test_what_a_domain_had_before_the_recording_is_counted(job):
    check_used_before(job)


@pytest.mark.thorough
@in_guest(USED_BEFORE, boot="lazy", **WITH_OUR_ALLOCATORS)
def test_it_is_counted_in_a_kernel_with_our_allocator(job):
    check_used_before(job)


@in_guest(KNOWN + f"""
{RECORD} --slow 1s -o r.json -- sh -ec '
    for round in 1 2 3 4 5; do
        taskset 1 echo 40 >$known/take
        taskset 2 echo 40 >$known/give
    done' >report
""", boot="lazy", **MODULE_ON_OLDEST)
def test_ranges_that_another_cpu_keeps_are_no_overflow(job):
    summary, = [each for each in summaries(job) if "engine kernel" in each]
    assert summary.endswith("1 200 0% 0 cached on other CPUs")
    assert "none held by callers or reserved, and 200 in the cache" in summary


WAITS = {"free": ("free_wait_ns", "Frees wait for the lock"),
         "lookup": ("other_wait_ns", "Code outside alloc_iova and free_iova"),
         "timer": ("timer_wait_ns", "The flush queue waits for the lock"),
         "unmap": ("queue_wait_ns", "A flush queue's own lock is contended")}


BLOCKED = KNOWN + f"""
{RECORD} --slow 1s --repeat 4 -o runs -- sh -ec '
    set -- {" ".join(WAITS)}
    shift $(ls | grep -c _ns || true)
    echo 1 >$known/take
    echo $1 >$known/block
    cat $known/blocked_ns >$1_ns'
set -- {" ".join(WAITS)}
for run in runs/*.json; do
    mv $run $1.json
    maplescope report --full $1.json >$1.report
    shift
done
"""


def check_wait(job, waiter):
    counter, verdict = WAITS[waiter]
    domain = max(domains(job, f"{waiter}.json"),
                 key=lambda each: each["free_side"][counter])
    assert ("device" in domain) == (waiter in ("timer", "unmap"))
    assert domain["free_side"][counter] == pytest.approx(
        int(job.text(f"{waiter}_ns")), rel=0.2)
    report = " ".join(summaries(job, f"{waiter}.report"))
    # The timer's wait is within a call to free_iova().
    assert {each for _, each in WAITS.values() if each in report} == (
        {verdict, WAITS["free"][1]} if waiter == "timer" else {verdict})


@pytest.mark.parametrize("waiter", WAITS)
@in_guest(BLOCKED, boot="lazy", **MODULE_ON_OLDEST)
def test_a_wait_on_the_free_side_is_found_and_timed(job, waiter):
    check_wait(job, waiter)


@pytest.mark.thorough
@pytest.mark.parametrize("waiter", WAITS)
@in_guest(BLOCKED, boot="lazy", **WITH_OUR_ALLOCATORS)
def test_it_is_found_in_a_kernel_with_our_allocator(job, waiter):
    check_wait(job, waiter)


@pytest.mark.parametrize("probe", ["fentry", "kprobe"])
@pytest.mark.other_kernels
@in_guest(f"""
for size in 4K 132K; do
    {RECORD} --probe $probe --stacks -o $size.json -- \\
        maplescope bench dio --size $size --ops 100 >$size.report
done
""", without=WITHOUT_MODULES, boot="strict", kernels=["latest"])
def test_a_disk_holds_as_much_after_its_reads_as_before(job, probe):
    (before,), (after,) = domains(job, "4K.json"), domains(job, "132K.json")
    assert "virtio" in after["device"] and after["frees"] >= 100
    assert held_and_cached(before)[0] == held_and_cached(after)[0] < 20
    assert after["cache"][0]["at_start"] == before["cache"][0]["at_end"] > 0
    assert "leak" not in job.text("4K.report") + job.text("132K.report")


@in_guest(f"""
printf '%s\\n' 'maplescope capture 1' 'domain 1 65536 1' \\
    'alloc 1 1 1 0xffff' 'alloc 1 2 1 0x10000' 'alloc 1 3 1 0xfffff' \\
    end >large-pages
{RECORD} --slow 1s -o r.json -- maplescope bench iova-replay \\
    --capture large-pages --engine v6_12 --allocator all >report
""", boot="iova-cases", **ONLY_LATEST)
def test_the_32_bit_limit_follows_the_granule(job):
    """With pages of 64 KiB, only the first limit is below 4 GiB."""
    assert [(domain["allocs"], domain["allocs_32bit"])
            for domain in domains(job)] == [(3, 1)] * len(ALLOCATORS)
