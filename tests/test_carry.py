# SPDX-License-Identifier: GPL-2.0-only
"""What `carry` makes of sources and patches."""
import difflib
import os
import shutil

import pytest

from harness import CACHE, assert_refused, run


@pytest.fixture
def carry(tmp_path):
    env = {**os.environ, "MAPLESCOPE_ENGINES": str(tmp_path / "engines")}
    return lambda *args: run("carry", "--kernel", "6.12", *args, env=env)


@pytest.fixture
def tree(carry, tmp_path):
    carry("--source", "6.12", "--patch", os.devnull, "--name", "fetch")
    return shutil.copytree(CACHE / "sources" / "6.12", tmp_path / "a tree")


def patch_adding(line, tree, path):
    old = (tree / "lib/maple_tree.c").read_text().splitlines(True)
    path.write_text("".join(difflib.unified_diff(
        old, [*old, line], "a/lib/maple_tree.c", "b/lib/maple_tree.c")))
    return path


def test_a_patch_reaches_the_compiler_and_not_the_tree(carry, tree, tmp_path):
    before = (tree / "lib/maple_tree.c").read_text()
    patch = patch_adding("#error was applied\n", tree, tmp_path / "p")
    result = carry("--source", tree, "--patch", patch, "--name", "mine")
    assert result.returncode == 1
    assert f"maple_tree.c:{len(before.splitlines()) + 1}:" in result.stderr
    assert "engine mine does not build" in result.stderr
    assert (tree / "lib/maple_tree.c").read_text() == before
    assert not os.listdir(tmp_path / "engines")


def test_a_patch_for_another_tree(carry, tree, tmp_path):
    patch = patch_adding("\n", tree, tmp_path / "p")
    (tree / "lib/maple_tree.c").write_text("other\n")
    result = carry("--source", tree, "--patch", patch, "--name", "mine")
    assert result.returncode == 1 and "does not apply" in result.stderr


def test_a_missing_file_is_named(carry, tree):
    (tree / "drivers/iommu/iova.c").unlink()
    assert_refused(carry("--source", tree, "--name", "mine"), 1,
                   "drivers/iommu/iova.c")


@pytest.mark.parametrize("file, name", [
    ("lib/maple_tree.c", "mas_wr_append"),
    ("include/linux/maple_tree.h", "store_type")])
def test_a_missing_definition_is_named(carry, tree, file, name):
    (tree / file).write_text((tree / file).read_text().replace(name, "gone"))
    assert_refused(carry("--source", tree, "--name", "mine"), 1, name)


@pytest.mark.parametrize("name", ["kernel", "../up", "Big", "", "x" * 21])
def test_bad_names(carry, name):
    assert_refused(carry("--source", "6.12", "--name", name), 2, "named")


@pytest.mark.parametrize("command", [
    ["selftest"], ["bench", "tree-dup"], ["record", "--timing", "module"]])
def test_without_the_module(command):
    assert_refused(run(*command), 1, "not loaded", "vm --module")
