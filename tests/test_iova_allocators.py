# SPDX-License-Identifier: GPL-2.0-only
"""Our IOVA allocators, their self-tests and their workloads."""
import re
import shutil
import subprocess

import pytest

import sabotage
from guests import (FOR_MODULE, MODULE_ON_LATEST, MODULE_ON_OLDEST,
                    ONLY_LATEST, default_engines, in_guest)
from harness import ROOT, figures
from other_kernels import OUR_ALLOCATORS
from stand_ins import copy_maplescope


def ktap_figures(text, name):
    return [int(value) for value in re.findall(rf": {name} (\d+)", text)]


def self_tests(ops):
    return in_guest(
        f"maplescope selftest --ops {ops} 'contract_*' 'iova_*' >ktap",
        boot="module", **MODULE_ON_LATEST)


def check_self_tests(job, ops):
    ktap = job.text("ktap")
    assert ktap.count("\n  ok") == 3 * 12 and "SKIP" not in ktap
    for name in ("injected_failures", "deferred_frees"):
        assert min(ktap_figures(ktap, name)) > ops / 1000
    assert max(ktap_figures(ktap, "refused_requests")) > ops / 100


@pytest.mark.other_kernels
@self_tests(200_000)
def test_random_operations_with_failing_allocations(job):
    check_self_tests(job, 200_000)


@pytest.mark.other_kernels
@in_guest("""
maplescope bench iova-remote --engine kernel --allocator maple --cache off \\
    --from interrupt --ops 2000 >out
""", boot="module", **FOR_MODULE)
def test_an_interrupt_takes_no_slab_sheaf(job):
    run = figures(job.text("out"))["kernel maple"]
    assert run["failed_allocs"] == 0
    if job.kernel in ("6.12", "latest-rt"):
        assert "deferred_frees" not in run
    else:
        # Of each 64, the newest was never stored, and the last four are in
        # the array by then.
        assert run["deferred_frees"] == 31 * 59 + 11


@pytest.mark.thorough
@self_tests(1_000_000)
def test_a_million_operations_with_failing_allocations(job):
    check_self_tests(job, 1_000_000)


@pytest.mark.thorough
@in_guest("""
echo 1 >/sys/devices/system/cpu/cpu1/online
maplescope selftest --engine v6_12 --ops 1000000 iova_concurrent >ktap
echo 0 >/sys/devices/system/cpu/cpu1/online
""", boot="parallel", **ONLY_LATEST)
def test_two_cpus_that_really_run_at_once(job):
    assert "\n  ok 1 iova_concurrent" in job.text("ktap")
    assert min(ktap_figures(job.text("ktap"), "deferred_frees")) > 1000


@pytest.mark.parametrize("fault, case, complaint", [
    (sabotage.MARKER_ALLOCATES, "contract_marker", "allocated"),
    (sabotage.FAILURE_WRITES, "contract_failed_store", "has changed"),
    (sabotage.SEARCH_PADS, "contract_gap_search", "a search for"),
    (sabotage.SKIPS_LAST_SLOT_OF_LEAF, "contract_gap_search", "a search for"),
    (sabotage.SKIPS_LAST_SLOT_OF_FULL_NODE, "contract_gap_search",
     "a search for"),
    (sabotage.SKIPS_FIRST_SLOT_OF_LEAF, "contract_gap_search", "a search for"),
    (sabotage.UNDERSTATES_GAPS, "contract_node_layout", "a scan for"),
    (sabotage.SEARCH_PADS, "iova_model", "though they fit"),
    (sabotage.NO_IOVA_RETRY, "iova_retry",
     "though they fit, in allocator rbtree"),
    (sabotage.STALE_OFFSET, "contract_live_state", "has changed"),
    (sabotage.MAY_SLEEP, "contract_atomic", "could have slept"),
    (sabotage.WARNS, "contract_atomic", "warned"),
])
@in_guest(f"""
maplescope selftest --engine sabotaged --ops 20000 $case >sound
echo $fault >{sabotage.PARAMETER}
maplescope selftest --engine sabotaged --ops 20000 $case >broken || true
echo 0 >{sabotage.PARAMETER}
dmesg --clear
""", boot="sabotaged", **ONLY_LATEST)
def test_each_case_catches_its_fault(job, fault, case, complaint):
    assert f"  ok 1 {case}" in job.text("sound")
    assert f"not ok 1 {case}" in job.text("broken")
    assert complaint in job.text("broken")


