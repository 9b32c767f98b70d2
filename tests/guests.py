# SPDX-License-Identifier: GPL-2.0-only
"""Runs every selected test's script for one kernel in a single boot."""
import os
import shutil
import subprocess
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import pytest

import arm64
from arm64 import ARM64
from harness import ROOT, Recording, latest_series, run
from iova_cases import carry_iova_engines, write_cases
from other_kernels import BUILT, OTHER_KERNELS, kernel_argument
from sabotage import carry_test_engines

# Between them these have every arrangement of the tracepoints.
USUAL_KERNELS = ["6.1", "6.12", "latest"]
ALL_KERNELS = ["6.1", "6.12", "6.18", "7.0", "7.1", "7.2", "latest"]

BOOTS = {
    "plain": ["--append", "preempt=full"],
    "strict": ["--iommu", "strict", "--append", "preempt=full"],
    "lazy": ["--iommu", "lazy", "--keep-writes"],
    "writes-strict": ["--iommu", "strict", "--keep-writes",
                      "--engines", "kernel"],
    "icount": ["--icount", "--iommu", "strict"],
    "module": ["--module", "--append", "preempt=full"],
    "module-icount": ["--module", "--icount"],
    "preempt-icount": ["--icount", "--append", "preempt=full"],
    "realtime": ["--engines", "kernel", "--icount"],
    "sabotaged": ["--engines", "sabotaged,plain", "--icount"],
    "iova-cases": ["--engines", "v6_12,iova_6_1,no_retry", "--icount"],
    # CPU 1 is offline while probes are attached; see docs/commands.md.
    "parallel": ["--engines", "v6_12", "--parallel", "--append", "maxcpus=1"],
    "isolated": ["--cpus", "5", "--append",
                 "isolcpus=3 nohz_full=4 preempt=full"],
    "arm64": ["--iommu", "strict", "--engines", "kernel"],
    "large": ["--cpus", "64"],
    "lockdown": ["--append", "lockdown=confidentiality"],
    "integrity": ["--append", "lockdown=integrity"],
}

# Debian has only the image of these, so no disk drivers.
WITHOUT_MODULES = ["7.0", "7.1"]

# The module needs 6.12 or later, and headers, which Debian lacks for 6.18.
FOR_MODULE = {"kernels": ["latest"],
              "without": ["6.1", "6.18", *WITHOUT_MODULES]}
MODULE_ON_OLDEST = {**FOR_MODULE, "kernels": ["6.12"]}
# For what takes minutes: even "make test-all" keeps to the two ends.
MODULE_ON_LATEST = {"kernels": ["latest"],
                    "without": [*FOR_MODULE["without"], "7.2"]}
ONLY_LATEST = {"kernels": ["latest"], "only": True}

JOB_SECONDS = 600
BOOT_SECONDS = 40 * 60
# KASAN and lockdep make an emulated guest several times slower.
SLOWNESS = {kernel: 3 for kernel in BUILT if kernel.startswith("debug")}

RUNNER = f"""
export PATH="$PATH:{ROOT}/build/tests/tools:{ROOT}/tests/tools"
dmesg >boot-dmesg
[ -d /sys/kernel/mm/transparent_hugepage ] || echo 8 >/proc/sys/vm/nr_hugepages
for job in job*; do
    dmesg --clear
    (cd "$job" && $1 bash -euo pipefail script \\
        >stdout 2>stderr; echo $? >status)
    dmesg >"$job/dmesg"
done
"""


def in_guest(script, kernels=None, without=(), boot="usual", only=False):
    """Gives the test a `job`: what `script` left behind, on each kernel.

    `script` is bash, in which $name stands for the test's parameter `name`.
    `kernels` narrows `make test`; `without` names those where it cannot hold.
    With `only`, `make test-all` keeps to `kernels` too.
    """
    return pytest.mark.guest(script=script, kernels=kernels, without=without,
                             boot=boot, only=only)


