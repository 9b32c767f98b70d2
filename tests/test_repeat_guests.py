# SPDX-License-Identifier: GPL-2.0-only
"""`record --repeat`, with the sources that only guests allow."""
from collections import Counter

import pytest

from guests import MODULE_ON_OLDEST, WITHOUT_MODULES, in_guest

# The command's parent is the recorder.
LONE_AND_REPEATED = """
set -- sh -c 'echo $(grep -hs ^prog_id /proc/$PPID/fdinfo/* | sort -u) >>ids
    exec maplescope bench $workload'
setarch -R maplescope record $options -o lone.json -- "$@"
setarch -R maplescope record $options --repeat 3 -o runs -- "$@"
"""


def lone_and_repeated(job):
    """Having checked that the repeated runs had the same programs."""
    lone, first, *later = job.text("ids").splitlines()
    assert first and later == [first] * 2 and first != lone
    return [job.recording("lone.json")] + [
        job.recording(f"runs/run-000{number}.json") for number in (1, 2, 3)]


def counts(recording, column="count", **key):
    return Counter({(row["tree"], row["path"]): int(row[column] or 0)
                    for row in recording.select(**key)})


def counts_by(member, recording, op):
    """The same from the stacks or the processes."""
    total = Counter()
    for item in recording.json[member]:
        if item["op"] == op:
            total[item["tree"], item["path"]] += item["count"]
    return total


def check_stores(job, options, source, **key):
    lone, *runs = lone_and_repeated(job)
    assert lone.total(**key) > 500
    for each in runs:
        assert counts(each, **key) == counts(lone, **key)
        assert each.row(path="node_store", **key)["source"] == source
        assert each.losses == lone.losses
        if "--fraction" in options:
            assert 0 < each.total("timed", **key) < each.total(**key)
        else:
            assert counts(each, "timed", **key) == counts(lone, "timed", **key)
        for member in ["stacks", "processes"] * ("--stacks" in options):
            assert counts_by(member, each, "store").total() > 500
            assert counts_by(member, each, "store") == counts_by(
                member, lone, "store")


@pytest.mark.parametrize("workload", ["mmap --ops 3000 --order random"])
@pytest.mark.parametrize("options", [
    "--op store --timing breakpoint", "--op store --fraction 30%",
    "--op store --timing breakpoint --stacks"])
@pytest.mark.arm64
@in_guest(LONE_AND_REPEATED, kernels=["7.1"], without=["6.1"], boot="icount")
def test_breakpoints_count_each_run_as_a_lone_one(job, options, workload):
    check_stores(job, options, "breakpoint", tree="vma")


@pytest.mark.parametrize("workload", ["mmap --ops 500 --order random"])
@pytest.mark.parametrize("options", [
    "--op store --engine kernel",
    pytest.param("--op store --engine kernel --stacks",
                 marks=pytest.mark.thorough)])
@in_guest(LONE_AND_REPEATED, boot="module-icount", **MODULE_ON_OLDEST)
def test_the_module_counts_each_run_as_a_lone_one(job, options, workload):
    check_stores(job, options, "module", tree="vma")


@pytest.mark.parametrize("workload", ["tree-random --ops 600 --engine v6_12"])
@pytest.mark.parametrize("options", [
    "--op store --engine v6_12 --probe fentry",
    pytest.param("--op store --engine v6_12 --probe kprobe --stacks",
                 marks=pytest.mark.thorough)])
@in_guest(LONE_AND_REPEATED, boot="module-icount", **MODULE_ON_OLDEST)
def test_an_engine_counts_each_run_as_a_lone_one(job, options, workload):
    check_stores(job, options, "kprobe" if "kprobe" in options else "fentry",
                 engine="v6_12")


@pytest.mark.parametrize("workload", ["dio --size 132K --ops 200"])
@pytest.mark.parametrize("options", [
    "--op free_iova", "--op alloc_iova --stacks"])
@in_guest(LONE_AND_REPEATED, kernels=["6.12"], without=WITHOUT_MODULES,
          boot="icount")
def test_iova_calls_are_counted_afresh_in_each_run(job, options, workload):
    for each in lone_and_repeated(job):
        assert each.total(op="alloc_iova_fast", path="oversize") == 200
        assert each.total(op="free_iova") == 200
        if "--stacks" in options:
            assert counts_by("stacks", each, "free_iova").total() == 200
            assert sum(domain["frees"]
                       for domain in each.json["domains"]) == 200
