# SPDX-License-Identifier: GPL-2.0-only
"""The run of a command with no probe attached."""
import json
import os
import signal

import pytest

from guests import ONLY_LATEST, in_guest
from harness import FIXTURE, MAPLESCOPE, TOOLS, assert_refused, export, run


def untraced(tmp_path, script, *options, **kwargs):
    """(operations, nanoseconds) of a script whose $0 is maplescope."""
    out = tmp_path / "r.json"
    result = run("record", "--untraced", *options, "-o", out, "--", "sh", "-c",
                 script, MAPLESCOPE, cwd=tmp_path, **kwargs)
    assert result.returncode == 0, result.stderr
    saved = json.loads(out.read_text())
    return saved.get("untraced_ops", 0), saved["untraced_ns"]


def test_the_untraced_rate_is_of_all_the_benches(tmp_path):
    ops, ns = untraced(tmp_path, """
        [ -n "$MAPLESCOPE_RESULTS" ] || exit 0
        "$0" bench brk --ops 700 --tasks 2 >>printed &
        "$0" bench mprotect --ops 30 >>printed
        wait; sleep 1; cp "$MAPLESCOPE_RESULTS" exact
        """)
    exact = sorted(tuple(map(int, line.split()))
                   for line in (tmp_path / "exact").read_text().splitlines())
    assert [count for count, _ in exact] == [30, 1400]
    assert (ops, ns) == (1430, sum(time for _, time in exact))
    printed = (tmp_path / "printed").read_text()
    assert len(printed.splitlines()) == 2
    for count, time in exact:
        assert f": {count} ops, {time / count:.1f} " in printed


def test_a_line_like_benchs_gives_no_rate(tmp_path):
    ops, ns = untraced(tmp_path, """sleep 0.2
        echo 'brk: 10 ops, 5.0 ns/op, 200000000.0 ops/s (native clock)'""")
    assert ops == 0 and ns >= 2e8


@pytest.mark.parametrize("wrapper, warned", [("env", False), ("env -i", True)])
def test_a_rate_that_a_wrapper_keeps_back_is_warned_of(wrapper, warned):
    result = run("record", "--untraced", "--", *wrapper.split(), MAPLESCOPE,
                 "bench", "brk", "--ops", "10", check=True)
    assert ("MAPLESCOPE_RESULTS" in result.stderr) == warned
    assert ("for the command" in result.stdout) == warned


def test_the_untraced_rate_arrives_from_sudos_user(tmp_path):
    with open(MAPLESCOPE) as program:  # whose folder may be closed to others
        fd = program.fileno()
        ops, _ = untraced(
            tmp_path, f"/dev/fd/{fd} bench brk --ops 77", "--as-user",
            pass_fds=[fd],
            env={**os.environ, "SUDO_UID": "65534", "SUDO_GID": "65534"})
    assert ops == 77


@pytest.mark.parametrize("ending, status", [
    ("true", 0), ("false", 1), ("kill $PPID", -signal.SIGTERM)])
def test_the_untraced_run_leaves_no_file(ending, status):
    result = run("record", "--untraced", "--", "sh", "-c",
                 f'find $MAPLESCOPE_RESULTS /dev/null >&2; {ending}')
    assert result.returncode == status
    path = result.stderr.splitlines()[0]
    assert path.startswith("/tmp/") and not os.path.exists(path)


def record(tmp_path, script):
    """Runs the script, whose $0 is fixed_time, in the untraced run alone."""
    result = run("record", "--untraced", "--op", "store", "--sampling", "off",
                 "-o", "r.json", "--", "sh", "-c",
                 f'[ -n "$MAPLESCOPE_RESULTS" ] || exit 0; {script}',
                 TOOLS / "fixed_time", cwd=tmp_path, check=True)
    return result, json.loads((tmp_path / "r.json").read_text())


def test_cpu_time_is_of_every_descendant(tmp_path):
    """One is waited for, one is an orphan, and one's parent lives on."""
    _, saved = record(tmp_path, """mkfifo ended hold
        "$0" 100
        ("$0" 100 &) | cat
        ("$0" 100; echo >ended; read line <hold) &
        read line <ended; sleep 0.2""")
    (tmp_path / "hold").write_text("\n")
    assert 270e6 < saved["untraced_cpu_ns"] < 390e6
    assert saved["untraced_ns"] > 490e6


@in_guest("""
maplescope record --untraced --op store --timing off --sampling off \\
    -o r.json -- sh -c 'fixed_time 20; sleep 5' >report
""", boot="icount", **ONLY_LATEST)
def test_waiting_costs_nothing_on_the_instruction_clock(job):
    saved = job.recording("r.json").json
    assert 20e6 < saved["untraced_ns"] == saved["untraced_cpu_ns"] < 40e6
    assert "instructions of CPU time for the command" in job.text("report")


def test_the_output_is_kept_and_safe_to_show_and_to_mail(tmp_path):
    result, saved = record(tmp_path, r"""echo warning >&2
        printf 'a\tb\r\n\n\033[31mred\033[0m \0\377\a\n%02000d\n' 0
        printf 'at 0xffffffff81000010, 18446612682070032384 '
        printf 'or ffffffffffffffff'""")
    assert result.stderr == "warning\n"
    assert "6 lines kept" in result.stdout
    lines = export("output", tmp_path / "r.json").splitlines()
    lines.remove("warning")
    assert lines == [
        "a       b", "", r"red \x00\xff\x07", "0" * 2000,
        "at 0x[kernel address], [kernel address] or ffffffffffffffff"]
    assert max(map(len, (tmp_path / "r.json").read_text().split("\n"))) <= 900


def test_only_the_end_of_a_long_output_is_kept(tmp_path):
    record(tmp_path, "seq 100000")
    whole = "".join(f"{number}\n" for number in range(1, 100001))
    result = run("export", "--format", "output", tmp_path / "r.json")
    assert whole.endswith("\n" + result.stdout)
    assert 65530 <= len(result.stdout) <= 65536
    assert f"first {len(whole) - len(result.stdout):,} bytes" in result.stderr


def test_a_recording_may_have_no_output():
    assert_refused(run("export", "--format", "output", FIXTURE), 1,
                   "no output")


def test_a_failed_run_shows_its_last_lines():
    result = run("record", "--untraced", "--", "sh", "-c", "echo why; exit 3")
    assert result.returncode == 1
    assert "| why\n" in result.stderr and "status 3" in result.stderr


def test_an_orphan_can_still_print_after_its_run(tmp_path):
    """The numbers overfill a pipe, so the word has been read when they end."""
    result = run("record", "--untraced", "--", "sh", "-c", """
        if [ -n "$MAPLESCOPE_RESULTS" ]; then
            mkfifo go ended
            (read line <go; echo late >&2; seq 99999; echo >ended) &
        else
            echo >go; read line <ended
        fi""", cwd=tmp_path, timeout=60)
    assert result.stderr == "late\n"
