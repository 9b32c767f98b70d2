# SPDX-License-Identifier: GPL-2.0-only
"""Each format against an independent reader, and against the recording."""
import json
import re
import shutil
import subprocess
from collections import Counter
from itertools import groupby
from xml.etree import ElementTree

import jsonschema
import pytest
from prometheus_client.openmetrics.parser import text_string_to_metric_families

from harness import (FIXTURE, MAPLESCOPE, ROOT, TOOLS, Recording,
                     assert_refused, export, run)

KEY = ("engine", "op", "tree", "path")
FLAMEGRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"


@pytest.fixture(params=["fixture", "real"])
def path(request):
    return FIXTURE if request.param == "fixture" else (
        request.getfixturevalue("real"))


def totals(path, member):
    return {" ".join(series[name] for name in KEY): series[member]
            for series in json.loads(path.read_text())["series"]
            if series.get(member)}


def tool(*command, **kwargs):
    result = subprocess.run(command, text=True, capture_output=True, **kwargs)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def prometheus_samples(text):
    tool("promtool", "check", "metrics", input=text)
    # OpenMetrics, whose parser checks histograms, leaves _total out of these.
    text = re.sub(r"^(# \w+ \w+)_total", r"\1", text, flags=re.M)
    return [sample for family in text_string_to_metric_families(
        text + "# EOF\n") for sample in family.samples]


def test_prometheus(path):
    samples = prometheus_samples(export("prometheus", path))

    def values(name, scale=1):
        return {" ".join(s.labels[label] for label in KEY):
                round(s.value * scale) for s in samples
                if s.name == f"maplescope_{name}" and s.value}

    assert values("events_total") == totals(path, "count")
    assert values("duration_seconds_count") == totals(path, "timed")
    assert values("duration_seconds_sum", 1e9) == totals(path, "sum_ns")
    buckets = totals(path, "buckets")
    for sample in samples:
        if "le" in sample.labels:
            key = " ".join(sample.labels[label] for label in KEY)
            assert sample.value == sum(
                count for low, count in buckets.get(key, [])
                if low <= float(sample.labels["le"]) * 1e9 + 0.5)
    assert all(sample.timestamp is None for sample in samples)


def test_a_bound_includes_its_edge_and_no_more(tmp_path):
    recording = json.loads(FIXTURE.read_text())
    recording["series"] = [{
        **recording["series"][0], "count": 2, "timed": 2, "intervals": [],
        "sum_ns": 2047, "min_ns": 1023, "max_ns": 1024,
        "buckets": [[1008, 1], [1024, 1]]}]
    (tmp_path / "r").write_text(json.dumps(
        {**recording, "stacks": [], "processes": [], "slow": [],
         "domains": []}))
    text = export("prometheus", tmp_path / "r")
    assert 'le="0.000000511"} 0' in text and 'le="0.000001023"} 1' in text


def test_hgrm(path):
    def table(text):
        return [[float(cell) for cell in line.split()]
                for line in text.splitlines() if re.match(r" *\d", line)]

    series = Recording(path).json["series"][3]
    ours = export("hgrm", path, "--series", "vma/node_store")
    highs = "".join(
        "%d %d\n" % (min(low + (1 << max(low.bit_length() - 6, 0)) - 1,
                         series["max_ns"]), count)
        for low, count in series["buckets"])
    theirs = tool("java", "-cp", "/usr/share/java/hdrhistogram.jar",
                  ROOT / "tests/fixtures/Percentiles.java", input=highs)
    for mine, other in zip(table(ours), table(theirs), strict=True):
        assert mine == pytest.approx(other, rel=1e-5)
    assert ours.splitlines()[1] == theirs.splitlines()[0]
    assert ([re.sub(r"[\d. ]", "", line) for line in ours.splitlines()[-3:]]
            == [re.sub(r"[\d. ]", "", line)
                for line in theirs.splitlines()[-3:]])
    assert table(ours)[-1] == [series["max_ns"], 1, series["timed"]]


def test_gobench(path, tmp_path):
    text = export("gobench", path)
    results = [line.split() for line in text.splitlines()
               if not re.fullmatch(r"[a-z]+: .*", line)]
    for name, *numbers in results:
        assert re.fullmatch(r"Benchmark[A-Z]\w*(/\w+=\w+)+", name)
        assert all(float(value) >= 0 for value in numbers[1::2])
    assert [int(row[-2]) for row in results] == [
        *totals(path, "count").values()]
    assert [int(row[1]) * float(row[2]) for row in results
            if row[3] == "ns/op"] == pytest.approx(
        [*totals(path, "sum_ns").values()], rel=1e-5)
    (tmp_path / "run").write_text(text)
    compared = subprocess.run(["benchcmp", tmp_path / "run", tmp_path / "run"],
                              capture_output=True, text=True).stdout
    assert compared.count("+0.00%") == len(totals(path, "timed"))


