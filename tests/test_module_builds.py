# SPDX-License-Identifier: GPL-2.0-only
"""The module, with compilers and options that Debian's kernels do not use."""
import re
import shutil
import subprocess

import pytest

from harness import ROOT
from other_kernels import CLANG, OUR_ALLOCATORS

pytestmark = pytest.mark.thorough

PROBED_IN_EVERY_ENGINE = {
    f"{allocator}_{call}" for allocator in OUR_ALLOCATORS
    for call in ("alloc_iova", "alloc_iova_fast", "free_iova")}
PROBED_IN_CORE = {"quickly_probed_idle", "slowly_probed_idle",
                  "return_argument"}
PROBED_IN_CARRIED = {
    "alloc_iova", "alloc_iova_fast", "free_iova", "mas_wr_exact_fit",
    "mas_wr_append", "mas_wr_slot_store", "mas_wr_node_store", "mas_wr_split",
    "mas_wr_rebalance", "mas_wr_spanning_store", "mas_store_root",
    "mas_new_root"}


def output_of(*command):
    return subprocess.check_output(command, text=True).strip()


def latest_engine():
    """The name of the newest default engine, and its source/ folder."""
    return output_of("bash", "-c", """
        . "$0/scripts/lib/common.sh"
        . "$0/scripts/lib/modules.sh"
        read -r _ name <<<"$(default_engines)"
        engine_source "$name"
        printf '%s\\n' "$name" "$REPLY"
        """, ROOT).splitlines()


def make(folder, series, compiler, *arguments):
    shutil.copytree(ROOT / "kmod", folder / "kmod")
    shutil.copy(ROOT / "kmod/Kbuild", folder)
    tree = output_of(ROOT / "tests/tools/prepare-tree", series, compiler)
    result = subprocess.run(
        ["env", "-u", "MAKEFLAGS", "make", "-k", "-C", f"{tree}/source",
         f"O={tree}", f"M={folder}", f"CC={compiler}", "KCFLAGS=-Werror",
         *arguments],
        capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("series, compiler", [
    ("6.12", "gcc"), ("latest", "gcc"), ("latest", CLANG)])
def test_the_core_compiles_with_few_options(tmp_path, series, compiler):
    make(tmp_path, series, compiler, "maplescope.o")
    assert "ms_run_workers" in output_of("nm", tmp_path / "maplescope.o")


def test_an_engine_compiles_with_few_options(tmp_path):
    name, source = latest_engine()
    shutil.copytree(source, tmp_path / "source")
    module = f"maplescope_{name}.o"
    make(tmp_path, "latest", "gcc", f"ENGINE={name}", module)
    assert f"{name}__alloc_iova" in output_of("nm", tmp_path / module)


def check_probed_functions(folder, names):
    """Each is out of line, and has the arguments and result that C gave it."""
    code = "".join(file.read_text() for file in folder.glob("kmod/*/*.ll"))
    for name in names:
        symbol = rf"@(?:kernel__|v\d+_\d+__)?{name}\("
        definition, = re.findall(rf"^define [^@]*{symbol}.*?^}}", code,
                                 re.M | re.S)
        # This convention means that clang felt free to change the signature.
        assert "fastcc" not in definition.splitlines()[0]
        calls = re.findall(rf"call .*{symbol}.*", code)
        for line in calls + re.findall(r"^ +ret .*", definition, re.M):
            assert not re.search(r"\b(undef|poison)\b", line), name


def test_clang_keeps_what_probes_read_in_the_core(tmp_path):
    make(tmp_path, "latest", CLANG, "kmod/core/timing.ll",
         "kmod/core/faults.ll",
         *(f"kmod/iova/{allocator}.ll" for allocator in OUR_ALLOCATORS))
    check_probed_functions(tmp_path, PROBED_IN_CORE | PROBED_IN_EVERY_ENGINE)


def test_clang_keeps_what_probes_read_in_an_engine(tmp_path):
    name, source = latest_engine()
    shutil.copytree(source, tmp_path / "source")
    make(tmp_path, "latest", CLANG, f"ENGINE={name}", "kmod/carried/tree.ll",
         "kmod/carried/iova.ll", "kmod/iova/rbtree.ll")
    check_probed_functions(tmp_path, PROBED_IN_CARRIED)
