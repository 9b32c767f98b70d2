# SPDX-License-Identifier: GPL-2.0-only
"""The workloads that search the tree or grow the heap do what they say."""
import os
import re
import resource
import subprocess

import pytest

from guests import in_guest
from harness import MAPLESCOPE, Recording, assert_refused, run


def page_faults(*options):
    child = subprocess.Popen([MAPLESCOPE, "bench", "faults", *options])
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    return usage.ru_minflt


# 7,919 is the usual stride, which would visit one page over and over.
@pytest.mark.parametrize("vmas", ["1", "1000", "7919"])
def test_each_operation_of_faults_is_a_page_fault(vmas):
    more = (page_faults("--vmas", vmas, "--ops", "21000")
            - page_faults("--vmas", vmas, "--ops", "1000"))
    assert more == pytest.approx(20000, abs=50)


def bytes_read(*options):
    """The shell's count takes in that of the children that it waited for."""
    text = subprocess.check_output(
        ["sh", "-c", '"$@" && cat /proc/$$/io', "-", MAPLESCOPE, "bench",
         *options], text=True)
    return int(re.search(r"rchar: (\d+)", text)[1])


def test_each_operation_of_maps_reads_every_line():
    more = (bytes_read("maps", "--vmas", "3000", "--ops", "11")
            - bytes_read("maps", "--vmas", "3000", "--ops", "1"))
    line = "100000000000-100000003000 r--p 00000000 00:00 0 \n"
    # The program's own mappings, and those being cut, add a few.
    assert 3000 <= more / len(line) / 10 < 3500


@pytest.mark.parametrize("workload, stores", [
    ("heap", 1),
    ("faults --vmas 100", 0),
])
def test_stores_of_each_operation(tmp_path, workload, stores):
    def total(ops):
        run("record", "-o", tmp_path / "r.json", "--", MAPLESCOPE, "bench",
            *workload.split(), "--ops", ops, check=True)
        return Recording(tmp_path / "r.json").total(tree="vma")

    assert total(1500) - total(500) == pytest.approx(1000 * stores, abs=20)


def test_maps_remaps_a_tenth_of_the_vmas_for_each_read(tmp_path):
    run("record", "-o", tmp_path / "r.json", "--", MAPLESCOPE, "bench", "maps",
        "--vmas", "100", "--ops", "100", check=True)
    # Each remapping is two calls, of at least one store each.
    assert Recording(tmp_path / "r.json").total(tree="vma") >= 100 * 10 * 2


def test_a_heap_that_cannot_grow_is_an_error():
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (64 << 20, 64 << 20))

    assert_refused(run("bench", "heap", preexec_fn=limit), 1, "could not grow")


def test_gaps_refuses_to_time_a_search_that_ends_early():
    result = subprocess.run(
        ["setarch", "--addr-compat-layout", MAPLESCOPE, "bench", "gaps",
         "--vmas", "10"], capture_output=True, text=True)
    assert_refused(result, 1, "did not search them all")


@pytest.mark.arm64
@in_guest("""
maplescope bench gaps --vmas 200 >few
maplescope bench gaps --vmas 2000 >many
""", kernels=["6.1", "latest"], boot="icount")
def test_gaps_searches_every_hole(job):
    few, many = (float(re.search(r"([\d.]+) instructions/", job.text(name))[1])
                 for name in ("few", "many"))
    assert 8 < many / few < 16


def test_the_programs_zeroed_data_takes_no_vma_of_its_own():
    """It would change the layout of every workload from build to build."""
    headers = subprocess.check_output(["readelf", "-lW", MAPLESCOPE],
                                      text=True)
    writable = re.search(r"LOAD((?: +0x\w+){5}) RW", headers)[1].split()
    _, start, _, in_file, in_memory = (int(word, 16) for word in writable)
    assert (start + in_file - 1) // 4096 == (start + in_memory - 1) // 4096


@in_guest("""
maplescope bench brk --padding 5 --ops 10000 >alone
for count in {1..500}; do exec {descriptor}>>on-the-host; done
maplescope bench brk --padding 5 --ops 10000 >with-files
""", kernels=["6.12"], boot="icount")
def test_brk_does_not_time_the_exit_of_its_tasks(job):
    """An exit waits for the host to flush each file that the task has open."""
    alone, with_files = (
        float(re.search(r"(\S+) instructions/op", job.text(name))[1])
        for name in ("alone", "with-files"))
    assert with_files == pytest.approx(alone, rel=0.05)