def test_two_kernels_share_one_benchstat_table(tmp_path):
    def configuration(**changes):
        """What holds at the first result, by the format's rules."""
        (tmp_path / "r").write_text(json.dumps(
            {**json.loads(FIXTURE.read_text()), **changes}))
        head = export("gobench", tmp_path / "r").split("Benchmark")[0]
        assert f"kernel: {changes['kernel']['release']}\n" in head
        last = dict(re.findall(r"^([a-z]\S*):[ \t]*(.*)", head, re.M))
        return {key: value for key, value in last.items() if value}

    old, new = ({"release": release} for release in ("7.0", "7.1"))
    assert (configuration(kernel=old, target="pid 1")
            == configuration(kernel=new, target="pid 2"))
    assert (configuration(kernel=old, clock="native")
            != configuration(kernel=old, clock="instructions"))


@pytest.mark.parametrize("form, member", [("folded", "sum_ns"),
                                          ("folded-counts", "count")])
def test_folded(path, form, member):
    text = export(form, path)
    weights = Counter()
    for line in text.splitlines():
        stack, weight = line.rsplit(" ", 1)
        weights[stack.split(";")[-1]] += int(weight)
    assert weights == totals(path, member)
    assert f"all ({weights.total():,} samples" in tool(
        "perl", FLAMEGRAPH, input=text)


TRACE_SCHEMA = {"required": ["traceEvents"], "properties": {"traceEvents": {
    "type": "array", "items": {
        "required": ["name", "ph", "pid", "tid", "ts", "args"],
        "properties": {"ph": {"enum": ["X", "C", "M"]},
                       "name": {"type": "string"},
                       "pid": {"type": "integer"}, "tid": {"type": "integer"},
                       "ts": {"type": "number", "minimum": 0}},
        "if": {"properties": {"ph": {"const": "X"}}},
        "then": {"required": ["dur"]}}}}}


def test_trace(path):
    trace = json.loads(export("trace", path))
    jsonschema.validate(trace, TRACE_SCHEMA)
    slices = sorted(((e["pid"], e["tid"]), e["ts"], e["dur"])
                    for e in trace["traceEvents"] if e["ph"] == "X")
    assert sorted(round(dur * 1000) for *_, dur in slices) == sorted(
        event["ns"] for event in Recording(path).json.get("slow", []))
    for _, thread in groupby(slices, lambda piece: piece[0]):
        thread = list(thread)
        for (_, start, dur), (_, following, _) in zip(thread, thread[1:]):
            assert start + dur <= following
    counts = Counter()
    for event in trace["traceEvents"]:
        counts[event["name"]] += event["args"].get("events", 0)
    assert +counts == totals(path, "count")


def test_a_pattern_that_matches_nothing():
    assert_refused(run("export", "--format", "csv", "--series", "nope",
                       FIXTURE), 1, "nope")


@pytest.mark.parametrize("name", [
    b"a\"b'c\\", b"a\nb 1", b"<script>x", b"=cmd|x", b"a;b", b"\x1b[2Jx",
    b"\xff\xc3x"])
def test_a_hostile_name_stays_text(tmp_path, name):
    program = bytes(tmp_path) + b"/" + name
    shutil.copy(TOOLS / "known_stores", program)
    path = tmp_path / "r.json"
    shown = subprocess.run(
        [MAPLESCOPE, "record", "--stacks", "--slow", "1ns", "--comm", name,
         "-o", path, "--", program, "50"], capture_output=True, check=True)
    expected = re.sub(rb"[^ -~]", lambda m: b"\\x%02x" % m[0][0],
                      name).decode()
    assert Recording(path).json["processes"][0]["comm"] == expected
    assert expected in shown.stdout.decode()

    outputs = {form: export(form, path) for form in (
        "csv", "json", "html", "svg", "prometheus", "hgrm", "gobench",
        "folded", "trace")}
    for form in ("text", "csv", "markdown", "html"):
        outputs["compare " + form] = run("compare", "--format", form, path,
                                         path).stdout
    for text in [*outputs.values(), shown.stdout.decode()]:
        assert not re.search("[\x00-\x09\x0b-\x1f]|^b 1|,=", text, re.M)
    for form in ("html", "svg", "compare html", "compare markdown"):
        assert "<script>x" not in outputs[form]
    assert prometheus_samples(outputs["prometheus"])[0].labels[
        "target"] == "comm " + expected
    assert expected in {event["args"].get("process") for event in json.loads(
        outputs["trace"])["traceEvents"]}
    assert ElementTree.fromstring(outputs["svg"]).tag.endswith("svg")
