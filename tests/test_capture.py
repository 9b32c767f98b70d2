# SPDX-License-Identifier: GPL-2.0-only
"""record --capture, against /proc/PID/maps, the recording and arithmetic."""
import os
import re
import subprocess
from collections import Counter

import pytest

from captures import INDICES, Capture, paths_of, ranges_in
from guests import FOR_MODULE, MODULE_ON_OLDEST, in_guest
from harness import (MAPLESCOPE, TOOLS, Recording, assert_refused, figures,
                     run)
from replays import replay

FIRST_KERNEL_ADDRESS = 2 ** 63
WITHOUT_SOURCE = ["6.18", "7.0", "7.1"]


def record(folder, *args):
    """Makes the file "capture", and returns the messages."""
    result = run("record", "--capture", "capture", *args, cwd=folder)
    assert result.returncode == 0, result.stderr
    return result.stderr


def run_script(script, folder, **variables):
    """Runs on this machine what in_guest() runs in a guest."""
    subprocess.run(
        ["bash", "-euc", script], cwd=folder, check=True,
        env={**os.environ, **variables,
             "PATH": f"{MAPLESCOPE.parent}:{TOOLS}:{os.environ['PATH']}"})


def check_contents(folder):
    """The last two address spaces are those of random_maps."""
    capture = Capture(folder / "capture")
    parent, child = sorted(capture.address_spaces[-2:],
                           key=lambda tree: tree.is_forked)
    assert parent.ranges == ranges_in(folder / "parent.maps")
    assert child.ranges == ranges_in(folder / "child.maps")
    assert len(parent.ranges) > 50 and parent.ranges != child.ranges
    assert (capture.lost, capture.ending) == (0, "end")
    return capture


def check_fork_exec_and_exit(folder):
    """The command was "env random_maps"."""
    capture = check_contents(folder)
    before_exec, parent, child = capture.address_spaces
    assert child.is_forked and not parent.is_forked
    assert child.original is parent or child.was_filled_in_bulk
    for tree in (before_exec, parent, child):
        assert tree.is_destroyed and not tree.mapped


def check_paths_against_recording(folder, source):
    capture = Capture(folder / "capture")
    assert capture.heading["source"] == source
    captured = paths_of(capture.address_spaces)
    counted = Counter({row["path"]: int(row["count"] or 0) for row in
                       Recording(folder / "r.json").select(tree="vma")})
    assert captured.total() > counted.total()
    if source == "tracepoint":
        # These have no event, so the recording misses or cannot name them.
        for path in ("exact_fit", "append", "store_root", "unknown"):
            del captured[path], counted[path]
    assert not counted - captured
    # The capture starts within exec, where the recording starts after it.
    assert captured - counted < capture.address_spaces[0].paths
    assert all(captured[path] for path in ("split", "rebalance", "spanning"))


def check_no_kernel_address(folder):
    capture = Capture(folder / "capture")
    numbers = [int(word, 16) for word in
               re.findall(r"0x[0-9a-f]+", capture.path.read_text())]
    assert numbers and max(numbers) < FIRST_KERNEL_ADDRESS
    for tree in capture.trees:
        assert all(end < FIRST_KERNEL_ADDRESS or end == INDICES
                   for _, end in tree.ranges)


def check_new_process(folder, source):
    check_fork_exec_and_exit(folder)
    check_paths_against_recording(folder, source)
    check_no_kernel_address(folder)


def check_replay(job, source):
    assert Capture(job.folder / "capture").on_recorded_path_pct(
        job.kernel) >= (99.5 if source == "tracepoint" else 100)


NEW_PROCESS = """
maplescope record --op store --sampling off --timing $source -o r.json \\
    --capture capture -- /usr/bin/env "$(command -v random_maps)" 600
"""


def test_a_new_process(tmp_path):
    messages = record(tmp_path, "--timing", "tracepoint", "-o", "r.json",
                      "--", "/usr/bin/env", TOOLS / "random_maps", 2000)
    check_new_process(tmp_path, "tracepoint")
    stores = paths_of(Capture(tmp_path / "capture").trees).total()
    assert f"captured {stores:,} stores to 3 trees" in messages
    assert "nothing lost and the shape exact" in messages


@pytest.mark.parametrize("source", ["tracepoint"])
@pytest.mark.arm64
@in_guest(NEW_PROCESS, kernels=["6.1", "6.12", "7.1", "latest"])
def test_a_new_process_by_tracepoint(job, source):
    check_new_process(job.folder, source)
    if job.kernel not in WITHOUT_SOURCE:
        check_replay(job, source)


@pytest.mark.parametrize("source", ["breakpoint"])
@in_guest(NEW_PROCESS, kernels=["6.12", "latest"], without=["6.1"])
def test_a_new_process_by_breakpoint(job, source):
    check_new_process(job.folder, source)
    if job.kernel not in WITHOUT_SOURCE:
        check_replay(job, source)


