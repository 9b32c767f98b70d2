# SPDX-License-Identifier: GPL-2.0-only
"""Runs the program under test."""
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MAPLESCOPE = ROOT / "build" / "maplescope"


def run(*args, **kwargs):
    kwargs.setdefault("timeout", 600)
    if not {"stdout", "stderr"} & kwargs.keys():
        kwargs.setdefault("capture_output", True)
    kwargs.setdefault("text", True)
    return subprocess.run([MAPLESCOPE, *map(str, args)], **kwargs)
