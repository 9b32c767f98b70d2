# SPDX-License-Identifier: GPL-2.0-only
"""--op, which picks the operations to record."""
import pytest

from guests import WITHOUT_MODULES, in_guest
from harness import TOOLS, Recording, assert_one_message, assert_refused, run

IOVA_CALLS = {"alloc_iova", "alloc_iova_fast", "free_iova"}
ON_REQUEST = {"dup_mmap", "exit_mmap", "mmap_lock"}


def operations(recording):
    return {row["op"] for row in recording.rows}


@pytest.mark.parametrize("options, expected", [
    ("", {"store", "gap_search", *IOVA_CALLS}),
    ("--op store", {"store"}),
    ("--op mmap_lock,dup_mmap", {"mmap_lock", "dup_mmap"}),
    ("--op all", {"store", "gap_search", *ON_REQUEST, *IOVA_CALLS}),
    ("--op store,free_iova", {"store", *IOVA_CALLS}),
    ("--op alloc_iova_fast --op store", {"store", *IOVA_CALLS})])
@pytest.mark.parametrize("command", ["record", "top"])
def test_only_those_named_are_listed(tmp_path, command, options, expected):
    run(command, *options.split(), "-d", "10ms", "-o", tmp_path / "r.json",
        check=True)
    assert operations(Recording(tmp_path / "r.json")) == expected


def test_a_sweep_of_stores_alone(tmp_path):
    run("sweep", "--op", "store", "--layouts", 1, "-o", tmp_path, "--",
        TOOLS / "known_stores", 50, check=True)
    recording = Recording(tmp_path / "layout-0000.json")
    assert operations(recording) == {"store"} and recording.total() >= 100


@pytest.mark.parametrize("value, wrong", [
    ("stores", "stores"), ("store,iova", "iova"), ("", ""), ("store,", "")])
@pytest.mark.parametrize("command", ["record", "top", "sweep", "ab"])
def test_a_wrong_name_gets_the_right_ones(command, value, wrong):
    assert_refused(run(command, "--op", value), 2, f"'{wrong}'", "store, ",
                   *IOVA_CALLS, "or all")


@pytest.mark.parametrize("args", [
    "record --fraction 2%", "record --timing breakpoint",
    "sweep -o unmade"])
def test_what_needs_stores_says_so(tmp_path, args):
    assert_refused(run(*args.split(), "--op", "alloc_iova", "--", "true",
                       cwd=tmp_path), 2, "stores", "add --op store")


def test_a_target_for_iova_calls_alone_is_warned_of():
    result = run("record", "--op", "free_iova", "--comm", "sh", "-d", "10ms")
    assert_one_message(result.stderr.splitlines()[0], "machine-wide")


def test_a_target_applies_to_waits_for_the_lock():
    result = run("record", "--op", "free_iova,mmap_lock", "--comm", "sh",
                 "-d", "10ms", check=True)
    assert "machine-wide" not in result.stderr


# On 6.1 stores are counted by tracepoints, whose programs have fentry's type.
@in_guest("""
for op in store free_iova store,free_iova; do
    maplescope record --op $op --sampling off -a -o $op.json -- sh -c '
        cat /proc/$PPID/fdinfo/* 2>/dev/null | grep ^prog_type >$0.types
        maplescope bench dio --size 132K --ops 50' $op
done
""", kernels=["6.12"], without=["6.1", *WITHOUT_MODULES], boot="icount")
def test_no_program_is_loaded_for_another_operation(job):
    def program_types(op):
        return sorted(job.text(f"{op}.types").split()[1::2])

    kprobe_and_fentry = {"2", "26"}
    stores, iova = program_types("store"), program_types("free_iova")
    assert stores and not kprobe_and_fentry & {*stores}
    assert kprobe_and_fentry & {*iova}
    assert sorted(stores + iova) == program_types("store,free_iova")
    assert operations(job.recording("store.json")) == {"store"}
    assert operations(job.recording("free_iova.json")) == IOVA_CALLS
    assert job.recording("free_iova.json").total(op="free_iova") == 50
