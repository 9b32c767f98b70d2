# SPDX-License-Identifier: GPL-2.0-only
"""Footprints in made-up recordings: read, merged, shown and compared."""
import json

import pytest

from harness import FIXTURE, run
from made_up import finding, gate, mix, rows, series, text, write_runs

FOOTPRINTS = FIXTURE.with_stem("version-1-footprints")
TIMES = {"split": (1000, 900), "append": (1000, 200)}
METRICS = ["nodes_allocated", "live_nodes", "live_bytes", "leaf_fill_pct",
           "height"]


def footprint(nodes, engine="kernel", **more):
    """So many nodes of 256 bytes, which hold 40 ranges if they are leaves."""
    return {"engine": engine, "nodes_allocated": 500, "live_nodes": nodes,
            "live_bytes": 256 * nodes, "leaf_slots": 16 * nodes,
            "leaf_slots_used": min(40, 16 * nodes), "height": 2, **more}


def side(parent, name, *footprints, times=TIMES, **more):
    """A run for each footprint, on the instruction clock."""
    return write_runs(
        parent, name, mix(len(footprints), **times), clock="instructions",
        each=[{"footprints": [each] if each else [], "duration_ns": 1 + i}
              for i, each in enumerate(footprints)], **more)


def sides(parent, base, new, runs=3):
    return (side(parent, "base", *[base] * runs),
            side(parent, "new", *[new] * runs))


def verdicts(*args):
    found = rows(*args)
    return [found["all", metric]["verdict"] for metric in METRICS]


def exported(*args):
    result = run("export", "--format", "json", *args)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def merged(folder, *paths):
    result = run("merge", "-o", folder / "sum.json", *paths)
    assert result.returncode == 0, result.stderr
    return json.loads((folder / "sum.json").read_text())


def test_one_run_decides_a_difference_of_one_node(tmp_path):
    both = sides(tmp_path, footprint(4), footprint(5), runs=1)
    assert verdicts(*both) == ["same", "higher", "higher", "lower", "same"]
    found = rows(*both)
    assert [found["all", "live_bytes"][column] for column in (
        "engine", "op", "base", "new", "change_pct", "p_value", "p_holm")] \
        == ["kernel", "memory", "1024", "1280", "25", "", ""]
    fill = found["all", "leaf_fill_pct"]
    assert (fill["base"], fill["new"]) == ("62.5", "50")


def test_the_finding_has_the_gain_and_the_price(tmp_path):
    base = side(tmp_path, "base", *[footprint(4)] * 3)
    new = side(tmp_path, "new",
               *[footprint(10, height=3, nodes_allocated=400)] * 3,
               times={"split": (500, 900), "append": (1500, 200)})
    said = finding(base, new)
    assert "split (vma) went from 1,000 to 500" in said
    assert said.endswith(
        "The trees' memory rose from 1,024 to 2,560 bytes (+150%); leaf fill "
        "went from 62.5% to 25.0%, height from 2 to 3, and nodes allocated "
        "from 500 to 400.")
    assert "memory fell from 2,560 to 1,024 bytes (-60.0%)" in finding(
        new, base)


def test_allocations_alone_are_told_and_no_change_is_not(tmp_path):
    base, new = sides(tmp_path, footprint(4), footprint(4, nodes_allocated=9))
    assert finding(base, new).endswith(
        "The trees' memory is the same; nodes allocated went from 500 to 9.")
    assert verdicts(base, base) == ["same"] * 5
    assert "memory" not in finding(base, base)


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_each_view_has_the_rows(tmp_path, form):
    shown = text("--full", "--format", form,
                 *sides(tmp_path, footprint(4), footprint(5)))
    for words in ("allocated", "live nodes", "live bytes", "leaf fill",
                  "height", "1,280", "62.5%", "+25.0%"):
        assert words in shown


def test_footprints_change_no_other_row(tmp_path):
    def noisy(name, ns, **more):
        return write_runs(tmp_path, name, [
            [series("split", [ns + 20 * i] * 200)] for i in range(8)], **more)

    plain = rows(noisy("a", 1000), noisy("b", 1500))
    both = rows(noisy("c", 1000, footprints=[footprint(4)]),
                noisy("d", 1500, footprints=[footprint(9)]))
    assert plain["split", "net_mean_ns"]["p_holm"]
    assert {key: both[key] for key in plain} == plain
    assert len(both) == len(plain) + len(METRICS)


@pytest.mark.parametrize("base, new, status", [
    (100, 106, 1), (100, 105, 0), (106, 100, 0),
    (3, 6, 0), (3, 7, 1), (0, 3, 0), (0, 4, 1)])
def test_the_gate_fails_on_more_than_a_few_nodes(tmp_path, base, new, status):
    result = gate(*sides(tmp_path, footprint(base), footprint(new)))
    assert result.returncode == status, result.stderr
    assert ("see live_bytes of the trees' memory" in result.stderr) == status


@pytest.mark.parametrize("nodes, is_named", [(106, True), (105, False)])
def test_a_time_that_fails_does_not_hide_the_memory(tmp_path, nodes, is_named):
    slower = {**TIMES, "split": (1000, 1800)}
    result = gate(side(tmp_path, "base", *[footprint(100)] * 3),
                  side(tmp_path, "new", *[footprint(nodes)] * 3, times=slower))
    assert result.returncode == 1
    time, *memory = result.stderr.splitlines()
    assert "a cost rose by more than 5%" in time and "_ns of" in time
    assert memory == is_named * [
        "maplescope: memory also rose by more than 5%; "
        "see live_bytes of the trees' memory"]


