# SPDX-License-Identifier: GPL-2.0-only
"""When `ab` may add to earlier runs. A stand-in takes the guest's place."""
import os
import shutil
import signal
import subprocess

import pytest

from harness import FIXTURE, assert_refused
from stand_ins import (copy_maplescope, with_programs, write_image,
                       write_program)

# Its arguments are: maplescope record --untraced -o FILE -- COMMAND...
GUEST = f"""
echo >>boots
boot=$(wc -l <boots)
[[ $boot != "$FAILING_BOOT" ]] || exit 1
[[ $boot != "$CHANGING_BOOT" ]] || echo '# changed' >>work
cp '{FIXTURE}' "$5"
"${{@:7}}"
"""


@pytest.fixture
def ab(tmp_path):
    """Makes two runs on each of two kernels, with a copy of maplescope."""
    copy_maplescope(tmp_path, GUEST)
    write_image(tmp_path / "a", "1.0")
    write_image(tmp_path / "b", "2.0")
    for name in ("work", "bin/tool", "my data", "engines/mine/maple_tree.c"):
        write_program(tmp_path / name, "true")

    def start(*args, **settings):
        cache = {} if "--module" in args else {
            "MAPLESCOPE_CACHE": tmp_path / "cache"}
        return subprocess.run(
            ["env", "--default-signal=INT", "build/maplescope", "ab",
             "--kernel", "a", "--kernel", "b", "--runs", "2", *args],
            cwd=tmp_path, text=True, capture_output=True, timeout=600,
            start_new_session=True,
            env={**with_programs(tmp_path), **cache, **settings,
                 "MAPLESCOPE_ENGINES": tmp_path / "engines"})
    return start


def runs_in(folder):
    return len(list(folder.glob("*/run-*.json")))


@pytest.mark.parametrize("args, file, name", [
    (["--", "./work"], "work", "./work"),
    (["--", "tool"], "bin/tool", "bin/tool"),
    (["--", "cat", "my data"], "my data", "data"),
    (["--", "sh", "-c", "true; dd if=work"], "work", "work"),
    (["--", "true"], "build/maplescope", "maplescope itself"),
    (["--module", "--", "true"], "engines/mine/maple_tree.c", "engine mine"),
])
def test_runs_from_before_a_change_are_not_added_to(ab, tmp_path, args, file,
                                                    name):
    assert ab(*args, FAILING_BOOT="2").returncode == 1
    with open(tmp_path / file, "a") as changed:
        changed.write("# changed\n")

    assert_refused(ab("-o", "ab-1", *args), 1, "has changed", name)
    again = ab(*args)
    assert again.returncode == 0, again.stderr
    assert name in again.stderr.splitlines()[0]
    assert (runs_in(tmp_path / "ab-1"), runs_in(tmp_path / "ab-2")) == (1, 4)


def test_a_change_during_a_run_stops_it_until_undone(ab, tmp_path):
    original = (tmp_path / "work").read_text()
    result = ab("--", "sh", "work", CHANGING_BOOT="3")
    assert result.returncode == 1
    assert "changed meanwhile: work;" in result.stderr
    assert runs_in(tmp_path / "ab-1") == 2

    (tmp_path / "work").write_text(original)
    assert ab("--", "sh", "work").stderr.count("is already there") == 2
    assert runs_in(tmp_path / "ab-1") == 4


def test_what_the_workload_writes_is_no_change(ab, tmp_path):
    (tmp_path / "old").write_text("")
    args = ["--", "sh", "-c", "cat /proc/uptime >>old; echo >>new"]
    assert "old was written" in ab(*args, FAILING_BOOT="3").stderr
    assert ab(*args).stderr.count("is already there") == 2
    assert runs_in(tmp_path / "ab-1") == 4


def test_ctrl_c_as_a_short_command_ends_is_not_forgotten(ab, tmp_path):
    """bash carries on if the command that it was waiting for succeeds."""
    write_program(tmp_path / "bin/mv", f"""
        [[ $1 != */log ]] || {{ trap '' INT; kill -INT 0; }}
        exec {shutil.which("mv")} "$@" """)
    assert ab("--", "true").returncode == -signal.SIGINT
    assert (tmp_path / "boots").read_text() == "\n"
    assert not [name for name in os.listdir(tmp_path) if name[0] == "."]


