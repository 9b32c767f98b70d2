# SPDX-License-Identifier: GPL-2.0-only
"""Replays of IOVA calls in user space, and the text that they read."""
import lzma
import re
import shutil

import pytest

import iova_cases
from harness import CACHE, ROOT, Recording, assert_refused, latest_series, run
from replays import CAPTURE_FIXTURE, Table, replay, sources, write_capture

FIXTURE = ROOT / "tests" / "fixtures" / "version-1-iova.capture"
ALLOCATORS = ["rbtree", "maple", "augmented"]
IOVA_C = "drivers/iommu/iova.c"


def words(result):
    return " ".join(result.stdout.split())


def play(capture, folder, *trees, options=()):
    """The command's result, and the first run of each side."""
    result = run("replay", capture, *sources(*trees), "--runs", 3, "-o",
                 folder, *options)
    assert result.returncode == 0, result.stderr
    return result, [Recording(side / "run-0001.json")
                    for side in sorted(folder.iterdir())]


def counts(recording, allocator):
    return {(row["op"], row["path"]): int(row["count"])
            for row in recording.rows
            if row["tree"] == allocator and row["count"] != "0"}


def edited_iova_source(folder, change):
    run("replay", FIXTURE, "--source", "latest", "--runs", 3, check=True)
    fetched = [CACHE / kind / latest_series()
               for kind in ("sources", "sources-2")]
    shutil.copytree(next(tree for tree in fetched
                         if (tree / "lib/rbtree.c").exists()), folder)
    before = (folder / IOVA_C).read_text()
    assert change(before) != before
    (folder / IOVA_C).write_text(change(before))
    return folder


def test_every_kind_of_line_does_what_the_fixture_says(tmp_path):
    result, (recording,) = play(FIXTURE, tmp_path / "runs", "latest",
                                options=["--full"])
    for allocator in ALLOCATORS:
        assert counts(recording, allocator) == {
            ("alloc", "ok"): 1,
            ("alloc", "failed"): 1,
            ("alloc_fast", "cache_hit"): 1,
            ("alloc_fast", "cache_miss"): 2,
            ("alloc_fast", "oversize"): 1,
            ("alloc_fast", "failed"): 1,
            # The other has nothing to free.
            ("free", "ok"): 1,
            ("free_fast", "ok"): 1,
            ("search", "ok"): 4,
            ("search", "failed"): 2}
    for phrase in ("has 10 IOVA calls, on 2 domains and 2 CPUs",
                   "The maple allocator, against the rbtree allocator.",
                   "The augmented allocator, against the rbtree allocator.",
                   "starts from 2 ranges taken before it began",
                   "failed at lines 18, 20. The capture does not mark 1 of "
                   "them `failed`.",
                   "1 allocation that the capture marks `failed` succeeded.",
                   "Warning: the capture lost 2 IOVA calls",
                   "Warning: the capture could not list the earlier ranges",
                   "Warning: the capture reached its size limit"):
        assert phrase in words(result)


def test_csv_names_the_allocators_and_passes_the_warnings_on():
    result = run("replay", FIXTURE, "--source", "latest", "--runs", 3,
                 "--format", "csv", "--allocator", "augmented")
    assert {(row["base_source"].split()[-1], row["new_source"].split()[-1])
            for row in Table(result.stdout).rows} == {("rbtree", "augmented")}
    assert "lost 2 IOVA calls" in result.stderr


def test_bursts_overflow_only_the_old_depot(tmp_path):
    path = write_capture(tmp_path / "bursts", iova_cases.bursts())
    result, (old, new) = play(path, tmp_path / "runs", "6.1", "6.12")
    miss = ("alloc_fast", "cache_miss")
    assert counts(old, "rbtree")[miss] == 27_877
    assert counts(old, "augmented")[miss] == 8192
    assert [counts(new, each)[miss] for each in ALLOCATORS] == [8192] * 3
    assert "the maple allocator needs a newer maple tree" in result.stderr


def test_only_an_rbtree_without_its_retry_refuses_what_fits(tmp_path):
    path = write_capture(tmp_path / "retry", iova_cases.retry())
    broken = edited_iova_source(tmp_path / "tree", iova_cases.without_retry)
    result, _ = play(path, tmp_path / "runs", "latest", broken)
    two, eleven = map(iova_cases.line_of_retry, (2, 11))
    # A note that is the same on both sides is printed once, with no side.
    notes = re.findall(r"(base: |new: |)On (\w+) .*? failed at lines? (.*?)\.",
                       words(result))
    assert [(side, lines) for side, name, lines in notes if name == "rbtree"
            ] == [("base: ", f"{eleven}"), ("new: ", f"{two}, {eleven}")]
    assert {(name, lines) for _, name, lines in notes if name != "rbtree"} == {
        ("maple", f"{eleven}"), ("augmented", f"{eleven}")}


