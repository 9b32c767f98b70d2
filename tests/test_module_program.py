# SPDX-License-Identifier: GPL-2.0-only
"""The module runs one recorder's program, and its tracepoint serves others."""
import errno

import pytest

from guests import FOR_MODULE, in_guest


@in_guest("offer_programs >answers", boot="module", **FOR_MODULE)
def test_the_module_takes_one_suitable_program(job):
    answers = dict(line.split() for line in job.text("answers").splitlines())
    assert {name: int(answer) for name, answer in answers.items()} == {
        "closed": errno.EBADF, "device": errno.EINVAL, "filter": errno.EINVAL,
        "seventh-argument": errno.EINVAL, "good": 0, "taken": errno.EBUSY,
        "released": 0}


# With the kernel's BPF statistics on, the module takes another path.
@pytest.mark.parametrize("statistics", [
    0, pytest.param(1, marks=pytest.mark.thorough)])
@in_guest("""
record="maplescope record --engine kernel --op store --timing module --stacks"
echo $statistics >/proc/sys/kernel/bpf_stats_enabled
$record --comm known_stores -o outer.json -- \\
    $record --comm known_stores -o inner.json -- known_stores 300 >report
echo 0 >/proc/sys/kernel/bpf_stats_enabled
""", boot="module", **FOR_MODULE)
def test_two_recorders_get_the_same_stores(job, statistics):
    outer, inner = job.recording("outer.json"), job.recording("inner.json")
    for column in ("count", "timed"):
        assert (outer.total(column, tree="vma")
                == inner.total(column, tree="vma") >= 600)
    for recording in (outer, inner):
        busiest = max(recording.json["stacks"], key=lambda s: s["count"])
        assert busiest["frames"][0]["function"].startswith("mas_")
