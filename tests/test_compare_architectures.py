# SPDX-License-Identifier: GPL-2.0-only
"""Recordings of two architectures, or of two page sizes."""
import json
from functools import partial

import pytest

from harness import assert_refused, export, run
from made_up import finding, gate, mix, profile, rows, text, write_runs


@pytest.fixture
def side(tmp_path):
    return partial(write_runs, tmp_path)


def machine(arch, **more):
    return {"arch": arch, "cpu": f"{arch} CPU", "cpus": 1, **more}


def runs_on(side, name, arch, scale=1, clock="instructions", **more):
    """With every kind of figure that a comparison has."""
    return side(name, mix(split=(500 * scale, 100 * scale), append=(500, 50)),
                machine=machine(arch), clock=clock, clocksource=f"{arch}_time",
                command="work", rate=1000 / scale, untraced_ns=10**9 * scale,
                untraced_cpu_ns=10**9 * scale,
                profile=profile(store=500 * scale, user=500), **more)


def test_one_architecture_has_all_those_figures(side):
    both = runs_on(side, "a", "aarch64"), runs_on(side, "b", "aarch64", 2)
    assert {metric for _, metric in rows(*both)} >= {
        "share_pct", "p50_ns", "total_ns", "rate", "cpu_ns", "untraced_ns"}
    assert "architecture" not in text("--full", *both)
    assert gate(*both).returncode == 1


@pytest.mark.parametrize("clock", ["instructions", "native"])
def test_across_architectures_only_counts_are_compared(side, clock):
    both = (runs_on(side, "a", "x86_64"),
            runs_on(side, "b", "aarch64", 2, clock))
    assert {metric for _, metric in rows(*both)} == {"count"}
    assert rows(*both)["split", "count"]["verdict"] == "higher"
    assert finding(*both) == (
        "The architectures differ, so only counts are compared; the count "
        "that moved most is split (vma), from 500 to 1,000 a run.")
    for form in "text", "markdown", "html":
        shown = text("--full", "--format", form, *both)
        # A page has it on its first screen too.
        assert shown.count("Warning") == (2 if form == "html" else 1)
        assert "ran on x86_64, and the new side on aarch64." in shown
        for absent in "p50", "net mean", "CPU time", "own rate", "percentiles":
            assert absent not in shown
    result = gate(*both)
    assert result.returncode == 125
    assert "different architectures" in result.stderr


def test_a_side_that_mixes_them_is_not_timed_even_against_itself(side):
    mixed = side("a", mix(2, split=(500, 100)), each=[
        {"machine": machine(arch)} for arch in ("x86_64", "aarch64")])
    assert {metric for _, metric in rows(mixed, mixed)} == {"count"}
    assert "base side ran on x86_64 and aarch64," in text(mixed, mixed)


def with_pages(side, size):
    known = {"page_size": size} if size else {}
    return side(str(size), mix(1, split=(500, 100)), started=size,
                machine=machine("aarch64", **known))


def test_only_known_page_sizes_that_differ_get_a_warning(side):
    older, small, large = (with_pages(side, size) for size in (0, 4096, 65536))
    assert "page size differs (4 KiB, against 64 KiB)" in text(small, large)
    assert ("split", "net_mean_ns") in rows(small, large)
    assert "Warning" not in text(older, large) + text(small, older)


@pytest.mark.parametrize("size, words", [
    (0, "1, aarch64, 1 CPU"), (4096, "1, aarch64, 1 CPU"),
    (16384, "1, aarch64 with 16 KiB pages, 1 CPU")])
def test_a_report_names_the_architecture_and_unusual_pages(side, size, words):
    path = with_pages(side, size) / "0.json"
    assert words in run("report", path).stdout
    assert words in export("html", path)
    assert json.loads(export("json", path))["machine"] == json.loads(
        path.read_text())["machine"]


def test_merge_refuses_two_architectures_or_page_sizes(side, tmp_path):
    merge = partial(run, "merge", "-o", tmp_path / "sum.json")
    older, small, large = (with_pages(side, size) for size in (0, 4096, 65536))
    x86 = side("x86", mix(1, split=(9, 9)), machine=machine("x86_64"))
    assert_refused(merge(x86, older), 1, "architecture aarch64, not x86_64")
    assert_refused(merge(small, older, large), 1, "of 64 KiB, not 4 KiB")
    assert merge(older, large).returncode == 0
    assert json.loads((tmp_path / "sum.json").read_text())["machine"] == (
        machine("aarch64", page_size=65536))
