# SPDX-License-Identifier: GPL-2.0-only
"""`compare` on noise that the runs of a side share, and so do not show."""
import json

import pytest

from guests import ONLY_LATEST, in_guest
from harness import export, run
from made_up import (finding, gate, mix, profile, rows, series, text,
                     write_runs)

RUNS = 8
APART = [range(100, 108), range(200, 208)]
IN_ONE_SECOND = [[100] * RUNS] * 2
IN_TURNS = [range(100, 116, 2), range(101, 117, 2)]
AS_AB_RUNS_THEM = [[1, 4, 5, 8, 9, 12, 13, 16], [2, 3, 6, 7, 10, 11, 14, 15]]
IN_TWO_BATCHES_EACH = [[1, 2, 3, 4, 9, 10, 11, 12],
                       [5, 6, 7, 8, 13, 14, 15, 16]]


def sides(tmp_path, slower, starts=APART, events=200, cpu_ns=10**9,
          paces=({},) * RUNS, **more):
    """Each run is 0.05% slower than the last, and the new side `slower`."""
    folders = []
    for name, factor, times in zip("ab", (1, slower), starts):
        scales = [factor * (1 + run / 2000) for run in range(RUNS)]
        folders.append(write_runs(
            tmp_path, name,
            [[series("append", [round(10_000 * scale)] * events)]
             for scale in scales],
            each=[{"started": started, "untraced_cpu_ns": int(cpu_ns * scale),
                   "profile": profile(10_000, user=int(100_000 * scale)),
                   **(pace if name == "b" else paces[0])}
                  for started, scale, pace in zip(times, scales, paces)],
            **more))
    return folders


def verdicts(*folders):
    """On the workload's CPU time, on a path's mean, and on the profile."""
    table = rows(*folders)
    return [table[key]["verdict"] for key in (
        ("all", "untraced_cpu_ns"), ("append", "net_mean_ns"),
        ("all", "cpu_ns"))]


@pytest.mark.parametrize("starts, verdict", [
    (APART, "unsure"), (IN_ONE_SECOND, "unsure"),
    (IN_TWO_BATCHES_EACH, "unsure"), (IN_TURNS, "higher"),
    (AS_AB_RUNS_THEM, "higher")])
def test_a_small_change_is_sure_only_if_the_sides_took_turns(
        tmp_path, starts, verdict):
    folders = sides(tmp_path, 1.04, starts)
    assert verdicts(*folders) == [verdict] * 3
    assert ("did not take turns" in finding(*folders)) == (verdict == "unsure")
    assert ("as 'ab' does" in text(*folders)) == (verdict == "unsure")
    assert gate(*folders).returncode == 0


@pytest.mark.parametrize("slower, verdict, status", [
    (1.09, "higher", 1), (0.91, "lower", 0)])
def test_a_change_beyond_drift_is_sure(tmp_path, slower, verdict, status):
    folders = sides(tmp_path, slower)
    assert verdicts(*folders) == [verdict] * 3
    assert gate(*folders).returncode == status


def test_a_significant_trifle_is_the_same(tmp_path):
    assert verdicts(*sides(tmp_path, 1.006))[0] == "same"


@pytest.mark.parametrize("slower, verdict", [
    (1.15, "unsure"), (1.3, "higher")])
def test_brief_figures_drift_further(tmp_path, slower, verdict):
    folders = sides(tmp_path, slower, events=30, cpu_ns=2 * 10**6)
    assert verdicts(*folders)[:2] == [verdict] * 2


def slowed(runs, to_ns):
    """The loop takes 20 us, but longer around the new side's last `runs`."""
    return [{"fastest_pace_ns": 20_000, "slowest_pace_ns": ns}
            for ns in [20_000] * (RUNS - runs) + [to_ns] * runs]


@pytest.mark.parametrize("paces, slower, verdict, status", [
    (slowed(4, 30_000), 1.45, "unsure", 125),
    (slowed(4, 30_000), 1.55, "higher", 1),
    (slowed(4, 30_000), 1 / 1.45, "unsure", 0),
    (slowed(4, 30_000), 1 / 1.55, "lower", 0),
    (slowed(1, 30_000), 1.09, "higher", 1),
    (slowed(4, 20_200), 1.09, "higher", 1),
    (slowed(4, 20_200), 1.04, "unsure", 0)])
