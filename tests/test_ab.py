# SPDX-License-Identifier: GPL-2.0-only
"""Comparisons of real runs."""
import csv
import json
import random
import re
import signal
import subprocess

import pytest

import sabotage
from guests import ONLY_LATEST, in_guest
from harness import MAPLESCOPE, assert_refused, run
from made_up import finding


def flagged(*sides):
    result = run("compare", "--format", "csv", *sides)
    return {(row["path"], row["metric"])
            for row in csv.DictReader(result.stdout.splitlines())
            if row["verdict"] in ("higher", "lower")}


@pytest.mark.thorough
def test_like_runs_are_seldom_told_apart(tmp_path):
    runs = [tmp_path / f"{number}.json" for number in range(40)]
    for file in runs:
        run("record", "--untraced", "-o", file, "--", MAPLESCOPE, "bench",
            "mprotect", "--ops", 1000, check=True)
    rng, alarms = random.Random(1), 0
    for trial in range(200):
        chosen = rng.sample(runs, 2 * rng.choice([3, 8, 12, 20]))
        sides = [tmp_path / f"{trial}{name}" for name in "ab"]
        for folder, files in zip(sides, (chosen[::2], chosen[1::2])):
            folder.mkdir()
            for file in files:
                (folder / file.name).symlink_to(file)
        alarms += bool(flagged(*sides))
    print(f"{alarms} of 200 comparisons flagged something")
    assert alarms <= 10


@in_guest(f"""
for fault in 0 {sabotage.SLOW_NODE_STORE} {sabotage.NO_SLOT_STORE}; do
    echo $fault >{sabotage.PARAMETER}
    mkdir $fault
    for run in 1 2 3; do
        maplescope record --engine sabotaged -o $fault/$run.json -- \\
            maplescope bench tree-brk --engine sabotaged --entries 50
    done
done >/dev/null
echo 0 >{sabotage.PARAMETER}
""", boot="sabotaged", **ONLY_LATEST)
def test_planted_changes_are_found_and_blamed(job):
    def sides(fault):
        return job.folder / "0", job.folder / str(fault)

    slow = finding(*sides(sabotage.SLOW_NODE_STORE))
    assert "slower paths: node_store" in slow and "but" not in slow
    assert float(slow.split("(+")[-1].strip("%).")) == pytest.approx(3, abs=.6)
    assert {path for path, _ in flagged(*sides(sabotage.SLOW_NODE_STORE))} <= {
        "node_store", "all"}
    assert "a different mix of paths" in finding(
        *sides(sabotage.NO_SLOT_STORE))


def test_ab_interleaves_and_carries_on_after_an_interruption(tmp_path):
    # It matches only if it reaches the guest with all its special characters.
    rate = r""", ([\d.]+) ops/s \(\w+ clock\)(?!['"$ ])"""
    command = [MAPLESCOPE, "ab", "--kernel", "7.0", "--kernel", "7.1",
               "--runs", "2", "--sampling", "off", "--rate", rate, "--full",
               "--", "maplescope", "bench", "brk", "--ops", "99"]
    # A shell has its background jobs ignore Ctrl-C.
    first = subprocess.Popen(["env", "--default-signal=INT", *command],
                             cwd=tmp_path, stderr=subprocess.PIPE, text=True,
                             start_new_session=True)
    while "run 1 of 2 on 7.1" not in first.stderr.readline():
        assert first.poll() is None
    subprocess.run(["kill", f"-{signal.SIGINT}", "--", f"-{first.pid}"])
    first.wait()
    kept = (tmp_path / "ab-1/7.0/run-0001.json").read_text()

    second = run(*command[1:], cwd=tmp_path)
    assert second.returncode == 0, second.stderr
    # A slow run is named again, as a sign of life.
    assert list(dict.fromkeys(
        re.findall(r"run (\d) of 2 on ([^;\n]*)", second.stderr))) == [
        ("1", "7.0 is already there"), ("1", "7.1"), ("2", "7.1"),
        ("2", "7.0")]
    assert re.search("booting.*running untraced.*running traced",
                     second.stderr, re.S)
    assert re.search("2 of 2 on 7.0; about .* left in all", second.stderr)
    assert json.loads(kept)["rate"] > 0
    assert (tmp_path / "ab-1/7.0/run-0001.json").read_text() == kept
    assert not json.loads(kept).get("profile", {}).get("rows")
    assert [path.name for path in tmp_path.iterdir()] == ["ab-1"]
    assert "Total store time" in second.stdout and "ops/s" in second.stdout
    assert_refused(run("ab", "--kernel", "7.0", "--kernel", "7.1", "-o",
                       "ab-1", "--", "true", cwd=tmp_path),
                   1, "something other")


def test_a_sweep_takes_a_sampling_period(tmp_path):
    run("sweep", "--layouts", 1, "--sampling", "off", "-o", tmp_path, "--",
        "true", check=True)
    recording, = tmp_path.glob("*.json")
    assert "sampling was off" in recording.read_text()


def test_a_sweep_pads_the_workload(tmp_path):
    result = run("sweep", "--layouts", 3, "-o", tmp_path, "--", "sh", "-c",
                 f"echo $MAPLESCOPE_PADDING >>{tmp_path}/seen")
    assert [line.split()[0] for line in result.stdout.splitlines()[-4:]] == [
        "0", "1", "2", "mean"]
    assert (tmp_path / "seen").read_text().split() == list("012012")
    assert "base mix" in run("compare", "--full", tmp_path, tmp_path).stdout
