# SPDX-License-Identifier: GPL-2.0-only
"""Makes an engine with faults that a module parameter switches on."""
import re
import shutil

from harness import CACHE, latest_series, run

PARAMETER = "/sys/module/maplescope_sabotaged/parameters/fault"

DECLARATION = """
#ifdef MS_CHECKED
#define fault 0
#else
static int fault;
module_param(fault, int, 0644);
#endif
"""

NO_RCU_GUARD = 1


def edit(source, function, pattern, replacement):
    """Substitutes within one function's body."""
    body = re.search(rf"^[a-z][^;{{}}]*?\b{function}\([^;{{}}]*\{{.*?^\}}",
                     source, re.M | re.S)
    edited, count = re.subn(pattern, replacement, body[0])
    assert count, f"{function} has no {pattern}"
    return source[:body.start()] + edited + source[body.end():]


def sabotage(source):
    for function in ("mas_wr_store_type", "mas_wr_slot_store"):
        source = edit(source, function, r"mt_in_rcu\([^)]*\)",
                      rf"(fault != {NO_RCU_GUARD} && \g<0>)")
    return DECLARATION + source


def carry_test_engines(folder, env):
    def carry(*args):
        result = run("carry", "--kernel", "latest", *args, env=env)
        assert result.returncode == 0, result.stderr

    carry("--source", "latest", "--name", "plain", "--without",
          "middle-append", "--without", "two-pivots")
    tree = folder / "sabotaged-tree"
    shutil.copytree(CACHE / "sources" / latest_series(), tree)
    file = tree / "lib" / "maple_tree.c"
    file.write_text(sabotage(file.read_text()))
    carry("--source", tree, "--name", "sabotaged")