def test_refusing_what_fits_leads_the_report_and_fails_a_bisection(tmp_path):
    path = write_capture(tmp_path / "retry", iova_cases.retry())
    broken = edited_iova_source(tmp_path / "tree", iova_cases.without_retry)
    where = (f"did not, at line {iova_cases.line_of_retry(2)}, where it "
             "refused a request that fits.")

    def gate(*arguments):
        return run("replay", path, *arguments, "--allocator", "rbtree",
                   "--runs", 3, "--fail-above", "1000%")

    worse = gate(*sources("latest", broken), "-o", tmp_path / "runs")
    assert worse.returncode == 1
    assert words(worse).startswith(
        f"The new side failed 1 allocation that the base {where}")
    assert where in gate(*sources("latest", broken), "--format", "csv").stderr
    better = gate(*sources(broken, "latest"))
    assert better.returncode != 1
    assert words(better).startswith(
        "The sides did different work: the base failed 1 allocation that the "
        f"new side {where}")
    saved = run("compare", tmp_path / "runs/side-1", tmp_path / "runs/side-2",
                "--fail-above", "1000%")
    assert saved.returncode == 1
    assert words(saved).startswith("The new side failed at least 1 alloc")


def test_as_many_failures_at_other_lines_are_different_work(tmp_path):
    # The rbtree puts range 4 below its cursor, and not in the hole at the top.
    path = write_capture(tmp_path / "c", [
        "domain 1 4096 1", "alloc 1 1 4 20 unaligned",
        "alloc 1 2 4 20 unaligned", "alloc 1 3 8 20 unaligned", "free 1 1",
        "alloc 1 5 1 4", "free 1 5", "alloc 1 4 4 20 unaligned",
        "alloc 1 6 4 4 unaligned", "alloc 1 7 3 20 unaligned"])
    result = run("replay", path, "--source", "latest", "--allocator",
                 "augmented", "--runs", 3)
    assert result.returncode == 0
    # Neither request had room.
    assert words(result).startswith(
        "The new side failed 1 allocation that the base did not, at line 11. "
        "The sides did different work: the base failed 1 allocation that the "
        "new side did not, at line 10. ")


@pytest.mark.parametrize("before, after", [
    (["alloc-fast 1 1 1 255", "free-fast 1 1"], ["alloc-fast 1 2 1 255"]),
    (["alloc 1 1 1 255"], ["free 1 1", "alloc 1 2 1 255", "alloc 1 3 1 255"]),
    (["held 1 252 1"], ["free 1 252", "alloc 1 2 1 255", "alloc 1 3 1 252"]),
])
def test_a_reserve_over_a_range_is_blamed_on_the_capture(tmp_path, before,
                                                         after):
    path = write_capture(tmp_path / "c", [
        "domain 1 4096 1", *before, "reserve 1 250 6", *after])
    result = run("replay", path, "--source", "latest", "--runs", 3)
    assert_refused(result, 1, f"line {3 + len(before)}: it reserves pages of",
                   "put the 'reserve' before the allocations")
    assert "allocator of" not in result.stderr


@pytest.mark.parametrize("floor", [0, 1 << 20])
def test_the_first_search_starts_where_the_capture_suggests(tmp_path, floor):
    # With no retry, whatever would have walked the whole tree fails instead.
    broken = edited_iova_source(tmp_path / "tree", iova_cases.without_retry)

    def failures(*cursor):
        """Of three requests for 512 pages, among gaps of 600, 1,024 and 2."""
        path = write_capture(tmp_path / "c", [
            f"domain 1 4096 {floor + 1}", f"held 1 {floor + 0xa58} 128",
            f"held 1 {floor + 0x4c0} 832", f"held 1 {floor + 3} 189",
            *(f"cursor 1 {floor + page}" for page in cursor),
            *(f"alloc 1 {name} 512 {floor + 0xad7} unaligned"
              for name in range(3))])
        table = replay(path, *sources(broken, broken), "--allocator", "rbtree")
        return sum(int(row["base"]) for row in table.select(
            op="alloc", path="failed", metric="count"))

    # It starts above the widest gap, and not at the window at page 3.
    assert failures() == 1
    assert failures(0x900) == 0
    assert failures(2) == 3
    # A page that is held stands for the free one below it.
    assert failures(0xa60) == 0


