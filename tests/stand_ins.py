# SPDX-License-Identifier: GPL-2.0-only
"""Stand-ins for kernels and programs, for tests that need no real boot."""
import os
import shutil
from pathlib import Path

from harness import MAPLESCOPE, ROOT


def write_program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/bash\n{script}\n")
    path.chmod(0o755)


def with_programs(folder, **scripts):
    """An environment in which these scripts run in place of programs."""
    for name, script in scripts.items():
        write_program(folder / "bin" / name, script)
    return {**os.environ, "PATH": f"{folder}/bin:{os.environ['PATH']}"}


def copy_maplescope(folder, guest_script):
    """Makes folder/build/maplescope, which runs this in place of a guest."""
    for part in ("scripts", "kernel", "kmod"):
        shutil.copytree(ROOT / part, folder / part)
    write_program(folder / "scripts/vm", guest_script)
    (folder / "build").mkdir()
    shutil.copy(MAPLESCOPE, folder / "build")


def write_image(path, release, body=""):
    """Has just enough of the x86 boot protocol to give its release."""
    header = bytes(514) + b"HdrS" + bytes(8) + (16).to_bytes(2, "little")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(header + f"{release} {body}".encode())
    return path


def write_build_folder(folder, body=""):
    """The modules that it builds are copies of its image."""
    write_image(folder / "arch/x86/boot/bzImage", "6.12.0", body)
    (folder / ".config").write_text("CONFIG_MODULES=y\n")
    (folder / "Module.symvers").write_text("")
    (folder / "Makefile").write_text(
        "modules:\n\tcp arch/x86/boot/bzImage"
        " '$(M)/maplescope$(ENGINE:%=_%).ko'\n")
    return folder


def processes_with(setting):
    """The names of those whose environment has NAME=VALUE."""
    names = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if setting.encode() in (process / "environ").read_bytes():
                names.append((process / "comm").read_text().strip())
        except OSError:
            pass
    return names
