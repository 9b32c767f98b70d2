# SPDX-License-Identifier: GPL-2.0-only
"""Which files of a folder `compare` and `merge` count, and merging many."""
import json
import re
import shutil
import subprocess

import pytest

from harness import FIXTURE, assert_one_message, assert_refused, run

DETAILS = FIXTURE.with_stem("version-1-details")


def stores(recording):
    return sum(series.get("count", 0) for series in recording["series"])


def write_run(path, number):
    recording = json.loads(FIXTURE.read_text())
    recording["started"] += number
    path.write_text(json.dumps(recording))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "runs").mkdir()
    for number in (1, 2, 3):
        write_run(tmp_path / "runs" / f"run{number}.json", number)
    return tmp_path / "runs"


def merged(*paths):
    """How many runs went into the sum, and the messages."""
    result = run("merge", "-o", "-", *paths, check=True)
    return (stores(json.loads(result.stdout))
            / stores(json.loads(FIXTURE.read_text())), result.stderr)


def counted(folder):
    """The same, where `compare` must agree."""
    runs, messages = merged(folder)
    result = run("compare", folder, FIXTURE, check=True)
    assert re.search(rf"\b{runs:g} runs\b", result.stdout)
    assert result.stderr == messages
    return runs, messages


def forget_parts(path):
    """Older sums do not list their runs."""
    recording = json.loads(path.read_text())
    recording.pop("sum_of", None)
    path.write_text(json.dumps(recording))


def test_compressed_runs_count(folder):
    (folder / "run1.log").write_text("not a run")
    subprocess.run("gzip run1.json; xz run2.json; zstd -q --rm run3.json",
                   shell=True, cwd=folder, check=True)
    assert counted(folder) == (3, "")


def test_a_run_that_is_also_there_compressed_counts_once(folder):
    subprocess.run(["gzip", "-k", folder / "run3.json"], check=True)
    runs, message = counted(folder)
    assert runs == 3
    assert_one_message(message, "run3.json.gz is left out")
    write_run(folder / "run3.json", 4)
    assert counted(folder) == (4, "")


@pytest.mark.parametrize("name", ["run4", "run4.json.txt", "more/run4.json"])
def test_what_looks_like_a_run_is_not_skipped_silently(folder, name):
    (folder / name).parent.mkdir(exist_ok=True)
    write_run(folder / name, 4)
    runs, message = counted(folder)
    assert runs == 3
    assert_one_message(message, name.split("/")[0] + " is left out")


@pytest.mark.parametrize("lists_parts", [True, False])
@pytest.mark.parametrize("name", ["all.json", "sum.json"])
def test_a_sum_beside_its_runs_is_left_out(folder, name, lists_parts):
    run("merge", "-o", folder / name, folder, check=True)
    if not lists_parts:
        forget_parts(folder / name)
    write_run(folder / "run4.json", 4)
    runs, message = counted(folder)
    assert runs == 4
    assert_one_message(message, f"{name} is left out")


def test_a_sum_of_one_run_is_left_out_too(folder):
    run("merge", "-o", folder / "sum.json", folder / "run2.json", check=True)
    assert counted(folder)[0] == 3


@pytest.mark.parametrize("lists_parts", [True, False])
def test_a_sum_of_other_runs_counts(folder, lists_parts):
    run("merge", "-o", folder / "sum.json", FIXTURE, FIXTURE, check=True)
    if not lists_parts:
        forget_parts(folder / "sum.json")
    runs, message = merged(folder)
    assert runs == 5
    assert_one_message(message, "counts as one more run")


def test_sums_count_but_a_sum_of_them_does_not(folder, tmp_path):
    sums = tmp_path / "sums"
    sums.mkdir()
    run("merge", "-o", sums / "a.json", folder, check=True)
    run("merge", "-o", sums / "b.json", FIXTURE, FIXTURE, check=True)
    assert merged(sums) == (5, "")
    run("merge", "-o", sums / "both.json", sums, check=True)
    assert merged(sums)[0] == 5


def test_a_sum_beside_only_some_of_its_runs_is_refused(folder):
    run("merge", "-o", folder / "sum.json", folder, check=True)
    (folder / "run1.json").unlink()
    assert_refused(run("merge", "-o", "-", folder), 1, "sum.json", "not there")


def test_files_named_outright_all_count_with_a_warning(folder):
    run("merge", "-o", folder / "sum.json", folder, check=True)
    runs, message = merged(*folder.iterdir())
    assert runs == 6
    assert_one_message(message, "sum.json", "counts twice")


def test_sweep_does_not_mix_its_runs_with_compressed_ones(tmp_path):
    shutil.copy(FIXTURE, tmp_path / "run.json")
    subprocess.run(["gzip", tmp_path / "run.json"], check=True)
    assert_refused(run("sweep", "--layouts", "1", "-o", tmp_path, "--",
                       "true"), 1, "already holds")


def test_equal_stacks_and_processes_add_up(tmp_path):
    recording = json.loads(DETAILS.read_text())
    stack, process = recording["stacks"][0], recording["processes"][0]
    for file in range(3):
        numbers = range(100 * file, 100 * file + 200)
        recording["stacks"] = [
            {**stack, "count": 1, "sum_ns": n,
             "frames": [{"function": f"f{n // 2}", "offset": n % 2}]}
            for n in numbers]
        recording["processes"] = [
            {**process, "count": 1, "sum_ns": n, "pid": n // 2,
             "comm": "ab"[n % 2]} for n in numbers]
        (tmp_path / f"{file}.json").write_text(json.dumps(recording))
    total = json.loads(run("merge", "-o", "-", tmp_path).stdout)
    times = [1] * 100 + [2] * 200 + [1] * 100
    expected = sorted(((n * count, count) for n, count in enumerate(times)),
                      reverse=True)
    for kind in ("stacks", "processes"):
        assert [(row["sum_ns"], row["count"])
                for row in total[kind]] == expected


def test_slow_events_that_a_sum_drops_are_counted(tmp_path):
    recording = json.loads(DETAILS.read_text())
    recording.update(slow=recording["slow"][:1] * 600, losses=[])
    path = tmp_path / "r.json"
    path.write_text(json.dumps(recording))
    total = json.loads(run("merge", "-o", "-", path, path).stdout)
    assert len(total["slow"]) + sum(
        loss["count"] for loss in total["losses"]) == 1200


def test_a_file_that_is_given_twice_is_pointed_out(folder):
    runs, messages = merged(folder, folder / "run2.json")
    assert runs == 4
    assert_one_message(messages, "run2.json", "counts twice")
