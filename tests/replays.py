# SPDX-License-Identifier: GPL-2.0-only
"""Captures that are made up, sources that are edited, and their replays."""
import csv
import random
import shutil

from harness import CACHE, ROOT, latest_series, run
from sabotage import edit

CAPTURE_FIXTURE = ROOT / "tests" / "fixtures" / "version-1.capture"
PAGE = 0x1000


def write_capture(path, lines):
    path.write_text("\n".join(["maplescope capture 1", *lines, "end\n"]))
    return path


def ascending(count, kind="vma"):
    """Store number N is on line N + 2."""
    return [f"new 1 {kind}"] + [f"set 1 {number * PAGE} {PAGE}"
                                for number in range(1, count + 1)]


def random_events(seed, count):
    """Of every kind, on a few trees, and to both ends of the index space."""
    choose = random.Random(seed)
    lines, live = [], []
    for number in range(1, count + 1):
        luck = choose.random()
        tree = choose.choice(live) if live else None
        if not live or luck < 0.002:
            kind = choose.choice(["vma", "gaps", "plain"])
            lines.append(f"new {number} {kind}")
            live.append(number)
        elif luck < 0.004:
            lines.append(f"copy {number} {tree}")
            live.append(number)
        elif luck < 0.008:
            lines.append(f"destroy {tree}")
            live.remove(tree)
        elif luck < 0.02:
            lines.append(f"{choose.choice(['rcu-on', 'rcu-off'])} {tree}")
        else:
            size = choose.choices([1, 2, 5, 100, "max"],
                                  [600, 200, 100, 10, 1])[0]
            lines.append(f"{choose.choice(['set', 'set', 'clear'])} {tree} "
                         f"{choose.randrange(2000)} {size}")
    return lines


def edited_source(folder, function, pattern, replacement):
    """A copy of the newest source, with a change to one function."""
    run("replay", CAPTURE_FIXTURE, "--source", "latest", "--runs", 3,
        check=True)
    shutil.copytree(CACHE / "sources" / latest_series(), folder)
    file = folder / "lib" / "maple_tree.c"
    file.write_text(edit(file.read_text(), function, pattern, replacement))
    return folder


def with_code_in_each_store(folder, code):
    """The code has `mas`, and runs before the store."""
    return edited_source(folder, "mas_wr_store_entry",
                         r"switch \(mas->store_type\)", code + r"\g<0>")


def sources(*trees):
    return [word for tree in trees for word in ("--source", tree)]


class Table:
    """What `replay --format csv` printed."""

    def __init__(self, text):
        self.rows = list(csv.DictReader(text.splitlines()))

    def select(self, **key):
        return [row for row in self.rows
                if all(row[name] == value for name, value in key.items())]

    def row(self, **key):
        row, = self.select(**key)
        return row

    def base(self, **key):
        return float(self.row(**key)["base"])

    def without_times(self):
        return [(row["op"], row["tree"], row["path"], row["metric"],
                 row["base"], row["new"]) for row in self.rows
                if not row["metric"].endswith("_ns")]


def replay(*args, runs=3):
    result = run("replay", "--format", "csv", "--runs", runs, *args)
    assert result.returncode == 0, result.stderr
    return Table(result.stdout)
