# SPDX-License-Identifier: GPL-2.0-only
"""Many runs with one attach, on this kernel: `record --repeat` and `sweep`."""
import os
import re
import resource
import signal
import subprocess
import sys

import pytest

from harness import (MAPLESCOPE, TOOLS, Recording, assert_refused, eventually,
                     run, start_recording)

KNOWN = TOOLS / "known_stores"
# Sets $n to the number of this run of the command, from 1.
NUMBER = "echo >>ran; n=$(wc -l <ran); "
BOTH = pytest.mark.parametrize("how", [
    ["record", "--repeat", "3"], ["sweep", "--layouts", "3"]],
    ids=["repeat", "sweep"])


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def runs(tmp_path):
    return lambda: [Recording(path) for path in sorted(tmp_path.glob("d/*"))]


def repeat(count, *args, **kwargs):
    return run("record", "--repeat", count, "-o", "d", *args, **kwargs)


def without_randomisation(*args):
    subprocess.run(["setarch", "-R", MAPLESCOPE, *map(str, args)], check=True)


def counts(recording):
    return {(row["op"], row["tree"], row["path"]): row["count"]
            for row in recording.select()}


@pytest.mark.parametrize("options", [[], ["--stacks"], ["-i", "10ms"]])
def test_each_run_counts_what_a_lone_run_does(tmp_path, runs, options):
    command = ["--", MAPLESCOPE, "bench", "mmap", "--order", "random"]
    without_randomisation("record", *options, "-o", "r.json", *command)
    without_randomisation("record", *options, "--repeat", 3, "-o", "d",
                          *command)
    lone = Recording(tmp_path / "r.json")
    assert lone.total() > 1000
    assert [counts(each) for each in runs()] == [counts(lone)] * 3
    assert sorted(os.listdir("d")) == [f"run-000{n}.json" for n in (1, 2, 3)]


def test_runs_that_differ_keep_their_own_counts(runs):
    without_randomisation("record", "--repeat", 3, "-o", "d", "--", "sh", "-c",
                          NUMBER + f"{KNOWN} $((900 - 200 * n))")
    first, second, third = (each.total(tree="vma") for each in runs())
    assert (first - second, second - third) == (400, 400)


def test_a_layout_counts_what_a_lone_run_of_it_does(tmp_path, runs):
    command = ["--", MAPLESCOPE, "bench", "brk", "--ops", 300]
    without_randomisation("sweep", "--layouts", 3, "-o", "d", *command)
    for layout, swept in enumerate(runs()):
        without_randomisation("record", "--layout", layout, "-o", "r.json",
                              *command)
        assert counts(swept) == counts(Recording(tmp_path / "r.json"))
        assert swept.json["layout"] == layout
        assert swept.json["untraced_ops"] == 300
    assert layout == 2


def test_a_line_for_each_run_and_a_folder_for_compare_and_merge(tmp_path,
                                                                runs):
    lines = repeat(3, "--", KNOWN, 700, check=True).stdout.splitlines()
    for number, (line, each) in enumerate(zip(lines, runs()), 1):
        assert re.match(rf"run {number} of 3: \S+s, (>=)?{each.total():,} "
                        "stores", line)
    assert lines[4].startswith("Kept 3 of 3 runs in d") and len(lines) == 6
    merged = run("merge", "-o", "sum.json", "d", check=True)
    assert Recording(tmp_path / "sum.json").total() == sum(
        each.total() for each in runs())
    compared = run("compare", "--format", "csv", "d", "d", check=True)
    assert ",3,3," in compared.stdout and not compared.stderr + merged.stderr


@pytest.mark.parametrize("how", [
    ["record", "--repeat", 3, "--untraced"], ["sweep", "--layouts", 3]])
def test_programs_are_loaded_once_and_after_the_untraced_runs(tmp_path, how):
    run(*how, "-o", "d", "--", "sh", "-c",
        "echo $(grep -hs ^prog_id /proc/$PPID/fdinfo/* | sort -u) >>ids",
        check=True)
    ids = (tmp_path / "ids").read_text().splitlines()
    assert "prog_id" in ids[3] and ids == [""] * 3 + [ids[3]] * 3


# Not a shell, which would change some of these.
SHOW_START = """
import os, sys
status = [line for line in open("/proc/self/status")
          if line.startswith(("SigBlk", "SigIgn", "Cpus_allowed:", "Umask"))]
print(status, open("/proc/self/limits").readlines(), os.listdir("/dev/fd"),
      open("/proc/self/personality").read().strip(), sorted(os.environ),
      open("/proc/self/maps").readlines()[-8:], file=open(sys.argv[1], "a"))
"""


