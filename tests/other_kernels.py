# SPDX-License-Identifier: GPL-2.0-only
"""Kernels unlike Debian's usual ones, for the tests marked other_kernels."""
import threading

from arm64 import ARM64
from harness import ROOT, run

# Clang 14 is too old for the newest kernel.
CLANG = "clang-19"

# What "maplescope build" is given for each, besides the newest source
BUILT = {
    "gcc": [],
    "clang": ["--cc", CLANG],
    "debug": ["--config", ROOT / "tests/fixtures/debug.config"],
}
OTHER_KERNELS = [*BUILT, "latest-rt"]

# Those whose DMA goes through an allocator of ours, for test_iova_kernels.py
OUR_ALLOCATORS = ["maple", "augmented"]
BUILT.update({f"{kind}-{name}": [*BUILT[kind], "--iova", name]
              for kind in ("gcc", "debug") for name in OUR_ALLOCATORS})

BUILT["arm64-64k"] = ["--arch", "arm64",
                      "--config", ROOT / "kernel/64k-pages.config"]

BUILD_SECONDS = 60 * 60
# Each build uses every CPU.
one_build_at_a_time = threading.Lock()


def kernel_argument(kernel):
    """What --kernel takes for it. The first call may build it."""
    if kernel not in BUILT:
        return ARM64[kernel].argument if kernel in ARM64 else kernel
    with one_build_at_a_time:
        result = run("build", "--source", "latest", *BUILT[kernel],
                     "--name", f"test-{kernel}", timeout=BUILD_SECONDS)
    assert result.returncode == 0, result.stderr
    return f"test-{kernel}"
