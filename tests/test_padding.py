# SPDX-License-Identifier: GPL-2.0-only
"""Every program of a command is padded, and behaves as it would have."""
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from guests import MODULE_ON_LATEST, ONLY_LATEST, in_guest
from harness import (MAPLESCOPE, ROOT, TOOLS, Recording, assert_one_message,
                     assert_refused, eventually, figures, run)
from test_privilege import NOBODY, SUDO

PRINT_MAPS = TOOLS / "print_maps"
RECORD = ["record", "--op", "store", "--timing", "tracepoint", "--sampling",
          "off"]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def arguments(layout, *command, options=()):
    return [*RECORD, "--layout", str(layout), "-o", "r.json", *options, "--",
            *command]


def padded(layout, *command, options=(), **kwargs):
    return run(*arguments(layout, *command, options=options), **kwargs)


def wrapped(wrapper, layout, *command):
    return subprocess.run([*wrapper, MAPLESCOPE, *arguments(layout, *command)],
                          capture_output=True, text=True)


def saved(name="r.json"):
    return json.loads(Path(name).read_text())


def vmas(output):
    return re.findall(r"^[0-9a-f]+-[0-9a-f]+ .*", output, re.MULTILINE)


def padding_in(output):
    """The VMAs that come before the first with a name: a file, or the heap."""
    return next(n for n, line in enumerate(vmas(output)) if line.split()[5:])


def state_of(pid):
    """As ps shows it, or None once the process has ended."""
    try:
        state = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
    except (FileNotFoundError, ProcessLookupError):
        return None
    return None if state == "Z" else state


@pytest.mark.parametrize("linking", ["-static", "-static-pie", "-no-pie",
                                     "-pie"])
def test_a_program_gets_that_many_vmas_below_its_text(linking):
    subprocess.run(["gcc", "-fPIE", linking, "-o", "program",
                    ROOT / "tests/tools/print_maps.c"], check=True)
    bare, with_7 = (padded(n, "./program", check=True) for n in (0, 7))
    assert padding_in(bare.stdout) == 0
    assert vmas(with_7.stdout)[7:] == vmas(bare.stdout)
    assert (with_7.stderr, saved()["padded_vmas"]) == ("", 7)


@pytest.mark.parametrize("linking", ["-static", "-pie"])
def test_the_heap_keeps_the_gap_that_randomisation_gives_it(linking):
    subprocess.run(["gcc", "-fPIE", linking, "-o", "program",
                    ROOT / "tests/tools/print_maps.c"], check=True)

    def gap_below_heap(output):
        lines = vmas(output)
        heap = next(n for n, line in enumerate(lines) if "[heap]" in line)
        below, start = (re.split("[- ]", lines[n]) for n in (heap - 1, heap))
        return int(start[0], 16) - int(below[1], 16)

    assert gap_below_heap(padded(0, "./program", check=True).stdout) == 4096
    assert gap_below_heap(subprocess.check_output(
        ["setarch", "-R", "./program"], text=True)) == 0


def python(code):
    return [sys.executable, "-Sc", f"import os, sys; {code}"]


WRAPPERS = {
    "env": (["env", "-i"], 2),
    "shell": (["sh", "-c", '(taskset 0xffffffff "$0"; :); :'], 3),
    "search": (["env", "PATH=/none:/nor/this:/usr/bin", "env"], 3),
    "spawn": (python("os.waitpid(os.posix_spawn(sys.argv[1], ['-'], {}), 0)"),
              2),
    "thread": (python("import threading; threading.Thread(target=os.execv, "
                      "args=(sys.argv[1], ['-'])).start()"), 2),
    "execveat": (python("os.execve(os.open(sys.argv[1], 0), ['-'], {})"), 2),
}


@pytest.mark.parametrize("wrapper, programs", WRAPPERS.values(), ids=WRAPPERS)
def test_padding_reaches_a_program_behind_a_wrapper(wrapper, programs):
    result = padded(5, *wrapper, PRINT_MAPS, check=True)
    assert (padding_in(result.stdout), result.stderr) == (5, "")
    assert saved()["padded_vmas"] == 5 * programs


def test_each_padding_vma_is_one_store():
    def stores(layout):
        padded(layout, "env", PRINT_MAPS, check=True)
        return Recording(Path("r.json")).total(tree="vma")

    assert stores(130) - stores(30) == pytest.approx(2 * 100, abs=5)


