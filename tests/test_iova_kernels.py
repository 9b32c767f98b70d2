# SPDX-License-Identifier: GPL-2.0-only
"""Kernels from `build --iova`, whose disks go through our allocators."""
import json
import re

import pytest

from guests import in_guest
from harness import ROOT, figures
from other_kernels import OUR_ALLOCATORS

pytestmark = pytest.mark.thorough

PLAIN = [f"gcc-{name}" for name in OUR_ALLOCATORS]
ALL = PLAIN + [f"debug-{name}" for name in OUR_ALLOCATORS]

VERIFY = f"""
maplescope record --op alloc_iova -o r.json -- \\
    bash -ec '. {ROOT}/tests/peers/dma.sh; fio_verify 128' >report
"""


def allocator_of(job):
    return job.kernel.split("-")[1]


def check_verified(job):
    for disk in ("vda", "nvme0n1"):
        result, = json.loads(job.text(f"verify-{disk}.json"))["jobs"]
        assert result["error"] == 0
        assert result["read"]["io_bytes"] == 2 * 128 << 20
    assert "DMAR" not in job.text("dmesg")
    recording = job.recording("r.json")
    key = {"engine": "kernel", "tree": allocator_of(job)}
    for op in ("alloc_iova", "free_iova"):
        assert recording.total(op=op, **key) == recording.total(op=op) > 100
    assert recording.total(op="alloc_iova", path="failed") == 0
    assert f"alloc_iova ({allocator_of(job)}" in job.text("report")


@in_guest(VERIFY, kernels=ALL, only=True, boot="writes-strict")
def test_data_verifies_in_strict_mode(job):
    check_verified(job)


@in_guest(VERIFY, kernels=ALL, only=True, boot="lazy")
def test_data_verifies_in_lazy_mode(job):
    check_verified(job)


@in_guest("""
maplescope selftest --ops 50000 'iova_*' >ktap
maplescope bench iova-remote --allocator all --cache off --ops 2000 >remote
""", kernels=ALL, only=True, boot="writes-strict")
def test_the_kernels_own_calls_pass_the_self_tests(job):
    assert job.text("ktap").count("\n  ok") == 6
    runs = figures(job.text("remote"))
    assert runs.keys() == {f"kernel {name}" for name in OUR_ALLOCATORS}
    assert runs[f"kernel {allocator_of(job)}"]["failed_allocs"] == 0


# The slab of entries takes pages from a per-CPU list. Unless that list is kept
# short, its refill doubles each time, up to 135,000 instructions.
@in_guest("""
echo 1000000 >/proc/sys/vm/percpu_pagelist_high_fraction
maplescope record --op alloc_iova --sampling off -o r.json -- \\
    maplescope bench iova-stall >report
""", kernels=PLAIN, only=True, boot="icount")
def test_the_stall_has_no_slow_mode(job):
    """test_culprits.py finds that each takes the rbtree over 500,000."""
    arranged = re.search(r"stalls_arranged +(\d+)", job.text("report"))
    assert int(arranged[1]) > 20
    row = job.recording("r.json").row(op="alloc_iova", path="ok",
                                      tree=allocator_of(job))
    assert int(row["timed"]) > 50_000 and int(row["max_ns"]) < 100_000
    assert "stalled" not in job.text("report")
