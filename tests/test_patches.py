# SPDX-License-Identifier: GPL-2.0-only
"""The forms in which `carry` takes a series. A stand-in builds the engine."""
import base64
import os
import subprocess

import pytest

from harness import ROOT, run
from stand_ins import write_build_folder

PATHS = ["append", "slot_store", "node_store", "spanning_store", "bnode",
         "store_entry"]
FILES = {
    "lib/maple_tree.c": "#include <linux/slab.h>\n" + "".join(
        f"static void {name}(void);\n" for name in
        ["mas_store_root", "mas_new_root", *(f"mas_wr_{p}" for p in PATHS)]),
    "include/linux/maple_tree.h": "enum store_type {\n};\n",
    "lib/test_maple_tree.c": "", "drivers/iommu/iova.c": "",
    "include/linux/iova.h": "", "mm/vma.c": "", "tools/my test.c": "",
}
# The files that each commit adds a line to
SERIES = [["lib/maple_tree.c", "mm/vma.c"], ["tools/my test.c"],
          ["lib/maple_tree.c"]]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Has the tree, linux/, and the series for it, "my series"."""
    folder = tmp_path_factory.mktemp("patches")
    tree = folder / "linux"

    def git(*args):
        subprocess.run(["git", "-c", "user.name=A", "-c", "user.email=a@b",
                        *args], cwd=tree, check=True, capture_output=True,
                       env={**os.environ, "GIT_CONFIG_GLOBAL": os.devnull})

    for name, text in FILES.items():
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).write_text(text)
    git("init")
    git("add", ".")
    git("commit", "-m", "base")
    for number, names in enumerate(SERIES, 1):
        for name in names:
            with open(tree / name, "a") as file:
                file.write(f"/* step {number} */\n")
        git("commit", "-am", f"step {number}")
    # The interdiff puts a diff in the cover letter.
    git("format-patch", "-v2", "--cover-letter", "--interdiff=HEAD~", "-3",
        "-o", "../my series")
    git("checkout", "HEAD~3")
    mails = [path.read_text() for path in sorted(folder.glob("my series/*"))]
    reply = mails[1].replace("Subject: ", "Subject: Re: ")
    (folder / "thread.mbox").write_text("".join([*mails, reply]))
    (folder / "base64.mbox").write_text("".join(map(in_base64, mails)))
    write_build_folder(folder / "build")
    return folder


def in_base64(mail):
    head, body = mail.split("\n\n", 1)
    return (f"{head}\nContent-Transfer-Encoding: base64\n\n"
            f"{base64.encodebytes(body.encode()).decode()}\n")


@pytest.fixture
def env(tmp_path):
    return {**os.environ, "MAPLESCOPE_CACHE": str(tmp_path),
            "MAPLESCOPE_ENGINES": str(tmp_path / "engines")}


@pytest.fixture
def carry(folder, env):
    return lambda *patches, kernel="build": run(
        "carry", "--source", "linux", "--patch", *patches, "--name", "mine",
        "--kernel", kernel, cwd=folder, env=env)


def patch(folder, number):
    path, = folder.glob(f"my series/v2-{number:04}-*")
    return path


def assert_whole_series(result, tmp_path):
    assert result.returncode == 0, result.stderr
    assert (tmp_path / "engines/mine/maple_tree.c").read_text().endswith(
        ";\n/* step 1 */\n/* step 3 */\n")
    assert "skipping the cover letter" in result.stderr
    assert [line.split("left out: ")[1] for line in result.stderr.splitlines()
            if "left out" in line] == ["mm/vma.c", "tools/my test.c"]


@pytest.mark.parametrize("form", [
    "my series", "my series/", "my series/*.patch", "thread.mbox",
    "base64.mbox"])
def test_a_series_in_one_word(carry, tmp_path, form):
    assert_whole_series(carry(form), tmp_path)


def test_a_series_that_the_shell_expanded(carry, folder, tmp_path):
    assert_whole_series(carry(*sorted(folder.glob("my series/*"))), tmp_path)


def test_a_series_through_make(folder, env, tmp_path):
    (tmp_path / "v2").symlink_to(folder / "my series")
    assert_whole_series(subprocess.run(
        ["make", "-C", ROOT, "-o", "setup", "engine", "MAKE=true", "NAME=mine",
         f"SOURCE={folder}/linux", f"KERNEL={folder}/build",
         f"PATCH={tmp_path}/v2/*.patch"],
        env=env, text=True, capture_output=True), tmp_path)


def test_the_other_files_of_a_patch_are_named(carry, folder):
    result = carry(patch(folder, 1))
    assert result.returncode == 0
    assert "left out: mm/vma.c\n" in result.stderr


def test_a_series_that_would_not_do_what_it_says(carry, folder, tmp_path):
    (tmp_path / "deep").write_text(
        patch(folder, 3).read_text().replace("/lib/", "/linux/lib/"))
    for patches, cause in [
            ([patch(folder, 2)], "changes none of the carried files"),
            ([patch(folder, 1), tmp_path / "deep"], "linux/lib/maple_tree.c"),
            ([patch(folder, 1), "linux/lib/maple_tree.c"], "does not apply"),
            (["my series/*.diff"], "cannot read the patch my series/*.diff"),
            (["linux/mm"], "holds no patches")]:
        result = carry(*patches)
        assert result.returncode == 1
        assert cause in result.stderr.splitlines()[-1]
    assert not (tmp_path / "engines/mine").exists()


def test_a_word_after_another_option_is_no_patch():
    result = run("carry", "--patch", "a", "--source", "b", "c", "--name", "d")
    assert result.returncode == 2 and "argument 'c'" in result.stderr


def test_a_rebuilt_kernel_gets_new_modules(carry, folder, tmp_path):
    def modules():
        result = carry(patch(folder, 1), kernel=tmp_path / "build")
        return result.stdout.splitlines(), "building" in result.stderr

    write_build_folder(tmp_path / "build", "first")
    first, _ = modules()
    assert modules() == (first, False)
    write_build_folder(tmp_path / "build", "second")
    assert [open(path).read().split()[-1] for path in modules()[0]] == [
        "second", "second"]


def test_rebuilt_drivers_are_copied_again(carry, folder, tmp_path):
    build = write_build_folder(tmp_path / "build")
    for text in ("first", "first", "second"):
        (build / "virtio_blk.ko").write_text(text)
        assert carry(patch(folder, 1), kernel=build).returncode == 0
    assert len(list(tmp_path.glob("kernels/*/release"))) == 2
