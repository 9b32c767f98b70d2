# SPDX-License-Identifier: GPL-2.0-only
"""The guest runner. Each test here has a boot of its own."""
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import CACHE, MAPLESCOPE, ROOT, assert_refused, run
from stand_ins import processes_with, with_programs, write_image


@pytest.fixture
def vm(tmp_path):
    """Runs a guest, and checks that nothing of it remains."""
    scratch, work = tmp_path / "t", tmp_path / "a b,c"
    scratch.mkdir()
    work.mkdir()

    def boot(*args):
        return run("vm", "--kernel", "7.1", *args, cwd=work,
                   env={**os.environ, "TMPDIR": str(scratch)})

    yield boot
    assert not os.listdir(scratch)
    assert processes_with(f"TMPDIR={scratch}") == []


def test_output_status_files_and_isolation(vm, tmp_path):
    result = vm("--", "bash", "-c", """
        uname -r; printf '%s\\n' "$1"; ls /sys/class/net; echo trouble >&2
        echo kept >file; touch ../outside 2>/dev/null; exit 42
        """, "-", "$(a) 'b\" *")
    release, *rest = result.stdout.splitlines()
    assert release.startswith("7.1.")
    assert rest == ["$(a) 'b\" *", "lo"]
    assert result.stderr.endswith("trouble\n")
    assert result.returncode == 42
    assert (tmp_path / "a b,c" / "file").read_text() == "kept\n"
    assert not (tmp_path / "outside").exists()


def test_a_panic_shows_the_console(vm):
    result = vm("--", "sh", "-c", "echo c >/proc/sysrq-trigger")
    assert result.returncode == 125
    assert "Kernel panic" in result.stderr


def test_a_hang_ends_at_the_time_limit(vm):
    result = vm("--timeout", "3s", "--", "sleep", "1000")
    assert result.returncode == 124
    assert "--timeout" in result.stderr


@pytest.mark.parametrize("options, programs, unpacked", [
    ("--kernel 7.1 --icount", {}, True),
    ("--kernel 6.1 --icount", {}, True),
    ("--kernel 7.1", {}, False),
    ("--kernel 7.1 --icount", {"zstd": "head -c 1M; exit 1"}, False),
    ("--kernel 7.1 --icount", {"zstd": "cat >/dev/null; cat /bin/sh"}, False),
    ("--kernel bzImage --icount", {}, False),
], ids=["zstd", "xz", "no-icount", "cut-short", "no-pvh", "no-payload"])
def test_which_kernels_are_unpacked_for_qemu(tmp_path, options, programs,
                                             unpacked):
    write_image(tmp_path / "bzImage", "6.12.0")
    env = with_programs(tmp_path, **programs, **{"qemu-system-x86_64": f"""
        until [ "$1" = -kernel ]; do shift; done
        head -c 1K "$2" >{tmp_path}/start; exit 1"""})
    run("vm", *options.split(), "--", "true", cwd=tmp_path, env=env)
    start = (tmp_path / "start").read_bytes()
    assert start.startswith(b"\x7fELF") if unpacked else b"HdrS" in start


@pytest.mark.thorough
def test_an_image_of_ones_own_without_root(vm):
    vm("--timeout", "1s", "--", "true")
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        shutil.copytree(ROOT / "scripts", home / "scripts")
        (home / "build").mkdir()
        shutil.copy(MAPLESCOPE, home / "build")
        shutil.copy(CACHE / "kernels" / "7.1" / "vmlinuz", home / "bzImage")
        shutil.chown(home, "nobody")
        result = subprocess.run(
            ["build/maplescope", "vm", "--kernel", "bzImage", "--", "sh", "-c",
             "maplescope record -o r.json -- true"], cwd=home, user="nobody",
            env={"HOME": name, "PATH": "/usr/bin:/bin"}, capture_output=True)
        assert result.returncode == 0, result.stderr
        assert (home / "r.json").owner() == "nobody"


def test_without_home_the_cache_is_in_the_users_home():
    cache = Path(pwd.getpwuid(os.getuid()).pw_dir, ".cache").resolve()
    assert_refused(run("carry", "--remove", "no_such", env={}), 1,
                   f"{cache}/maplescope/engines")
    assert_refused(run("vm", "--kernel", "/no/such", "--", "true", env={}), 1,
                   "/no/such")


@pytest.mark.parametrize("args, status, phrase", [
    (["--", "true"], 2, "--kernel"),
    (["--kernel", "7.1"], 2, "command"),
    (["--kernel", "7.1", "--iommu", "on", "--", "true"], 2, "strict"),
    (["--kernel", "/no/such", "--", "true"], 1, "/no/such"),
    (["--kernel", __file__, "--", "true"], 1, "not an x86 kernel"),
    (["--kernel", "7.1", "--arch", "arm", "--", "true"], 2, "arm64"),
    (["--kernel", "7.3-16k", "--", "true"], 1, "add --arch arm64"),
    (["--kernel", "7.1.13+deb13-arm64", "--", "true"], 1, "add --arch arm64"),
    (["--kernel", __file__, "--arch", "aarch64", "--", "true"], 1,
     "not an arm64 kernel"),
    (["--kernel", "7.1", "--packages", "fio", "--", "true"], 1,
     "another architecture"),
    (["--kernel", "latest-16k", "--arch", "arm64", "--packages", "fio;id",
      "--", "true"], 1, "'fio;id' is not the name of a package"),
    (["--kernel", "2.4", "--", "true"], 1, "6.12"),
])
def test_bad_input(args, status, phrase):
    run("vm", *args)  # may first fetch the package lists, and say so
    assert_refused(run("vm", *args), status, phrase)


@pytest.mark.thorough
def test_tmp_is_whole_while_the_host_removes_files_from_it(vm):
    churn = "while :; do touch $0-gone{1..3000}; rm $0-gone{1..3000}; done"
    prefix = f"/tmp/maplescope-test-{os.getpid()}"
    for number in range(100):
        Path(f"{prefix}-kept{number}").touch()
    churner = subprocess.Popen(["bash", "-c", churn, prefix],
                               start_new_session=True)
    try:
        result = vm("--", "sh", "-c", f"ls {prefix}-kept* | wc -l")
    finally:
        os.killpg(churner.pid, signal.SIGKILL)
        churner.wait()
        subprocess.run(f"rm {prefix}-*", shell=True, check=True)
    assert result.stdout == "100\n", result.stderr


@pytest.mark.thorough
def test_a_guest_runs_though_tmp_cannot_be_listed(vm, tmp_path, monkeypatch):
    """Root can list any folder, so find is made to fail on that one."""
    script = f'[ "$1" != /tmp/ ] && exec {shutil.which("find")} "$@"'
    monkeypatch.setenv("PATH", with_programs(tmp_path, find=script)["PATH"])
    result = vm("--", "echo", "ran")
    assert (result.returncode, result.stdout) == (0, "ran\n"), result.stderr
    assert "/tmp cannot be listed" in result.stderr