@pytest.mark.thorough
@pytest.mark.parametrize("right, wrong, complaint", [
    ("if (!has_room(root, kind, pages))",
     "if (!has_room(root, kind, pages + 1))", "though they fit"),
    ("if (has_room(node->rb_right, kind, pages))",
     "if (entry_of(node)->own.pages[kind] < pages &&"
     " has_room(node->rb_right, kind, pages))", "would fit higher up"),
    ("if (change_gap(ranges, old_filling, old_filling->gap_hi))",
     "if (false)", "though they fit"),
    ("a->limit_pfn == b->limit_pfn", "true", "would fit higher up"),
    ("a->align == b->align", "true", "would fit higher up"),
    ("ranges->no_higher_fit.size = 0;\n\tranges->last_used",
     "ranges->last_used", "would fit higher up"),
    ("ranges->no_higher_fit.size = 0;\n\tinsert_above", "insert_above",
     "would fit higher up"),
], ids=["refuses", "too-low", "loses-the-last-filling-gap", "ignores-limit",
        "ignores-alignment", "misses-a-free", "misses-a-reservation"])
def test_the_model_catches_a_wrong_augmented_allocator(tmp_path, right, wrong,
                                                       complaint):
    copy_maplescope(tmp_path, "")
    shutil.copy(ROOT / "scripts/vm", tmp_path / "scripts")
    header, = [path for path in (tmp_path / "kmod/iova/augmented").iterdir()
               if right in path.read_text()]
    header.write_text(header.read_text().replace(right, wrong))
    ktap = subprocess.run(
        [tmp_path / "build/maplescope", "vm", "--kernel", "latest",
         "--engines", "kernel", "--", "maplescope", "selftest", "iova_model"],
        cwd=tmp_path, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
        text=True).stdout
    assert "not ok 1 iova_model" in ktap
    assert f"{complaint}, in allocator augmented" in ktap


@in_guest("""
maplescope record --engine v6_12 --op alloc_iova_fast -o r.json -- \\
    maplescope bench iova-remote --engine v6_12 --allocator all --from cpu
""", boot="module", **MODULE_ON_OLDEST)
def test_the_depot_returns_what_another_cpu_has_freed(job):
    """Without one, each of the 10,000 would miss."""
    for name in ("rbtree", *OUR_ALLOCATORS):
        key = {"engine": "v6_12", "op": "alloc_iova_fast", "tree": name}
        assert job.recording("r.json").total(**key) == 10_000
        # Two CPUs have two magazines each, and 64 ranges are on their way.
        assert 64 <= job.recording("r.json").total(
            path="cache_miss", **key) <= 4 * 127 + 64


@pytest.mark.parametrize("probe", ["auto", "fentry", "kprobe"])
@in_guest("""
bench="maplescope bench iova-depth --engine v6_12 --live 50 --ops 3000"
$bench >unprobed
maplescope record --probe $probe --engine v6_12 -o r.json -- \\
    $bench --allocator all
maplescope record --probe $probe --engine v6_12 -o failing.json -- \\
    sh -c "$bench --allocator maple --fail 30 >failing"
""", boot="module-icount", **MODULE_ON_OLDEST)
def test_record_shows_every_allocator_uninflated(job, probe):
    recording = job.recording("r.json")
    for tree in ("rbtree", "augmented", "maple"):
        key = {"engine": "v6_12", "tree": tree}
        assert recording.total("timed", op="alloc_iova", **key) == 3050
        assert recording.total(op="free_iova", path="ok", **key) == 3000
    # Each of these calls makes a store, which is probed too.
    unprobed = figures(job.text("unprobed"))["v6_12 maple"]
    for call in ("alloc", "free"):
        row = recording.row(op=f"{call}_iova", path="ok", **key)
        assert float(row["mean_ns"]) - int(row["probe_ns"]) == pytest.approx(
            unprobed[f"{call}_mean_ns"], rel=0.06)
    deferred = figures(job.text("failing"))["v6_12 maple"]["deferred_frees"]
    assert job.recording("failing.json").total(
        op="free_iova", path="deferred", **key) == deferred > 0


