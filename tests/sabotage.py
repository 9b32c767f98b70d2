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
int fault;
module_param(fault, int, 0644);
#endif
"""

(NO_RCU_GUARD, MARKER_ALLOCATES, FAILURE_WRITES, SEARCH_PADS, MAY_SLEEP, WARNS,
 SLOW_NODE_STORE, NO_SLOT_STORE, STALE_OFFSET, NO_PUSH,
 LEAKS, SKIPS_LAST_SLOT_OF_LEAF, SKIPS_LAST_SLOT_OF_FULL_NODE,
 SKIPS_FIRST_SLOT_OF_LEAF, UNDERSTATES_GAPS, NO_IOVA_RETRY) = range(1, 17)

PLANTED_INSTRUCTIONS = 17

# In this function, this code goes before what matches this pattern.
INSERTIONS = [
    ("mas_prealloc_calc", r"mas->node_request = ret",
     f"ret += fault == {MARKER_ALLOCATES} && mas->store_type == wr_exact_fit"
     " && mas->offset == 9 && mas_mt_height(mas) > 2;"),
    ("mas_preallocate", r"if \(mas_is_err",
     f"if (fault == {FAILURE_WRITES} && mas_is_err(mas) &&"
     " mas->store_type == wr_rebalance)"
     " wr_mas.slots[mas->offset] = xa_mk_value(7);"
     f"WARN_ON_ONCE(fault == {WARNS} && mas_is_err(mas));"),
    ("mas_empty_area_rev", r"if \(min > max",
     f"size += fault == {SEARCH_PADS};"),
    ("mas_empty_area_rev", r"return 0;\s*\}\Z",
     f"mas->offset += fault == {STALE_OFFSET} && mas->offset < mas->end;"),
    ("mas_rev_awalk", r"if \(gap\) \{",
     f"if (fault == {SKIPS_LAST_SLOT_OF_LEAF} && !gaps && max == mas->max)"
     " gap = 0;"
     f"if (fault == {SKIPS_LAST_SLOT_OF_FULL_NODE} &&"
     " offset == mt_slots[type] - 1) gap = 0;"
     f"if (fault == {SKIPS_FIRST_SLOT_OF_LEAF} && !gaps && !offset) gap = 0;"),
    ("mas_leaf_max_gap", r"mn = mas_mn",
     f"if (fault == {UNDERSTATES_GAPS}) return 1;"),
    ("mas_preallocate", r"mas_alloc_nodes",
     f"if (fault == {MAY_SLEEP} && !entry) gfp = GFP_KERNEL;"),
    # A full node is halved, even if its sibling has room.
    ("split_data", r"push_data_sib",
     f"if (fault == {NO_PUSH}) sib->end = 0; else "),
    # Only in the count, so that the cache can still be destroyed.
    ("mas_root_expand", r"node = mas_pop_node",
     f"if (fault == {LEAKS}) this_cpu_dec(ms_nodes_freed);"),
    ("mas_wr_node_store", r"mas_update_gap",
     f"if (fault == {SLOW_NODE_STORE})"
     f' asm volatile(".rept {PLANTED_INSTRUCTIONS}; nop; .endr");'),
]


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
    for function, pattern, code in INSERTIONS:
        source = edit(source, function, pattern, code + r"\g<0>")
    source = edit(source, "mas_wr_store_type", "return wr_slot_store",
                  f"return fault == {NO_SLOT_STORE} ? wr_node_store :"
                  " wr_slot_store")
    return DECLARATION + source


def sabotage_iova(source):
    return "extern int fault;\n" + edit(
        source, "__alloc_and_insert_iova_range", "goto retry",
        rf"if (fault != {NO_IOVA_RETRY}) \g<0>")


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
    file = tree / "drivers" / "iommu" / "iova.c"
    file.write_text(sabotage_iova(file.read_text()))
    carry("--source", tree, "--name", "sabotaged")