@pytest.mark.parametrize("options", [[], ["--stacks", "--slow", "1ns"]])
def test_every_run_starts_as_it_would_without_maplescope(tmp_path, options):
    def unusual_start():
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_NOFILE, (
            200, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))

    with open(os.devnull) as inherited:
        for prefix in [], [MAPLESCOPE, "record", *options, "--repeat", "3",
                           "-o", "d", "--"]:
            subprocess.run(
                ["setarch", "-R", *prefix, sys.executable, "-c", SHOW_START,
                 "starts"], check=True, pass_fds=[inherited.fileno()],
                preexec_fn=unusual_start)
    plain, *recorded = (tmp_path / "starts").read_text().splitlines()
    assert recorded == [plain] * 3


@BOTH
def test_sigpipe_is_not_left_ignored(tmp_path, how):
    run(*how, "-o", "d", "--", "sh", "-c",
        "grep SigIgn /proc/self/status >>ignored", check=True)
    masks = (tmp_path / "ignored").read_text().split()[1::2]
    assert {int(mask, 16) >> signal.SIGPIPE - 1 & 1 for mask in masks} == {0}


def test_a_failed_run_ends_it_and_is_not_kept(tmp_path, runs):
    result = repeat(5, "--", "sh", "-c", NUMBER + "[ $n != 3 ] || exit 7")
    assert_refused(result, 7, "status 7", "run 3 is not kept")
    assert "Kept 2 of 5 runs" in result.stdout
    assert [each.json["exit_status"] for each in runs()] == [0, 0]
    assert (tmp_path / "ran").read_text() == "\n" * 3


def test_a_missing_command(runs):
    assert_refused(repeat(2, "--", "no-such-program"), 127, "no-such-program")
    assert not runs()


@pytest.mark.parametrize("failing, statuses", [(3, [0, 0]), (5, [0, 7])],
                         ids=["untraced", "traced"])
def test_a_sweep_keeps_the_layouts_before_a_failure(runs, failing, statuses):
    result = run("sweep", "--layouts", 3, "-o", "d", "--", "sh", "-c",
                 NUMBER + f"[ $n != {failing} ] || exit 7")
    assert (result.returncode, result.stdout) == (1, "")
    assert f"with {statuses.count(0)} padding VMAs failed" in result.stderr
    assert [each.json["exit_status"] for each in runs()] == statuses


@BOTH
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_keeps_only_the_finished_runs(tmp_path, runs, how, stop):
    script = ("[ $(ls d | wc -l) = 2 ] || exit 0; "
              "echo $$ >new; mv new pid; exec sleep 500")
    with subprocess.Popen([MAPLESCOPE, *how, "-o", "d", "--", "sh", "-c",
                           script]) as recorder:
        eventually((tmp_path / "pid").exists)
        recorder.send_signal(stop)
        assert recorder.wait(60) == -stop
    assert [each.json["exit_status"] for each in runs()] == [0, 0]
    assert len(os.listdir("d")) == 2
    assert not os.path.exists(f"/proc/{int((tmp_path / 'pid').read_text())}")


def test_a_terminals_ctrl_c_reaches_the_command_once(tmp_path, runs):
    keyboard, terminal = os.openpty()
    script = NUMBER + """[ $n = 2 ] || exit 0
        trap 'echo >>interrupts' INT
        (touch ready; exec sleep 500); sleep 0.3"""
    with subprocess.Popen(
            ["setsid", "--ctty", "env", "--default-signal=INT", MAPLESCOPE,
             "record", "--repeat", "3", "-o", "d", "--", "sh", "-c", script],
            stdin=terminal, stderr=subprocess.PIPE, text=True) as recorder:
        eventually((tmp_path / "ready").exists)
        os.write(keyboard, b"\x03")
        assert "after 1 of 3 runs" in recorder.communicate(timeout=60)[1]
    os.close(keyboard)
    os.close(terminal)
    assert recorder.returncode == -signal.SIGINT and len(runs()) == 1
    assert (tmp_path / "interrupts").read_text() == "\n"


