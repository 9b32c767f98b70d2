# SPDX-License-Identifier: GPL-2.0-only
"""`build` and `ab --source` on Debian's sources. These take minutes."""
import csv
import os
import re
import subprocess
import textwrap

import pytest

from harness import CACHE, MAPLESCOPE, ROOT, Recording, latest_series, run
from other_kernels import BUILD_SECONDS, kernel_argument

pytestmark = [pytest.mark.thorough, pytest.mark.timeout(4 * BUILD_SECONDS)]

NOPS = 3000
# The functions that a commit adds a line to. Only one makes anything slower.
HISTORY = [
    ("mm/mlock.c", "mlock_folio", "/* A comment. */"),
    ("mm/mincore.c", "do_mincore", 'asm volatile("nop");'),
    ("mm/vma.c", "do_brk_flags", f'asm volatile(".fill {NOPS}, 1, 0x90");'),
    ("mm/mlock.c", "munlock_folio", "/* Another. */"),
    ("mm/mincore.c", "do_mincore", 'asm volatile("nop; nop");'),
]
PLANTED = 2


def git(tree, *args):
    return subprocess.check_output(
        ["git", "-c", "user.name=A", "-c", "user.email=a@b", *args], cwd=tree,
        text=True).strip()


def add_line(file, function, line):
    """At the function's start. The file is replaced, as it is a hard link."""
    text, count = re.subn(rf"^\w[^\n;]* {function}\([^;{{]*\)\n{{\n",
                          lambda start: f"{start[0]}\t{line}\n",
                          file.read_text(), flags=re.M)
    assert count == 1, f"{function}() has changed"
    file.unlink()
    file.write_text(text)


@pytest.fixture(scope="module")
def history():
    """A whole tree, where git follows mm/, and its commits in order."""
    kernel_argument("gcc")
    # Hard links need the cache's file system.
    tree = CACHE / "tree-to-bisect"
    subprocess.run(["rm", "-rf", tree], check=True)
    subprocess.run(["cp", "-al", CACHE / "unpacked" / latest_series(), tree],
                   check=True)
    git(tree, "init", "-q")
    git(tree, "add", "-f", "mm")
    git(tree, "commit", "-qm", "Start")
    for file, function, line in HISTORY:
        add_line(tree / file, function, line)
        git(tree, "commit", "-qam", f"Add a line to {function}()")
    yield tree, git(tree, "rev-list", "--reverse", "HEAD").split()
    subprocess.run(["rm", "-rf", tree], check=True)


def test_the_manuals_bisection_ends_at_the_planted_commit(history):
    tree, commits = history
    section = (ROOT / "docs/building.md").read_text().split("## git bisect")[1]
    recipe = textwrap.dedent(re.search(r"(^    .*\n)+", section, re.M)[0])
    recipe = recipe.replace("GOOD", commits[0]).replace("BAD", commits[-1])
    # The user's own kernels keep their names.
    recipe = re.sub(r"(--name|--kernel) ", r"\1 test-", recipe)
    result = subprocess.run(
        ["sh", "-ec", recipe], cwd=tree, text=True, stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env={**os.environ,
             "PATH": f"{MAPLESCOPE.parent}:{os.environ['PATH']}"})
    print(result.stdout)
    assert f"{commits[PLANTED + 1]} is the first bad commit" in result.stdout
    assert "from nothing" not in result.stdout
    assert run("cache", "--remove", "test-good",
               "test-candidate").returncode == 0


def test_ab_measures_a_patch_of_known_cost(history, tmp_path):
    tree, commits = history
    git(tree, "format-patch", "-1", commits[PLANTED + 1], "-o",
        tmp_path / "series")
    result = run("ab", "--source", "latest", "--patch", "series", "--icount",
                 "--runs", "1", "--format", "csv", "--", "maplescope", "bench",
                 "brk", cwd=tmp_path, timeout=BUILD_SECONDS)
    assert result.returncode == 0, result.stderr
    print(result.stderr, result.stdout)
    row, = [row for row in csv.DictReader(result.stdout.splitlines())
            if row["metric"] == "ops_per_s"]
    base, new = (1e9 / float(row[side]) for side in ("base", "new"))
    # Each operation grows the heap once.
    assert new - base == pytest.approx(NOPS, rel=0.02)


@pytest.mark.parametrize("series, options, source", [
    ("6.1", [], "tracepoint"), ("6.12", ["--module"], "module")])
def test_older_series_build_boot_and_are_counted(tmp_path, series, options,
                                                 source):
    name = f"test-{series}"
    run("build", "--source", series, "--name", name, check=True,
        timeout=BUILD_SECONDS)
    run("vm", "--kernel", name, *options, "--", "sh", "-ec", """
        for n in 300 600; do
            maplescope record -o $n.json -- maplescope bench brk --ops $n
        done""", cwd=tmp_path, check=True, timeout=BUILD_SECONDS,
        stdin=subprocess.DEVNULL)
    few, many = (Recording(tmp_path / f"{n}.json").total(
        tree="vma", source=source) for n in (300, 600))
    assert many - few == 3 * 300


def test_real_options_that_do_not_take(tmp_path):
    fragment = tmp_path / "mistaken.config"
    fragment.write_text("CONFIG_EXT4_FS_POSIX_ACL=y\nCONFIG_LOCKDEP=y\n"
                        "CONFIG_KASNA=y\nCONFIG_SMP=y\n")
    result = run("build", "--source", "latest", "--config", fragment,
                 "--name", "test-mistaken")
    workspace, = CACHE.glob("workspaces/*-mistaken")
    run("cache", "--remove", f"workspaces/{workspace.name}", check=True)
    assert result.returncode == 1
    acl, lockdep, typo = re.findall("did not take: (.*)", result.stderr)
    assert "depends on EXT4_FS" in acl and "selects it" in lockdep
    assert "no such option" in typo
