# SPDX-License-Identifier: GPL-2.0-only
"""Which clock a guest is said to have, and its step."""
import re

import pytest

from guests import in_guest
from harness import Recording, run


@in_guest("""
for period_ns in 250000 50000 10000; do
    interrupt_often $period_ns maplescope bench brk --ops 1
done >results
""", kernels=["6.12"], boot="icount")
def test_the_instruction_clock_is_known_under_frequent_interrupts(job):
    assert job.text("results").count("(instructions clock)") == 3


@in_guest("""
for run in 1 2 3 4 5; do maplescope bench brk --ops 1; done >results
""", kernels=["6.12"])
def test_no_other_clock_is_taken_for_it(job):
    assert job.text("results").count(" clock)") == 5
    assert "instructions" not in job.text("results")


@in_guest("""
cp /proc/cmdline /proc/cpuinfo .
timeout 60 sed -E '/Refined TSC|kvm-clock: Using/q' /dev/kmsg >log
""", kernels=["6.12"], only=True)
def test_a_guest_is_told_the_rate_of_its_tsc(job):
    """Emulated, it later measures that over a second, against the HPET."""
    log = job.text("log")
    if "QEMU TCG" not in job.text("cpuinfo"):
        assert "kvm-clock: Using" in log
        return
    told_khz = re.search(r"tsc_early_khz=(\d+)", job.text("cmdline"))[1]
    told_mhz = f"{int(told_khz) / 1000:.3f}"
    assert f"tsc: Detected {told_mhz} MHz" in log
    refined_mhz = re.search(r"Refined TSC .*: ([\d.]+) MHz", log)[1]
    assert float(told_mhz) == pytest.approx(float(refined_mhz), rel=1e-3)


# QEMU's HPET runs at 100 MHz, and the ACPI timer at 3.579545 MHz everywhere. A
# reading of either takes longer than a step of the HPET.
STEPS_NS = {"tsc": 1, "hpet": 10, "acpi_pm": 279}

RECORD_BY_EACH = f"""
current=/sys/devices/system/clocksource/clocksource0/current_clocksource
trap "echo $(<$current) >$current" EXIT
for name in {" ".join(STEPS_NS)}; do
    echo $name >$current
    maplescope record --timing off -o $name.json -- true >$name
done
"""


@in_guest(RECORD_BY_EACH, kernels=["6.12"], boot="icount")
def test_each_clocksource_has_its_known_step(job):
    for name, step in STEPS_NS.items():
        saved = job.recording(f"{name}.json").json
        assert (saved["clock"], saved["clocksource"], saved["clock_step_ns"]
                ) == ("instructions", name, step)
        assert f"({name}, step {step})" in " ".join(job.text(name).split())


@in_guest("""
current=/sys/devices/system/clocksource/clocksource0/current_clocksource
trap "echo $(<$current) >$current" EXIT
for name in tsc acpi_pm; do
    echo $name >$current
    maplescope record --op store --timing tracepoint --sampling off \\
        -o $name.json -- maplescope bench brk --ops 2000 >$name
done
""", kernels=["6.12"], only=True, boot="icount")
def test_a_mean_resolves_less_than_a_step(job):
    """The probe reads about 180 for no work, so its quartile would be 0."""
    assert "too coarse" not in job.text("tsc")
    report = " ".join(job.text("acpi_pm").split())
    assert "The clock's step (279) is too coarse" in report
    for path in "slot_store", "node_store":
        exact = job.recording("tsc.json").row(tree="vma", path=path)
        mean, margin = map(int, re.search(
            rf"{path} \(vma\) (\d+) \+/- (\d+)", report).groups())
        assert margin < STEPS_NS["acpi_pm"] / 8
        # One run in twenty may miss a 95% margin, but not twice that.
        assert mean == pytest.approx(
            float(exact["mean_ns"]) - int(exact["probe_ns"]), abs=2 * margin)


@pytest.mark.thorough
def test_the_step_of_jiffies_is_a_tick(tmp_path):
    run("vm", "--kernel", "6.12", "--append", "clocksource=jiffies", "--",
        "maplescope", "record", "--timing", "tracepoint", "-o", "r.json", "--",
        "maplescope", "bench", "mprotect", "--ops", 30000, cwd=tmp_path,
        check=True)
    recording = Recording(tmp_path / "r.json")
    saved = recording.json
    assert saved["clocksource"] == "jiffies"
    # Nearly all read 0, and are timed none the less.
    assert recording.total("timed", tree="vma") >= 30000
    assert saved["clock_step_ns"] * int(
        saved["kernel"]["options"]["CONFIG_HZ"]) == 10**9
    report = run("report", tmp_path / "r.json").stdout
    assert "with ? is within the clock's step" in report
