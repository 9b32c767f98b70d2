# SPDX-License-Identifier: GPL-2.0-only
"""A newcomer's first commands, on a Debian that has nothing installed."""
import re
import shutil
import subprocess

import pytest

from harness import ROOT, Recording

pytestmark = [pytest.mark.thorough, pytest.mark.timeout(60 * 60)]


def succeed(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True,
                            stdin=subprocess.DEVNULL, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


class Debian:
    """A root from debootstrap, with make, and the tracked files in /src."""

    def __init__(self, release, folder):
        self.folder = folder
        succeed(ROOT / "tests/tools/make-root", release, folder)
        (folder / "src").mkdir()
        succeed("bash", "-o", "pipefail", "-c",
                'git ls-files -z | tar -c --null -T - | tar -x -C "$0"',
                folder / "src", cwd=ROOT)
        self.sh("apt-get update")
        self.install("make")

    def sh(self, script):
        return succeed(ROOT / "tests/tools/in-root", self.folder,
                       "bash", "-ec", f"cd /src; {script}")

    def install(self, package):
        self.sh("DEBIAN_FRONTEND=noninteractive "
                f"apt-get install -y --no-install-recommends {package}")


@pytest.fixture
def debian(release, tmp_path):
    """pytest would keep its gigabytes for three runs."""
    try:
        yield Debian(release, tmp_path / "root")
    finally:
        shutil.rmtree(tmp_path / "root", ignore_errors=True)


@pytest.mark.parametrize("release, has_qemu", [("bookworm", False),
                                               ("trixie", True)])
def test_make_and_make_run(debian, has_qemu):
    refusal = debian.sh("make 2>&1 && exit 1 || test $? = 2")
    for phrase in ("a C compiler", "clang", "bpftool", "run 'make setup'"):
        assert phrase in refusal

    debian.sh('scripts/setup build; make -j"$(nproc)" WERROR=1')
    assert "maplescope" in debian.sh("build/maplescope --version")

    if has_qemu:
        debian.install("qemu-system-x86")
    assert not list(debian.folder.glob("usr/lib*/**/virtiofsd"))
    assert not (debian.folder / "root/.cache/maplescope").exists()
    report = debian.sh("make run")
    assert re.search(r"^split +mas_wr_split +[1-9]", report, re.M)
    assert re.search(r"^maple tree +[1-9]", report, re.M)
    recording = Recording(debian.folder / "src/build/demo/demo.json")
    assert recording.total(path="split") > 0
    for function in "mas_wr_split", "mas_wr_append", "alloc_iova":
        assert re.search(rf"^{function} .* timed.*\n.*\|[#.]", report, re.M)
    assert "base: Linux 6.12" in report
    assert debian.sh("scripts/setup build run 2>&1") == ""

    # Each release's clang makes other BPF code, which a verifier may refuse.
    for kernel in ("6.1", "6.12"):
        reports = debian.sh(f"""
            build/maplescope vm --kernel {kernel} -- sh -ec '
                for options in "--probe fentry --capture my.capture" \\
                               "--probe kprobe --stacks --slow 1us"; do
                    maplescope record --full --op all $options -- \\
                        maplescope bench mmap
                done' 2>&1""")
        assert "refuses" not in reports
        assert len(re.findall(r"^maple tree +[1-9]", reports, re.M)) == 2

    # Only a user who is not root takes virtiofsd through a user namespace.
    assert debian.sh("""
        useradd -m newcomer
        cp -a /root/.cache ~newcomer
        chown -R newcomer: ~newcomer
        cd ~newcomer
        setpriv --reuid newcomer --regid newcomer --init-groups --reset-env \\
            --inh-caps -all /src/build/maplescope vm --kernel latest -- \\
            sh -c 'echo from the guest >written'
        cat written
        stat -c %U written""") == "from the guest\nnewcomer\n"
