# SPDX-License-Identifier: GPL-2.0-only
"""`record` on the machine's own kernel, which need only have tracepoints."""
import fcntl
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time

import pytest

from harness import (MAPLESCOPE, TOOLS, Recording, assert_one_message,
                     assert_refused, eventually, run, start_recording)

KNOWN = TOOLS / "known_stores"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "r.json"


def stores_of(out, *command):
    result = run("record", "-o", out, "--", *command)
    assert result.returncode == 0, result.stderr
    return Recording(out).total(tree="vma")


def test_a_command_is_counted_and_its_neighbours_are_not(out):
    noise = subprocess.Popen([KNOWN, "1000000000"])
    try:
        assert stores_of(out, KNOWN, 500) - stores_of(out, KNOWN, 0) == 1000
    finally:
        noise.kill()
        noise.wait()


def test_descendants_are_counted(out):
    def nested(count):
        return stores_of(out, "setarch", "-R", "sh", "-c",
                         f"({KNOWN} {count}; true) & {KNOWN} {count}; wait")

    assert nested(600) - nested(100) == 2000


def test_the_report_fits_80_columns_and_is_the_saved_one(out):
    live = run("record", "-o", out, "--", MAPLESCOPE, "bench", "mmap").stdout
    saved = run("report", out).stdout
    assert live.endswith(saved)
    assert max(map(len, saved.splitlines())) <= 80
    assert re.search(r"^path +function +count +share +p50 +p99 +max", saved,
                     re.M)
    assert "|####" in saved


def test_no_series_is_silently_short(out):
    stores_of(out, MAPLESCOPE, "bench", "mmap")
    for row in Recording(out).rows:
        if row["coverage"] == "unobservable":
            assert row["count"] == "" and row["limit"]
        elif row["source"] == "tracepoint" and row["timed"] != row["count"]:
            assert row["limit"]


def test_timing_off_only_counts(out):
    run("record", "--timing", "off", "-o", out, "--", KNOWN, 100)
    assert Recording(out).total() >= 200
    assert Recording(out).total("timed") == 0


def test_intervals_add_up(out):
    result = run("record", "-i", "50ms", "-o", out, "--", "sh", "-c",
                 f"{KNOWN} 700; sleep 0.3; {KNOWN} 900")
    assert "no events" in result.stdout
    recording = Recording(out)
    assert len(recording.json["interval_ends_ns"]) >= 3
    assert recording.total() == sum(
        interval["count"] for series in recording.json["series"]
        if series["op"] == "store" for interval in series.get("intervals", []))


@pytest.mark.parametrize("script, status", [
    ("exit 7", 7), ("kill -SEGV $$", 139)])
def test_the_commands_status_is_passed_on(out, script, status):
    result = run("record", "-o", out, "--", "sh", "-c", script)
    assert result.returncode == status
    assert Recording(out).json["exit_status"] == status


def test_a_duration_ends_the_command():
    assert run("record", "-d", "100ms", "--", "sleep", 500,
               timeout=60).returncode == 0


def start_with_sighup(action, *args):
    """Whatever pytest itself was given: under nohup, that is SIG_IGN."""
    inherited = signal.signal(signal.SIGHUP, action)
    try:
        return start_recording(*args)
    finally:
        signal.signal(signal.SIGHUP, inherited)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_saves_the_recording(out, how):
    recorder = start_with_sighup(signal.SIG_DFL, "-a", "-d", "5m", "-o", out)
    subprocess.run([KNOWN, "300"])
    recorder.send_signal(how)
    assert "node_store" in recorder.communicate(timeout=60)[0]
    assert recorder.returncode == 0
    assert Recording(out).total(tree="vma") >= 600


def test_under_nohup_a_hangup_is_ignored(out):
    recorder = start_with_sighup(signal.SIG_IGN, "-d", "500ms", "-o", out)
    recorder.send_signal(signal.SIGHUP)
    recorder.communicate(timeout=60)
    assert Recording(out).json["duration_ns"] >= 500e6