def default_engines():
    return ["v6_12", "v" + latest_series().replace(".", "_")]


def boot_for(kernel, boot):
    if boot != "usual":
        return boot
    return "plain" if kernel in WITHOUT_MODULES else "strict"


# A sample fell where the kernel's unwind data is wrong; see docs/profile.md.
UNWINDER_WARNING = ("WARNING: stack going in the wrong direction? "
                    "at return_to_handler+")


class Job:
    def __init__(self, kernel, folder):
        self.is_arm64 = kernel in ARM64
        self.kernel = ARM64[kernel].series if self.is_arm64 else kernel
        self.page_size = ARM64[kernel].page_size if self.is_arm64 else 4096
        self.folder = folder

    def text(self, name):
        return (self.folder / name).read_text()

    def recording(self, name):
        return Recording(self.folder / name)

    def check(self, console):
        assert (self.folder / "status").exists(), f"never ran:\n{console}"
        assert self.text("status") == "0\n", self.text("stderr")
        log = self.text("dmesg")
        if self.kernel in (*BUILT, *OTHER_KERNELS):
            log += self.text("../boot-dmesg")
        log = log.replace(UNWINDER_WARNING, "")
        for sign in ("WARNING:", "BUG:", "Oops", "Call Trace:", "Call trace:",
                     "turning off the locking correctness validator"):
            assert sign not in log, log


class Guests:
    """Boots two guests at a time, ahead of the tests that read them."""

    def __init__(self, folder):
        self.folder = folder
        self.batches = defaultdict(list)
        self.jobs = {}
        self.boots = {}
        self.pool = ThreadPoolExecutor(2)

    def add(self, test, kernel, boot, script):
        key = (kernel, boot_for(kernel, boot))
        batch = self.batches[key]
        if script not in batch:
            batch.append(script)
        folder = self.folder / "-".join(key) / f"job{batch.index(script):03}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "script").write_text(script)
        self.jobs[test] = (key, Job(kernel, folder))

    def boot(self, kernel, boot):
        # Each boot has its own carried engines, and none has the user's.
        env = {**os.environ,
               "MAPLESCOPE_ENGINES": str(self.folder / f"engines-{boot}")}
        options, runner = BOOTS[boot], RUNNER
        if kernel in ARM64:
            arm64.make_tools()
            options = arm64.VM_OPTIONS + options
            runner = arm64.PRELUDE + runner
            env["OPTION_ARCH"] = "arm64"  # for build-module
        if boot == "sabotaged":
            carry_test_engines(self.folder, env)
        if boot == "iova-cases":
            carry_iova_engines(self.folder, env)
        if any(".capture" in script for script in self.batches[kernel, boot]):
            write_cases(self.folder / f"{kernel}-{boot}")
        for name in "ruler", "known_domain":
            if any(f"{name}.ko" in script
                   for script in self.batches[kernel, boot]):
                shutil.copy(subprocess.check_output(
                    [ROOT / "tests/peers/build-module", name,
                     kernel_argument(kernel)], text=True,
                    env=env).strip(),
                    self.folder / f"{kernel}-{boot}")
        slowness = SLOWNESS.get(kernel, 1)
        # An idle guest's instruction clock leaps ahead.
        limit = ("" if "--icount" in BOOTS[boot]
                 else f"timeout {slowness * JOB_SECONDS}")
        return run("vm", "--kernel", kernel_argument(kernel), *options,
                   "--timeout", f"{slowness * BOOT_SECONDS}s",
                   "--", "bash", "-c", runner, "-", limit,
                   timeout=slowness * BOOT_SECONDS + 600, env=env,
                   cwd=self.folder / f"{kernel}-{boot}",
                   stdin=subprocess.DEVNULL)

    def start(self):
        for key in sorted(self.batches, key=lambda k: -len(self.batches[k])):
            self.boots[key] = self.pool.submit(self.boot, *key)

    def result(self, test):
        key, job = self.jobs[test]
        job.check(self.boots[key].result().stderr)
        return job
