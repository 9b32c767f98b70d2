# SPDX-License-Identifier: GPL-2.0-only
"""Sources that go wrong in a replay, each at a store that is known."""
import pytest

from harness import run
from replays import (CAPTURE_FIXTURE, PAGE, Table, ascending, edited_source,
                     sources, with_code_in_each_store, write_capture)

# One source has them all. Each strikes at a store of 3 pages to its own index.
FAULTS = {
    "crash": "*(volatile int *)8 = 0;",
    "hang": "for (;;) barrier();",
    "warning": "WARN_ON(mas->last);",
    "store lost": "return;",
    "neighbour lost": "wr_mas->slots[1] = NULL;",
    "endless allocation": "for (;;) mt_alloc_one(GFP_KERNEL);",
    "leak": "mt_alloc_one(GFP_KERNEL);",
    "wrong gap": "mte_parent(mas->node)->ma64.gap[0] = 5;",
    "use after free": "struct maple_node *node = mt_alloc_one(GFP_KERNEL);"
                      "kfree(node); WRITE_ONCE(node->slot[3], NULL);",
}
STORES_BEFORE = 700
PLACE = f"at store {STORES_BEFORE + 1}, ", f"on line {STORES_BEFORE + 3} of "


def index_of(fault):
    return (1000 + 10 * list(FAULTS).index(fault)) * PAGE


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    return with_code_in_each_store(
        tmp_path_factory.mktemp("faults") / "faulty", "".join(
            f"if (mas->index == {index_of(fault)}) {{ {code} }}"
            for fault, code in FAULTS.items()))


def capture_for(folder, fault):
    """The stores that follow leave the faulty one's leaf alone."""
    return write_capture(folder / "c", [
        *ascending(STORES_BEFORE), f"set 1 {index_of(fault)} {3 * PAGE}",
        *[f"set 1 {300 * PAGE} {PAGE}"] * 2000])


def assert_reported(result, source, words):
    message = result.stderr.splitlines()[-1]
    assert result.returncode == 1
    for part in (f"in {source} ", words, *PLACE):
        assert part in message


@pytest.mark.parametrize("fault, words", [
    ("crash", "crashed (Segmentation fault)"),
    ("hang", "hung"),
    ("warning", "WARN_ON(mas->last) in mas_wr_store_entry()"),
    ("store lost", "contents that differ"),
    ("neighbour lost", "contents that differ"),
    ("endless allocation", "allocating nodes without end"),
])
def test_a_fault_is_reported_with_its_store(faulty, tmp_path, fault, words):
    result = run("replay", capture_for(tmp_path, fault),
                 *sources("latest", faulty), "--fail-above", "5%")
    assert_reported(result, faulty, words)
    assert not result.stdout


@pytest.mark.parametrize("fault, words, report", [
    ("wrong gap", "went wrong", "gap"),
    ("use after free", "stopped with the report above", "AddressSanitizer"),
])
def test_validation_finds_what_the_contents_hide(faulty, tmp_path, fault,
                                                 words, report):
    args = "replay", capture_for(tmp_path, fault), "--source", faulty
    assert run(*args, "--runs", 3).returncode == 0
    result = run(*args, "--validate")
    assert_reported(result, faulty, words)
    assert report in result.stderr


def test_a_sound_tree_passes_validation(faulty, tmp_path):
    result = run("replay", write_capture(tmp_path / "c", ascending(900)),
                 "--source", faulty, "--validate", "--runs", 3)
    assert (result.returncode, result.stderr) == (0, "")


def test_a_leak_is_counted(faulty, tmp_path):
    result = run("replay", capture_for(tmp_path, "leak"),
                 *sources("latest", faulty), "--runs", 3)
    assert "new: Warning: 1 node was leaked" in result.stdout


def test_a_csv_does_not_swallow_the_warnings(faulty, tmp_path):
    result = run("replay", capture_for(tmp_path, "leak"), CAPTURE_FIXTURE,
                 *sources("latest", faulty), "--runs", 3, "--format", "csv")
    for warning in ("faulty: 1 node was leaked", "lost 3 events",
                    "shape is approximate", "reached its size limit"):
        assert warning in result.stderr


def test_a_broken_read_does_not_pass_for_a_quick_one(tmp_path):
    broken = edited_source(tmp_path / "broken", "mas_empty_area_rev",
                           r"struct maple_enode \*last = mas->node;",
                           r"\g<0> return -EBUSY;")
    result = run("replay", write_capture(tmp_path / "c", ascending(100)),
                 *sources("latest", broken, "6.12"), "--runs", 3)
    assert result.returncode == 1
    assert ("a wrong answer from mas_empty_area_rev()) in a modelled read "
            "after store 100,") in result.stderr
    assert "new: Linux 6.12" in result.stdout


def test_the_other_sides_go_on(faulty, tmp_path):
    result = run("replay", capture_for(tmp_path, "crash"), "--format", "csv",
                 *sources("6.12", faulty, "latest"), "--runs", 3)
    assert_reported(result, faulty, "crashed")
    row = Table(result.stdout).row(op="store", tree="all", metric="count")
    assert str(faulty) not in row["new_source"]


def test_a_faulty_base_tells_a_bisection_nothing(faulty, tmp_path):
    result = run("replay", capture_for(tmp_path, "crash"),
                 *sources(faulty, "latest"), "--fail-above", "5%")
    assert result.returncode == 125 and "crashed" in result.stderr


def test_what_the_shim_lacks_is_named_and_can_be_added(tmp_path):
    source = with_code_in_each_store(tmp_path / "newer",
                                     "count_stores(NEW_COUNTER);")
    args = ("replay", write_capture(tmp_path / "c", ascending(3)),
            *sources("latest", source), "--runs", 3)
    result = run(*args, "--fail-above", "5%")
    assert result.returncode == 125
    assert "lib/maple_tree.c:" in result.stderr
    message = result.stderr.splitlines()[-1]
    assert "nothing defines NEW_COUNTER, count_stores" in message
    assert "--include" in message
    (tmp_path / "my shim.h").write_text("#define count_stores(counter)")
    result = run(*args, "--include", tmp_path / "my shim.h")
    assert result.returncode == 0, result.stderr