def test_every_test_has_a_time_limit():
    assert signal.getitimer(signal.ITIMER_REAL)[0] > 0


@pytest.mark.parametrize("kind", ["pipe", "socket", "file"])
@pytest.mark.parametrize("how, runs", [
    (["record", "--untraced"], 2),
    (["sweep", "--layouts", "2", "-o", "layouts"], 4),
    (["record", "--repeat", "3", "-o", "runs"], 3),
    (["record", "--repeat", "2", "--untraced", "-o", "runs"], 4),
], ids=["record", "sweep", "repeat", "repeat-untraced"])
def test_every_run_gets_the_same_input(tmp_path, kind, how, runs):
    data = os.urandom(300000)
    (tmp_path / "in").write_bytes(data)
    ours, theirs = socket.socketpair()
    with ours, open(tmp_path / "in") as file, subprocess.Popen(
            ["cat", "in"], cwd=tmp_path,
            stdout=theirs if kind == "socket" else subprocess.PIPE) as cat:
        theirs.close()
        run(*how, "--", "sh", "-c", "cat >>seen", cwd=tmp_path, check=True,
            stdin={"pipe": cat.stdout, "socket": ours, "file": file}[kind])
    seen = (tmp_path / "seen").read_bytes()
    assert len(seen) == len(data) * runs and seen == data * runs


@pytest.mark.parametrize("script, seen, left", [
    (": >>seen", "", b"one\ntwo\n"),
    ("read line; echo $line >>seen", "one\none\n", None)])
def test_input_that_never_ends_holds_nothing_up(tmp_path, script, seen, left):
    reader, writer = os.pipe()
    os.write(writer, b"one\ntwo\n")
    run("record", "--untraced", "--", "sh", "-c", script, cwd=tmp_path,
        stdin=reader, timeout=60, check=True)
    os.close(writer)
    assert (tmp_path / "seen").read_text() == seen
    # It may be the rest of the script that runs maplescope.
    assert left is None or os.read(reader, 100) == left
    os.close(reader)


def test_values_as_people_type_them(out):
    result = run("record", "-d", "1h30m", "--slow", "5\u03bcs", "--layout",
                 "1,000", "-o", out, "--", "printenv", "MAPLESCOPE_PADDING")
    assert result.stdout.startswith("1000\n") and result.stderr == ""
    saved = Recording(out).json
    assert (saved["slow_ns"], saved["layout"]) == (5000, 1000)


@pytest.mark.parametrize("value, seconds", [("100", 100), ("5m", 300)])
def test_slow_in_seconds_is_obeyed_with_a_warning(out, value, seconds):
    result = run("record", "--slow", value, "-o", out, "--", "true")
    assert_one_message(result.stderr, f"means {seconds} seconds", "100us")
    assert Recording(out).json["slow_ns"] == seconds * 10**9


def test_memory_does_not_grow():
    recorder = start_recording("-a", "-i", "10ms", "-o", os.devnull)

    def resident_after(ticks):
        for _ in range(ticks):
            subprocess.run([KNOWN, "100"])
            time.sleep(0.01)
            recorder.stdout.readline()
        with open(f"/proc/{recorder.pid}/status") as status:
            return int(re.search(r"VmRSS:\s+(\d+)", status.read())[1])

    early, late = resident_after(150), resident_after(150)
    recorder.terminate()
    recorder.communicate()
    assert late - early < 256


@pytest.mark.parametrize("args, status, phrase", [
    (["-p", "4194305"], 1, "PID 4194305"),
    (["-p", "abc"], 2, "'abc'"),
    (["--cgroup", "/no/such"], 1, "/no/such"),
    (["-d", "soon"], 2, "'soon'"),
    (["-d", "0"], 2, "above zero"),
    (["-i", "1ms"], 2, "too short"),
    (["-a", "-p", "1"], 2, "more than one target"),
    (["--timing", "magic"], 2, "tracepoint"),
    (["--frobnicate"], 2, "--frobnicate"),
    (["-o", "/no/such/r.json"], 1, "/no/such/r.json"),
    (["-o", "/proc"], 1, "directory"),
    (["-o", "/dev/stdout"], 2, "needs a file"),
    (["--untraced", "-d", "1s"], 2, "leave -d out"),
])
def test_bad_input_stops_it_before_the_workload(tmp_path, args, status,
                                                phrase):
    witness = tmp_path / "ran"
    assert_refused(run("record", *args, "--", "touch", witness), status,
                   phrase)
    assert not witness.exists()


