# SPDX-License-Identifier: GPL-2.0-only
"""The line that says how much the probes added."""
import json
import re
import subprocess

import pytest

from guests import MODULE_ON_LATEST, in_guest
from harness import FIXTURE, assert_refused, export, run
from made_up import series, write_runs

MS = 1_000_000
STORES = series("split", [50] * 100)
IOVA_CALLS = series("ok", [50] * 100, op="alloc_iova", tree="rbtree",
                    machine_wide=True)
COMMAND = {"target": "command", "command": "make", "exit_status": 0,
           "duration_ns": 400 * MS, "command_cpu_ns": 108 * MS,
           "added_ns": 8 * MS}


def write(parent, name="a", content=(STORES,), **changes):
    members = {name: value for name, value in {**COMMAND, **changes}.items()
               if value is not None}
    return write_runs(parent, name, [content], **members) / "0.json"


def line_of(report):
    return " ".join(re.search(r"^overhead (.*(\n +.*)*)", report, re.M)[1]
                    .split())


def line(path):
    result = run("report", path)
    assert (result.returncode, result.stderr) == (0, "")
    return line_of(result.stdout)


OF_COMMAND = "probes added about 8.00ms, 8% to the command's CPU time"
OF_ONE_CPU = "probes added about 8.00ms, 2% of one CPU"
UNKNOWN = "not known: there is no estimate of what the probes added"


@pytest.mark.parametrize("changes, expected", [
    ({}, OF_COMMAND),
    # The share is of what the command would have taken: 50 of 58 - 8.
    (dict(command_cpu_ns=58 * MS),
     "probes added about 8.00ms, 16% to the command's CPU time"),
    (dict(added_ns=1000),
     "probes added about 1.00us, under 0.1% to the command's CPU time"),
    (dict(command_cpu_ns=8 * MS),
     "probes added about 8.00ms, most of the command's 8.00ms of CPU time"),
    (dict(command_cpu_ns=7 * MS),
     "unclear: the estimate, 8.00ms, exceeds the command's CPU time, 7.00ms"),
    (dict(command_cpu_ns=None), OF_ONE_CPU),
    *((dict(target=target), OF_ONE_CPU)
      for target in ("all", "pid 7", "cgroup /a", "comm command")),
    (dict(content=[STORES, IOVA_CALLS]),
     OF_ONE_CPU + ", with machine-wide events"),
    (dict(target="all", duration_ns=4 * MS,
          machine={"arch": "a", "cpu": "c", "cpus": 8}),
     "probes added about 8.00ms, the time of 2.0 CPUs"),
    (dict(target="all", duration_ns=4 * MS),
     "unclear: the estimate, 8.00ms, exceeds the time that all CPUs had"),
    (dict(target="all", duration_ns=0), "probes added about 8.00ms"),
    (dict(target="all", clock="instructions"),
     "probes added about 8.00M instructions"),
    (dict(losses=[{"name": "module_misses", "count": 5, "meaning": "lost"}]),
     OF_COMMAND.replace("about", "at least")),
    (dict(added_ns=0), "the probes counted no event, so none is estimated"),
    (dict(added_ns=None), UNKNOWN),
])
def test_the_line(tmp_path, changes, expected):
    path = write(tmp_path, **changes)
    assert line(path) == expected
    page = export("html", path).replace("&#39;", "'")
    assert f"overhead: {expected}<" in page


def test_picking_series_does_not_charge_iova_calls_to_the_command(tmp_path):
    path = write(tmp_path, content=[STORES, IOVA_CALLS])
    assert OF_ONE_CPU in export("html", path, "--series", "split")


def test_a_released_recording_has_no_estimate():
    assert line(FIXTURE) == UNKNOWN
    assert "overhead" not in export("prometheus", FIXTURE)


@pytest.mark.parametrize("other, expected", [
    (dict(added_ns=2 * MS, command_cpu_ns=102 * MS),
     "probes added about 10.0ms, 5% to the command's CPU time"),
    (dict(command_cpu_ns=None), "probes added about 16.0ms, 2% of one CPU"),
    (dict(added_ns=None), UNKNOWN),
])
def test_a_sum(tmp_path, other, expected):
    run("merge", "-o", tmp_path / "sum.json", write(tmp_path),
        write(tmp_path, "b", started=1, **other), check=True)
    assert line(tmp_path / "sum.json") == expected


