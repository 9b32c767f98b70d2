# SPDX-License-Identifier: GPL-2.0-only
"""--rate, and the figures that it saves. unit/test_rate.c has the numbers."""
import json
import re
import subprocess

import pytest

from harness import FIXTURE, ROOT, TOOLS, assert_refused, export, run

AVERAGE = r"^average:(\d+)$"
WITH_RATE = FIXTURE.with_stem("version-1-rate")
MEMBERS = ["rate", "traced_rate", "untraced_cpu_ns", "padded_vmas", "output",
           "output_left_out_bytes"]
QUICK = ["--op", "store", "--sampling", "off"]
# True in the untraced run alone.
UNTRACED = '[ -n "$MAPLESCOPE_RESULTS" ]'


def record(tmp_path, pattern, *command):
    result = run("record", *QUICK, "--rate", pattern, "-o", "r.json", "--",
                 *command, cwd=tmp_path, errors="replace")
    assert result.returncode == 0, result.stderr
    return result, json.loads((tmp_path / "r.json").read_text())


def test_both_runs_give_their_rate(tmp_path):
    result, saved = record(tmp_path, AVERAGE, TOOLS / "fixed_time")
    assert saved["output"] == [f"average:{saved['rate']:.0f}"]
    assert result.stdout.startswith(f"average:{saved['traced_rate']:.0f}\n")
    assert f"{saved['rate']:,.0f} a second untraced" in result.stdout


@pytest.mark.parametrize("script", [
    r"printf 'average:1\r\naverage:7\r\n'",
    r"printf '\raverage:1\raverage:7' >/dev/stderr",
    r"printf '\0\377\n\033[1;32maverage:\033(B\033[m7\033[K\n'",
    "printf aver; sleep .02; echo noise >&2; sleep .02; echo age:7",
    "echo average:7; seq 200000; head -c 1000000 /dev/zero",
], ids=["crlf", "progress", "colour", "interleaved", "huge"])
def test_the_last_matching_line_counts(tmp_path, script):
    _, saved = record(tmp_path, AVERAGE, "sh", "-c", script)
    assert saved["rate"] == saved["traced_rate"] == 7


def test_each_run_of_a_batch_has_its_own(tmp_path):
    script = "echo >>count; n=$(wc -l <count); [ $n = 4 ] || echo average:$n"
    result = run("record", *QUICK, "--rate", AVERAGE, "--repeat", 2, "-o", ".",
                 "--", "sh", "-c", script, cwd=tmp_path, check=True)
    runs = [json.loads(path.read_text())
            for path in sorted(tmp_path.glob("*.json"))]
    assert [(saved["rate"], saved.get("traced_rate"), saved["output"])
            for saved in runs] == [(1, 3, ["average:1"]),
                                   (2, None, ["average:2"])]
    assert "; 2 a second untraced\n" in result.stdout


def test_a_sweep_keeps_the_output_and_does_not_show_it(tmp_path):
    result = run("sweep", "--layouts", 1, "--rate", AVERAGE, "-o", tmp_path,
                 "--", "echo", "average:7", check=True)
    assert "average:7" not in result.stdout
    assert export("output", tmp_path / "layout-0000.json") == "average:7\n"


@pytest.mark.parametrize("pattern, cause", [
    (AVERAGE, "matches no line"), (r"rate (\S+)", "no number above 0")])
def test_no_rate_ends_it_before_tracing(tmp_path, pattern, cause):
    result = run("record", "--rate", pattern, "-o", "r.json", "--", "sh", "-c",
                 rf"{UNTRACED} || touch traced; seq 99; printf 'rate \a\n'",
                 cwd=tmp_path)
    assert result.returncode == 1 and not list(tmp_path.iterdir())
    *shown, error = result.stderr.splitlines()
    assert shown[-2:] == ["maplescope: | 99", r"maplescope: | rate \x07"]
    assert len(shown) == 11 and cause in error