def test_a_missing_command_leaves_the_earlier_file(out):
    out.write_text("earlier")
    assert_refused(run("record", "-o", out, "--", "no-such-program"), 127,
                   "no-such-program")
    assert out.read_text() == "earlier"
    assert os.listdir(out.parent) == [out.name]


def test_without_privilege():
    result = subprocess.run(
        [shutil.which("setpriv"), "--bounding-set=-all", MAPLESCOPE, "record",
         "--", "true"], capture_output=True, text=True)
    assert_refused(result, 1, "no privilege", "sudo")


@pytest.mark.parametrize("args, phrase", [
    (["nothing"], "no workload"),
    (["brk", "--vmas", "3"], "no option --vmas"),
    (["mmap", "--order", "up"], "ascending"),
    (["fork", "--ops", "0"], "--ops"),
])
def test_bench_refuses_wrong_options(args, phrase):
    assert_refused(run("bench", *args), 2, phrase)


def test_orphans_are_mentioned_or_ended(tmp_path):
    result = run("record", "--", "sh", "-c", "sleep 1 >&- 2>&- &")
    assert "left processes running" in result.stdout
    pid = tmp_path / "pid"
    run("record", "-d", "500ms", "--", "sh", "-c",
        f"sleep 500 & echo $! >{pid}; wait", timeout=60)
    assert not os.path.exists(f"/proc/{pid.read_text().strip()}")


def test_a_target_that_made_no_store_is_pointed_out():
    result = run("record", "--comm", "misspelt", "-d", "10ms")
    assert "No task of the target" in result.stdout


def test_a_stalled_reader_does_not_hold_up_the_save(out):
    reader, writer = os.pipe()
    fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)
    recorder = subprocess.Popen(
        [MAPLESCOPE, "record", "-a", "-i", "10ms", "-d", "3s", "-o", out],
        stdout=writer)
    try:
        eventually(out.exists)
        assert Recording(out).json["duration_ns"] >= 3e9
    finally:
        recorder.kill()
        recorder.wait()
        os.close(reader)
        os.close(writer)


def test_two_thousand_threads_lose_nothing(out):
    def with_threads(count):
        return stores_of(out, "setarch", "-R", "env", "THREADS=2000", KNOWN,
                         count)

    assert with_threads(20) - with_threads(10) == 2000 * 10 * 2
    assert not Recording(out).losses


# A child and then its parent each use 0.2 s, and the parent prints their sum.
USE_CPU = """
import os, time
if child := os.fork():
    used = sum(os.wait4(child, 0)[2][:2])
    time.sleep(0.5)
while time.process_time() < 0.2:
    os.stat("/")
if child:
    print("used", used + time.process_time(), flush=True)
os._exit(0)
"""


@pytest.mark.parametrize("options, files", [
    (["-o", "r.json"], 1), (["--repeat", "2", "-o", "."], 2)])
def test_the_commands_cpu_time_is_kept(tmp_path, options, files):
    result = run("record", *options, "--", sys.executable, "-c", USE_CPU,
                 cwd=tmp_path, check=True)
    used = [float(seconds) for seconds in
            re.findall(r"^used (\S+)", result.stdout, re.M)]
    saved = [Recording(path).json["command_cpu_ns"] / 1e9
             for path in sorted(tmp_path.iterdir())]
    assert len(used) == files and min(used) >= 0.4
    assert saved == pytest.approx(used, abs=0.02)
