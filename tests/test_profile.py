# SPDX-License-Identifier: GPL-2.0-only
"""The profile, as it is sampled: against perf, and against known work."""
import csv
import os
import subprocess
from collections import Counter

import pytest

from guests import FOR_MODULE, ONLY_LATEST, in_guest
from harness import (MAPLESCOPE, ROOT, TOOLS, Recording, assert_refused,
                     export, run)

TREE = ["store", "prepare", "nodes", "lookup", "iterate", "gap_search", "dup",
        "destroy", "other_tree"]


def rows_of(path):
    return list(csv.DictReader(export("profile", path).splitlines()))


def by_activity(path, column="samples"):
    sums = Counter()
    for row in rows_of(path):
        sums[row["activity"]] += int(row[column])
    return sums


def shares(samples):
    whole = samples.total() - samples["probe"]
    percent = {name: 100 * samples[name] / whole for name in TREE}
    return {**percent, "tree": sum(percent.values())}


def against_perf(sources):
    return f"""
    work=(maplescope bench brk --ops 20000)
    cp /proc/kallsyms .
    for run in 1 2 3 4; do
        {ROOT}/tests/peers/perf-stacks $run.data "${{work[@]}}"
    done
    for source in {sources}; do
        maplescope record --op store --engine kernel --timing $source \\
            --sampling 50us -o $source.json -- "${{work[@]}}"
    done
    """


def check_against_perf(job):
    lines = subprocess.check_output(
        [ROOT / "tests/peers/perf-shares", job.folder / "kallsyms",
         *job.folder.glob("*.data")], text=True).splitlines()
    expected = shares(Counter({name: int(samples) for name, samples
                               in map(str.split, lines)}))
    assert expected["tree"] > 30
    for path in job.folder.glob("*.json"):
        samples = by_activity(path)
        print(path.name, shares(samples), expected)
        # The target's 3 points, and 1 for the chance in so few samples.
        assert shares(samples) == pytest.approx(expected, abs=4)
        # Calibration gives the probes' cost without looking at the samples.
        recording, times = Recording(path).json, by_activity(path, "cpu_ns")
        sampling = (samples.total() * recording["profile"]["period_ns"]
                    - times.total())
        assert times["probe"] + sampling == pytest.approx(
            recording["added_ns"], rel=0.3)


@in_guest(against_perf("tracepoint breakpoint module"), boot="module-icount",
          **{**FOR_MODULE, "kernels": ["latest"]})
def test_shares_are_perfs_under_every_source(job):
    check_against_perf(job)


@pytest.mark.thorough
@in_guest(against_perf("tracepoint"), boot="icount", kernels=["6.1"],
          only=True)
def test_shares_are_perfs_on_the_oldest_kernel(job):
    check_against_perf(job)


@in_guest("""
maplescope record --op gap_search --sampling 100us -o r.json -- \\
    maplescope bench gaps --vmas 10000
maplescope report r.json >report
""", boot="icount", **ONLY_LATEST)
def test_a_stalled_gap_search_leads_the_report(job):
    first = " ".join(job.text("report").split("\n\n")[0].split())
    assert first.startswith("The gap search stalled: 2 calls")
    assert "M instructions each" in first and "The maple tree took" in first
    # The rest of a search is stepping to each hole's neighbour.
    searches = job.recording("r.json").total("sum_ns", op="gap_search")
    sampled = by_activity(job.folder / "r.json", "cpu_ns")["gap_search"]
    assert 0.65 < sampled / searches < 1


@in_guest("""
maplescope record -a --op store --engine kernel --sampling 50us -o r.json -- \\
    maplescope bench iova-map --engine kernel --allocator rbtree --ops 60000
maplescope record -a --op store --engine kernel --sampling 100us -d 300ms \\
    -o idle.json
""", boot="module-icount", **ONLY_LATEST)
def test_iova_calls_have_samples_and_idle_time_has_none(job):
    samples = by_activity(job.folder / "r.json")
    assert samples["iova"] > 0.4 * samples.total()
    assert by_activity(job.folder / "idle.json").total() < 3000 / 10


@pytest.mark.arm64
@in_guest("""
for period in off 100us; do
    maplescope record --op store --timing breakpoint --sampling $period \\
        -o $period.json -- maplescope bench mmap --ops 24000 >$period
done
""", boot="icount", **ONLY_LATEST)
def test_a_sample_is_taken_off_the_store_that_it_falls_in(job):
    bare, sampled = (
        float(job.recording(name).row(tree="vma", path="split")["mean_ns"])
        for name in ("off.json", "100us.json"))
    # The interrupts remain, and add 5%. With the program's time it would be
    # 16%. How many of them fall in a split moves either by 0.7 points (1 SD).
    assert sampled / bare < 1.1
    assert "Samples this frequent" in job.text("100us")


