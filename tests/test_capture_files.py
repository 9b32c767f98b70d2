# SPDX-License-Identifier: GPL-2.0-only
"""Captures as people save, cut and type them."""
import gzip
import lzma

import pytest

from harness import FIXTURE, assert_refused, run
from replays import CAPTURE_FIXTURE, Table, ascending, replay, write_capture

CLEAN = CAPTURE_FIXTURE.read_bytes()


def replay_file(path):
    return run("replay", path, "--source", "latest")


def test_every_way_of_saving_it_gives_the_same_figures(tmp_path):
    forms = {
        "clean": CLEAN,
        "windows": b"\xef\xbb\xbf" + CLEAN.replace(b"\n", b"\r\n"),
        "spaced": b"\n\n" + CLEAN.replace(b" ", b" \t ").replace(
            b"\n", b"  \n\t") + b"# the end",
        "capitals": CLEAN.upper().rstrip(),
        "gzip": gzip.compress(CLEAN),
        "xz": lzma.compress(CLEAN),
    }
    for name, content in forms.items():
        (tmp_path / name).write_bytes(content)
    table = replay(*(tmp_path / name for name in forms), "--source", "latest")
    figures = []
    for name in forms:
        part = Table("")
        part.rows = table.select(capture=str(tmp_path / name))
        figures.append(part.without_times())
    assert ("store", "all", "all", "count", "21", "") in figures[0]
    assert all(each == figures[0] for each in figures)


def test_it_may_come_through_a_pipe():
    result = run("replay", "-", "--source", "latest", "--runs", 3, "--full",
                 input=CLEAN.decode())
    assert "has 21 stores" in " ".join(result.stdout.split())


@pytest.mark.parametrize("line, cause", [
    ("store 1 0 1", "no event 'store'"),
    ("set 2 0 1", "no tree 2"),
    ("copy 2 3", "no tree 3"),
    ("new 1 vma", "a tree 1 already"),
    ("new 0 vma", "the tree, 0, is not from 1"),
    ("new 2", "kind is missing"),
    ("set 1 0x1000", "the size is missing"),
    ("set 1 0x1000 0", "the size, 0, is not from 1"),
    ("set 1 7f12a000 4096", "'7f12a000', is not a number"),
    ("set 1 00400000 4096", "its base is unclear"),
    ("set 1 0x1000-0x2000", "is not a number"),
    ("set 1 -1 1", "is not a number"),
    ("set 1 0x 1", "is not a number"),
    ("set 1 0x10000000000000000 1", "is not from 0"),
    ("set 1 0xffffffffffffffff 2", "runs past the last index"),
    ("set 1 0 1 spilt", "no path 'spilt'"),
    ("set 1 0 1 split now", "'now' is one word too many"),
    ("set 1 0 1\rset 1 1 1", "carriage return"),
    ("\x1b[2Jset 1 0 1", r"'\x1b[2Jset'"),
    ("end soon", "no ending 'soon'"),
])
def test_a_bad_line_is_named_with_its_cause(tmp_path, line, cause):
    path = write_capture(tmp_path / "bad", [*ascending(3), line, "set 1 0 1"])
    assert_refused(replay_file(path), 1, f"{path}, line 6: ", cause)


@pytest.mark.parametrize("content, cause", [
    (b"", "is empty"),
    (b"new 1 vma\nend\n", "line 1: it does not start with"),
    (b"maplescope capture 2\nend\n", "use a newer maplescope"),
    (b"maplescope capture 1\nnew 1 vma\nend\n", "has no store"),
    (CLEAN + CLEAN, "there is more after the 'end' of line 41"),
    (CLEAN.decode().encode("utf-16"), "line 1: it has a NUL byte"),
    (FIXTURE.read_bytes(), "looks like a recording"),
    (b"".join(CLEAN.splitlines(True)[:9]), "line 9: it is cut short"),
    (lzma.compress(CLEAN)[:-30], "cut short or damaged"),
], ids=range(9))
def test_a_bad_file_is_refused(tmp_path, content, cause):
    (tmp_path / "bad").write_bytes(content)
    assert_refused(replay_file(tmp_path / "bad"), 1, cause)


def test_no_cut_within_a_line_passes_for_a_whole_file(tmp_path):
    start = CLEAN.index(b"set 1 0x1e000")
    for end in range(start + 1, CLEAN.index(b"\n", start) + 1):
        (tmp_path / "cut").write_bytes(CLEAN[:end])
        assert_refused(replay_file(tmp_path / "cut"), 1,
                       "line 21: it is cut short")


def test_a_bad_file_cannot_tell_a_bisection_anything(tmp_path):
    assert_refused(run("replay", tmp_path / "none", "--source", "latest",
                       "--source", "latest", "--fail-above", "5%"),
                   125, "cannot read")
