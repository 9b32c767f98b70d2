# SPDX-License-Identifier: GPL-2.0-only
"""The maps of a machine that could have 64 CPUs, of which three are online."""
import os
import subprocess

import pytest

from guests import RUNNER, Job
from harness import run

CPUS = 64
SHORT_NS = 4096

OPTIONS = {
    "default": "",
    "breakpoint": "--timing breakpoint",
    "tracepoint": "--timing tracepoint",
    "module": "--timing module",
    "fraction": "--fraction 2%",
    "off": "--timing off",
}

SCRIPT = "".join(f"""
maplescope record {options} -- sh -c 'cat /proc/$PPID/fdinfo/* >{name}.fdinfo'
""" for name, options in OPTIONS.items()) + f"""
# Each is in another of the groups that share the buckets of long durations.
for cpu in 25 63; do echo 1 >/sys/devices/system/cpu/cpu$cpu/online; done
maplescope record --op store --timing module --slow {SHORT_NS}ns \\
    -o r.json -- sh -c '
    for cpu in 0 25 63; do
        taskset -c $cpu maplescope bench mmap --ops 500
    done'
cp /sys/devices/system/cpu/possible .
rmmod maplescope
maplescope record -- sh -c 'cat /proc/$PPID/fdinfo/* >no-module.fdinfo'
"""


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    job = Job("6.12", folder / "job")
    job.folder.mkdir()
    (job.folder / "script").write_text(SCRIPT)
    job.check(run(
        "vm", "--kernel", job.kernel, "--engines", "kernel", "--cpus", CPUS,
        "--append", "maxcpus=1", "--", "bash", "-c", RUNNER, "-", "",
        cwd=folder, stdin=subprocess.DEVNULL, timeout=1200,
        env={**os.environ, "MAPLESCOPE_ENGINES": str(folder / "engines")}
    ).stderr)
    assert job.text("possible") == f"0-{CPUS - 1}\n"
    return job


def map_bytes(fdinfo):
    """A map may have several descriptors, and programs have memlock too."""
    sizes = {}
    for line in fdinfo.splitlines():
        name, _, value = line.partition(":")
        if name == "memlock":
            size = int(value)
        elif name == "map_id":
            sizes[int(value)] = size
    return sum(sizes.values())


def test_maps_take_at_most_128_kb_a_cpu(large):
    assert 0 < map_bytes(large.text("no-module.fdinfo")) / CPUS <= 128_000


@pytest.mark.parametrize("name", OPTIONS)
def test_maps_with_the_modules_two_allocators_take_a_little_more(large, name):
    """The second allocator's nine tallies add 21,400 bytes a CPU to the target
    of 128,000. If they only count, they add 576 to 24,000."""
    limit = 24_576 if name == "off" else 149_400
    assert 0 < map_bytes(large.text(f"{name}.fdinfo")) / CPUS <= limit


def test_shared_buckets_hold_every_long_duration(large):
    """--slow counts the same events by other means, and keeps the longest."""
    recording = large.recording("r.json")
    slow = [event["ns"] for event in recording.json["slow"]]
    lows = sorted((low for series in recording.json["series"]
                   for low, count in series.get("buckets", [])
                   if low >= SHORT_NS for _ in range(count)), reverse=True)
    assert len(lows) == len(slow) + recording.losses["slow_buffer_full"]
    assert slow
    for low, ns in zip(lows, sorted(slow, reverse=True)):
        assert low <= ns < low * 33 / 32
    assert recording.total("timed") == recording.total() > 3 * 1000