def test_equal_memory_does_not_pass_unsure_times(tmp_path):
    both = sides(tmp_path, footprint(4), footprint(4), runs=1)
    assert gate(*both).returncode == 125


def test_a_side_without_footprints_is_not_compared(tmp_path):
    both = sides(tmp_path, None, footprint(100))
    assert verdicts(*both) == ["unsure"] * 5
    assert "live nodes not recorded 100" in text("--full", *both)
    assert gate(*both).returncode == 0


def test_runs_that_differ_decide_only_if_they_lie_apart(tmp_path):
    base, mixed, apart = (
        side(tmp_path, name, *map(footprint, nodes)) for name, nodes in
        [("a", [10, 20, 30]), ("b", [15, 30, 45]), ("c", [31, 32, 33])])
    assert rows(base, mixed)["all", "live_nodes"]["verdict"] == "unsure"
    assert gate(base, mixed).returncode == 125
    assert rows(base, apart)["all", "live_nodes"]["verdict"] == "higher"
    assert verdicts(base, base) == ["same"] * 5


def test_sweeps_of_the_same_layouts_compare_their_means(tmp_path):
    def sweep(name, nodes):
        return write_runs(tmp_path, name, mix(3, **TIMES), each=[
            {"layout": layout, "footprints": [footprint(count)]}
            for layout, count in enumerate(nodes)])

    both = sweep("a", [10, 20, 30]), sweep("b", [10, 20, 45])
    row = rows(*both)["all", "live_nodes"]
    assert (row["base"], row["new"], row["verdict"]) == ("20", "25", "higher")
    assert "memory are means over the runs" in text(*both)


def test_engines_are_compared_within_the_runs(tmp_path):
    runs = write_runs(tmp_path, "runs", [[
        series("split", [900] * 200, engine=engine, tree="other")
        for engine in ("old", "mine")]] * 2, each=[
            {"duration_ns": nodes, "footprints": [
                footprint(nodes + 4, "mine"), footprint(1000, "third"),
                footprint(nodes, "old")]} for nodes in (10, 30)])
    row = rows("--engines", "old,mine", runs)["all", "live_nodes"]
    assert (row["base"], row["new"], row["verdict"]) == ("20", "24", "higher")
    assert gate("--engines", "old,mine", runs).returncode == 1
    assert "the trees' memory (third)" in text("--full", runs, runs)


def test_the_report_has_a_row_for_each_engine():
    report = " ".join(run("report", FOOTPRINTS).stdout.split())
    assert ("kernel not counted 5 1,280 93.8% 2 mine 20 6 1,536 75.0% 2"
            in report)
    assert "<td>1,536</td><td>75.0%</td>" in run(
        "export", "--format", "html", FOOTPRINTS).stdout


def test_an_export_of_some_series_has_their_engines_footprints():
    both = json.loads(FOOTPRINTS.read_text())["footprints"]
    assert exported(FOOTPRINTS)["footprints"] == both
    assert exported("--series", "mine/*", FOOTPRINTS)["footprints"] == both[1:]


def test_unknown_members_are_kept(tmp_path):
    newer = footprint(4, slabs=7)
    path = side(tmp_path, "a", newer) / "0.json"
    assert exported(path)["footprints"] == [newer]
    assert "slabs" in run("report", path).stderr


def test_a_sum_adds_allocations_and_keeps_the_peak(tmp_path):
    runs = side(tmp_path, "a", footprint(4, height=3), footprint(9),
                footprint(5))
    assert merged(tmp_path, runs)["footprints"] == [
        footprint(9, nodes_allocated=1500, height=3)]
    without = side(tmp_path, "b", None, started=5)
    assert "footprints" not in merged(tmp_path, runs, without)
    assert "footprints" not in merged(tmp_path, without, runs)


@pytest.mark.parametrize("parts, expected", [
    ([1, 2], [footprint(9, nodes_allocated=1000)]), ([1, 2, 3], None)])
def test_an_older_programs_sum_is_added_up(tmp_path, parts, expected):
    path = write_runs(
        tmp_path, "a", mix(1, **TIMES), sum_of=parts,
        not_summed={"footprints": [[footprint(4)], [footprint(9)]]})
    assert exported(path / "0.json").get("footprints") == expected


@pytest.mark.parametrize("footprints, cause", [
    (7, "'footprints' is not a list"),
    ([7], "footprint 1: 'engine' is missing"),
    ([footprint(4, "a,b")], "'engine' cannot be"),
    ([footprint(4)] * 2, "footprint 2: engine kernel already has one"),
    ([footprint(4, height=-1)], "'height' is not a whole number"),
    ([footprint(4, leaf_slots=39)], "'leaf_slots_used' is above"),
    ([footprint(4, live_bytes=0)], "'live_bytes' contradicts"),
])
def test_a_damaged_footprint_is_refused(tmp_path, footprints, cause):
    path = write_runs(tmp_path, "a", mix(1, **TIMES), footprints=footprints)
    result = run("report", path / "0.json")
    assert result.returncode == 1 and cause in result.stderr