# Only the top of a full space has holes: two pages each, and misaligned.
@in_guest("""
{
    printf '%s\\n' 'maplescope capture 1' 'domain 1 4096 1'
    printf 'alloc 1 %d 1 20000\\n' $(seq 20000 -1 1)
    printf 'free 1 %d\\n' $(seq 19901 4 19999) $(seq 19902 4 19999)
    printf '%s\\n' 'alloc 1 failed 2 20000' end
} >holes
maplescope record --engine v6_12 --op alloc_iova --sampling off -o r.json -- \\
    maplescope bench iova-replay --engine v6_12 --allocator maple \\
    --capture holes
""", boot="module-icount", **MODULE_ON_OLDEST)
def test_a_few_misaligned_holes_cost_less_than_a_step_for_each_range(job):
    row = job.recording("r.json").row(engine="v6_12", op="alloc_iova",
                                      tree="maple", path="failed")
    assert int(row["timed"]) == 1 and int(row["max_ns"]) < 20_000


@in_guest("""
run() { maplescope bench "iova-$1" --allocator all "${@:2}" >"$1"; }
run map --threads 4 --ops 500 --pages 3
run worst --live 300 --lock-time
run age --ops 3000 --pages 2048
run exhaust --ops 100
run misfit --live 50 --lock-time
run remote --from cpu --ops 1000
maplescope bench iova-remote --from interrupt --cache off --ops 1000
maplescope bench iova-memory --live 20000 >default
""", boot="module", **MODULE_ON_OLDEST)
def test_workloads_give_the_known_answers(job):
    def runs(name):
        return figures(job.text(name))

    for engine in ["kernel", *default_engines()]:
        rbtree, maple, augmented = (
            f"{engine} {name}" for name in ("rbtree", *OUR_ALLOCATORS))
        assert {run for run in runs("default")
                if run.startswith(engine)} == {rbtree, maple}
        for run in (rbtree, maple, augmented):
            assert runs("map")[run]["ops"] == 2000
            assert runs("map")[run]["failed_allocs"] == 0
            # Page 0 is never handed out, which costs the lowest range.
            assert runs("exhaust")[run]["fitted_in_32_bits"] == 2**14 - 1
            assert runs("exhaust")[run]["failed_allocs"] == 100
            assert runs("misfit")[run]["failed_allocs"] == 20
            assert runs("remote")[run]["failed_allocs"] == 0
        assert runs("worst")[maple]["lock_hold_max_ns"] > 0
        assert runs("misfit")[augmented]["lock_hold_max_ns"] > 0
        assert (runs("age")[augmented]["pages_filled"]
                >= runs("age")[maple]["pages_filled"]
                >= runs("age")[rbtree]["pages_filled"] > 2**19)


@in_guest("""
mountpoint -q /sys/kernel/debug || mount -t debugfs none /sys/kernel/debug
preempt=/sys/kernel/debug/sched/preempt
before=$(sed -E 's/.*[(](.*)[)].*/\\1/' $preempt)
echo full >$preempt
for tasks in 1 4; do
    maplescope bench iova-map --engine kernel --allocator rbtree --cache off \\
        --threads $tasks --ops $((120000 / tasks)) >iova-map-$tasks
    maplescope bench brk --padding 5 --tasks $tasks \\
        --ops $((40000 / tasks)) >brk-$tasks
done
echo "$before" >$preempt
""", boot="module-icount", **MODULE_ON_OLDEST)
def test_the_rate_is_that_of_all_tasks_together(job):
    """Four tasks that share one CPU get as much done as one task does."""
    def rate(name):
        return float(re.search(r"(\S+) ops/s", job.text(name))[1])

    for workload in ("iova-map", "brk"):
        assert rate(f"{workload}-4") == pytest.approx(rate(f"{workload}-1"),
                                                      rel=0.05)


@pytest.mark.parametrize("series", ["6.12", "latest"])
@pytest.mark.parametrize("allocator", OUR_ALLOCATORS)
def test_in_a_kernel_it_has_every_function_of_iova_h(tmp_path, series,
                                                     allocator):
    """test_iova_kernels.py boots such kernels, which takes far longer."""
    subprocess.run([ROOT / "tests/tools/compile-joined", series, allocator],
                   cwd=tmp_path, check=True)
    header = (tmp_path / "unpatched/include/linux/iova.h").read_text()
    declared = set(re.findall(r"^[a-z][^{(]*\b(\w+)\([^{)]*\);", header, re.M))
    symbols = subprocess.check_output(["nm", tmp_path / "iova.o"], text=True)
    assert "alloc_iova_fast" in declared
    assert declared == set(re.findall(r" T (?!__pfx)(\w+)", symbols))
