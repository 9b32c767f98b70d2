# SPDX-License-Identifier: GPL-2.0-only
"""The arm64 kernels, and what a guest of one needs to run tests' scripts."""
import functools
import subprocess
from collections import namedtuple

from harness import ROOT

Kernel = namedtuple("Kernel", "series argument page_size")

ARM64 = {
    "arm64-6.12": Kernel("6.12", "6.12", 4096),
    "arm64-latest": Kernel("latest", "latest", 4096),
    "arm64-16k": Kernel("latest", "latest-16k", 16384),
    # Debian has none such, so it is built; see other_kernels.py.
    "arm64-64k": Kernel("latest", None, 65536),
}

# With pages of 64 KiB, "bench dio" needs a free huge page of 512 MiB.
VM_OPTIONS = ["--arch", "arm64", "--memory", "4G",
              "--packages", "util-linux,procps,kmod,mawk"]

# The mounts put the project's files at the host's paths, which scripts use.
# Address randomisation is turned off: the loader trims each library's mapping
# to its alignment, which at random addresses takes two stores more or fewer.
PRELUDE = f"""
mkdir -p {ROOT}
mount --bind /host{ROOT} {ROOT}
mount --bind {ROOT}/build/arm64/tests/tools {ROOT}/build/tests/tools
echo 0 >/proc/sys/kernel/randomize_va_space
"""


def cross_make(*targets):
    subprocess.run(["make", "-s", "-j2", "-C", ROOT, "ARCH=arm64", "WERROR=1",
                    *targets], check=True)


@functools.cache
def make_tools():
    cross_make("test-tools")
