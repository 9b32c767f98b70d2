# SPDX-License-Identifier: GPL-2.0-only
"""arm64 guests. `make test` boots one, with 16 KiB pages; `make test-all` each
kernel of arm64.py, and there runs the tests that are marked arm64 as well."""
import shutil

import pytest

from arm64 import cross_make
from captures import Capture
from guests import in_guest
from harness import CACHE, ROOT, Recording, latest_series, run
from test_capture import check_new_process
from test_counts import BESIDE_TRACEFS, check_against_tracefs

ON_ARM64 = {"kernels": ["arm64-16k"], "only": True}
IN_ONE_BOOT = {**ON_ARM64, "boot": "arm64"}
SOURCES = ["tracepoint", "breakpoint", "module"]


@pytest.mark.parametrize("workload",
                         ["mmap --ops 600 --mappings 600 --order random"])
@pytest.mark.parametrize("source", SOURCES)
@in_guest(BESIDE_TRACEFS, **IN_ONE_BOOT)
def test_counts_equal_tracefs(job, source, workload):
    recording = check_against_tracefs(job)
    machine = recording.json["machine"]
    assert (machine["arch"], machine["page_size"]) == ("aarch64",
                                                       job.page_size)
    assert recording.json["clock"] == "emulated"
    if source != "tracepoint":
        assert recording.total("timed", path="split") > 50
        # The function has eight call sites, and the CPU registers for five.
        least = 0.99 if source == "breakpoint" else 1
        assert recording.total("timed") >= least * recording.total()


# An interrupt makes a breakpoint hit twice, and samples are interrupts.
KNOWN_TOTALS = """
for ops in 300 600; do
    $wrapper maplescope record --op store --timing $source --sampling 2ms \\
        -o $ops.json -- maplescope bench brk --ops $ops
done
"""


def check_known_totals(job):
    """brk extends the heap, splits off its last page and clears that."""
    few, many = job.recording("300.json"), job.recording("600.json")
    assert many.total(tree="vma") - few.total(tree="vma") == 300 * 3
    return few, many


@pytest.mark.parametrize("wrapper", [""])
@pytest.mark.parametrize("source", SOURCES)
@in_guest(KNOWN_TOTALS, **IN_ONE_BOOT)
def test_counts_equal_the_known_totals(job, source, wrapper):
    few, many = check_known_totals(job)
    # A store from a call site that has no register is counted, but not timed.
    assert not many.losses.keys() - {"unwatched_callers"}
    if source != "tracepoint":
        # munmap's side tree, which has no tracepoint
        assert many.total(tree="other") - few.total(tree="other") == 300


@pytest.mark.parametrize("source, wrapper",
                         [("breakpoint", "hold_debugregs 4")])
@in_guest(KNOWN_TOTALS + "free_debugregs 0 >registers", **IN_ONE_BOOT)
def test_they_do_with_a_register_for_only_one_caller(job, source, wrapper):
    assert job.text("registers") == "6\n"
    _, many = check_known_totals(job)
    assert many.losses.keys() == {"unwatched_callers"}
    assert "Debug registers were busy, so only 1 of" in job.text("stdout")


@in_guest("""
maplescope record --op store --timing breakpoint --sampling off -o r.json -- \\
    bash -c 'for n in {1..50}; do : >/dev/shm/$n; done; exec rm /dev/shm/*'
""", **IN_ONE_BOOT)
def test_spare_registers_time_a_directorys_stores(job):
    recording = job.recording("r.json")
    assert recording.total("timed", tree="other") == recording.total(
        tree="other") >= 100


@in_guest("maplescope selftest --engine kernel >ktap", **IN_ONE_BOOT)
def test_the_self_tests_pass_on_the_kernels_own_tree(job):
    results = [line for line in job.text("ktap").splitlines()
               if line.startswith(("  ok", "  not ok"))]
    assert len(results) >= 16
    assert all(line.startswith("  ok") for line in results)
    assert [line.split()[2] for line in results
            if "SKIP" in line] == ["test_maple_tree"]


@pytest.mark.thorough
@in_guest("maplescope selftest >ktap", boot="module", **ON_ARM64)
def test_they_pass_on_the_engines_too(job):
    ktap = job.text("ktap")
    assert ktap.splitlines()[1] == "1..3" and "not ok" not in ktap
    assert ktap.count("\n  ok 1 test_maple_tree\n") == 2