@pytest.mark.parametrize("runs, expected, clocksource", [
    (2, "probes added about 16.0ms, 8% to the command's CPU time", "tsc"),
    (3, UNKNOWN, "tsc, unknown"),
])
def test_a_sum_by_a_maplescope_that_did_not_know_the_members(
        tmp_path, runs, expected, clocksource):
    path = write(
        tmp_path, sum_of=list(range(runs)), clocksource="tsc",
        content=[{**STORES, "not_summed": {"jitter_ns": [9, 4]}}],
        not_summed={"added_ns": [8 * MS] * 2, "clocksource": ["tsc"] * 2,
                    "command_cpu_ns": [108 * MS] * 2, "clock_step_ns": [1, 2]})
    assert line(path) == expected
    saved = export("json", path)
    assert "not_summed" not in saved
    saved = json.loads(saved)
    assert (saved["clocksource"], saved["clock_step_ns"],
            saved["series"][0]["jitter_ns"]) == (clocksource, 2, 9)


@pytest.mark.parametrize("member, value", [
    ("added_ns", -1), ("command_cpu_ns", "1s"), ("clock_step_ns", 0.5),
    ("clocksource", 7)])
def test_a_damaged_member_is_refused(tmp_path, member, value):
    assert_refused(run("report", write(tmp_path, **{member: value})), 1,
                   member)


def test_prometheus(tmp_path):
    metrics = export("prometheus", write(
        tmp_path, content=[{**STORES, "jitter_ns": 6}], clocksource="hpet",
        clock_step_ns=70))
    assert {
        "# TYPE maplescope_probe_overhead_seconds_total counter",
        "maplescope_probe_overhead_seconds_total 0.008000000",
        "maplescope_command_cpu_seconds_total 0.108000000",
        "maplescope_clock_step_seconds 0.000000070",
        'maplescope_clocksource_info{clocksource="hpet"} 1',
        'maplescope_probe_jitter_seconds{engine="kernel",op="store",'
        'tree="vma",path="split"} 0.000000006'} <= {*metrics.splitlines()}
    subprocess.run(["promtool", "check", "metrics"], input=metrics, text=True,
                   check=True)


# Any wait makes the instruction clock leap, so the least of the runs counts.
TRACED_AND_NOT = """
for run in 1 2 3; do
    maplescope bench $workload --ops 10000 >>untraced
done
maplescope record --timing $source --op store --repeat 3 -o runs -- \\
    maplescope bench $workload --ops 10000 >traced
maplescope report $(ls runs/*.json | tail -n 1) >report
"""


def least_instructions(output):
    return min(int(ops) * float(cost) for ops, cost in re.findall(
        r"(\d+) ops, ([\d.]+) instructions/op", output))


@pytest.mark.parametrize("workload", [
    "brk", pytest.param("mmap", marks=pytest.mark.thorough)])
@pytest.mark.parametrize("source", ["module", "breakpoint", "tracepoint",
                                    "off", "breakpoint --stacks"])
@in_guest(TRACED_AND_NOT, boot="module-icount", **MODULE_ON_LATEST)
def test_the_estimate_is_near_the_true_cost(job, source, workload):
    untraced = least_instructions(job.text("untraced"))
    truth = least_instructions(job.text("traced")) - untraced
    found = re.match(r"probes added about ([\d.]+)M instructions, (\d+)% to",
                     line_of(job.text("report")))
    assert found, job.text("report")
    estimate, percent = float(found[1]) * 1e6, int(found[2])
    print(f"the estimate is off by {estimate / truth - 1:+.1%}")
    # The benchmark's own cost varies by up to 2% from run to run.
    assert estimate == pytest.approx(truth, rel=0.1, abs=0.02 * untraced)
    # The command's CPU time also holds its start, about a tenth of it.
    assert percent == pytest.approx(100 * truth / untraced, rel=0.2, abs=2)
