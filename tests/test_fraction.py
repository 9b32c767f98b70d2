# SPDX-License-Identifier: GPL-2.0-only
"""--fraction: the share that is timed, and the CPUs that are left alone."""
import re

import pytest

from guests import in_guest

RECORD = "maplescope record --op store"


def on_five_cpus(script):
    """CPU 3 is in isolcpus=, and CPU 4 in nohz_full=."""
    return in_guest(script, kernels=["6.12"], without=["6.1"],
                    boot="isolated")


def timed_percent(recording):
    return 100 * recording.total("timed", tree="vma") / recording.total(
        tree="vma")


def percent_in_note(recording, pattern):
    figure, = re.findall(pattern, " ".join(recording.json["notes"]))
    return float(figure)


def check_share(recording, percent):
    real = timed_percent(recording)
    assert real == pytest.approx(percent, rel=0.2)
    assert percent_in_note(recording, r"covered ([\d.]+)% of the stores"
                           ) == pytest.approx(real, rel=0.1)


@on_five_cpus(f"""
trace=/sys/kernel/tracing/instances/calls
mkdir $trace
echo 1 >$trace/events/csd/csd_queue_cpu/enable
taskset -c 0 {RECORD} --fraction 5% -o r.json -- \\
    taskset -c 1 known_stores 20000
cat $trace/trace >calls
rmdir $trace
taskset -c 0 {RECORD} --fraction 5% -- \\
    taskset -c 1 sh -c 'known_stores 5000; free_debugregs 1 2 3 4 >free'
""")
def test_a_command_that_moves_is_timed_and_other_cpus_are_left_alone(job):
    check_share(job.recording("r.json"), 5)
    free = [int(word) for word in job.text("free").split()]
    assert free[0] <= 1 and free[1:] == [4, 4, 4]
    # Perf calls other CPUs through these. Setting CPU 1 up and taking it down
    # are at most ten calls, and its 25 or so windows are none.
    called = re.findall(r"cpu=(\d+) .* func=(?:remote_function|__perf_event)",
                        job.text("calls"))
    assert set(called) == {"1"} and len(called) <= 10


@on_five_cpus(f"""
group=/sys/fs/cgroup/pinned
echo +cpuset >/sys/fs/cgroup/cgroup.subtree_control
mkdir -p $group/inner
echo 1 >$group/cpuset.cpus
{RECORD} --fraction 5% --cgroup $group/inner -o r.json -- sh -ec "
    free_debugregs 0 1 2 >free
    echo 0 >$group/inner/cgroup.procs; known_stores 10000"
rmdir $group/inner $group
""")
def test_only_a_cgroups_cpuset_gets_breakpoints(job):
    check_share(job.recording("r.json"), 5)
    outside, inside, also_outside = map(int, job.text("free").split())
    assert inside <= 1 and outside == also_outside == 4


@on_five_cpus(f"""
{RECORD} --fraction 10% --comm known_stores -o r.json -- sh -ec '
    for cpu in 1 3 4; do taskset -c $cpu known_stores 5000; done
    free_debugregs 3 4 >free'
""")
def test_stores_on_isolated_cpus_are_counted_and_said_to_be_untimed(job):
    recording = job.recording("r.json")
    assert recording.total(tree="vma") == pytest.approx(30000, abs=100)
    check_share(recording, 10 / 3)
    assert percent_in_note(
        recording, r"About (\d+)% of the stores were made on CPU 3-4, "
        "and are counted but could not be timed: isolated") == 67
    assert job.text("free").split() == ["4", "4"]


@on_five_cpus(f"""
{RECORD} --fraction 5% -o r.json -- sh -ec '
    echo 0 >/sys/devices/system/cpu/cpu2/online
    echo 1 >/sys/devices/system/cpu/cpu2/online
    taskset -c 2 known_stores 20000'
""")
def test_a_cpu_that_has_been_offline_gets_windows_again(job):
    check_share(job.recording("r.json"), 5)


@on_five_cpus(f"""
{RECORD} --fraction 10% --repeat 3 -o runs -- taskset -c 1 known_stores 5000
""")
def test_each_repeated_run_has_its_own_share(job):
    runs = sorted((job.folder / "runs").glob("*.json"))
    assert len(runs) == 3
    for run in runs:
        check_share(job.recording(run), 10)


@pytest.mark.thorough
@in_guest(f"""
PROCESSES=4 {RECORD} --fraction 20% -o r.json -- known_stores 40000
""", kernels=["6.12"], only=True, boot="preempt-icount")
def test_a_window_waits_for_a_preempted_store(job):
    """Such a store lasts while the other three have a time slice each. There
    are about 30, among stores of 600 instructions."""
    recording = job.recording("r.json")
    check_share(recording, 20)
    row = recording.row(tree="vma", path="node_store")
    assert int(row["max_ns"]) > 5e6
    assert recording.losses.get("unmatched", 0) < 30


@pytest.mark.thorough
@pytest.mark.parametrize("at_once", [1, 64])
@in_guest(f"""
{RECORD} --fraction 2% --comm known_stores -o r.json -- sh -ec '
    seq 0 63 | xargs -P $at_once -I@ taskset -c @ known_stores 4000'
""", kernels=["6.12"], only=True, boot="large")
def test_the_share_holds_on_64_cpus(job, at_once):
    recording = job.recording("r.json")
    assert recording.total(tree="vma") >= 64 * 8000
    check_share(recording, 2)


@on_five_cpus(f"""
chrt -f 99 taskset -c 1 sh -c 'while :; do :; done' &
status=0
taskset -c 0 timeout -s KILL --foreground 100 sh -c '
    {RECORD} --fraction 2% -a -d 1s >report; touch ended' || status=$?
test -e ended || status=1
kill $!
exit $status
""")
def test_a_real_time_task_does_not_keep_it_from_ending(job):
    assert "This is a summary" in job.text("report")
