# SPDX-License-Identifier: GPL-2.0-only
"""Makes up runs whose answers are known, and compares them."""
import csv
import json
import re
from collections import Counter

from harness import run


def bucket(ns):
    shift = max(ns.bit_length() - 6, 0)
    return ns >> shift << shift


def series(path, durations, **more):
    return {"engine": "kernel", "op": "store", "tree": "vma", "path": path,
            "function": "f", "source": "module", "coverage": "complete",
            "probe_ns": 0, "count": len(durations), "timed": len(durations),
            "sum_ns": sum(durations), "min_ns": min(durations, default=0),
            "max_ns": max(durations, default=0),
            "buckets": sorted(Counter(map(bucket, durations)).items()), **more}


REALMS = {"iova": "kernel", "other_kernel": "kernel", "user": "user",
          "probe": "probe"}


def profile(period_ns=1_000_000, realms=REALMS, **samples):
    """So many samples of each activity, the tree's unless `realms` has it."""
    return {"event": "cpu-clock", "rows": [
        {"activity": activity, "realm": realms.get(activity, "tree"),
         "samples": count, "cpu_ns": count * period_ns}
        for activity, count in samples.items()]}


def write_runs(parent, name, runs, each=None, **more):
    """A folder with a recording for each list of series in `runs`.

    `each` has further members for each run, and `more` those of all.
    """
    folder = parent / name
    folder.mkdir()
    for number, content in enumerate(runs):
        (folder / f"{number}.json").write_text(json.dumps({
            "format": "maplescope", "version": 1, "clock": "native",
            "kernel": {"release": "1"}, "target": "all", "losses": [],
            "machine": {"arch": "a", "cpu": "c", "cpus": 1}, "started": 0,
            "duration_ns": 1, "series": content, **more,
            **(each[number] if each else {})}))
    return folder


def rows(*args):
    result = run("compare", "--format", "csv", *args)
    assert result.returncode == 0, result.stderr
    return {(row["path"], row["metric"]): row
            for row in csv.DictReader(result.stdout.splitlines())}


def text(*args):
    return " ".join(run("compare", *args).stdout.split())


def paragraphs(output):
    return [" ".join(each.split()) for each in output.split("\n\n")]


def verdict(*args):
    """The first paragraph."""
    return paragraphs(run("compare", *args).stdout)[0]


def finding(*args):
    """The second, which explains it."""
    return paragraphs(run("compare", *args).stdout)[1]


def headline_change(*args):
    """The first percentage of the explanation."""
    return float(re.search(r"([-+][\d.]+)%", finding(*args))[1])


def mix(runs=3, **paths):
    return [[series(path, [ns] * count)
             for path, (count, ns) in paths.items()]] * runs


def gate(*sides):
    return run("compare", "--fail-above", "5%", *sides)