def test_every_run_of_a_layout_has_the_same_address_space():
    run("sweep", "--layouts", 2, "--sampling", "off", "-o", "d", "--", "sh",
        "-c", "cat /proc/self/maps >>maps-$MAPLESCOPE_PADDING", check=True)
    for layout in 0, 1:
        both = Path(f"maps-{layout}").read_text()
        assert both == 2 * both[:len(both) // 2]
        assert padding_in(both) == layout


def test_a_program_runs_untraced_with_its_signals_as_they_were():
    command = ["env", "--block-signal=USR1", "grep", "-E",
               "^(TracerPid|SigBlk|SigIgn|NoNewPrivs)", "/proc/self/status"]
    unpadded = run(*RECORD, "--", *command).stdout.splitlines()[:4]
    assert padded(3, *command).stdout.splitlines()[:4] == unpadded
    assert "TracerPid:\t0" in unpadded


def test_time_spent_on_padding_is_not_the_commands():
    # Mapping these takes over 40 ms. Freeing them, which counts, takes 4.
    padded(3000, "true", options=["--untraced"], check=True)
    assert saved()["untraced_cpu_ns"] < 18e6
    assert saved()["command_cpu_ns"] < 18e6


def bench_vmas(*options, layout=None, **kwargs):
    """How many mappings `bench` makes, with those that it is given."""
    run(*RECORD, *([] if layout is None else ["--layout", layout]), "-o",
        "r.json", "--", MAPLESCOPE, "bench", "heap", "--ops", 1, *options,
        check=True, **kwargs)
    return Recording(Path("r.json")).total(tree="vma")


def test_bench_is_padded_once():
    def by_variable(count):
        return bench_vmas(env={**os.environ, "MAPLESCOPE_PADDING": count})

    def about(count):
        return pytest.approx(count, abs=10)

    first = bench_vmas(layout=0)
    assert bench_vmas(layout=200) - first == about(200)
    assert bench_vmas("--padding", 100, layout=200) - first == about(300)
    assert by_variable("200") - by_variable("0") == about(200)


@pytest.mark.parametrize("command, status", [
    (["sh", "-c", "exit 7"], 7),
    (["sh", "-c", "kill -USR1 $$"], 128 + signal.SIGUSR1),
    (["sh", "-c", "./absent || exit 9"], 9),
    (["./absent"], 127),
    (["/etc/passwd"], 126),
])
def test_the_status_is_the_commands(command, status):
    assert padded(2, *command).returncode == status


def test_a_command_can_run_programs_as_it_cleans_up():
    script = f"""trap '{PRINT_MAPS}; exit' INT; echo ready
        while :; do sleep 0.1; done"""
    recorder = subprocess.Popen(
        ["env", "--default-signal=INT", MAPLESCOPE,
         *arguments(4, "sh", "-c", script)],
        stdout=subprocess.PIPE, text=True, start_new_session=True)
    assert recorder.stdout.readline() == "ready\n"
    os.killpg(recorder.pid, signal.SIGINT)
    assert padding_in(recorder.communicate()[0]) == 4


def test_a_shell_can_be_stopped_and_continued():
    recorder = subprocess.Popen(
        [MAPLESCOPE, *arguments(1, "sh", "-c",
                                "echo $$; kill -STOP $$; touch went-on")],
        stdout=subprocess.PIPE, text=True)
    shell = int(recorder.stdout.readline())
    with pytest.raises(subprocess.TimeoutExpired):
        recorder.wait(0.3)
    assert not os.path.exists("went-on")
    eventually(lambda: state_of(shell) in ("t", "T"))
    os.kill(shell, signal.SIGCONT)
    recorder.communicate()
    assert os.path.exists("went-on")


def test_a_job_that_ends_does_not_fail_its_shells_exec():
    script = "/bin/true & /bin/true & /bin/true; exec /bin/true"
    result = padded(5, "sh", "-ec",
                    'for _ in $(seq 50); do dash -c "$0"; done', script)
    assert (result.returncode, result.stderr) == (0, "")


def test_a_process_that_is_left_running_can_exec_and_then_the_padder_ends():
    os.mkfifo("go")
    result = padded(3, "sh", "-c", f"""
        grep TracerPid /proc/$$/status
        (read _ <go; {PRINT_MAPS} >maps; touch done) >/dev/null 2>&1 &""")
    padder = int(result.stdout.split()[1])
    assert "left processes running" in result.stdout and state_of(padder)
    Path("go").write_text("\n")
    eventually(lambda: os.path.exists("done") and not state_of(padder))
    assert padding_in(Path("maps").read_text()) == 3


def test_the_padder_is_not_taken_for_a_process_left_running():
    assert "left processes" not in padded(3, "true", check=True).stdout


@pytest.fixture
def setuid_cat():
    """It becomes user 1, and only root and nobody can reach it."""
    with tempfile.TemporaryDirectory() as folder:
        os.chown(folder, NOBODY.pw_uid, 0)
        os.chmod(folder, 0o750)
        path = shutil.copy("/bin/cat", folder)
        os.chown(path, 1, -1)
        os.chmod(path, 0o4755)
        yield path


def test_a_setuid_program_is_padded_and_keeps_its_privilege(setuid_cat):
    result = padded(6, setuid_cat, "/proc/self/maps", "/proc/self/status",
                    options=["--as-user"], env=SUDO, check=True)
    assert f"Uid:\t{NOBODY.pw_uid}\t1\t" in result.stdout
    assert (padding_in(result.stdout), result.stderr) == (6, "")


def test_with_few_capabilities_a_setuid_program_is_named(setuid_cat):
    result = wrapped(["setpriv", "--bounding-set=-all,+bpf,+perfmon"], 6,
                     "env", setuid_cat, "/dev/null")
    assert result.returncode == 0
    assert_one_message(result.stderr, setuid_cat, "without its setuid")


# Runs the program that its first argument names.
EXEC_32 = """
.globl _start
_start: mov $11, %eax; mov 8(%esp), %ebx; lea 8(%esp), %ecx; xor %edx, %edx
        int $0x80
"""


# In a guest, as not every machine's kernel runs 32-bit programs.
@in_guest(f"""
gcc -m32 -nostdlib -static -o old -x assembler - <<'END'{EXEC_32}END
maplescope {" ".join(RECORD)} --layout 4 -o r.json -- \\
    ./old {PRINT_MAPS} >maps 2>warning
""", **ONLY_LATEST)
def test_a_32_bit_program_is_named_and_what_it_runs_is_padded(job):
    assert_one_message(job.text("warning"), "/old' is not padded", "32-bit")
    assert padding_in(job.text("maps")) == 4
    assert saved(job.folder / "r.json")["padded_vmas"] == 4


def test_a_program_with_too_little_room_is_named():
    result = padded(1100, PRINT_MAPS, options=["--untraced"], check=True)
    assert_one_message(result.stderr, "print_maps", "room for only 1008")
    assert padding_in(result.stdout) == saved()["padded_vmas"] == 1008


def test_a_command_that_is_already_traced_is_refused():
    result = wrapped(["strace", "-f", "-o", "/dev/null", "-e", "trace=none"],
                     1, "touch", "ran")
    assert_refused(result, 1, "already being traced")
    assert not os.path.exists("ran")


def test_a_program_that_the_command_traces_is_named():
    result = padded(1, "strace", "-o", "/dev/null", PRINT_MAPS, check=True)
    assert_one_message(result.stderr, "strace", "already being traced")


def test_a_sweep_within_a_sweep_is_refused():
    result = padded(1, MAPLESCOPE, *RECORD, "--layout", 1, "--", "true")
    assert_refused(result, 1, "seccomp listener")


@pytest.mark.other_kernels
@pytest.mark.arm64
@in_guest(f"""
maplescope {" ".join(RECORD)} --layout 5 -- sh -c 'print_maps >maps; :'
""", kernels=["6.1"])
def test_padding_on_each_kernel(job):
    assert padding_in(job.text("maps")) == 5


@pytest.mark.thorough
@in_guest("""
maplescope sweep --layouts 18 --op store --timing tracepoint --sampling off \\
    --rate 'average:([0-9]+)' -o runs -- fixed_time 2
""", boot="icount", **ONLY_LATEST)
def test_a_sweep_finds_the_slow_layout_of_a_static_program(job):
    rates = sorted(saved(path)["rate"]
                   for path in (job.folder / "runs").glob("*.json"))
    assert rates[0] < 0.7 * rates[9] and rates[3] > 0.85 * rates[-1]


@in_guest("""
brk="maplescope bench tree-brk --engine kernel --ops 50"
$brk --entries 39 >larger
$brk --entries 30 >smaller
maplescope record --layout 9 --op store --engine kernel --sampling off -- \\
    sh -c "$brk --entries 30 >swept"
""", boot="module-icount", **MODULE_ON_LATEST)
def test_a_layout_adds_entries_to_an_engines_tree(job):
    def paths(name):
        return {**figures(job.text(name))["kernel"], "cost": None}

    assert paths("swept") == paths("larger") != paths("smaller")
