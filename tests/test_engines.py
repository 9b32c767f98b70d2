# SPDX-License-Identifier: GPL-2.0-only
"""The module and its engines, in guests."""
import re

import pytest

from guests import (FOR_MODULE, MODULE_ON_LATEST, MODULE_ON_OLDEST,
                    ONLY_LATEST, default_engines, in_guest)
from harness import figures
from sabotage import NO_RCU_GUARD, PARAMETER

PATHS = ["exact_fit", "append", "slot_store", "node_store", "split",
         "rebalance", "spanning", "store_root", "new_root"]
CASES = {"append_start": ("append", "start"), "append": ("append", "middle"),
         "append_end": ("append", "end"),
         "slot_store": ("slot_store", "one pivot"),
         "two_pivots": ("slot_store", "two pivots"),
         "split": ("split", "height 3")}

EVERY_PATH = f"""
maplescope record --probe $probe -o r.json -- bash -ec '
    for path in {" ".join({**dict.fromkeys(PATHS), **CASES})}; do
        maplescope bench tree-store --path $path --ops 300 >$path.out
    done
    maplescope bench tree-dup --ops 3 >dup.out
    maplescope bench tree-brk --rcu --ops 100 >brk.out
    maplescope bench tree-random --entries 20 --ops 1000 >random.out
    maplescope bench iova-map --ops 700 >/dev/null' >report
"""


def cases_of(recording, engine, path):
    series, = [series for series in recording.json["series"]
               if (series["engine"], series["path"]) == (engine, path)
               and series["tree"] == "other"]
    return {case["name"]: case["count"] for case in series["cases"]}


@pytest.mark.parametrize("probe", ["auto", "fentry", "kprobe"])
@pytest.mark.other_kernels
@pytest.mark.arm64
@in_guest(EVERY_PATH, boot="module", **FOR_MODULE)
def test_probes_count_what_the_workloads_did(job, probe):
    recording = job.recording("r.json")
    runs = {out.stem: figures(out.read_text())
            for out in job.folder.glob("*.out")}
    for engine in default_engines():
        for path in PATHS:
            row = recording.row(engine=engine, path=path)
            assert runs[path][engine][path] >= 300
            assert int(row["count"]) == sum(
                run[engine].get(path, 0) for run in runs.values())
            assert row["timed"] == row["count"]
            assert row["source"] == probe.replace("auto", "hook")
        for path, case in CASES.values():
            assert cases_of(recording, engine, path)[case] >= 300
        assert recording.total("timed", engine=engine, op="alloc_iova",
                               tree="rbtree") == 700
        done = {name: sum(run[engine].get(path, 0) for path in PATHS)
                for name, run in runs.items()}
        assert (done["dup"], done["brk"], done["random"]) == (
            135 + 3 * 135, 30 + 300, 20 + 1000)
    old, new = (recording.row(engine=engine, path="split")["function"]
                for engine in default_engines())
    assert (old, new) == ("mas_wr_bnode", "mas_wr_split")
    assert recording.row(tree="vma", path="split")["source"] == "module"
    assert not recording.losses
    assert max(map(len, job.text("report").splitlines())) <= 80


@pytest.mark.other_kernels
@in_guest("maplescope selftest 'tree_*' 'rcu_*' >ktap",
          boot="module", **MODULE_ON_LATEST)
def test_the_trees_pass_our_self_tests(job):
    lines = job.text("ktap").splitlines()
    assert lines[:2] == ["KTAP version 1", "1..3"]
    assert len([line for line in lines if line.startswith("  ok")]) == 9
    assert "SKIP" not in job.text("ktap")


def check_test_maple_tree(job):
    ktap = job.text("ktap")
    assert "\n  ok 1 test_maple_tree\n" in ktap
    assert int(re.search(r"checks (\d+)", ktap)[1]) > 1e6


@pytest.mark.other_kernels
@in_guest("""
newest=$(ls /sys/module | sed -n 's/^maplescope_v/v/p' | sort -V | tail -n 1)
maplescope selftest --engine $newest test_maple_tree >ktap
maplescope selftest --engine kernel test_maple_tree >kernel.ktap
""", boot="module", **MODULE_ON_LATEST)
def test_the_newest_tree_passes_its_sources_own_test(job):
    check_test_maple_tree(job)
    assert "SKIP" in job.text("kernel.ktap")


# It makes thirty times as many checks, which is too many under KASAN.
@pytest.mark.thorough
@in_guest("maplescope selftest --engine v6_12 test_maple_tree >ktap",
          boot="module", **MODULE_ON_LATEST)
def test_the_oldest_tree_passes_its_sources_own_test(job):
    check_test_maple_tree(job)


@in_guest(f"""
maplescope selftest --engine sabotaged 'rcu_*' >sound
echo {NO_RCU_GUARD} >{PARAMETER}
for run in $(seq 20); do
    maplescope selftest --engine sabotaged 'rcu_*' && exit 1
done >broken
echo 0 >{PARAMETER}
""", boot="sabotaged", **ONLY_LATEST)
def test_the_rcu_tests_fail_without_the_guard(job):
    assert "not ok" not in job.text("sound")
    for test in ("1 rcu_append", "2 rcu_two_pivots"):
        assert job.text("broken").count(f"not ok {test}") == 20
    assert job.text("broken").count("changed the leaf") == 40


