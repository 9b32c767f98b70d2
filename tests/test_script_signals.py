# SPDX-License-Identifier: GPL-2.0-only
"""A signal ends `vm`, `ab` and `carry`, and all that they have started."""
import contextlib
import os
import signal
import subprocess

import pytest

from harness import MAPLESCOPE, eventually
from stand_ins import (processes_with, with_programs, write_build_folder,
                       write_image)

COMMANDS = {
    "vm": ["vm", "--kernel", "../image", "--", "true"],
    "ab": ["ab", "--kernel", "../image", "--kernel", "../image", "-o", "../ab",
           "--", "true"],
    "carry": ["carry", "--all", "--kernel", "../linux"],
}


@pytest.fixture
def start(tmp_path):
    """Returns once the command is waiting for QEMU or for make."""
    hang = f"touch {tmp_path}/waiting; exec sleep 600"
    env = {**with_programs(tmp_path, make=hang,
                           **{"qemu-system-x86_64": hang}),
           "TMPDIR": tmp_path / "work", "MAPLESCOPE_CACHE": tmp_path / "cache"}
    write_image(tmp_path / "image", "6.12.0")
    write_build_folder(tmp_path / "linux")
    (tmp_path / "work").mkdir()
    started = []

    def until_waiting(command, *env_options):
        started.append(subprocess.Popen(
            ["env", "--default-signal=HUP,INT,TERM", *env_options, MAPLESCOPE,
             *COMMANDS[command]], cwd=tmp_path / "work", env=env, text=True,
            stdin=subprocess.DEVNULL, stderr=subprocess.PIPE,
            start_new_session=True))
        eventually((tmp_path / "waiting").exists)
        return started[-1]

    yield until_waiting
    for process in started:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["alone", "group"])
@pytest.mark.parametrize("name", ["SIGHUP", "SIGINT", "SIGTERM"])
@pytest.mark.parametrize("command", COMMANDS)
def test_nothing_is_left(start, tmp_path, command, name, send):
    process = start(command)
    send(process.pid, signal.Signals[name])
    assert process.wait(60) == -signal.Signals[name]
    assert processes_with(f"TMPDIR={tmp_path}/work") == []
    assert os.listdir(tmp_path / "work") == []
    assert list(tmp_path.glob("cache/**/*.part")) == []
    assert "; " not in process.stderr.read(), "it reported a failure"


def test_killing_ab_ends_its_guest(start, tmp_path):
    start("ab").kill()
    assert eventually(lambda: not processes_with(f"TMPDIR={tmp_path}/work"))


def test_nohup_is_respected(start):
    process = start("vm", "--ignore-signal=HUP")
    process.send_signal(signal.SIGHUP)
    process.terminate()
    assert process.wait(60) == -signal.SIGTERM