@pytest.mark.parametrize("source", ["module"])
@in_guest(NEW_PROCESS, boot="module", **FOR_MODULE)
def test_a_new_process_by_module(job, source):
    check_new_process(job.folder, source)
    check_replay(job, source)


RUNNING_PROCESS = """
here=$PWD
cd "$(mktemp -d -p /dev/shm)"
trap 'rm -r "$PWD"' EXIT
mkfifo go done
random_maps 400 go done &
until grep -q partner /proc/$!/wchan; do sleep 0.1; done
cat /proc/$!/maps >before.maps
maplescope record --op store --sampling off --timing $source -p $! \\
    --capture capture -- sh -c 'echo >go; cat done' 2>messages
wait
cp *.maps capture messages "$here"
"""


def check_running_process(folder):
    assert {tree.is_forked: tree.mapped
            for tree in check_contents(folder).address_spaces} == {
        False: len(ranges_in(folder / "before.maps")), True: 0}
    messages = (folder / "messages").read_text()
    assert "the mappings of 1 address space" in messages
    assert "nothing lost and the shape approximate" in messages


def test_a_running_process_starts_from_its_mappings(tmp_path):
    run_script(RUNNING_PROCESS, tmp_path, source="tracepoint")
    check_running_process(tmp_path)
    assert "the shape is approximate" in " ".join(run(
        "replay", tmp_path / "capture", "--source", "latest", "--runs", 3,
        check=True).stdout.split())


@pytest.mark.parametrize("source", ["tracepoint"])
@in_guest(RUNNING_PROCESS, kernels=["6.1"])
def test_a_running_process_by_tracepoint(job, source):
    check_running_process(job.folder)


@pytest.mark.parametrize("source", ["breakpoint"])
@pytest.mark.arm64
@in_guest(RUNNING_PROCESS, kernels=["latest"], without=["6.1"])
def test_a_running_process_by_breakpoint(job, source):
    check_running_process(job.folder)


@pytest.mark.parametrize("source", ["module"])
@in_guest(RUNNING_PROCESS, boot="module", **MODULE_ON_OLDEST)
def test_a_running_process_by_module(job, source):
    check_running_process(job.folder)


# Start-up cancels out.
@pytest.mark.parametrize("workload, stores", [
    ("brk", 3), ("mmap --order random --mappings 100", 2), ("mprotect", 3),
    ("munmap --vmas 50", 51)])
def test_stores_equal_the_known_totals(tmp_path, workload, stores):
    def total(ops):
        record(tmp_path, "--", MAPLESCOPE, "bench", *workload.split(),
               "--ops", ops)
        return paths_of(Capture(tmp_path / "capture").address_spaces).total()

    assert total(400) - total(200) == 200 * stores


KNOWN_PAGE = "0x100000000000"  # of known_stores


# Each tracepoint has four programs, so one is free for each of four tasks.
@pytest.mark.parametrize("source, rounds", [("tracepoint", 700),
                                            ("breakpoint", 300)])
@in_guest("""
maplescope record --op store --sampling off --timing $source \\
    --capture capture -- taskset -c 0 env PROCESSES=4 known_stores $rounds
""", kernels=["latest"], without=["6.1"])
def test_tasks_that_are_preempted_in_a_probe_lose_nothing(job, source, rounds):
    assert "nothing lost" in job.text("stderr")
    sets = re.findall(rf"(?m)^set (\d+) {KNOWN_PAGE} ",
                      job.text("capture"))
    assert list(Counter(sets).values()) == [rounds] * 4


def test_lost_events_are_marked_where_they_fell(tmp_path):
    """A fork has one event for each VMA, and these overflow the ring.

    The shell waits by a builtin while the recorder empties the ring. Starting
    sleep would make stores, and some of those would be lost too.
    """
    forks, vmas = 90, 20000
    os.mkfifo(tmp_path / "silent")
    messages = record(tmp_path, "--", "bash", "-c", f"""
        kill -STOP $PPID
        {MAPLESCOPE} bench fork --ops {forks} --vmas {vmas}
        kill -CONT $PPID; read -t 2 <>silent; {TOOLS}/known_stores 100""")
    before, lost, after = re.split(r"(?m)^lost (\d+)$",
                                   (tmp_path / "capture").read_text())
    assert f"lost {int(lost):,} events for lack of room" in messages
    assert "the shape approximate" in messages
    # Each fork also copies the program's own few VMAs.
    assert before.count(" exact_fit\n") + int(lost) == pytest.approx(
        forks * vmas, rel=0.01)
    assert after.count(" exact_fit\n") < 1000
    assert after.count(f" {KNOWN_PAGE} 0x1000 ") == 100


UNMAP_BETWEEN = """
maplescope record --op store --sampling off --timing tracepoint \\
    --capture capture -- sh -c "exec unmap_between $call >maps" 2>messages
"""


