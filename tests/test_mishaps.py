# SPDX-License-Identifier: GPL-2.0-only
"""What goes wrong while recording leaves a message, and loses nothing."""
import gzip
import json
import os
import resource
import signal
import subprocess

import pytest

from guests import MODULE_ON_OLDEST, in_guest
from harness import (FIXTURE, MAPLESCOPE, TOOLS, Recording, assert_one_message,
                     assert_refused, eventually, run, start_recording)

KNOWN = TOOLS / "known_stores"


@in_guest("""
mkdir /run/full && mount -t tmpfs -o size=64k none /run/full
echo earlier >/run/full/r.json
maplescope record -o /run/full/r.json -- \\
    sh -c 'cat /dev/zero >/run/full/filler 2>&-; test $? = 1' \\
    >report 2>refusal || echo $? >record-status
ls -A /run/full >left
cp /run/full/r.json .
umount /run/full
""", kernels=["7.0"])
def test_a_full_disk(job):
    assert job.text("record-status") == "1\n"
    assert_one_message(job.text("refusal"), "No space left", "make room")
    assert "node_store" in job.text("report")
    assert job.text("r.json") == "earlier\n"
    assert job.text("left").split() == ["filler", "r.json"]


def test_a_full_standard_output():
    with open("/dev/full", "w") as full:
        assert_refused(run("report", FIXTURE, stdout=full,
                           stderr=subprocess.PIPE), 1, "No space left")


def into_closed_pipe(*args, **kwargs):
    """Returns the messages, once it has ended as other tools do."""
    reader, writer = os.pipe()
    os.close(reader)
    result = run(*args, stdout=writer, stderr=subprocess.PIPE, timeout=60,
                 **kwargs)
    os.close(writer)
    assert result.returncode == -signal.SIGPIPE, result.stderr
    return result.stderr


def test_a_closed_pipe_costs_nothing_of_a_commands_recording(tmp_path):
    assert "" == into_closed_pipe(
        "record", "-i", "10ms", "-o", tmp_path / "r.json", "--", "sh", "-c",
        f"sleep 0.1; {KNOWN} 500")
    assert Recording(tmp_path / "r.json").total(tree="vma") >= 1000


@pytest.mark.parametrize("args, least_ns", [
    (["top"], 1), (["record"], 1), (["record", "-d", "300ms"], 300e6)])
def test_a_closed_pipe_ends_what_has_no_other_end(tmp_path, args, least_ns):
    assert "pipe" not in into_closed_pipe(*args, "-i", "10ms", "-o",
                                          tmp_path / "r.json")
    assert Recording(tmp_path / "r.json").json["duration_ns"] >= least_ns


@pytest.mark.parametrize("args", [
    ["--help"], ["report", FIXTURE], ["bench", "mmap", "--ops", "1"],
    ["merge", "-o", "/dev/stdout", FIXTURE]], ids=lambda args: args[0])
def test_a_closed_pipe_is_quiet_though_sigpipe_was_ignored(args):
    """Python ignores it, as systemd does for a service."""
    assert into_closed_pipe(*args, restore_signals=False) == ""


def loaded_programs():
    listing = subprocess.check_output(["/usr/sbin/bpftool", "-j", "prog"])
    return {program["id"] for program in json.loads(listing)}


@pytest.mark.parametrize("call", ["fsync", "linkat", "renameat"])
def test_sigkill_during_a_save(tmp_path, call):
    """strace kills it as it enters `call`, with the new file written."""
    out = tmp_path / "r.json"
    out.write_text("earlier")
    killed = subprocess.run(
        ["strace", "-o", os.devnull, "-e", f"inject={call}:signal=KILL",
         MAPLESCOPE, "record", "-o", out, "--", "sh", "-c",
         "cat /proc/$PPID/fdinfo/*"], capture_output=True, text=True)
    assert killed.returncode == -signal.SIGKILL
    assert out.read_text() == "earlier"
    # Only between the last two calls does the new file have a hidden name.
    assert len(os.listdir(tmp_path)) == 1 + (call == "renameat")
    its_own = {int(line.split()[1]) for line in killed.stdout.splitlines()
               if line.startswith("prog_id:")}
    assert its_own
    eventually(lambda: not its_own & loaded_programs())


def test_the_target_exits_early(tmp_path):
    target = subprocess.Popen(["cat"], stdin=subprocess.PIPE)
    recorder = start_recording("-p", target.pid, "-d", "1h", "-o",
                               tmp_path / "r.json")
    target.communicate()
    assert_one_message(recorder.communicate(timeout=60)[1], "has exited")
    assert recorder.returncode == 0
    assert Recording(tmp_path / "r.json").json["duration_ns"] < 60e9