@pytest.mark.parametrize("probe", ["fentry", "kprobe"])
@in_guest("""
cat /sys/class/iommu/*/device/modalias >iommu
record="maplescope record --op alloc_iova --sampling off --probe $probe"
$record -o 33.json -- maplescope bench dio --ops 200
$record -o 32.json -- maplescope bench dio --ops 200 --size 32pages
""", **IN_ONE_BOOT)
def test_reads_of_over_32_pages_reach_alloc_iova(job, probe):
    assert "smmu-v3" in job.text("iommu")
    large, cached = job.recording("33.json"), job.recording("32.json")
    fast = {"op": "alloc_iova_fast", "tree": "rbtree"}
    assert large.total(path="oversize", **fast) == 200
    assert large.total("timed", op="alloc_iova", tree="rbtree") == (
        200 + large.total(path="cache_miss", **fast))
    assert cached.total(path="oversize", **fast) == 0
    assert cached.total(path="cache_hit", **fast) >= 200
    assert not large.losses


@pytest.mark.parametrize("source", ["breakpoint"])
@in_guest("""
maplescope record --op store --timing $source --sampling 2ms -o r.json \\
    --capture capture -- /usr/bin/env "$(command -v random_maps)" 600
""", **IN_ONE_BOOT)
def test_a_capture_replays_on_the_host(job, source):
    check_new_process(job.folder, source)
    assert Capture(job.folder / "capture").on_recorded_path_pct(
        job.kernel) == 100


@pytest.mark.thorough
@in_guest("""
script="/bin/true & /bin/true & /bin/true; exec /bin/true"
maplescope record --op store --timing off --sampling off --layout 5 -- \\
    sh -ec 'for _ in $(seq 50); do dash -c "$0"; done; echo all ran' "$script"
""", **IN_ONE_BOOT)
def test_a_signal_does_not_fail_an_exec_that_waits_for_its_padding(job):
    assert job.text("stdout").startswith("all ran\n")
    assert job.text("stderr") == ""


def arm64_vm(folder, *args):
    result = run("vm", "--arch", "arm64", "--kernel", "latest", *args,
                 cwd=folder, timeout=4 * 60 * 60)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.thorough
def test_an_x86_capture_replays_on_arm64_and_runs_compare(tmp_path):
    workload = ["maplescope", "bench", "mmap", "--ops", "300"]
    run("vm", "--kernel", "latest", "--", "maplescope", "record", "--capture",
        "capture", "-o", "x86.json", "--", *workload, cwd=tmp_path, check=True)
    # The guest has no network, so the host fetches the source.
    run("replay", "capture", "--source", "latest", cwd=tmp_path, check=True)
    arm64_vm(tmp_path, "--packages", "gcc,libc6-dev,git,util-linux", "--",
             "bash", "-ec", f"""
        MAPLESCOPE_CACHE=/tmp/cache maplescope replay capture --runs 3 \\
            --source {CACHE}/sources/{latest_series()} -o replayed
        maplescope record -o arm64.json -- {" ".join(workload)}""")
    replayed = Recording(tmp_path / "replayed/side-1/run-0001.json").json
    assert replayed["machine"]["arch"] == "aarch64"
    assert (replayed["replay"]["stores_on_path"]
            == replayed["replay"]["stores_with_path"] > 900)
    compared = run("compare", "x86.json", "arm64.json", cwd=tmp_path).stdout
    assert "x86_64" in compared and "aarch64" in compared


@pytest.mark.thorough
def test_the_static_program_runs_in_a_guest(tmp_path):
    cross_make("static")
    shutil.copy(ROOT / "build/arm64/maplescope-static", tmp_path / "m")
    arm64_vm(tmp_path, "--", "./m", "record", "-o", "r.json", "--",
             "./m", "bench", "mmap", "--ops", "500")
    assert Recording(tmp_path / "r.json").total("timed", path="split") > 50


@pytest.mark.thorough
@pytest.mark.timeout(2 * 60 * 60)
def test_an_arm64_host_builds_it_and_records_with_it(tmp_path):
    """The host is itself a guest, with the packages that set-up installs."""
    shutil.copytree(ROOT, tmp_path / "source",
                    ignore=shutil.ignore_patterns("build", ".git"))
    packages = """gcc libc6-dev make clang bpftool libbpf-dev libdw-dev
        libelf-dev libjansson-dev libncurses-dev zlib1g-dev libarchive-dev
        libcap-dev liblzma-dev libpcre2-dev libzstd-dev"""
    arm64_vm(tmp_path, "--packages", ",".join(packages.split()), "--cpus", 1,
             "--timeout", "2h", "--memory", "4G", "--", "bash", "-ec", """
        make -s -C source WERROR=1 CFLAGS=-O1
        source/build/maplescope record -o r.json -- \\
            source/build/maplescope bench mmap --ops 500""")
    recording = Recording(tmp_path / "r.json")
    assert recording.json["machine"]["arch"] == "aarch64"
    assert recording.total("timed", path="split") > 50
