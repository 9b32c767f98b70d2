# SPDX-License-Identifier: GPL-2.0-only
"""Recordings with names and members that only a newer maplescope knows."""
import json

import pytest

import made_up
from harness import FIXTURE, assert_refused, export, run

DETAILS = FIXTURE.with_stem("version-1-details")

# Each finds one object of a kind that a merge adds up.
SUMMED = {
    "top": lambda r: r,
    "kernel": lambda r: r["kernel"],
    "machine": lambda r: r["machine"],
    "series": lambda r: r["series"][0],
    "unobservable": lambda r: r["series"][-1],
}
SEPARATE = {
    "slow": lambda r: r["slow"][0],
    "domain": lambda r: r["domains"][0],
}


def recording():
    """One with an object of every kind."""
    rec = json.loads(DETAILS.read_text())
    first = rec["series"][0]
    first["cases"] = [{"name": "middle", "count": 1, "timed": 0}]
    first["intervals"] = [{"count": 1}, {"count": first["count"] - 1}]
    rec["interval_ends_ns"] = [1, 2]
    rec["series"].append({
        "engine": "kernel", "op": "store", "tree": "vma", "path": "split",
        "function": "f", "source": "none", "coverage": "unobservable",
        "machine_wide": False, "limit": "l", "remedy": "r"})
    return rec


@pytest.fixture
def save(tmp_path):
    def write(content):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.json"
        path.write_text(content if isinstance(content, str)
                        else json.dumps(content))
        return path
    return write


@pytest.fixture
def merge(save):
    def add_up(*runs):
        total = save("")
        run("merge", "-o", total, *map(save, runs), check=True)
        return json.loads(total.read_text())
    return add_up


def run_with(where, **members):
    rec = recording()
    where(rec).update(members)
    return rec


def with_raw_member(text):
    return json.dumps(recording())[:-1] + ', "new": ' + text + "}"


@pytest.mark.parametrize("member, name", [
    ("op", "vma_merge"), ("tree", "Augmented-2"), ("path", "p" * 63),
    ("source", "fprobe.v2"), ("engine", "v8.0-rc1"), ("path", "cache_hit")])
def test_a_new_name_is_read_written_and_merged(save, merge, member, name):
    rec = recording()
    rec["series"].append(made_up.series("append", [100], machine_wide=False,
                                        buckets=[[100, 1]]) | {member: name})
    assert json.loads(export("json", save(rec))) == rec
    added = merge(rec, rec)["series"][-1]
    assert (added[member], added["count"]) == (name, 2)


def test_a_new_context_and_case_are_kept(save, merge):
    rec = run_with(SEPARATE["slow"], context="nmi")
    name = "Größe > 2, a name of more than twenty-four bytes"
    rec["series"][0]["cases"][0]["name"] = name
    assert json.loads(export("json", save(rec))) == rec
    total = merge(rec, rec)
    assert total["slow"][0]["context"] == "nmi"
    assert total["series"][0]["cases"] == [
        {"name": name, "count": 2, "timed": 0}]
    rec["series"][0]["cases"][0]["name"] = "\x1b[2J"
    assert merge(rec)["series"][0]["cases"][0]["name"] == "\\x1b[2J"


def test_a_group_may_have_many_paths(merge):
    rec = recording()
    rec["series"] += [made_up.series(f"p{i}", [i]) for i in range(300)]
    assert [(series["path"], series["sum_ns"])
            for series in merge(rec, rec)["series"][-300:]] == [
                (f"p{i}", 2 * i) for i in range(300)]


def test_new_sources_are_told_apart(save, tmp_path):
    runs = [save(run_with(SUMMED["series"], source=name)) for name in "ab"]
    assert_refused(run("merge", "-o", tmp_path / "sum", *runs), 1,
                   "measured by b, not a")