@in_guest("""
for n in 0 300; do
    maplescope record --comm known_stores -o outer$n.json -- \\
        maplescope record -o inner$n.json -- setarch -R known_stores $n
done
""", kernels=["latest"])
def test_two_recorders_at_once(job):
    """The first may have every debug register, and the second then says so."""
    for name in ("inner", "outer"):
        assert (job.recording(f"{name}300.json").total(tree="vma")
                - job.recording(f"{name}0.json").total(tree="vma")) == 600
    if job.kernel != "6.1":
        assert "debug registers are busy" in job.text("inner300.json")


@in_guest("""
cat /sys/kernel/security/lockdown >mode
maplescope record -o 0.json -- known_stores 0
maplescope record -o 300.json -- known_stores 300
maplescope selftest 2>refusal || echo $? >selftest-status
""", kernels=["6.12"], boot="integrity")
def test_integrity_lockdown_allows_all_but_the_module(job):
    assert "[integrity]" in job.text("mode")
    assert (job.recording("300.json").total(tree="vma")
            - job.recording("0.json").total(tree="vma")) == 600
    assert job.text("selftest-status") == "1\n"
    assert_one_message(job.text("refusal"), "maplescope.ko")


UNLOADING = """
maplescope record --engine v6_12 --probe $probe -o r.json -- sh -c '
    maplescope bench tree-store --engine v6_12 --path append --ops 100
    rmmod maplescope_v6_12 2>refusal || true' >report
rmmod $(cd /sys/module && echo maplescope_*)
for module in /run/maplescope/load/*_*.ko; do insmod "$module"; done
"""


@pytest.mark.parametrize("probe", ["auto", "fentry", pytest.param(
    "kprobe", marks=pytest.mark.thorough)])
@in_guest(UNLOADING, boot="module", **MODULE_ON_OLDEST)
def test_hooks_fentry_and_kprobe_multi_hold_their_engine(job, probe):
    row = job.recording("r.json").row(engine="v6_12", path="append")
    assert int(row["count"]) >= 100
    assert "in use" in job.text("refusal") and not row["limit"]


# This boot is not preemptible, so its kprobes are perf events.
@pytest.mark.parametrize("probe", ["kprobe"])
@in_guest(UNLOADING, boot="module-icount", kernels=["6.12"], only=True)
def test_unloading_an_engine_during_a_recording(job, probe):
    row = job.recording("r.json").row(engine="v6_12", path="append")
    assert int(row["count"]) >= 100
    assert "engine was unloaded" in " ".join(job.text("report").split())


@in_guest("""
engines=$(cd /sys/module && echo maplescope_*)
rmmod $engines
maplescope record --timing module -o r.json -- sh -c '
    rmmod maplescope 2>refusal; known_stores 300'
rmmod maplescope
for module in /run/maplescope/load/*.ko; do insmod "$module"; done
""", boot="module", **MODULE_ON_OLDEST)
def test_unloading_the_module_during_a_recording(job):
    assert "in use" in job.text("refusal")
    assert job.recording("r.json").total("timed", tree="vma") >= 600


def memory_cap():
    resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("start, size, phrase", [
    (b"[", 257 << 20, "256 MiB"), (b"[" * 1000000, 255 << 20, "nested")],
    ids=["size", "nesting"])
def test_limits_hold_under_a_memory_cap(tmp_path, piped, start, size, phrase):
    path = tmp_path / "big"
    path.write_bytes(start)
    os.truncate(path, size)
    with subprocess.Popen(["cat", path], stdout=subprocess.PIPE) as cat:
        assert_refused(run("report", "-" if piped else path, stdin=cat.stdout,
                           preexec_fn=memory_cap), 1, phrase)


def test_the_size_limit_holds_once_decompressed(tmp_path):
    (tmp_path / "bomb").write_bytes(gzip.compress(b" " * (1 << 20)) * 257)
    assert_refused(run("report", tmp_path / "bomb", preexec_fn=memory_cap), 1,
                   "256 MiB")


@pytest.mark.thorough
@in_guest("""
maplescope record --probe kprobe --stacks -o r.json -- \\
    sh -c 'cat /proc/$PPID/fdinfo/* >fdinfo 2>/dev/null; true'
""", kernels=["6.18"], only=True)
def test_reading_about_the_kprobes_in_proc_does_not_crash_the_kernel(job):
    for function in "alloc_iova", "put_iova_domain":
        assert f"{function}+0x" in job.text("fdinfo")
