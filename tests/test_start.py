# SPDX-License-Identifier: GPL-2.0-only
"""What starting to record reads, and what it says when memory is short."""
import subprocess

from guests import in_guest
from harness import MAPLESCOPE, assert_one_message


def record_under_strace(tmp_path, *options):
    result = subprocess.run(
        ["strace", "-o", tmp_path / "calls", *options, MAPLESCOPE, "record",
         "--", "true"], capture_output=True, text=True)
    return result, (tmp_path / "calls").read_text()


def test_btf_is_opened_once_and_kallsyms_never(tmp_path):
    result, calls = record_under_strace(tmp_path, "-e", "trace=openat")
    assert result.returncode == 0
    assert calls.count("/sys/kernel/btf/vmlinux") == 1
    assert "kallsyms" not in calls


@in_guest("""
unshare -m sh -c 'mount --bind /dev/null /proc/kallsyms
    maplescope record --full --op store -o r.json -- known_stores 300'
""", kernels=["6.1", "6.12", "latest"])
def test_no_source_needs_the_list_of_symbols(job):
    recording = job.recording("r.json")
    best = "tracepoint" if job.kernel == "6.1" else "breakpoint"
    assert recording.total(tree="vma", source=best) >= 600
    assert "kallsyms" not in job.text("stdout")


def test_a_map_that_lacks_memory_is_reported_as_that(tmp_path):
    _, calls = record_under_strace(tmp_path, "-e", "trace=bpf")
    ours = [number for number, call in enumerate(calls.splitlines(), 1)
            if "BPF_MAP_CREATE" in call and any(
                f'map_name="{name}"' in call
                for name in ("mscope.bss", "tallies", "cgroup"))]
    assert len(ours) >= 3
    for number in ours:
        result, _ = record_under_strace(
            tmp_path, "-e", f"inject=bpf:error=ENOMEM:when={number}+")
        assert result.returncode == 1
        assert_one_message(result.stderr, "Cannot allocate memory",
                           "free some memory")


def test_a_limit_on_file_size_does_not_stop_it():
    result = subprocess.run(["prlimit", "--fsize=500", MAPLESCOPE, "record",
                             "--", "true"], capture_output=True, text=True)
    assert result.returncode == 0 and "by tracepoint" in result.stdout
