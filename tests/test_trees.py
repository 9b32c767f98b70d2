# SPDX-License-Identifier: GPL-2.0-only
"""Every source tells address spaces from other trees, on every kernel."""
import pytest

from guests import FOR_MODULE, in_guest

pytestmark = pytest.mark.arm64

# The device is the chipset's SMBus controller, which has no driver here.
# The arm64 machine has no device whose interrupt comes and goes so.
TREES = """
device=/sys/bus/pci/devices/0000:00:1f.3/enable
[ $HOSTTYPE = x86_64 ] || device=/dev/null
maplescope record --engine kernel --timing $source --comm counted \\
    -o r.json -- sh -c "known_trees trees $device >vmas"
"""
NOT_INHERITED = 20
FILE_STORES = 2 * 60
# The device's interrupt gets a descriptor, which is then freed.
INTERRUPT_STORES = 2


def check_trees(job, source):
    recording = job.recording("r.json")
    by_fork, by_exec = int(job.text("vmas")), 1
    others = FILE_STORES + (0 if job.is_arm64 else INTERRUPT_STORES)
    if job.kernel == "6.1":
        # Its fork fills an empty tree, where later ones copy and then clear.
        by_fork -= NOT_INHERITED
        # Its directories and interrupts have no maple trees.
        others = 0
    elif source == "tracepoint":
        # The directory's first store and its last are to the root: no event.
        others -= 2
    assert recording.total(tree="vma", source=source) == by_fork + by_exec
    assert recording.total(tree="other") == others


@pytest.mark.parametrize("source", ["tracepoint"])
@pytest.mark.other_kernels
@in_guest(TREES)
def test_tracepoints_tell_the_trees_apart(job, source):
    check_trees(job, source)


@pytest.mark.parametrize("source", ["breakpoint"])
@pytest.mark.other_kernels
@in_guest(TREES, without=["6.1"])
def test_breakpoints_tell_the_trees_apart(job, source):
    check_trees(job, source)


@pytest.mark.parametrize("source", ["module"])
@pytest.mark.other_kernels
@in_guest(TREES, boot="module", **FOR_MODULE)
def test_the_module_tells_the_trees_apart(job, source):
    check_trees(job, source)


@in_guest("""
for source in breakpoint tracepoint; do
    maplescope record --timing $source --comm counted -o $source.json -- \\
        setarch -R known_trees replace
done
""", kernels=["latest"], without=["6.1"])
def test_an_exact_fit_is_not_taken_back_by_a_later_store(job):
    exact, events = ({row["path"]: int(row["count"])
                      for row in job.recording(name).select(tree="vma")}
                     for name in ("breakpoint.json", "tracepoint.json"))
    assert events == exact
    assert exact["exact_fit"] == 200 and exact["spanning"]
    assert sum(exact.values()) == 200 + 150
