# SPDX-License-Identifier: GPL-2.0-only
"""What --timing auto chooses where the clock passes for a native one."""
import shutil
import subprocess

import pytest

from harness import Recording, run
from stand_ins import with_programs

# QEMU hides that it emulates, and gives each instruction 2**shift ns.
DISGUISED_QEMU = """
set -- "${{@/#max,/max,tcg-cpuid=off,}}"
exec {qemu} "${{@/#shift=0,/shift={shift},}}"
"""

SCRIPT = """
brk="maplescope bench brk --ops 5000 --padding 5"
maplescope record --op store -o auto.json -- $brk >auto
maplescope record --op store --timing breakpoint -o every.json -- $brk
maplescope record --op store --stacks -o stacks.json -- true
maplescope doctor >doctor
"""

NODE_STORES = {"tree": "vma", "path": "node_store"}


class Machine:
    def __init__(self, folder, shift):
        qemu = "qemu-system-x86_64"
        env = with_programs(folder, **{qemu: DISGUISED_QEMU.format(
            qemu=shutil.which(qemu), shift=shift)})
        result = run("vm", "--kernel", "6.12", "--icount", "--", "bash", "-ec",
                     SCRIPT, cwd=folder, env=env, stdin=subprocess.DEVNULL)
        assert result.returncode == 0, result.stderr
        self.auto, self.every, self.stacks = (
            Recording(folder / f"{name}.json")
            for name in ("auto", "every", "stacks"))
        self.report, self.doctor = (
            " ".join((folder / name).read_text().split())
            for name in ("auto", "doctor"))
        assert self.auto.json["clock"] == "native"
        assert self.auto.total(**NODE_STORES) == self.every.total(
            **NODE_STORES) > 5000
        assert timed_share(self.every) == 1


def timed_share(recording):
    return recording.total("timed", **NODE_STORES) / recording.total(
        **NODE_STORES)


def test_cheap_breakpoints_time_every_store(tmp_path):
    machine = Machine(tmp_path, shift=0)
    assert machine.auto.row(**NODE_STORES)["source"] == "breakpoint"
    assert timed_share(machine.auto) == 1
    assert machine.stacks.row(**NODE_STORES)["source"] == "breakpoint"
    assert "fraction" not in machine.report
    assert "breakpoint yes (the default here):" in machine.doctor


def test_dear_breakpoints_time_a_fraction_and_say_so(tmp_path):
    """About 2,200 instructions, at 4 ns each."""
    machine = Machine(tmp_path, shift=2)
    assert machine.auto.row(**NODE_STORES)["source"] == "breakpoint"
    assert 0 < timed_share(machine.auto) < 0.1
    said = machine.report.partition("--fraction 2%: breakpoints add ")[2]
    assert float(said.partition("us")[0]) == pytest.approx(8.8, rel=0.15)
    assert "--timing breakpoint" in said
    assert machine.stacks.row(**NODE_STORES)["source"] == "tracepoint"
    assert "for a fraction of the stores" in machine.doctor
