# SPDX-License-Identifier: GPL-2.0-only
"""Capabilities, sudo, and links that others have planted."""
import os
import pwd

import pytest

from guests import MODULE_ON_OLDEST, in_guest
from harness import FIXTURE, assert_one_message, assert_refused, run

NOBODY = pwd.getpwnam("nobody")
# What sudo leaves for the program that it runs.
SUDO = {**os.environ, "SUDO_UID": str(NOBODY.pw_uid),
        "SUDO_GID": str(NOBODY.pw_gid)}

# The table in docs/install.md. The user is not root, and has only these.
WITH = """
with() {
    caps=-all,+${1//,/,+}
    shift
    setpriv --reuid=1 --regid=1 --clear-groups --inh-caps=$caps \\
        --ambient-caps=$caps --bounding-set=$caps /run/own/maplescope "$@"
}
mkdir -p -m 777 /run/own
cp "$(command -v maplescope)" "$(command -v known_stores)" /run/own
here=$PWD
cd /run/own
rm -f r.json
"""


def with_only(capabilities, options, **where):
    """Each capability is needed, too."""
    return in_guest(f"""{WITH}
        with {capabilities} record {options} -o r.json -- ./known_stores 300
        cp r.json "$here"
        for less in $(tr , ' ' <<<{capabilities}); do
            rest=$(tr , '\\n' <<<{capabilities},chown | grep -vx $less)
            with $(echo $rest | tr ' ' ,) record {options} -- true \\
                >/dev/null && exit 1 || test $? = 1
        done 2>"$here/refusals"
        """, **where)


def check(job, source, refusals):
    assert job.recording("r.json").total(tree="vma", source=source) >= 600
    lines = job.text("refusals").splitlines()
    assert len(lines) == refusals
    for line in lines:
        assert_one_message(line, "CAP_")


@pytest.mark.parametrize("probe", ["auto", pytest.param(
    "fentry", marks=pytest.mark.thorough)])
@with_only("bpf,perfmon", "--timing tracepoint --probe $probe",
           kernels=["6.12", "latest"])
def test_capabilities_for_tracepoints_and_iova(job, probe):
    check(job, "tracepoint", 2)
    # These guests are preemptible. Before 6.14 kprobes need perf events.
    older = job.kernel in ("6.1", "6.12")
    source = "fentry" if probe == "fentry" or older else "kprobe"
    assert job.recording("r.json").row(op="alloc_iova", tree="rbtree",
                                       path="ok")["source"] == source


@with_only("sys_admin,syslog", "--timing breakpoint", kernels=["6.12"],
           without=["6.1"])
def test_capabilities_for_breakpoints(job):
    check(job, "breakpoint", 2)


@with_only("sys_admin,dac_override", "--timing module", boot="module",
           **MODULE_ON_OLDEST)
def test_capabilities_for_the_module(job):
    check(job, "module", 2)


@in_guest(WITH + """
with sys_admin,syslog record --probe kprobe --stacks -o r.json -- \\
    ./known_stores 300 >"$here/report"
cp r.json "$here"
""", kernels=["6.12"])
def test_capabilities_for_kprobes_and_stacks(job):
    assert job.recording("r.json").row(op="alloc_iova", tree="rbtree",
                                       path="ok")["source"] == "kprobe"
    assert "do_mmap" in job.text("r.json")


def test_under_sudo_the_command_is_roots_unless_asked():
    as_root = run("record", "--", "id", "-u", env=SUDO)
    assert as_root.stdout.startswith("0\n")
    assert_one_message(as_root.stderr, "--as-user")
    as_user = run("record", "--as-user", "--untraced", "--", "sh", "-c",
                  "echo $(id -u) $(id -G) $HOME >&2", env=SUDO)
    assert as_user.stderr == (
        f"{NOBODY.pw_uid} {NOBODY.pw_gid} {NOBODY.pw_dir}\n" * 2)
    assert "node_store" in as_user.stdout


def test_as_user_needs_sudo():
    env = {name: SUDO[name] for name in SUDO if not name.startswith("SUDO_")}
    assert_refused(run("record", "--as-user", "--", "true", env=env), 2,
                   "sudo")


def test_under_sudo_what_is_written_is_the_users(tmp_path):
    for args in (["record", "-o", "r.json", "--", "true"],
                 ["export", "--format", "html", "-o", "r.html", "r.json"],
                 ["sweep", "--layouts", 1, "-o", "runs/", "--", "true"]):
        run(*args, cwd=tmp_path, env=SUDO, check=True)
    assert [path.owner() for path in tmp_path.rglob("*")] == ["nobody"] * 4


@pytest.fixture
def planted(tmp_path):
    """A link to a folder, which must stay empty."""
    (tmp_path / "precious").mkdir()
    (tmp_path / "link").symlink_to("precious")
    yield tmp_path / "link"
    assert not os.listdir(tmp_path / "precious")


def test_another_users_link_on_the_way_is_not_followed(planted):
    export = ["export", "--format", "csv", "-o", planted / "r.csv", FIXTURE]
    assert run(*export).returncode == 0
    (planted / "r.csv").unlink()
    os.lchown(planted, NOBODY.pw_uid, NOBODY.pw_gid)
    assert_refused(run(*export), 1, "another user's symbolic link")


@pytest.mark.parametrize("command", [
    ["sweep"], ["ab", "--kernel", "7.1", "--kernel", "7.1"]])
def test_a_link_in_place_of_the_folder_is_not_followed(planted, command):
    os.lchown(planted, NOBODY.pw_uid, NOBODY.pw_gid)
    for folder in (f"{planted}/", planted / "runs"):
        result = run(*command, "-o", folder, "--", "true")
        assert result.returncode
        assert_one_message(result.stderr, "symbolic link")


def test_a_replaced_file_keeps_its_owner_and_a_planted_pipe_is_refused(
        tmp_path):
    (tmp_path / "roots").touch()
    os.mkfifo(tmp_path / "pipe")
    os.chown(tmp_path / "pipe", 1, 1)
    export = ["export", "--format", "csv", FIXTURE, "-o"]
    run(*export, tmp_path / "roots", env=SUDO, check=True)
    assert (tmp_path / "roots").owner() == "root"
    assert_refused(run(*export, tmp_path / "pipe"), 1, "another user's")
