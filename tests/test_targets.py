# SPDX-License-Identifier: GPL-2.0-only
"""Targets, and kernels that withhold something."""
import subprocess

import pytest

from guests import in_guest
from harness import assert_one_message, run

# The target makes its 600 stores while the recorder's command waits for them.
TARGET = """
cd /run && mkdir -p target && cd target && rm -f go done && mkfifo go done
cp "$(command -v known_stores)" chosen
mkdir -p /sys/fs/cgroup/outer/inner
sh -c 'echo 0 >/sys/fs/cgroup/outer/inner/cgroup.procs
       exec ./chosen 300 go done' &
until [ "$(cat /proc/$!/comm /proc/$!/wchan)" = "chosen
wait_for_partner" ]; do sleep 0.1; done
maplescope record $target -o r.json -- \\
    sh -c 'known_stores 50; echo >go; cat done'
"""


@pytest.mark.parametrize("target", [
    "-p $!", "--comm chosen", "--cgroup /sys/fs/cgroup/outer",
    "--cgroup /outer/inner"])
@in_guest('here=$PWD\n' + TARGET + 'cp r.json "$here"',
          kernels=["6.1"])
def test_a_target_gets_exactly_its_own_stores(job, target):
    assert job.recording("r.json").total(tree="vma") == 600


@pytest.mark.parametrize("target", ["-p $!"])
@in_guest(f"""
cat >inside <<'END'
{TARGET}
maplescope record -o 0.json -- known_stores 0
maplescope record -o 300.json -- known_stores 300
END
unshare --pid --fork --mount-proc bash -e inside
cp /run/target/*.json .
""", kernels=["6.12"])
def test_pids_inside_a_namespace(job, target):
    def stores(name):
        return job.recording(name).total(tree="vma")

    assert stores("r.json") == 600
    assert stores("300.json") - stores("0.json") == 600


# The cgroup is made again, first alone and then with its parent.
@in_guest("""
slice=/sys/fs/cgroup/restarted.slice
unit=$slice/a.service
mkdir -p $unit
mkfifo /run/go /run/done
cat >restart <<END
stores_in() {
    mkdir -p \\$1
    known_stores 300 /run/go /run/done &
    until grep -q partner /proc/\\$!/wchan; do sleep 0.1; done
    echo \\$! >\\$1/cgroup.procs
    echo >/run/go
    cat /run/done
    wait
}
stores_in $unit
rmdir $unit
stores_in $unit/inner
rmdir $unit/inner $unit $slice
stores_in $slice/b.service
stores_in $slice/b.service/a.service
stores_in $unit
rmdir $unit
END
maplescope record --cgroup $unit -o r.json -- bash -e restart
rm /run/go /run/done
""", kernels=["latest"])
def test_a_cgroup_is_followed_through_restarts(job):
    recording = job.recording("r.json")
    assert recording.total(tree="vma") == 3 * 600
    notes = " ".join(recording.json["notes"])
    assert "made again" in notes and "removed before" in notes


def test_children_that_were_there_before_are_pointed_out():
    def report(pid):
        return " ".join(run("record", "-p", pid, "--", "true").stdout.split())

    # Both end when their input is closed.
    with subprocess.Popen(["sh", "-c", "sh -c 'echo $$; exec cat'; true"],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          text=True) as parent:
        child = int(parent.stdout.readline())
        assert (f"Process {parent.pid} already had 1 child, cat (pid {child})"
                in report(parent.pid))
        childless = report(child)
        assert "No events were lost" in childless
        assert "already had" not in childless


def with_obstacle(wrapper):
    return in_guest(f"""
        {wrapper} maplescope record --timing breakpoint -- true \\
            2>refusal && exit 1 || test $? = 1
        {wrapper} maplescope record -o r.json -- known_stores 100 >report
        """, kernels=["6.12"], without=["6.1"])


def check_fallback(job, cause, remedy):
    assert_one_message(job.text("refusal"), cause, remedy)
    assert cause in " ".join(job.text("report").split())
    row = job.recording("r.json").row(tree="vma", path="node_store")
    assert row["source"] == "tracepoint" and int(row["count"]) > 0


@with_obstacle("hold_debugregs 4")
def test_busy_debug_registers(job):
    check_fallback(job, "debug registers are busy", "--timing tracepoint")


@with_obstacle("""sh -c 'echo 2 >/proc/sys/kernel/kptr_restrict; "$@"; s=$?
    echo 0 >/proc/sys/kernel/kptr_restrict; exit $s' -""")
def test_hidden_kallsyms(job):
    check_fallback(job, "hides its addresses", "kptr_restrict")


@in_guest("""
hold_debugregs 2 maplescope record -o r.json -- maplescope bench brk --ops 200
""", kernels=["6.12"], without=["6.1"])
def test_stores_that_lack_a_register_are_accounted_for(job):
    recording = job.recording("r.json")
    untimed = recording.total() - recording.total("timed")
    assert recording.losses == {"unwatched_callers": untimed}


@in_guest("""
unshare -m sh -c 'mount -t tmpfs none /sys/kernel/btf
    maplescope record -- true' 2>refusal && exit 1 || test $? = 1
""", kernels=["6.12"])
def test_no_btf(job):
    assert_one_message(job.text("refusal"), "BTF", "CONFIG_DEBUG_INFO_BTF")


@in_guest("maplescope record -- true 2>refusal && exit 1 || test $? = 1",
          kernels=["6.12"], boot="lockdown")
def test_lockdown(job):
    assert_one_message(job.text("refusal"), "lockdown", "lockdown=integrity")


@in_guest("""
for probe in fentry kprobe; do
    maplescope record --full --timing tracepoint --probe $probe --stacks true
done
""", kernels=["6.1"])
def test_the_programs_for_stacks_fit_the_verifiers_limits(job):
    assert job.text("stdout").count("Nothing reached the kernel's IOVA") == 2


@pytest.mark.other_kernels
@in_guest("maplescope doctor >doctor")
def test_doctor_finds_what_each_kernel_has(job):
    answers = {line.split()[0]: line.split()[1].strip(":")
               for line in job.text("doctor").splitlines()
               if line.startswith("  ") and line[2] != " "}
    assert answers["breakpoint"] == ("no" if job.kernel == "6.1" else "yes")
    for source in ("tracepoint", "fentry", "kprobe"):
        assert answers[source] == "yes"


@pytest.mark.parametrize("source", ["breakpoint", "tracepoint"])
@in_guest("""
maplescope record --timing $source -o r.json -- sh -ec '
    echo 0 >/sys/devices/system/cpu/cpu1/online
    echo 1 >/sys/devices/system/cpu/cpu1/online
    taskset -c 1 known_stores 1000'
""", kernels=["7.1"], without=["6.1"])
def test_cpu_hotplug_is_survived_or_admitted(job, source):
    row = job.recording("r.json").row(tree="vma", path="node_store")
    if source == "breakpoint":
        assert row["coverage"] == "partial" and "offline" in row["limit"]
    else:
        assert job.recording("r.json").total(tree="vma") >= 2000