@in_guest("""
for path in append append_end two_pivots slot_store; do
    maplescope bench tree-store --engine plain --path $path --ops 100 >$path
done
maplescope selftest --engine plain tree_model
""", boot="sabotaged", **ONLY_LATEST)
def test_fast_paths_can_be_switched_off(job):
    for asked, taken in {"append": "node_store", "append_end": "append",
                         "two_pivots": "node_store",
                         "slot_store": "slot_store"}.items():
        assert figures(job.text(asked))["plain"][taken] >= 100


@pytest.mark.other_kernels
@pytest.mark.arm64
@in_guest("""
for source in module breakpoint; do
    maplescope record --engine kernel --timing $source -o $source.json -- \\
        setarch -R sh -c 'maplescope bench brk --ops 500
               maplescope bench munmap --ops 5
               maplescope bench mmap --ops 1000'
done
""", boot="module-icount", **MODULE_ON_OLDEST)
def test_the_module_agrees_with_breakpoints(job):
    module = job.recording("module.json")
    breakpoints = job.recording("breakpoint.json")
    for tree in ("vma", "other"):
        assert module.total(tree=tree) == breakpoints.total(tree=tree)
    for tree, path in [("vma", "slot_store"), ("vma", "node_store"),
                       ("vma", "split"), ("vma", "rebalance"),
                       ("other", "append"), ("other", "store_root")]:
        key = {"tree": tree, "path": path}
        assert module.total(**key) == breakpoints.total(**key)
        # KASAN and lockdep check the probes too, whose cost then varies by
        # as much as these short paths take.
        if job.kernel == "debug" and path in ("slot_store", "append",
                                              "store_root"):
            continue
        # Breakpoints read some ten instructions more; see results/accuracy.md.
        assert module.corrected_median(**key) == pytest.approx(
            breakpoints.corrected_median(**key), rel=0.1, abs=12)


@pytest.mark.other_kernels
@in_guest("""
engine=v6_12
maplescope bench tree-random --engine $engine --ops 4000000000 &
sleep 1
rmmod maplescope_$engine 2>busy || echo $? >status-of-rmmod
kill $!
wait $! || echo $? >status-of-run
ls -l /dev/maplescope >device
""", boot="module", **FOR_MODULE)
def test_a_run_pins_its_engine_and_can_be_killed(job):
    assert job.text("status-of-rmmod") == "1\n"
    assert "in use" in job.text("busy")
    assert job.text("status-of-run") == "143\n"
    assert job.text("device").startswith("crw-------")


@pytest.mark.thorough
@in_guest("""
modules=(/run/maplescope/load/*.ko)
for cycle in $(seq 50); do
    rmmod $(awk '/^maplescope_/ { print $1 }' /proc/modules) maplescope
    grep -cE '^v[0-9]+_|^kernel_' /proc/slabinfo >>caches || true
    for module in "${modules[@]}"; do insmod "$module"; done
    maplescope bench tree-random --rcu --ops 300
    maplescope bench iova-map --pages 4 --ops 100
    maplescope bench iova-depth --engine v6_12 --live 300 --ops 100 --fail 30
done >/dev/null
grep -cE '^v[0-9]+_' /proc/slabinfo >loaded
""", boot="module", **MODULE_ON_LATEST)
def test_fifty_reloads_leave_nothing(job):
    # A cache with a leaked object would warn, and stay.
    assert job.text("caches").split() == ["0"] * 50
    assert int(job.text("loaded")) >= 6


# Recorded apart: a free takes 200 instructions in an empty domain and 900 in a
# full one, so one timer tick could move a joint median from one to the other.
@pytest.mark.parametrize("workloads, op", [
    pytest.param("iova-map --ops 300 --pages 4; bench iova-map --ops 300",
                 "alloc_iova_fast", id="empty"),
    pytest.param("iova-depth --ops 600 --live 50; "
                 "bench tree-random --ops 2000", "free_iova", id="full")])
@in_guest("""
for probe in auto fentry; do
    maplescope record --engine v6_12 --probe $probe -o $probe.json -- sh -ec '
        bench() { maplescope bench "$@" --engine v6_12; }
        bench $workloads' >/dev/null
done
""", boot="module-icount", **MODULE_ON_OLDEST)
def test_hooks_see_what_fentry_sees(job, workloads, op):
    """A call that went round its hook would be missing. A store's duration
    also has the dispatch in mas_wr_store_entry(). An oversize request
    dispatches to a hooked alloc_iova(), and reads up to 30 instructions more.
    """
    hooks, fentry = job.recording("auto.json"), job.recording("fentry.json")
    assert hooks.total(engine="v6_12", op=op) >= 1200
    for row in fentry.rows:
        key = {name: row[name] for name in ("engine", "op", "tree", "path")}
        assert hooks.row(**key)["count"] == row["count"], key
        if int(row["timed"]) >= 100:
            dispatches = key["op"] == "store" or key["path"] == "oversize"
            assert hooks.corrected_median(**key) == pytest.approx(
                fentry.corrected_median(**key), rel=0.04,
                abs=60 if dispatches else 30), key


@in_guest("""
record="maplescope record --op store --engine v6_12"
$record -o hooks.json -- $record --probe fentry -o fentry.json -- \\
    maplescope bench tree-store --engine v6_12 --path exact_fit --ops 500 >out
""", boot="module-icount", **MODULE_ON_OLDEST)
def test_hooks_hide_no_store_from_another_recorder(job):
    key = {"engine": "v6_12", "path": "exact_fit"}
    assert job.recording("fentry.json").total(**key) >= 500
    assert job.recording("hooks.json").total(**key) >= 500
