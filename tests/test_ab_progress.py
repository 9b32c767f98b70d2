# SPDX-License-Identifier: GPL-2.0-only
"""What `ab` shows while it runs. The guest's command runs on this machine.

tests/unit/test_ab_estimate.c has the arithmetic of the time left.
"""
import os
import pty
import re
import signal
import subprocess
import termios

import pytest

from harness import assert_one_message, run
from stand_ins import copy_maplescope, with_programs, write_image

GUEST = """
echo booting >>"$MAPLESCOPE_STAGES"
[[ $OPTION_KERNEL != "$FAILING_KERNEL" ]] || exit 1
exec "$MAPLESCOPE" "${@:2}"
"""
ERASE = "\r\033[K"


@pytest.fixture
def ab(tmp_path):
    """Starts one run on each of two kernels, with a copy of maplescope."""
    copy_maplescope(tmp_path, GUEST)
    write_image(tmp_path / "a", "1.0")
    write_image(tmp_path / "b", "2.0")

    def start(*args, stderr=subprocess.PIPE, **settings):
        return subprocess.Popen(
            ["env", "--default-signal=INT", "build/maplescope", "ab",
             "--kernel", "a", "--kernel", "b", "--runs", "1", *args],
            cwd=tmp_path, text=True, stdout=subprocess.DEVNULL, stderr=stderr,
            start_new_session=True,
            env={**with_programs(tmp_path), "TERM": "xterm", **settings,
                 "MAPLESCOPE_CACHE": tmp_path / "cache"})
    return start


def log_of(process, status=0):
    log = process.communicate(timeout=600)[1]
    assert process.returncode == status, log
    return log


def stages_in(log):
    """Without repeats, and without those that only a slow machine shows."""
    stages = re.findall(r"^maplescope:   (booting|running \w+)", log, re.M)
    return [stage for before, stage in zip([None, *stages], stages)
            if stage != before]


def start_on_terminal(ab, *args, columns=80, **settings):
    """The process, and the other end of its standard error."""
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, columns))
    process = ab(*args, stderr=terminal, **settings)
    os.close(terminal)
    return process, screen


def read_screen(screen, until=None):
    text = ""
    try:
        while not (until and until in text):
            text += os.read(screen, 4096).decode()
    except OSError:  # nobody has the terminal open any more
        os.close(screen)
    return text


def lines_left(text):
    """What stays on a terminal that has been sent this."""
    return [line.split(ERASE)[-1] for line in text.split("\r\n")]


def test_a_log_gets_each_stage_and_nothing_of_the_workloads(ab):
    log = log_of(ab("--", "sh", "-c", r"""
        printf 'finishing\nmaplescope:   running amok\n\033[2J' >&2
        [ -z "$MAPLESCOPE_STAGES" ]"""))
    assert stages_in(log) == [
        "booting", "running untraced", "running traced"] * 2
    assert "\033" not in log and "\r" not in log and "layout" not in log
    assert [line for line in log.splitlines() if " of 1 on " in line] == [
        "maplescope: run 1 of 1 on a", "maplescope: run 1 of 1 on b"]
    assert not re.search("booting.*about", log.split(" on b\n")[0])


def test_a_terminal_gets_each_layout_on_a_line_that_goes_away(ab):
    process, screen = start_on_terminal(ab, "--layouts", "3", "--", "true")
    text = read_screen(screen)
    assert process.wait() == 0
    for run_text in text.split(" of 1 on ")[1:]:
        shown = re.findall(r"running (\w+), layout (\d) of 3", run_text)
        assert list(dict.fromkeys(shown)) == [
            (stage, layout) for stage in ("untraced", "traced")
            for layout in "123"]
    assert re.search(r"preparing the kernel; about .* left in all", text)
    assert lines_left(text) == [
        "maplescope: run 1 of 1 on a", "maplescope: run 1 of 1 on b",
        "maplescope: the recordings are in ./ab-1", ""]


def test_later_rounds_get_a_line_in_a_log_and_leave_none_on_a_terminal(ab):
    log = log_of(ab("--runs", "3", "--", "true"))
    assert len(stages_in(log)) == 2 * 3
    assert re.findall(r"run ([23]) of 3 on (.); about .* left", log) == [
        ("2", "b"), ("2", "a"), ("3", "a"), ("3", "b")]
    process, screen = start_on_terminal(ab, "--runs", "3", "--", "true")
    text = read_screen(screen)
    assert process.wait() == 0 and "run 3 of 3 on b; about" in text
    assert lines_left(text) == [
        "maplescope: run 1 of 3 on a", "maplescope: run 1 of 3 on b",
        "maplescope: the recordings are in ./ab-2", ""]


def test_the_line_fits_the_terminal_and_ctrl_c_erases_it(ab):
    process, screen = start_on_terminal(ab, "--", "sleep", "600", columns=26)
    text = read_screen(screen, until="running unt")
    os.killpg(process.pid, signal.SIGINT)
    text += read_screen(screen)
    assert process.wait() == -signal.SIGINT
    assert max(map(len, text.split(ERASE)[1:])) == 25
    assert lines_left(text) == ["maplescope: run 1 of 1 on a", ""]


def test_a_dumb_terminal_gets_plain_lines(ab):
    process, screen = start_on_terminal(ab, "--", "true", TERM="dumb",
                                        FAILING_KERNEL="a")
    text = read_screen(screen)
    assert process.wait() == 1
    assert stages_in(text) == ["booting"] and "\033" not in text


def test_other_text_among_the_stages_is_not_shown(ab):
    log = log_of(ab("--", "sh", "-c", r"""
        for file in .maplescope-ab.*/stages; do
            printf '\033[2Jtraced\n' >>"$file"
        done""", FAILING_KERNEL="b"), status=1)
    assert stages_in(log) == ["booting", "running untraced", "booting"]
    assert "\033" not in log and "about" not in log


def test_a_bad_pattern_is_refused_before_any_run(ab):
    assert_one_message(log_of(ab("--rate", "(", "--", "true"), status=2),
                       "--rate")


def test_a_pattern_that_matches_nothing_shows_the_output(ab):
    log = log_of(ab("--rate", r"average:(\d+)", "--", "echo", "mean:7"),
                 status=1)
    assert re.search(r"mean:7\n.*average:\(\\d\+\).*the run on a failed", log,
                     re.S)
    assert_one_message(
        log_of(ab("-o", "ab-1", "--rate", r"mean:(\d+)", "--", "echo",
                  "mean:7"), status=1), "something other than runs")


def test_a_stage_is_written_before_the_command_runs(tmp_path):
    (tmp_path / "stages").write_text("")
    result = run("sweep", "--layouts", 2, "-o", "d", "--", "sh", "-c",
                 "ls -l /proc/$PPID/fd | grep stages >&2; echo - >>stages",
                 cwd=tmp_path, check=True,
                 env={**os.environ, "MAPLESCOPE_STAGES": "stages"})
    assert (tmp_path / "stages").read_text().split() == [
        "untraced", "-", "untraced", "-", "traced", "-", "traced", "-",
        "finishing"]
    assert "stages" not in result.stderr and "layout" not in result.stderr


def test_a_bad_value_for_record_is_a_usage_error_of_sweep(tmp_path):
    assert run("sweep", "--timing", "bad", "-o", tmp_path, "--",
               "true").returncode == 2
