# SPDX-License-Identifier: GPL-2.0-only
"""Reading and writing recordings."""
import json
import os
import subprocess

import pytest

from harness import FIXTURE, Recording, assert_refused, run


def busiest(recording):
    return max(recording["series"], key=lambda series: series.get("timed", 0))


@pytest.mark.parametrize("suffix", ["", "-details", "-sampled", "-profile"])
def test_version_1_opens_whole(suffix):
    file = FIXTURE.with_stem(FIXTURE.stem + suffix)
    exported = run("export", "--format", "json", file).stdout
    assert json.loads(exported) == json.loads(file.read_text())


def test_csv_figures_follow_from_the_buckets():
    recording = Recording(FIXTURE)
    for row, series in zip(recording.rows, recording.json["series"],
                           strict=True):
        assert row["count"] == str(series.get("count", ""))
        lows = [low for low, count in series.get("buckets", [])
                for _ in range(count)]
        for percent in (50, 90, 99):
            cell = row[f"p{percent}_ns"]
            if not lows:
                assert cell == ""
                continue
            low = lows[-(-len(lows) * percent // 100) - 1]
            assert low <= int(cell) <= low * 33 / 32


@pytest.mark.parametrize("resave", [
    lambda text: "\ufeff" + text,
    lambda text: text.replace("\n", "\r\n"),
    lambda text: json.dumps(json.loads(text), sort_keys=True, indent=4),
    lambda text: json.dumps({**json.loads(text), "added later": [1]}),
])
def test_an_editors_copy_reads_the_same(tmp_path, resave):
    copy = tmp_path / "copy.json"
    copy.write_bytes(resave(FIXTURE.read_text()).encode())
    assert run("report", copy).stdout == run("report", FIXTURE).stdout != ""


def test_standard_input():
    assert (run("report", "-", input=FIXTURE.read_text()).stdout
            == run("report", FIXTURE).stdout)


def compressed(program, content):
    return subprocess.check_output([program], input=content)


@pytest.mark.parametrize("program", ["gzip", "xz", "zstd"])
def test_a_compressed_recording_reads_the_same(tmp_path, program):
    packed = compressed(program, b"\xef\xbb\xbf" + FIXTURE.read_bytes())
    (tmp_path / "any name").write_bytes(packed)
    expected = run("report", FIXTURE, text=False).stdout
    for path in (tmp_path / "any name", "-"):
        # With no PATH, no other program can be doing the work.
        assert expected == run("report", path, input=packed, text=False,
                               env={"PATH": ""}, check=True).stdout
    (tmp_path / "half").write_bytes(packed[:len(packed) // 2])
    assert_refused(run("report", tmp_path / "half"), 1, "cut short")


def longest_line(text):
    return max(map(len, text.encode().splitlines()))


def test_a_real_recording_has_lines_that_survive_a_mail(real):
    assert longest_line(real.read_text()) < 900


@pytest.mark.parametrize("text", [
    "echo a, b; " * 180, '"\\' * 1000, "a" + "\U0001f341" * 500, "x" * 798],
    ids=["words", "quotes", "wide", "just fits"])
def test_long_text_survives_a_mail_and_comes_back_whole(tmp_path, text):
    original = {**json.loads(FIXTURE.read_text()), "command": text,
                "target": text + "2", "notes": [text]}
    (tmp_path / "original").write_text(json.dumps(original))
    saved = run("export", "--format", "json", tmp_path / "original").stdout
    assert longest_line(saved) < 900
    assert run("report", "-", input=saved, check=True).stdout == run(
        "report", tmp_path / "original").stdout
    # As docs/format.md tells other readers to
    saved = json.loads(saved)
    assert saved["command"].startswith(text[:40])
    assert text == "".join(saved["long_texts"].get(saved["command"],
                                                   saved["command"]))


@pytest.mark.parametrize("content, phrase", [
    (b"", "empty"),
    (FIXTURE.read_bytes()[:-40], "cut short"),
    (FIXTURE.read_text().encode("utf-16"), "UTF-16"),
    (b"path,count\n", "not valid JSON"),
    (b"[1]", "not a recording"),
    (b"[" * 100000, "nested"),
], ids=range(6))
def test_what_is_not_a_recording(tmp_path, content, phrase):
    (tmp_path / "bad").write_bytes(content)
    assert_refused(run("report", tmp_path / "bad"), 1, phrase)


@pytest.mark.parametrize("damage, phrase", [
    (lambda r: r.update(version=99), "newer maplescope"),
    (lambda r: r.update(clock="sundial"), "sundial"),
    (lambda r: r.pop("kernel"), "'release' is missing"),
    (lambda r: r["series"].append(busiest(r)), "repeats"),
    (lambda r: busiest(r).update(count=-1), "'count'"),
    (lambda r: busiest(r).update(count=1), "more than 'count'"),
    (lambda r: busiest(r).update(sum_ns=1), "contradicts"),
    (lambda r: busiest(r)["buckets"].pop(), "add up"),
    (lambda r: busiest(r)["buckets"].reverse(), "misplaced"),
])
def test_damage_is_named(tmp_path, damage, phrase):
    recording = json.loads(FIXTURE.read_text())
    damage(recording)
    (tmp_path / "bad").write_text(json.dumps(recording))
    assert_refused(run("export", "--format", "csv", tmp_path / "bad"), 1,
                   phrase)


def test_one_bad_file_does_not_hide_the_others():
    result = run("report", "/no/such", FIXTURE)
    assert_refused(result, 1, "/no/such")
    assert "node_store" in result.stdout


def test_a_link_is_not_followed(tmp_path):
    (tmp_path / "precious").write_text("mine")
    os.symlink("precious", tmp_path / "out")
    assert_refused(run("export", "--format", "csv", "-o", tmp_path / "out",
                       FIXTURE), 1, "symbolic link")
    assert (tmp_path / "precious").read_text() == "mine"