def test_a_range_that_is_handed_out_twice_is_caught(tmp_path):
    path = write_capture(tmp_path / "c", [
        "domain 1 4096 1", "alloc-fast 1 1 1 255", "free-fast 1 1",
        "alloc-fast 1 2 1 255", "alloc-fast 1 3 1 255"])
    # The magazine keeps what it has handed out.
    broken = edited_iova_source(tmp_path / "tree", lambda text: text.replace(
        "[--mag->size]", "[mag->size - 1]"))
    result = run("replay", path, *sources("latest", broken), "--runs", 3)
    assert result.returncode == 1
    assert re.search("the rbtree allocator of .*/tree handed out 0xff-0xff, "
                     "which is in use, at line 6 of", result.stderr)
    assert "the maple allocator's calls" in words(result)


def test_a_slower_patch_fails_a_bisection(tmp_path):
    path = write_capture(tmp_path / "bursts", iova_cases.bursts())
    slow = edited_iova_source(tmp_path / "b", lambda text: text.replace(
        "new_iova = alloc_iova_mem();",
        r"for (volatile int i = 0; i < 2000; i++) ; new_iova = "
        r"alloc_iova_mem();"))
    result = run("replay", path, *sources("latest", slow), "--allocator",
                 "rbtree", "--fail-above", "50%")
    assert result.returncode == 1, result.stderr
    assert "a cost rose by more than 50%" in result.stderr


def test_the_total_is_of_the_captured_calls(tmp_path):
    # The last call flushes the cache, which each allocator does its own way.
    path = write_capture(tmp_path / "c", [
        "domain 1 4096 1",
        *(f"alloc-fast 1 {name} 1 1023" for name in range(1000)),
        *(f"free-fast 1 {name}" for name in range(1000)),
        "alloc-fast 1 0 512 1023"])
    play(path, tmp_path / "runs", "latest")
    table = Table(run("compare", "--allocators", "--format", "csv",
                      tmp_path / "runs/side-1/run-0001.json").stdout)
    totals = table.select(op="iova", metric="count")
    assert {(row["base"], row["new"]) for row in totals} == {("2001", "2001")}
    for side in "base", "new":
        def time_of(*ops):
            return sum(float(row[side]) for op in ops
                       for row in table.select(op=op, metric="total_ns"))

        assert time_of("iova") == pytest.approx(
            time_of("alloc_fast", "free_fast"))
        assert time_of("search") > 0


def test_a_slower_cache_fails_a_bisection_with_no_search(tmp_path):
    path = write_capture(tmp_path / "c", [
        "domain 1 4096 1", "held 1 255 1", "cached 1 255",
        *["alloc-fast 1 1 1 255", "free-fast 1 1"] * 500])
    slow = edited_iova_source(tmp_path / "b", lambda text: text.replace(
        "iova_pfn = iova_rcache_get(",
        "for (volatile int i = 0; i < 20000; i++) ; "
        "iova_pfn = iova_rcache_get("))
    result = run("replay", path, *sources("latest", slow), "--allocator",
                 "rbtree", "--fail-above", "50%")
    assert result.returncode == 1, result.stderr
    assert "of all captured calls" in result.stderr
    assert "Total IOVA time changed by x" in words(result)


def test_stores_and_calls_in_one_file_are_both_played(tmp_path):
    stores = CAPTURE_FIXTURE.read_text().rpartition("end")[0]
    (tmp_path / "both").write_text(
        stores + "\n".join([*iova_cases.retry(), "end\n"]))

    def operations(*options):
        table = replay(tmp_path / "both", "--source", "latest", *options)
        return {row["op"] for row in table.rows} & {"store", "search"}

    assert operations("-o", tmp_path / "runs") == {"store", "search"}
    assert sorted(side.name for side in (tmp_path / "runs").iterdir()) == [
        "side-1", "side-1-calls"]
    assert run("compare", "--allocators",
               tmp_path / "runs/side-1-calls").returncode == 0
    assert operations("--only", "stores") == {"store"}
    assert operations("--source", "latest") == {"store"}
    assert operations("--only", "calls") == {"search"}
    assert_refused(run("replay", FIXTURE, "--source", "latest", "--only",
                       "stores"), 1, "has no store to replay")