@pytest.mark.parametrize("member", ["op", "tree", "path", "source", "context"])
def test_a_name_that_needs_quoting_is_damage(save, member):
    where = SEPARATE["slow"] if member == "context" else SUMMED["series"]
    for name in "", "a,b", "a b", "a/b", 'a"', "-a", ".a", "é", "a" * 64:
        path = save(run_with(where, **{member: name}))
        assert_refused(run("export", "--format", "json", path), 1, "damaged",
                       f"'{member}' cannot be", "record it again")


@pytest.mark.parametrize("kind, member", [("top", "clock"),
                                          ("series", "coverage")])
def test_what_cannot_be_interpreted_is_refused(save, kind, member):
    path = save(run_with(SUMMED[kind], **{member: "other"}))
    assert_refused(run("export", "--format", "json", path), 1,
                   f"'{member}' cannot be 'other'", "newer maplescope")


def test_new_members_are_exported_in_place(save):
    rec = recording()
    for kind, where in (SUMMED | SEPARATE).items():
        where(rec)["new"] = {"in": [kind, None, True, -1, 0.1]}
    assert json.loads(export("json", save(rec))) == rec
    part = json.loads(export("json", save(rec), "--series", "other/append"))
    assert part["new"] == rec["new"]
    assert part["series"] == rec["series"][:1]


def test_known_members_are_not_taken_for_new_ones(merge, real):
    for rec in recording(), json.loads(real.read_text()):
        assert "not_summed" not in json.dumps(merge(merge(rec, rec), rec))


@pytest.mark.parametrize("kind", SUMMED)
def test_a_sum_lists_each_runs_value(merge, kind):
    where = SUMMED[kind]
    runs = [run_with(where, same=[7], differs=1, early=0),
            run_with(where, same=[7], differs=2),
            run_with(where, same=[7], differs=1, late="x")]
    total = where(merge(*runs))
    assert total["not_summed"] == {
        "same": [[7]] * 3, "differs": [1, 2, 1], "early": [0],
        "late": ["x"]}
    assert total["same"] == [7]
    assert not {"differs", "early", "late"} & total.keys()
    assert where(merge(merge(*runs[:2]), runs[2])) == total
    assert where(merge(merge(runs[0]), merge(*runs[1:]))) == total


def test_a_run_without_the_series_does_not_agree(merge):
    rec = recording()
    rec["series"].append(made_up.series("novel", [1], new=5))
    added = merge(recording(), rec, recording())["series"][-1]
    assert added["not_summed"] == {"new": [5]}
    assert "new" not in added


@pytest.mark.parametrize("kind", SEPARATE)
def test_what_is_not_added_up_keeps_its_members(merge, kind):
    total = json.dumps(merge(*(run_with(SEPARATE[kind], new=number)
                               for number in (1, 2))))
    assert '"new": 1' in total and '"new": 2' in total
    assert "not_summed" not in total


def test_a_sum_too_deep_to_read_is_not_written(save, tmp_path):
    path = save(with_raw_member("[" * 11 + "]" * 11))
    other = save(recording() | {"started": 1})
    assert "[" * 11 in export("json", path)
    assert_refused(run("merge", "-o", tmp_path / "sum", path, other), 1,
                   "nested")
    assert not (tmp_path / "sum").exists()


@pytest.mark.parametrize("kind", ["top", "series"])
def test_new_members_stay_text_in_short_lines(save, kind):
    members = {'"\x1b[2J': {"\x9b": ["\x7f"]}, "long": "v" * 2000}
    path = save(run_with(SUMMED[kind], **members))
    text = export("json", path)
    assert all(line.isprintable() and len(line.encode()) < 900
               for line in text.split("\n"))
    assert SUMMED[kind](json.loads(text))['"\\x1b[2J'] == {
        "\\xc2\\x9b": ["\\x7f"]}
    assert export("json", save(text)) == text
    assert 'does not know ("\\x1b[2J, long)' in run("report", path).stderr