def check_unmap_between(folder, is_captured):
    capture = Capture(folder / "capture")
    messages = (folder / "messages").read_text()
    ranges = capture.address_spaces[-1].ranges
    real = ranges_in(folder / "maps")
    if is_captured:
        assert ranges == real and not capture.lost
        assert "nothing lost and the shape exact" in messages
        return
    assert len(ranges) == len(real) + 1 and capture.lost == 1
    assert re.search(rf"(?m)^lost 1\nset \d+ {KNOWN_PAGE} ",
                     capture.path.read_text())
    assert "1 store for which no tracepoint fired" in messages
    assert "1 event lost and the shape approximate" in messages


@pytest.mark.parametrize("call", ["brk", "io_destroy", "munmap32"])
def test_a_clear_with_no_event_is_captured_or_marked(tmp_path, call):
    run_script(UNMAP_BETWEEN, tmp_path, call=call)
    check_unmap_between(tmp_path, is_captured=call != "munmap32")


@pytest.mark.parametrize("call", ["brk", "io_destroy", "munmap32"])
@in_guest(UNMAP_BETWEEN, kernels=["6.1", "6.12"])
def test_a_clear_with_no_event_on_older_kernels(job, call):
    check_unmap_between(job.folder,
                        is_captured=call != "munmap32" or job.kernel == "6.1")


def test_the_limit_ends_the_capture_but_not_the_recording(tmp_path):
    messages = record(tmp_path, "--capture-limit", "64K", "-o", "r.json", "--",
                      TOOLS / "known_stores", 10000)
    assert 63 * 1024 < (tmp_path / "capture").stat().st_size <= 64 * 1024
    assert "limit of 64.0 KiB" in messages and "--capture-limit" in messages
    assert Recording(tmp_path / "r.json").total(tree="vma") > 2 * 10000
    capture = Capture(tmp_path / "capture")
    assert capture.ending == "end full"
    assert replay(capture.path, "--source", "latest").base(
        op="store", tree="all", path="all", metric="count") == paths_of(
            capture.trees).total()


def test_a_capture_with_no_store_says_so(tmp_path):
    messages = record(tmp_path, "--comm", "no-such-task", "--", "true")
    assert "has no store" in messages and "maplescope replay" not in messages
    assert not Capture(tmp_path / "capture").trees


def test_only_its_owner_can_read_a_capture(tmp_path):
    path = tmp_path / "capture"
    path.touch()
    path.chmod(0o666)
    run("record", "--capture", path, "--", "true", umask=0, check=True)
    assert path.stat().st_mode & 0o777 == 0o600
    assert Capture(path).heading["command"] == "true"


@pytest.mark.parametrize("options, status, phrase", [
    ("--capture-limit 1M", 2, "needs --capture"),
    ("--capture c --capture-limit 1", 2, "4k or more"),
    ("--capture c --capture-limit much", 2, "'much'"),
    ("--capture -", 2, "needs a file"),
    ("--capture c -o ./c", 2, "a file of its own"),
    ("--capture c --repeat 2 -o runs", 2, "leave --repeat out"),
    ("--capture c --fraction 10%", 2, "leave --fraction out"),
    ("--capture c --op gap_search", 2, "add --op store"),
    ("--capture missing/c", 1, "missing/c"),
])
def test_bad_options_get_a_cause_and_a_remedy(tmp_path, options, status,
                                              phrase):
    assert_refused(run("record", *options.split(), "--", "touch", "ran",
                       cwd=tmp_path), status, phrase)
    assert not list(tmp_path.iterdir())


TREE_WORKLOADS = """
maplescope record --op store --sampling off --engine $engine \\
    --capture capture -- sh -ec '
    for workload in tree-store tree-dup "tree-brk --rcu" "tree-random --rcu"
    do maplescope bench $workload --ops 10 --entries 200 >${workload% *}
    done'
"""


@pytest.mark.parametrize("engine", ["kernel", "v6_12"])
@in_guest(TREE_WORKLOADS, boot="module", **FOR_MODULE)
def test_the_trees_of_one_engines_workloads(job, engine):
    capture = Capture(job.folder / "capture")
    printed = Counter()
    for workload in ("tree-store", "tree-dup", "tree-brk", "tree-random"):
        printed.update(figures(job.text(workload))[engine])
    # The others are munmap's side trees, which are plain.
    trees = [tree for tree in capture.trees if tree.kind == "gaps"]
    captured = paths_of(trees)
    assert captured == {path: printed[path] for path in captured}
    assert captured["split"] and captured["append"] and captured["node_store"]
    assert all(tree.is_destroyed for tree in trees)
    assert sum(bool(tree.original) for tree in trees) >= 10
    assert capture.on_recorded_path_pct(
        job.kernel if engine == "kernel" else "6.12") == 100