def test_a_full_disk_leaves_no_part_of_a_file():
    result = repeat(
        3, "--", "sh", "-c",
        NUMBER + "[ $n = 1 ] || prlimit --pid $PPID --fsize=500",
        preexec_fn=lambda: signal.signal(signal.SIGXFSZ, signal.SIG_IGN))
    assert_refused(result, 1, "run-0002.json", "make room")
    assert os.listdir("d") == ["run-0001.json"]


@pytest.mark.parametrize("trap", ["", "trap '' TERM;"])
def test_orphans_are_ended_before_the_next_run(runs, trap):
    result = repeat(2, "--comm", KNOWN.name, "--", "sh", "-c", NUMBER + f"""
        [ $n = 2 ] || {{ {trap} {KNOWN} 1000000000 >&- 2>&- & echo $! >pid; }}
        sleep 0.3; [ $n = 1 ] || [ ! -e /proc/$(cat pid) ]""", check=True)
    assert "ended before its next run" in result.stderr
    first, second = runs()
    assert first.total() > 0 and second.total() == 0
    assert ["left processes running" in str(each.json["notes"])
            for each in (first, second)] == [True, False]


@pytest.mark.parametrize("ending", ["true", "-d 50ms sleep 500"])
def test_a_child_that_it_was_started_with_is_no_orphan(ending):
    result = subprocess.run(
        ["bash", "-c", f"exec {MAPLESCOPE} record --repeat 2 -o d {ending} "
         "> >(cat)"], capture_output=True, text=True, timeout=60)
    assert "Kept 2 of 2 runs" in result.stdout and not result.stderr


def test_with_a_duration_and_no_command_each_run_has_its_own_intervals(runs):
    repeat(2, "-d", "200ms", "-i", "50ms", check=True)
    assert len(runs()) == 2
    for each in runs():
        ends = each.json["interval_ends_ns"]
        assert ends == sorted(ends) and ends[-1] == each.json["duration_ns"]
        assert ends[-1] >= 2e8


def test_a_process_is_followed_in_every_run_until_it_exits(runs):
    with subprocess.Popen([KNOWN, "1000000000"]) as target:
        try:
            recorder = start_recording("--repeat", 1000, "-p", target.pid,
                                       "-d", "200ms", "-o", "d")
            for _ in range(2):
                recorder.stdout.readline()
        finally:
            target.kill()
    assert "has exited" in recorder.communicate(timeout=60)[1]
    assert recorder.returncode == 1 and len(runs()) >= 2
    for each in runs():
        assert each.json["duration_ns"] >= 2e8
    assert all(each.total() for each in runs()[:2])


def test_under_sudo_the_runs_are_the_users(tmp_path):
    result = repeat(2, "--as-user", "--", "id", "-u", check=True, env={
        **os.environ, "SUDO_UID": "65534", "SUDO_GID": "65534"})
    assert result.stdout.splitlines()[:4:2] == ["65534"] * 2
    assert [path.stat().st_uid for path in tmp_path.rglob("*")] == [65534] * 3


@pytest.mark.parametrize("args, status, phrase", [
    (["--repeat", "2"], 2, "give one with -o"),
    (["--repeat", "2", "-o", "-"], 2, "needs a folder"),
    (["--repeat", "0", "-o", "d"], 2, "--repeat"),
    (["--repeat", "2", "-o", "d", "--textfile", "t"], 2, "--textfile"),
    (["--repeat", "2", "-o", "full"], 1, "already holds recordings"),
    (["--repeat", "2", "-o", "full/r.json"], 1, "not a folder"),
    (["--repeat", "2", "-o", "/proc", "--untraced"], 1, "cannot write"),
])
def test_bad_input_stops_it_before_the_workload(tmp_path, args, status,
                                                phrase):
    os.mkdir("full")
    (tmp_path / "full/r.json").write_text("earlier")
    assert_refused(run("record", *args, "--", "touch", "ran"), status, phrase)
    assert os.listdir() == ["full"]
    assert (tmp_path / "full/r.json").read_text() == "earlier"


def test_each_run_needs_an_end_and_top_has_no_runs():
    assert_refused(repeat(2, "-p", 1), 2, "a command or -d")
    assert_refused(run("top", "--repeat", 2, "-d", "1s", "-o", "d"), 2,
                   "maplescope record")


def test_a_sweep_without_privilege_makes_no_untraced_run():
    result = subprocess.run(
        ["setpriv", "--bounding-set=-all", MAPLESCOPE, "sweep", "-o", "d",
         "--", "touch", "ran"], capture_output=True, text=True)
    assert_refused(result, 1, "no privilege")
    assert not os.path.exists("ran")
