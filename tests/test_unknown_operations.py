# SPDX-License-Identifier: GPL-2.0-only
"""Operations and paths that only a newer maplescope knows are still shown."""
import pytest

from harness import export, run
from made_up import rows, series, text, write_runs


def newer_runs(parent, name, search_ns, **more):
    return write_runs(parent, name, [[
        series("split", [1000] * 200),
        series("sideways", [500] * 200),
        series("walked", [search_ns] * 300, op="tree_search", tree="vma",
               source="telepathy"),
    ]] * 3, clock="instructions", **more)


def test_the_report_shows_them_and_says_what_it_lacks(tmp_path):
    runs = newer_runs(tmp_path, "runs", 9000)
    report = " ".join(run("report", runs / "0.json").stdout.split())
    assert "sideways f 200 50.0% 500" in report
    assert "tree_search (vma): 300 by telepathy" in report
    assert "walked f 300 100% 9000" in report
    assert "in no total or ranking: tree_search." in report


@pytest.mark.parametrize("format, expected", [
    ("csv", "kernel,tree_search,vma,walked,300,300,telepathy,"),
    ("prometheus", 'op="tree_search",tree="vma",path="walked"} 300\n'),
    ("gobench", "BenchmarkTreeSearch/engine=kernel/tree=vma/path=walked 300 "),
    ("hgrm", "# kernel tree_search vma walked:"),
    ("folded", "kernel tree_search vma walked 2700000\n"),
    ("folded-counts", "kernel tree_search vma walked 300\n"),
    ("trace", '"kernel tree_search vma walked"'),
    ("html", "<h2>tree_search (vma)</h2>"),
    ("svg", "f (vma, walked)"),
])
def test_every_export_has_them(tmp_path, format, expected):
    runs = newer_runs(tmp_path, "runs", 9000)
    assert expected in export(format, runs / "0.json")


def test_a_new_path_joins_its_total_and_a_new_operation_none(tmp_path):
    sides = newer_runs(tmp_path, "a", 9000), newer_runs(tmp_path, "b", 18000)
    found = rows(*sides)
    assert float(found["all", "total_ns"]["new"]) == 200 * 1000 + 200 * 500
    assert float(found["walked", "net_mean_ns"]["change_pct"]) == 100
    assert found["walked", "net_mean_ns"]["verdict"] == "higher"
    assert "in no total: tree_search" in text(*sides)
    assert run("compare", "--fail-above", "5%", *sides).returncode == 1


def test_a_group_may_have_any_number_of_paths(tmp_path):
    many = [series(f"path{number}", [100]) for number in range(300)]
    runs = write_runs(tmp_path, "runs", [many] * 3, layout=0)
    page = run("export", "--format", "html", runs / "0.json").stdout
    assert "f (vma, path299)" in page
    assert len(rows(runs, runs)) > 300