def test_full_is_passed_on_and_is_no_reason_to_start_again(ab):
    assert ab("--", "true", FAILING_BOOT="3").returncode == 1
    full = ab("--full", "--", "true")
    assert full.stderr.count("is already there") == 2
    assert "\nmedians " in full.stdout and "Not shown" not in full.stdout
    assert "Not shown" in ab("--", "true").stdout


def test_a_count_is_taken_as_it_was_typed(ab, tmp_path):
    result = ab("--runs", "1,000", "--", "true", FAILING_BOOT="2")
    assert "run 1 of 1000 on b" in result.stderr
    assert runs_in(tmp_path / "ab-1") == 1


@pytest.mark.parametrize("other", [
    ["a\nb c"], ["a\nb", "c", ""], ["a", "b", "c"], [r"a\x0ab", "c"]])
def test_only_the_very_same_words_carry_on(ab, other):
    start, words = ["-o", "out", "--", "true"], ["a\nb", "c"]
    assert ab(*start, *words, FAILING_BOOT="2").returncode == 1
    assert_refused(ab(*start, *other), 1, "something other than runs")
    assert ab(*start, *words).stderr.count("is already there") == 1


def test_a_folder_of_an_older_version_is_refused_and_kept(ab, tmp_path):
    assert ab("--", "true", FAILING_BOOT="2").returncode == 1
    plan = tmp_path / "ab-1/plan"
    kernels = plan.read_text().splitlines(keepends=True)[:2]
    plan.write_text("".join(kernels) + "'' true \n")

    def content():
        return {path: path.read_bytes()
                for path in plan.parent.rglob("*") if path.is_file()}

    before = content()
    assert_refused(ab("-o", "ab-1", "--", "true"), 1,
                   "something other than runs")
    assert ab("--", "true").returncode == 0
    assert content() == before


def test_a_large_file_is_known_by_its_size_and_time(ab, tmp_path):
    subprocess.run(["truncate", "-s", "65M", tmp_path / "big"], check=True)
    args = ["-o", "out", "--", "true", "big"]
    assert ab(*args).returncode == 0
    status = (tmp_path / "big").stat()
    with open(tmp_path / "big", "r+") as big:
        big.write("unseen")
    os.utime(tmp_path / "big", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert ab(*args).stderr.count("is already there") == 4
    os.truncate(tmp_path / "big", status.st_size + 1)
    os.utime(tmp_path / "big", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert_refused(ab(*args), 1, "in ./out: big;")
    os.truncate(tmp_path / "big", status.st_size)
    os.utime(tmp_path / "big", (1, 1))
    assert_refused(ab(*args), 1, "in ./out: big;")


def test_a_failed_run_shows_its_last_lines_and_is_no_regression(ab):
    result = ab("--fail-above", "5%", "--", "sh", "-c",
                r"seq 40; printf 'a\033\t\302\233\r\n' >&2; exit 3")
    assert result.returncode == 125
    assert [line for line in result.stderr.splitlines()
            if not line.startswith("maplescope: ")] == [
        *map(str, range(17, 41)), "a?\t\\xc2\\x9b"]
    assert_refused(ab("--fail-above", "5%", "--kernel", "none", "--", "true"),
                   125, "no kernel 'none'")


def test_options_are_neither_inherited_nor_passed_on(ab, tmp_path):
    write_program(tmp_path / "scripts/vm", f"""
        . scripts/lib/common.sh
        echo "[$OPTION_ICOUNT] $OPTION_KERNEL $(env | grep -c ^OPTION_)" >>seen
        cp '{FIXTURE}' "$5" """)
    assert ab("--", "true", OPTION_ICOUNT="yes", OPTION_KERNEL="c",
              OPTION_MODULE="yes").returncode == 0
    assert (tmp_path / "seen").read_text().splitlines() == [
        f"[] {kernel} 0" for kernel in "abba"]
    assert "engine" not in (tmp_path / "ab-1/inputs").read_text()
