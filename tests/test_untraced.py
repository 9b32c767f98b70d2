# SPDX-License-Identifier: GPL-2.0-only
"""The run of a command with no probe attached."""
import json
import os
import signal

import pytest

from harness import MAPLESCOPE, run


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
