# SPDX-License-Identifier: GPL-2.0-only
"""`build --iova` changes iova.h, and one file of the module includes that.

test_iova_kernels.py boots such kernels, but only in `make test-all`.
"""
import subprocess

import pytest

from harness import ROOT
from other_kernels import OUR_ALLOCATORS


@pytest.mark.parametrize("allocator", OUR_ALLOCATORS)
def test_the_module_compiles_with_the_changed_header(tmp_path, allocator):
    result = subprocess.run(
        [ROOT / "tests/tools/compile-with-allocator", allocator],
        cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    headers_read = (tmp_path / "kmod/iova/.rbtree.o.cmd").read_text()
    assert f"linux/maplescope/{allocator}/types.h" in headers_read