def test_a_change_must_exceed_that_in_the_machines_own_speed(
        tmp_path, paces, slower, verdict, status):
    folders = sides(tmp_path, slower, paces=paces)
    assert verdicts(*folders) == [verdict] * 3
    assert gate(*folders).returncode == status


def test_an_unsteady_machine_is_named_and_turns_overcome_it(tmp_path):
    unsteady = slowed(4, 30_000)
    assert "varied by 50%" in " ".join(
        text(*sides(tmp_path, 1.2, paces=unsteady)).split())
    (tmp_path / "turns").mkdir()
    assert verdicts(*sides(tmp_path / "turns", 1.2, IN_TURNS,
                           paces=unsteady)) == ["higher"] * 3


def pace_of(path):
    saved = json.loads(export("json", path))
    return saved.get("fastest_pace_ns"), saved.get("slowest_pace_ns")


def test_each_run_has_the_machines_pace_and_a_sum_the_extremes(tmp_path):
    run("record", "--repeat", "3", "--untraced", "-o", tmp_path / "runs", "--",
        "true", check=True)
    runs = [*(tmp_path / "runs").glob("*.json")]
    fastest, slowest = zip(*map(pace_of, runs))
    # No CPU makes the loop's 40,000 rounds in less.
    assert min(fastest) > 4000 and fastest != slowest
    run("merge", "-o", tmp_path / "sum", *runs, check=True)
    assert pace_of(tmp_path / "sum") == (min(fastest), max(slowest))


@in_guest("maplescope record --op store --timing off --untraced -o r.json "
          "-- true", boot="icount", **ONLY_LATEST)
def test_the_instruction_clock_has_no_pace(job):
    assert pace_of(job.folder / "r.json") == (None, None)


def test_the_instruction_clock_does_not_drift(tmp_path):
    folders = sides(tmp_path, 1.04, clock="instructions")
    assert verdicts(*folders) == ["higher"] * 3


@pytest.mark.parametrize("events, slower, verdict", [
    (20, 1.02, "unsure"), (20, 1.1, "higher"), (200, 1.02, "higher")])
def test_a_total_of_few_events_must_move_further(
        tmp_path, events, slower, verdict):
    folders = [write_runs(tmp_path, name, mix(append=(events, ns)),
                          clock="instructions")
               for name, ns in (("a", 600), ("b", round(600 * slower)))]
    assert rows(*folders)["all", "total_ns"]["verdict"] == verdict


@pytest.mark.parametrize("new, verdict, status", [
    ([990, 1005, 1020], "same", 0), ([990, 1005, 1100], "unsure", 125),
    ([1000, 1020, 1030], "unsure", 125)])
def test_three_runs_that_lie_close_together_are_the_same(
        tmp_path, new, verdict, status):
    folders = [write_runs(tmp_path, name, mix(append=(0, 0)),
                          clock="instructions",
                          each=[{"untraced_cpu_ns": ns} for ns in times])
               for name, times in (("a", [985, 1000, 1010]), ("b", new))]
    assert rows(*folders)["all", "untraced_cpu_ns"]["verdict"] == verdict
    assert gate(*folders).returncode == status


def test_one_event_in_ten_thousand_is_no_change(tmp_path):
    """One odd run a side keeps the count from being one that repeats."""
    folders = [write_runs(tmp_path, name, [[series("append", [50] * count)]
                                           for count in [usual] * 15 + [100]])
               for name, usual in (("a", 10_000), ("b", 9_999))]
    row = rows(*folders)["append", "count"]
    assert float(row["p_holm"]) < 0.01 and row["verdict"] == "same"


def test_the_gate_says_that_drift_keeps_it_from_telling(tmp_path):
    result = run("compare", "--fail-above", "2%", *sides(tmp_path, 1.04))
    assert result.returncode == 125 and "take turns" in result.stderr
