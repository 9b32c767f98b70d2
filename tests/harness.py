# SPDX-License-Identifier: GPL-2.0-only
"""Runs the program under test."""
import csv
import json
import os
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MAPLESCOPE = ROOT / "build" / "maplescope"
TOOLS = ROOT / "build" / "tests" / "tools"
FIXTURE = ROOT / "tests" / "fixtures" / "version-1.json"


CACHE = Path(os.environ.get("MAPLESCOPE_CACHE") or Path(
    os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "maplescope"))


def latest_series():
    """Known once something has asked for the latest kernel."""
    return (CACHE / "kernels" / "latest" / "series").read_text().strip()


def figures(text):
    """What `bench` printed: {what ran: {figure: value}}."""
    runs = {}
    for line in text.splitlines():
        if line.startswith(" "):
            name, value = line.split()
            list(runs.values())[-1][name] = float(value)
        else:
            title, result = line.split(": ")
            ops, _, cost = result.split()[:3]
            runs[title.partition(" ")[2]] = {"ops": int(ops),
                                             "cost": float(cost)}
    return runs


def run(*args, **kwargs):
    kwargs.setdefault("timeout", 600)
    if not {"stdout", "stderr"} & kwargs.keys():
        kwargs.setdefault("capture_output", True)
    kwargs.setdefault("text", True)
    return subprocess.run([MAPLESCOPE, *map(str, args)], **kwargs)


def start_recording(*args):
    """Returns once it is recording."""
    recorder = subprocess.Popen(
        [MAPLESCOPE, "record", *map(str, args)], text=True,
        stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    assert "recording" in recorder.stderr.readline()
    return recorder


def export(form, path, *options):
    result = run("export", "--format", form, *options, path)
    assert result.returncode == 0, result.stderr
    return result.stdout


def report(path, *options):
    """What `report` prints, on one line."""
    result = run("report", *options, path)
    assert (result.returncode, result.stderr) == (0, "")
    assert max(map(len, result.stdout.splitlines())) <= 80
    return " ".join(result.stdout.split())


def ranking(path):
    """What the full report says of the costliest path."""
    paragraphs = run("report", "--full", path, check=True).stdout.split("\n\n")
    return " ".join(paragraphs[1].split())


def eventually(attempt, seconds=60):
    """The first true thing that `attempt` returns."""
    deadline = time.monotonic() + seconds
    while not (result := attempt()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return result


def assert_refused(result, status, *phrases):
    """One line on standard error, with a cause and a remedy."""
    assert result.returncode == status, result.stderr
    assert_one_message(result.stderr, *phrases)


def assert_one_message(text, *phrases):
    line, = text.splitlines()
    assert line.startswith("maplescope: ") and "; " in line
    for phrase in phrases:
        assert phrase in line


class Recording:
    """A saved recording, as `export --format csv` shows it."""

    def __init__(self, path):
        self.rows = list(csv.DictReader(export("csv", path).splitlines()))
        self.json = json.loads(path.read_text())
        self.losses = {loss["name"]: loss["count"]
                       for loss in self.json["losses"] if loss["count"]}

    def select(self, **key):
        key = {"engine": "kernel", "op": "store", **key}
        rows = [row for row in self.rows
                if all(row[name] == value for name, value in key.items())]
        assert rows, f"no series {key}"
        return rows

    def row(self, **key):
        row, = self.select(**key)
        return row

    def total(self, column="count", **key):
        return sum(int(row[column] or 0) for row in self.select(**key))

    def corrected_median(self, **key):
        row = self.row(**key)
        return int(row["p50_ns"]) - int(row["probe_ns"])