def test_every_way_of_saving_it_gives_the_same_figures(tmp_path):
    clean = FIXTURE.read_bytes()
    forms = {
        "clean": clean,
        "windows": b"\xef\xbb\xbf" + clean.replace(b"\n", b"\r\n"),
        "spaced": clean.replace(b" ", b" \t ").replace(b"\n", b"  \n\t"),
        "capitals": clean.upper().rstrip(),
        "xz": lzma.compress(clean),
    }
    figures = []
    for name, content in forms.items():
        (tmp_path / name).write_bytes(content)
        figures.append(replay(tmp_path / name, "--source", "latest",
                              "--allocator", "maple").without_times())
    assert ("search", "rbtree", "ok", "count", "4", "4") in figures[0]
    assert all(each == figures[0] for each in figures)


@pytest.mark.parametrize("line, cause", [
    ("alloc_iova 1 2 1 255", "no event 'alloc_iova'"),
    ("alloc 2 2 1 255", "no domain 2"),
    ("domain 1 4096 1", "a domain 1 already"),
    ("domain 2 4000 1", "not a power of two"),
    ("domain 2 4K 1", "'4K', is not a number"),
    ("domain 2 4096 0", "the first page, 0, is not from 1"),
    ("alloc 1 1 1 255", "the range of line 4 has that name"),
    ("alloc 1 ring 1 255", "the range's name, 'ring', is not a number"),
    ("alloc 1", "3 fields are missing"),
    ("alloc 1 12 0x40000 unaligned",
     "a field is missing; write it as 'alloc DOMAIN NAME PAGES LIMIT'"),
    ("domain 2 4096 partial", "write it as 'domain DOMAIN GRANULE START'"),
    ("free 1 cpu=2 # 1", "write it as 'free DOMAIN NAME'"),
    ("alloc 1 2 0 255", "the number of pages, 0, is not from 1"),
    ("alloc 1 2 1", "a field is missing"),
    ("alloc 1 2 1 0xffffffffffffffff", "not in bytes"),
    ("reserve 1 0xfffffffffffff 2", "goes past page 0xfffffffffffff"),
    ("alloc 1 2 1 255 no-flush", "write one of: unaligned, cpu=N, caller=N"),
    ("alloc 1 2 1 255 cpu=", "the CPU is missing"),
    ("alloc 1 2 1 255 cpu=1 cpu=2", "repeats an option"),
    ("alloc 1 2 1 255 caller=8", "the caller, 8, is not from 0 to 7"),
    ("free 1 2", "has no range 2"),
    ("free 1 failed", "is not a number"),
    ("free-fast 1 1 4", "'4' is no option of 'free-fast'"),
    ("free-fast 1 0x40", "line 3 is no aligned power of two"),
    ("held 1 0x80 1", "comes after calls on domain 1"),
    ("cursor 1 0x80", "a 'cursor' comes after calls on domain 1"),
    ("calls-lost 0", "the count, 0, is not from 1"),
])
def test_a_bad_line_is_named_with_its_cause(tmp_path, line, cause):
    path = write_capture(tmp_path / "bad", [
        "domain 1 4096 1", "held 1 0x40 7", "alloc 1 1 1 255", line])
    for command in (["replay", path, "--source", "latest"],
                    ["bench", "iova-replay", "--capture", path]):
        assert_refused(run(*command), 1, f"{path}, line 5: ", cause)


def test_a_page_may_be_one_byte(tmp_path):
    path = write_capture(tmp_path / "c", iova_cases.byte_pages())
    result, (recording,) = play(path, tmp_path / "runs", "latest")
    for allocator in ALLOCATORS:
        assert counts(recording, allocator)["search", "ok"] == 3
    assert "Allocation failed" not in words(result)
    for line, cause in [("reserve 1 0xffffffffffffffff 1", "goes past page"),
                        ("alloc 1 1 0x8000000000000001 9", "than 2^63 pages")]:
        write_capture(path, ["domain 1 1 1", line])
        assert_refused(run("replay", path, "--source", "latest"), 1, cause)


def test_held_ranges_may_not_overlap(tmp_path):
    path = write_capture(tmp_path / "bad", [
        "domain 1 4096 1", "held 1 0x40 8", "held 1 0x47 1"])
    assert_refused(run("replay", path, "--source", "latest"), 1, "line 4: ",
                   "overlaps another")


def test_a_cursor_has_one_line(tmp_path):
    path = write_capture(tmp_path / "bad", [
        "domain 1 4096 1", "cursor 1 0xfffff", "cursor 1 0x100000",
        "cursor 1 9"])
    assert_refused(run("replay", path, "--source", "latest"), 1, "line 5: ",
                   "on that side of 4 GiB already")


def test_the_workload_needs_a_capture_of_calls():
    assert_refused(run("bench", "iova-replay"), 1, "--capture FILE")
    assert_refused(run("bench", "iova-replay", "--capture", CAPTURE_FIXTURE),
                   1, "has no IOVA call")
