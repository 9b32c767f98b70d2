# SPDX-License-Identifier: GPL-2.0-only
"""scripts/setup with stand-ins for apt and dpkg, and what `make` checks."""
import re
import subprocess

import pytest

from harness import ROOT, assert_refused
from stand_ins import with_programs, write_program

KERNEL_PACKAGES = {"flex", "bison", "bc", "python3", "perl", "libssl-dev"}
SHARED_LIBRARIES = "ARCHIVE_LIBS=-larchive CAP_LIBS=-lcap PCRE_LIBS=-lpcre2-8"
# Like Ubuntu's, when the tools of the running kernel are not installed.
WRAPPER = "echo 'WARNING: not found for this kernel' >&2; exit 2"


class Machine:
    """Its apt has every package but those in `lacks`, and installs none."""

    def __init__(self, folder, installed="dpkg", lacks="", qemu_files="",
                 suite="trixie", update="true"):
        self.log = folder / "installed"
        self.log.write_text("")
        self.env = with_programs(folder, bpftool=WRAPPER, perf=WRAPPER, **{
            "sudo": 'exec "$@"',
            "systemctl": "true",
            "dpkg-query": f"""
                [[ $1 != -L ]] || exec echo {qemu_files}
                printf 'installed %s\\n' {installed}""",
            "apt-cache": f"""
                for name in "${{@:2}}"; do
                    version=1.0
                    [[ ' {lacks} ' != *" $name "* ]] || version='(none)'
                    printf '%s:\\n  Candidate: %s\\n' "$name" "$version"
                done""",
            "apt-get": f"""
                case $* in
                *update) {update} ;;
                indextargets*) echo {suite} main file:/mirror ;;
                install*) echo "${{@:4}}" >'{self.log}' ;;
                esac"""})
        self.env.pop("MAPLESCOPE_MIRROR", None)

    def setup(self, *purposes):
        return subprocess.run([ROOT / "scripts/setup", *purposes], text=True,
                              capture_output=True, env=self.env)

    def installs(self, *purposes):
        """What setup asks apt for. Sets `messages`."""
        result = self.setup(*purposes)
        assert result.returncode == 0, result.stderr
        self.messages = result.stderr
        return set(self.log.read_text().split())


def make(folder, *arguments, **programs):
    env = {name: value
           for name, value in with_programs(folder, **programs).items()
           if not name.startswith(("MAKE", "MFLAGS"))}
    return subprocess.run(
        ["make", "-sC", ROOT, f"B={folder}/build", *arguments], text=True,
        capture_output=True, env=env)


def refusal(result):
    """The one message before make's own."""
    message, from_make = result.stderr.splitlines()
    assert result.returncode == 2 and "needs-checked" in from_make
    assert "; run 'make setup'" in message
    return message


@pytest.mark.parametrize("qemu", ["", "qemu-system-x86 qemu-system-common"])
def test_debian_13_gets_virtiofsd_with_or_without_qemu(tmp_path, qemu):
    machine = Machine(tmp_path, installed=f"dpkg {qemu}")
    packages = machine.installs("run")
    assert "virtiofsd" in packages
    assert ("qemu-system-x86" in packages) == (not qemu)
    assert "MAPLESCOPE_MIRROR" not in machine.messages


def test_debian_12_gets_virtiofsd_with_qemu_and_only_once(tmp_path):
    packages = Machine(tmp_path, lacks="virtiofsd").installs("run")
    assert "qemu-system-common" in packages and "virtiofsd" not in packages
    machine = Machine(tmp_path, installed=" ".join({"dpkg", *packages}),
                      lacks="virtiofsd", qemu_files="/usr/lib/qemu/virtiofsd")
    assert not machine.installs("run") and not machine.messages


def test_ubuntu_gets_its_own_packages_and_is_told_what_it_lacks(tmp_path):
    machine = Machine(tmp_path, lacks="bpftool linux-perf chromium",
                      suite="noble")
    packages = machine.installs("build", "run", "test")
    assert "linux-tools-generic" in packages
    assert not packages & {"bpftool", "linux-perf", "chromium"}
    assert "going on without chromium," in machine.messages
    assert "set MAPLESCOPE_MIRROR" in machine.messages


def test_the_newest_bpftool_behind_ubuntus_wrapper_is_used(tmp_path):
    for release in ("6.8.0-31-generic", "6.11.0-9-generic"):
        write_program(tmp_path / "lib/linux-tools" / release / "bpftool", "")
    machine = Machine(tmp_path, lacks="bpftool")
    assert "linux-tools-generic" not in machine.installs("build")
    commands = make(tmp_path, "-n").stdout
    assert "/6.11.0-9-generic/bpftool gen skeleton" in commands


def test_a_failed_update_matters_only_if_a_package_is_unknown(tmp_path):
    update = "echo 'E: unreachable'; exit 100"
    assert "flex" in Machine(tmp_path, update=update).installs("kernel")
    result = Machine(tmp_path, update=update, lacks="flex").setup("kernel")
    assert result.returncode == 1
    assert re.match("E: unreachable\n.*which lack flex; ", result.stderr)


def test_other_distributions_get_a_list_without_debians_names(tmp_path):
    # It has dpkg, but only to unpack kernels with.
    machine = Machine(tmp_path, installed="")
    purposes = machine.setup("unknown").stderr.split("some of: ")[1].split()
    assert not machine.installs(*purposes)
    assert len(re.findall("^To .*:$", machine.messages, re.M)) == len(purposes)
    assert not re.search(r"-dev\b|python3-", machine.messages)
    for need in ("bpftool", "virtiofsd", "MAPLESCOPE_MIRROR", "libcap.a",
                 SHARED_LIBRARIES):
        assert need in machine.messages


def test_an_unknown_purpose_is_refused(tmp_path):
    assert_refused(Machine(tmp_path).setup("biuld"), 1, "'biuld'", "build")


def test_what_compiles_kernels_is_installed_where_it_is_needed(tmp_path):
    assert Machine(tmp_path).installs("test-all") > KERNEL_PACKAGES
    assert "setup build run kernel arm64\n" in make(
        tmp_path, "-n", "setup").stdout
    assert "setup build run\n" in make(tmp_path, "-n", "run",
                                       "MAKE=true").stdout


@pytest.mark.parametrize("field, purposes, implied", [
    ("Build-Depends", ["build"], {"gcc", "libc6-dev", "make"}),
    ("Recommends", ["run", "kernel"], set())])
def test_debian_control_has_the_same_packages(tmp_path, field, purposes,
                                              implied):
    control = (ROOT / "debian/control").read_text()
    listed = re.search(rf"^{field}:(.*(\n .*)*)", control, re.M)[1]
    assert Machine(tmp_path).installs(*purposes) - implied <= {
        entry.split()[0] for entry in listed.split(",")}


def test_make_names_every_missing_program(tmp_path):
    message = refusal(make(tmp_path, "-j4", "CC=no-cc", "CLANG=no-clang",
                           bpftool=WRAPPER))
    for need in ("a C compiler (no-cc)", "clang (no-clang)", "bpftool"):
        assert need in message


def test_make_names_missing_libraries_and_the_way_round_static_ones(tmp_path):
    message = refusal(make(tmp_path, "CC=cc", cc="""
        [[ $1 != -dumpmachine ]] || exec echo x86_64-redhat-linux
        [[ $* != *-l:* && $(cat) != *jansson.h* ]]"""))
    assert "Jansson with its header jansson.h" in message
    assert f"'make {SHARED_LIBRARIES}'" in message
    assert "libbpf" not in message and "clang" not in message
