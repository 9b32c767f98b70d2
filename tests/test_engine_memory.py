# SPDX-License-Identifier: GPL-2.0-only
"""The nodes and fill of `bench tree-*`, in guests."""
from guests import FOR_MODULE, ONLY_LATEST, default_engines, in_guest
from harness import figures
from made_up import finding, gate, rows
from sabotage import LEAKS, NO_PUSH, PARAMETER

SHAPE = ["live_nodes", "live_bytes", "leaf_slots", "leaf_slots_used", "height"]

WORKLOADS = """
bench() { maplescope bench "${@:2}" >$1; }
bench leaf tree-dup --entries 7 --ops 10
bench leaves tree-dup --entries 9 --ops 1
bench empty tree-store --path store_root --ops 1
bench random tree-random --entries 3000 --ops 2000 --rcu
bench brk tree-brk --ops 20
bench split tree-store --ops 1
for ops in 10 110; do
    bench copied$ops tree-store --path node_store --rcu --ops $ops
    bench in-place$ops tree-store --path node_store --ops $ops
done
"""


def shape(printed):
    return [printed[name] for name in SHAPE]


def footprints(job, name):
    return {footprint.pop("engine"): footprint
            for footprint in job.recording(name).json["footprints"]}


@in_guest(WORKLOADS, boot="module", **FOR_MODULE)
def test_small_trees_have_the_shape_worked_out_by_hand(job):
    """A leaf has 16 slots, and each range takes one, and one for its gap."""
    for engine in ["kernel", *default_engines()]:
        leaf, leaves, empty, brk = (
            figures(job.text(name))[engine]
            for name in ("leaf", "leaves", "empty", "brk"))
        assert shape(leaf) == [1, 256, 16, 14, 1]
        assert leaf["leaf_fill_percent"] == 88
        assert shape(leaves) == [3, 768, 32, 18, 2]
        assert shape(empty) == [0] * 5 and "leaf_fill_percent" not in empty
        assert brk["leaf_slots_used"] == 2 * 30


@in_guest(WORKLOADS, boot="module", **FOR_MODULE)
def test_allocations_are_those_of_the_stores(job):
    """A node store copies its node in RCU mode, and otherwise needs none."""
    def allocated(name):
        return figures(job.text(name))[engine]["nodes_allocated"]

    for engine in default_engines():
        assert allocated("leaf") == 1 + 10
        assert allocated("copied110") - allocated("copied10") == 100
        assert allocated("in-place110") == allocated("in-place10") == 1
    assert "nodes_allocated" not in figures(job.text("leaf"))["kernel"]


@in_guest(WORKLOADS, boot="module", **FOR_MODULE)
def test_the_kernels_tree_has_the_shape_of_its_sources(job):
    """One is walked from the root down, and the other from the leaves up."""
    old, new = default_engines()
    own = old if job.kernel == "6.12" else new
    for name in ("random", "brk", "split"):
        printed = figures(job.text(name))
        assert shape(printed["kernel"]) == shape(printed[own])
    assert figures(job.text("random"))["kernel"]["height"] >= 4


@in_guest("""
record="maplescope record --op store --engine v6_12 --sampling off"
$record -o plain.json -- sh -c 'maplescope bench tree-brk --ops 20 >brk'
$record --untraced -o untraced.json -- maplescope bench tree-brk --ops 20
$record -o both.json -- sh -ec '
    maplescope bench tree-dup --engine v6_12 --ops 2 >dup
    maplescope bench tree-brk --engine v6_12 --ops 20
    maplescope bench iova-map --engine v6_12 --ops 2'
echo mine >file
MAPLESCOPE_FOOTPRINTS=$PWD/file maplescope bench tree-brk --ops 1 2>lost
""", boot="module", **FOR_MODULE)
def test_the_recording_has_what_bench_printed(job):
    brk = {engine: {name: printed[name] for name in printed
                    if name in ["nodes_allocated", *SHAPE]}
           for engine, printed in figures(job.text("brk")).items()}
    assert footprints(job, "plain.json") == brk
    assert footprints(job, "untraced.json") == brk
    assert job.recording("plain.json").total(engine="v6_12") == 30 + 3 * 20
    dup = figures(job.text("dup"))["v6_12"]
    assert footprints(job, "both.json") == {"v6_12": {
        **dict(zip(SHAPE, shape(dup))), "nodes_allocated":
        dup["nodes_allocated"] + brk["v6_12"]["nodes_allocated"]}}
    assert job.text("file") == "mine\n"
    assert "cannot reach the recorder" in job.text("lost")


@in_guest("""
bench="maplescope bench tree-random --engine v6_12"
$bench --ops 4000000000 &
until [ "$(cat /sys/module/maplescope_v6_12/refcnt)" != 0 ]; do sleep 0.1; done
$bench --ops 2000 >crowded
kill $!
wait $! || test $? = 143
$bench --ops 2000 >alone
""", boot="module", **FOR_MODULE)
def test_another_workloads_nodes_are_not_counted(job):
    crowded, alone = (figures(job.text(name))["v6_12"]
                      for name in ("crowded", "alone"))
    assert "nodes_allocated" in alone.keys() - crowded.keys()
    assert shape(crowded) == shape(alone)


@in_guest(f"""
echo {NO_PUSH} >{PARAMETER}
maplescope record --op store --sampling off --repeat 3 -o runs -- \\
    maplescope bench tree-dup --ops 5
echo 0 >{PARAMETER}
""", boot="sabotaged", **ONLY_LATEST)
def test_more_slack_shows_its_gain_and_its_price(job):
    sides = "--engines", "plain,sabotaged", job.folder / "runs"
    found = rows(*sides)
    assert found["split", "count"]["verdict"] == "lower"
    assert found["all", "live_bytes"]["verdict"] == "higher"
    # Ranges that are stored in order leave each leaf as its split made it.
    fill = found["all", "leaf_fill_pct"]
    assert float(fill["base"]) > 95 and 50 <= float(fill["new"]) < 65
    assert "The trees' memory rose" in finding(*sides)
    assert gate(*sides).returncode == 1


@in_guest(f"""
echo {LEAKS} >{PARAMETER}
maplescope selftest --engine sabotaged tree_model >ktap && exit 1
echo 0 >{PARAMETER}
""", boot="sabotaged", **ONLY_LATEST)
def test_the_self_test_finds_a_node_that_is_not_in_the_tree(job):
    assert "nodes, but has taken" in job.text("ktap")
