# SPDX-License-Identifier: GPL-2.0-only
"""Recordings with names and members that only a newer maplescope knows."""
import json
from decimal import Decimal

import pytest

import made_up
from harness import FIXTURE, assert_refused, export, run

DETAILS = FIXTURE.with_stem("version-1-details")

# Each finds one object of a kind that a merge adds up.
SUMMED = {
    "top": lambda r: r,
    "kernel": lambda r: r["kernel"],
    "machine": lambda r: r["machine"],
    "loss": lambda r: r["losses"][1],
    "series": lambda r: r["series"][0],
    "unobservable": lambda r: r["series"][-1],
    "case": lambda r: r["series"][0]["cases"][0],
    "stack": lambda r: r["stacks"][0],
    "frame": lambda r: r["stacks"][0]["frames"][1],
    "process": lambda r: r["processes"][0],
}
SEPARATE = {
    "slow": lambda r: r["slow"][0],
    "slow frame": lambda r: r["slow"][0]["frames"][0],
    "domain": lambda r: r["domains"][0],
    "size": lambda r: r["domains"][0]["sizes"][3],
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


def whole(text):
    """Puts the long texts back, as docs/format.md tells readers to."""
    rec = json.loads(text)
    long_texts = rec.pop("long_texts", {})

    def restore(value):
        if isinstance(value, dict):
            return {restore(key): restore(value[key]) for key in value}
        if isinstance(value, list):
            return list(map(restore, value))
        if isinstance(value, str):
            return "".join(long_texts.get(value, value))
        return value
    return restore(rec)


@pytest.mark.parametrize("member, name", [
    ("op", "gap_search"), ("tree", "Augmented-2"), ("path", "p" * 63),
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
    SUMMED["case"](rec)["name"] = name
    assert json.loads(export("json", save(rec))) == rec
    total = merge(rec, rec)
    assert total["slow"][0]["context"] == "nmi"
    assert total["series"][0]["cases"] == [
        {"name": name, "count": 2, "timed": 0}]
    SUMMED["case"](rec)["name"] = "\x1b[2J"
    assert SUMMED["case"](merge(rec))["name"] == "\\x1b[2J"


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
        where(rec)["new"] = {"in": [kind, None, True, -1]}
    rec["series"][0]["intervals"][1]["new"] = 5
    assert json.loads(export("json", save(rec))) == rec
    part = json.loads(export("json", save(rec), "--series", "other/append"))
    assert part["new"] == rec["new"]
    assert part["series"] == rec["series"][:1]


def test_known_members_are_not_taken_for_new_ones(merge, real):
    for rec in recording(), json.loads(real.read_text()):
        assert "not_summed" not in json.dumps(merge(merge(rec, rec), rec))


@pytest.mark.parametrize("number", [
    "18446744073709551615", "9223372036854775807", "-9223372036854775809",
    "0.1", "1E+999", "1.0", "-2.50e-3", "0." + "123456789" * 40])
def test_numbers_keep_their_digits(save, tmp_path, number):
    path = save(with_raw_member(f'[{number},"{number}"]'))
    assert f'"new": [{number},' in export("json", path)
    run("merge", "-o", tmp_path / "sum", path, save(recording()), check=True)
    total = json.loads((tmp_path / "sum").read_text(), parse_float=Decimal)
    assert total["not_summed"] == {"new": [[Decimal(number), number], None]}


@pytest.mark.parametrize("text, phrase", [
    ("1.2.3", "not valid JSON"), ("1e999-1", "not valid JSON"),
    ("01.5", "not valid JSON"), ("9" * 401, "over 400 digits")])
def test_a_bad_number_is_refused(save, text, phrase):
    assert_refused(run("report", save(with_raw_member(text))), 1, phrase)


def test_known_members_stay_strict(save):
    rec = run_with(SUMMED["top"], duration_ns=1e6)
    assert '"duration_ns": 1000000,' in export("json", save(rec))
    for member, value in (("duration_ns", 1.5), ("duration_ns", 2 ** 63),
                          ("target", 1.5), ("target", "a\0b")):
        assert_refused(run("report", save(rec | {member: value})), 1,
                       "damaged", member)


@pytest.mark.parametrize("members", [
    {'"\\\n\x1b[2J\x7f\x9b\u202e': "\0a\x1b\x7f\x9b\u2028\U0010ffffé", "": 1},
    {"new": ["\0\x01" * 900, "\x7f" * 700, "é\u202e" * 900]},
    {"k" * 2000: "v" * 2000, "n" * 790: "v" * 790},
    {"new": {"a" * 700: {"b" * 700: [{"c" * 700: "d" * 700}]}}},
    {"new": [{"wrapped": 0.5, "digits": "}"}, 1.5, list(range(900))]},
], ids=["controls", "long controls", "long keys", "nested", "wrapper"])
@pytest.mark.parametrize("kind", ["top", "series"])
def test_any_text_is_written_safely_and_whole(save, kind, members):
    rec = run_with(SUMMED[kind], **members)
    text = export("json", save(rec))
    assert all(line.isprintable() and len(line.encode()) < 900
               for line in text.split("\n"))
    assert whole(text) == rec
    assert whole(export("json", save(text))) == rec


@pytest.mark.parametrize("kind", SUMMED)
def test_a_sum_lists_each_runs_value(merge, kind):
    where = SUMMED[kind]
    runs = [run_with(where, same=[7], differs=1, early=0),
            run_with(where, same=[7], differs=2),
            run_with(where, same=[7], differs=1, late="x")]
    total = where(merge(*runs))
    assert total["not_summed"] == {
        "same": [[7]] * 3, "differs": [1, 2, 1], "early": [0, None, None],
        "late": [None, None, "x"]}
    assert total["same"] == [7]
    assert not {"differs", "early", "late"} & total.keys()
    assert where(merge(merge(*runs[:2]), runs[2])) == total
    assert where(merge(merge(runs[0]), merge(*runs[1:]))) == total


def test_a_run_without_the_series_has_null(merge):
    rec = recording()
    rec["series"].append(made_up.series("novel", [1], new=5))
    added = merge(recording(), rec, recording())["series"][-1]
    assert added["not_summed"] == {"new": [None, 5, None]}
    assert "new" not in added


@pytest.mark.parametrize("kind", SEPARATE)
def test_what_is_not_added_up_keeps_its_members(merge, kind):
    total = json.dumps(merge(*(run_with(SEPARATE[kind], new=number)
                               for number in (1, 2))))
    assert '"new": 1' in total and '"new": 2' in total
    assert "not_summed" not in total


def test_stacks_that_differ_only_in_a_new_member_stay_apart(merge):
    rec = run_with(SUMMED["stack"], cgroup="a")
    rec["stacks"].append(rec["stacks"][0] | {"cgroup": "b"})
    assert [stack["not_summed"]["cgroup"]
            for stack in merge(recording(), rec)["stacks"]
            if "not_summed" in stack] == [[None, "a"], [None, "b"]]


def test_a_newer_sums_own_total_is_listed_once(merge):
    newer = merge(recording(), recording()) | {"new": 10}
    total = merge(newer, run_with(SUMMED["top"], new=10))
    assert total["not_summed"] == {"new": [10, None, 10]}
    assert "new" not in total


@pytest.mark.parametrize("odd", [3, {"a": 1}, {"a": [1, 2]}])
def test_a_malformed_not_summed_is_kept_too(merge, odd):
    rec = run_with(SUMMED["top"], not_summed=odd)
    assert merge(merge(rec, rec), rec)["not_summed"] == {
        "not_summed": [odd] * 3}


def test_a_sum_too_deep_to_read_is_not_written(save, tmp_path):
    path = save(with_raw_member("[" * 11 + "]" * 11))
    assert "[" * 11 in export("json", path)
    assert_refused(run("merge", "-o", tmp_path / "sum", path), 1, "nested")
    assert not (tmp_path / "sum").exists()