@pytest.mark.parametrize("arguments, cause", [
    ([r"(\d+", "--", "true"], "missing closing parenthesis"),
    ([r"(?:\d+)", "--", "true"], "has no group"),
    ([AVERAGE], "needs a command"),
    ([AVERAGE, "-d", "1s", "--", "true"], "leave -d out")])
def test_wrong_usage(arguments, cause):
    assert_refused(run("record", "--rate", *arguments), 2, cause)


def test_without_it_the_command_gets_our_own_streams(tmp_path):
    with open(tmp_path / "log", "w") as log:
        run("record", *QUICK, "--", "readlink", "/proc/self/fd/1",
            "/proc/self/fd/2", stdout=log, stderr=subprocess.STDOUT)
    assert (tmp_path / "log").read_text().count(f"{tmp_path}/log\n") == 2


# What the programs print, cut down to the lines that might match.
@pytest.mark.parametrize("benchmark, output, rate", [
    ("will-it-scale", "min:90 max:95 total:185\naverage:183", 183),
    ("stress-ng", """\
stress-ng: info:  [86] dispatching hogs: 1 brk
stress-ng: metrc: [86] brk    179408  1.03  0.10  0.93   173724.14   174633.01
stress-ng: metrc: [86] brk    2212.28 nanosecs per sbrk page expand (mean of 1)
""", 173724.14),
    ("fio", """\
  read: IOPS=701k, BW=2739MiB/s (2873MB/s)(2742MiB/1001msec)
   iops        : min=568226, max=568226, avg=568226.00, stdev= 0.00, samples=1
""", 701000)], ids=["will-it-scale", "stress-ng", "fio"])
def test_the_manuals_patterns(tmp_path, benchmark, output, rate):
    manual = (ROOT / "docs/benchmarks.md").read_text()
    pattern = re.search(rf"^\| {benchmark}.*?`'(.*?)'`", manual, re.M)[1]
    assert record(tmp_path, pattern, "echo", output)[1]["rate"] == rate


def changed(tmp_path, name, **members):
    """A copy of the fixture, in which None leaves a member out."""
    path = tmp_path / f"{name}.json"
    content = {**json.loads(WITH_RATE.read_text()), **members}
    path.write_text(json.dumps({key: value for key, value in content.items()
                                if value is not None}))
    return path


def members_of(path):
    saved = json.loads(export("json", path))
    assert "not_summed" not in saved
    return {name: saved[name] for name in MEMBERS if name in saved}


def test_the_members_are_read_and_written():
    saved = json.loads(WITH_RATE.read_text())
    assert members_of(WITH_RATE) == {name: saved[name] for name in MEMBERS}


@pytest.mark.parametrize("member, value", [
    ("rate", 0), ("rate", -1.5), ("traced_rate", "9"), ("output", "text"),
    ("output", [1])])
def test_a_damaged_member_is_refused(tmp_path, member, value):
    assert_refused(run("report", changed(tmp_path, "r", **{member: value})),
                   1, f"'{member}'")


def test_a_sum_has_the_mean_rate_of_all_its_runs(tmp_path):
    a = changed(tmp_path, "a", started=1, rate=10)
    b = changed(tmp_path, "b", started=2, rate=20)
    c = changed(tmp_path, "c", started=3, rate=60, traced_rate=None)
    run("merge", "-o", tmp_path / "ab", a, b, check=True)
    run("merge", "-o", tmp_path / "abc", c, tmp_path / "ab", check=True)
    assert members_of(tmp_path / "abc") == {
        "rate": pytest.approx(30), "untraced_cpu_ns": 63000, "padded_vmas": 18}


def test_an_older_maplescopes_sum_is_worked_out(tmp_path):
    path = changed(tmp_path, "sum", sum_of=[1, 2], rate=None, not_summed={
        "rate": [10, 20.5], "traced_rate": [80000], "padded_vmas": [6, 6],
        "untraced_cpu_ns": [21000, 21000], "output": [["a"], ["a"]],
        "output_left_out_bytes": [1200, 1200]})
    assert members_of(path) == {
        "rate": 15.25, "untraced_cpu_ns": 42000, "padded_vmas": 12}