def record(tmp_path, *arguments, **more):
    path = tmp_path / "r.json"
    result = run("record", "-o", path, *arguments, **more)
    assert result.returncode == 0, result.stderr
    return path, " ".join(result.stdout.split())


SPIN = ["bash", "-c", "for ((i = 0; i < 300000; i++)); do :; done"]


def test_page_faults_are_lookups(tmp_path):
    path, report = record(tmp_path, "--sampling", "200us", "--", MAPLESCOPE,
                          "bench", "faults", "--vmas", 3000, "--ops", 400000)
    percent = shares(by_activity(path))
    assert percent["lookup"] > 0.7 * percent["tree"] > 2
    assert "Its largest part is lookup" in report
    assert {"mt_find", "mas_walk"} <= {row["function"] for row in rows_of(path)
                                       if row["activity"] == "lookup"}


def test_a_split_has_functions_that_no_table_names(tmp_path):
    path, _ = record(tmp_path, "--sampling", "50us", "--", MAPLESCOPE, "bench",
                     "mmap", "--ops", 100000)
    table = (ROOT / "user/ops/activities.c").read_text()
    assert any(row["function"] not in table
               and not row["function"].startswith("mas_wr_")
               for row in rows_of(path) if row["activity"] == "store")
    assert any(row.get("path") == "split"
               for row in Recording(path).json["profile"]["rows"])


def test_only_the_target_is_sampled(tmp_path):
    with subprocess.Popen([TOOLS / "known_stores", "1000000000"]) as other:
        try:
            path, _ = record(tmp_path, "--sampling", "1ms", "--", *SPIN)
        finally:
            other.kill()
    samples = by_activity(path)
    assert samples["user"] > 0.8 * samples.total() > 50
    assert shares(samples)["tree"] < 5


@pytest.fixture
def with_cycles(tmp_path):
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o",
                    tmp_path / "cycles.so",
                    ROOT / "tests/fixtures/cycles_from_clock.c"], check=True)
    return {**os.environ, "LD_PRELOAD": str(tmp_path / "cycles.so")}


def test_cycles_are_turned_into_time_at_the_cpus_speed(tmp_path, with_cycles):
    path, report = record(tmp_path, "--sampling", "1ms", "--full", "--",
                          *SPIN, env=with_cycles)
    assert "samples by cycles" in report and "interrupts off" not in report
    each = (by_activity(path, "cpu_ns").total() / by_activity(path).total())
    assert each == pytest.approx(1.5e6, rel=0.1)


@pytest.mark.arm64
@in_guest("""
maplescope record --op store --repeat 2 -o runs -- \\
    bash -c 'for ((i = 0; i < 5000; i++)); do :; done'
""", boot="icount", **ONLY_LATEST)
def test_each_runs_samples_add_up_to_its_cpu_time(job):
    first, second = (job.folder / "runs").glob("*.json")
    for path in first, second:
        assert by_activity(path, "cpu_ns").total() == pytest.approx(
            Recording(path).json["command_cpu_ns"], rel=0.1)


def test_a_short_command_gets_no_share(tmp_path):
    _, report = record(tmp_path, "--sampling", "1s", "--", "true")
    assert "too few samples" in report and "The maple tree took" not in report


def test_sampling_can_be_turned_off(tmp_path):
    path, report = record(tmp_path, "--sampling", "off", "--", *SPIN)
    assert "no profile, as sampling was off" in report
    assert_refused(run("export", "--format", "profile", path), 1,
                   "no profile", "sampling was off")


@in_guest("""
echo 2 >/proc/sys/kernel/kptr_restrict
maplescope record --op store -o r.json -- true >report || true
echo 0 >/proc/sys/kernel/kptr_restrict
""", **ONLY_LATEST)
def test_hidden_addresses_are_no_silent_zero(job):
    report = " ".join(job.text("report").split())
    assert "no profile, as /proc/kallsyms hides" in report
    assert job.recording("r.json").total() > 0


@in_guest("""
for how in "--timing off" "--fraction 2%"; do
    maplescope record --op store $how --sampling 5ms -o ${how:2:1}.json -- \\
        taskset -c 3 bash -c 'for ((i = 0; i < 10000; i++)); do :; done'
done
""", boot="isolated", **ONLY_LATEST)
def test_isolated_cpus_are_sampled_or_named(job):
    assert by_activity(job.folder / "t.json")["user"] > 10
    assert "limit" not in job.recording("t.json").json["profile"]
    assert "(3-4) were not sampled" in (
        job.recording("f.json").json["profile"]["limit"])
