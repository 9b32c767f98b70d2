# SPDX-License-Identifier: GPL-2.0-only
"""That each of the other kernels is what it is there to be."""
import pytest

from guests import in_guest

pytestmark = pytest.mark.thorough

OPTIONS = {
    "gcc": ["CC_IS_GCC"],
    "clang": ["CC_IS_CLANG", "LD_IS_LLD"],
    "debug": ["KASAN", "PROVE_LOCKING", "DEBUG_ATOMIC_SLEEP"],
    "latest-rt": ["PREEMPT_RT"],
}


@in_guest("""
cp /boot/config-$(uname -r) config
readelf -p .comment /run/maplescope/load/*.ko >comments
""", boot="module", kernels=[*OPTIONS], only=True)
def test_each_has_its_options_and_its_compiler_built_the_modules(job):
    config = dict(line.split("=", 1) for line in job.text("config").split("\n")
                  if line.startswith("CONFIG_"))
    for option in OPTIONS[job.kernel]:
        assert config[f"CONFIG_{option}"] == "y"
    # gcc's banner starts with the name that it was called by.
    compiler = config["CONFIG_CC_VERSION_TEXT"].strip('"').split(" ", 1)[1]
    modules = job.text("comments").split("File: ")[1:]
    assert len(modules) == 3
    for comments in modules:
        assert compiler in comments


@in_guest("maplescope record -- true >report", boot="module",
          kernels=["gcc", "debug"], only=True)
def test_a_report_says_if_the_kernel_is_a_debugging_one(job):
    assert ("\ndebug    CONFIG_KASAN, CONFIG_LOCKDEP: " in job.text("report")
            ) == (job.kernel == "debug")


@in_guest("cp /proc/lockdep_stats .", boot="module", kernels=["debug"],
          only=True)
def test_lockdep_is_still_checking(job):
    """It turns itself off at its first complaint, or if its tables fill."""
    assert ["debug_locks:", "1"] in map(
        str.split, job.text("lockdep_stats").splitlines())


@in_guest("""
maplescope record -o r.json -- maplescope bench mmap --ops 300
uname -r >release
""", kernels=["latest-cloud", "6.12-rt"], only=True, boot="plain")
def test_debians_other_flavours_boot_and_are_timed(job):
    assert f"-{job.kernel.split('-')[1]}-" in job.text("release")
    assert job.recording("r.json").total("timed", tree="vma") >= 600
