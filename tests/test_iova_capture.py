# SPDX-License-Identifier: GPL-2.0-only
"""What `record --capture` keeps of a kernel's IOVA calls."""
import re

import pytest

import iova_cases
from captures import Capture
from guests import ONLY_LATEST, WITHOUT_MODULES, in_guest
from harness import Recording, run

FAST_PATHS = ["cache_hit", "cache_miss", "oversize", "failed"]


def replayed(capture, folder):
    result = run("replay", capture, "--source", "latest", "--only", "calls",
                 "--runs", 3, "-o", folder)
    assert result.returncode == 0, result.stderr
    return Recording(folder / "side-1" / "run-0001.json")


def calls_of(recording, op, path, allocator="rbtree"):
    return recording.total(op=op, tree=allocator, path=path)


def searches_over(ns, recording, allocator):
    series, = [each for each in recording.json["series"]
               if (each["op"], each["tree"], each["path"])
               in [(op, allocator, "ok") for op in ("alloc_iova", "search")]]
    return sum(count for low, count in series["buckets"] if low > ns)


def renamed(lines):
    """The calls, with each free naming its allocation by number."""
    names, count = {}, 0
    for word, domain, *rest in lines:
        if word.startswith("alloc"):
            count += 1
            names[rest[0]] = count
            yield word, rest[1:]
        elif word.startswith("free"):
            yield word, names.pop(rest[0])


@in_guest("""
maplescope record --engine kernel --op alloc_iova --capture c -o r.json -- \\
    maplescope bench iova-replay --engine kernel --allocator rbtree \\
    --capture ../medley.capture
""", boot="iova-cases", **ONLY_LATEST)
def test_a_capture_of_a_replay_is_what_was_played(job, tmp_path):
    capture, kernel = Capture(job.folder / "c"), job.recording("r.json")
    assert capture.calls[:2] == [["domain", "1", "4096", "0x10"],
                                 ["reserve", "1", "0x100", "32"]]
    assert capture.calls[-1] == ["domain-end", "1"]
    got = [rest[1] for word, *rest in capture.calls if word[:5] == "alloc"]
    failed = {number for number, name in enumerate(got, 1) if name == "failed"}
    assert len(failed) == int(
        re.search(r"failed_allocs +(\d+)", job.text("stdout"))[1]) > 100
    assert list(renamed(capture.calls)) == [
        (word, what)
        for word, what in renamed(map(str.split, iova_cases.medley()))
        if word[:5] == "alloc" or what not in failed]
    # The same source in user space goes the same way as the kernel did.
    again = replayed(capture.path, tmp_path)
    for op, recorded, paths in [("search", "alloc_iova", ["ok", "failed"]),
                                ("alloc_fast", "alloc_iova_fast", FAST_PATHS)]:
        for path in paths:
            assert calls_of(again, op, path) == calls_of(kernel, recorded,
                                                         path) > 0


@pytest.mark.thorough
@in_guest("""
maplescope bench iova-worst --engine kernel --allocator rbtree --live 20000 \\
    --ops 4e9 &
maplescope record --engine kernel --op alloc_iova --capture c -d 200ms
kill $!
""", boot="iova-cases", **ONLY_LATEST)
def test_a_stall_that_began_before_the_capture_is_replayed(job, tmp_path):
    capture = Capture(job.folder / "c")
    assert capture.lines_of("domain") == [["1", "4096", "0x1"]]
    held, top = capture.lines_of("held"), iova_cases.LIMIT_48BIT + 1
    # The workload may have had the highest and the lowest free just then.
    assert {tuple(each) for each in held} ^ {
        ("1", hex(top - 64 * number), "64") for number in range(1, 20_001)
    } <= {("1", hex(top - 64), "64"), ("1", hex(top - 64 * 20_000), "64")}
    stalls = len(capture.lines_of("alloc")) // 2
    assert stalls >= 20
    again = replayed(capture.path, tmp_path)
    # No machine passes 20,000 ranges in 20 us.
    assert searches_over(20_000, again, "rbtree") == pytest.approx(stalls,
                                                                   abs=1)
    assert searches_over(20_000, again, "maple") == 0
    assert searches_over(20_000, again, "augmented") == 0


@pytest.mark.other_kernels
@in_guest("""
maplescope record --capture c -o r.json -- \\
    maplescope bench dio --size 132K --ops 300
maplescope record --op alloc_iova --capture small --capture-limit 4K -- \\
    maplescope bench dio --ops 300
""", without=WITHOUT_MODULES, boot="strict", kernels=["latest"])
def test_a_devices_calls_are_kept_beside_the_stores(job, tmp_path):
    capture, kernel = Capture(job.folder / "c"), job.recording("r.json")
    lost = sum(int(count) for count, in capture.lines_of("calls-lost"))
    large = [rest for rest in capture.lines_of("alloc-fast")
             if rest[2] == "33"]
    assert 300 - lost <= len(large) <= 300 and lost < 30
    assert calls_of(kernel, "alloc_iova_fast", "oversize") <= 300
    assert capture.address_spaces and not capture.lines_of("alloc")
    # Every domain reserves this window, through which interrupts are sent.
    assert ["1", "0xfee00", "256"] in capture.lines_of("held")
    again = replayed(capture.path, tmp_path / "runs")
    assert calls_of(again, "alloc_fast", "oversize") == len(large)

    small = Capture(job.folder / "small")
    assert small.calls[-1] == ["calls-full"] and not small.trees
    assert small.path.stat().st_size <= 4096
    assert "had no room for all the IOVA calls" in job.text("stderr")


@pytest.mark.thorough
@in_guest("""
maplescope record --op alloc_iova --capture c -o r.json -- \\
    maplescope bench iova-stall
""", boot="icount", **ONLY_LATEST)
def test_a_devices_stall_is_replayed_on_the_rbtree_alone(job, tmp_path):
    kernel, again = job.recording("r.json"), replayed(job.folder / "c",
                                                      tmp_path)
    stalls = searches_over(1_000_000, kernel, "rbtree")
    assert stalls >= 20 and "with nothing lost" in job.text("stderr")
    # No machine passes 57,000 ranges in 50 us.
    assert searches_over(50_000, again, "rbtree") == stalls
    assert searches_over(50_000, again, "maple") == 0
    assert searches_over(50_000, again, "augmented") == 0
