# SPDX-License-Identifier: GPL-2.0-only
"""`build`, `ab --source` and `cache`, on a toy kernel."""
import fcntl
import gzip
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from harness import FIXTURE, MAPLESCOPE, assert_refused, eventually, run
from stand_ins import copy_maplescope, with_programs, write_image
from toy_kernel import write_toy_kernel

PATCH = """\
--- a/mm/vma.c
+++ b/mm/vma.c
@@ -1,3 +1,3 @@
 one
-two
+{}
 three
"""
RENAME = """\
diff --git a/mm/vma.c b/mm/new name.h
similarity index 100%
rename from mm/vma.c
rename to mm/new name.h
diff --git a/mm/added.c b/mm/added.c
new file mode 100644
--- /dev/null
+++ b/mm/added.c
@@ -0,0 +1 @@
+added
"""
BUILD = ["build", "--source", "my linux", "--name", "mine"]


class Desk:
    """A folder with a tree, a patch for it, and a cache of its own."""

    def __init__(self, folder):
        self.folder = folder
        self.tree = write_toy_kernel(folder / "my linux")
        self.cache = folder / "cache"
        self.env = {
            **with_programs(folder, flex="", bison="", bc="", pahole=""),
            "MAPLESCOPE_CACHE": self.cache, "HOME": folder}
        self.write("my.patch", PATCH.format("patched"))

    def write(self, name, text):
        (self.folder / name).write_text(text)

    def run(self, *args):
        return run(*args, cwd=self.folder, env=self.env)

    def build(self, *options):
        """The words in the image, and how many files were compiled, if any."""
        self.result = self.run(*BUILD, *options)
        assert self.result.returncode == 0, self.result.stderr
        self.built = Path(self.result.stdout.strip())
        image = (self.built / "arch/x86/boot/bzImage").read_bytes()
        self.release, *words = image[528:].decode().split()
        count = re.search(r"compiled (\d+) files", self.result.stderr)
        return " ".join(words), count and int(count[1])

    def refusal(self, *options):
        result = self.run(*BUILD, *options)
        assert (result.returncode, result.stdout) == (1, "")
        assert "; " in result.stderr.splitlines()[-1]
        return result.stderr

    def rows(self):
        return [line.split()[2]
                for line in self.run("cache").stdout.splitlines()[1:-1]]


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


def state_of(tree):
    return {path: path.lstat().st_ctime_ns for path in tree.rglob("*")}


def test_only_what_changed_is_rebuilt_and_the_tree_is_untouched(desk):
    before = state_of(desk.tree)
    desk.env.update(ARCH="arm", KCFLAGS="-O0", GIT_DIR="/nowhere")
    assert desk.build() == ("tree one two three", 2)
    first = desk.release
    assert desk.build("--patch", "my.patch") == ("tree one patched three", 1)
    assert desk.release != first
    assert desk.build() == ("tree one two three", None)
    assert desk.release == first
    assert state_of(desk.tree) == before

    # Of the same size and time, as a file from an archive may be.
    file = desk.tree / "mm/vma.c"
    times = file.stat()
    file.write_text("one\nTWO\nthree\n")
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert desk.build() == ("tree one TWO three", 1)


def test_what_else_lies_in_a_tree_changes_nothing(desk):
    desk.build()
    for name in ["mm/vma.o", "mm/.vma.o.cmd", "mm/table.generated", ".config",
                 "ab-1/plan", "disk.img", "include/config/auto.conf",
                 "out/Makefile", "out/include/config/auto.conf"]:
        (desk.tree / name).parent.mkdir(parents=True, exist_ok=True)
        (desk.tree / name).write_text("stale\n")
    os.utime(desk.tree / "mm/vma.c")
    assert desk.build() == ("tree one two three", None)


def test_links_and_submodules_are_read_and_never_written(desk):
    (desk.tree / "mm").rename(desk.folder / "outside")
    (desk.tree / "mm").symlink_to("../outside")
    (desk.tree / "lib/linked.c").symlink_to(desk.folder / "file")
    desk.write("file", "old\n")
    subprocess.run(["git", "init", "-q", desk.tree / "lib"], check=True)
    before = state_of(desk.folder / "outside")
    assert desk.build("--patch", "my.patch")[0] == "old tree one patched three"
    desk.write("file", "new\n")
    (desk.tree / "lib/maple_tree.c").chmod(0o755)
    assert desk.build() == ("new tree one two three", 3)
    assert state_of(desk.folder / "outside") == before


def test_a_patch_may_add_and_rename_files(desk):
    desk.write("rename.patch", RENAME)
    assert desk.build("--patch", "my.patch", "rename.patch")[0] == "tree added"
    assert desk.build()[0] == "tree one two three"


def test_a_patch_that_cannot_work_is_named(desk):
    desk.write("other.patch", PATCH.format("x").replace("two", "2"))
    message = desk.refusal("--patch", "other.patch")
    assert "other.patch does not apply" in message and "mm/vma.c:1" in message
    assert "is already in" in desk.refusal("--patch", "my.patch", "my.patch")
    assert not (desk.cache / "workspaces").exists()

    desk.write("broken.patch", PATCH.format("BROKEN"))
    message = desk.refusal("--patch", "broken.patch")
    assert "mm/vma.c:BROKEN" in message and "does not compile" in message

    desk.write("fs.patch", "--- a/fs/unused.c\n+++ b/fs/unused.c\n"
                           "@@ -1 +1 @@\n-one\n+1\n")
    desk.build("--patch", "fs.patch", "my.patch")
    assert "not in this kernel: fs/unused.c;" in desk.result.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_build_carries_on(desk, number):
    desk.build()
    desk.write("slow.patch", PATCH.format("SLOW"))
    desk.write("hold", "")
    process = subprocess.Popen(
        ["env", "--default-signal=INT", MAPLESCOPE, *BUILD, "--patch",
         "slow.patch"], cwd=desk.folder, env=desk.env, start_new_session=True)
    eventually((desk.folder / "waiting").exists)
    os.killpg(process.pid, number)
    assert process.wait() == -number
    assert (desk.cache / "names/mine").resolve() == desk.built
    (desk.folder / "hold").unlink()
    assert desk.build("--patch", "slow.patch") == ("tree one SLOW three", 1)
    assert "from where the last build stopped" in desk.result.stderr


def test_a_fragment_as_people_save_it(desk):
    desk.write("my.config", 'CONFIG_A=y\n# CONFIG_SMP is not set\n'
                            'CONFIG_B="a # b"\nCONFIG_NR_CPUS=4\n')
    desk.build("--config", "my.config")
    config = (desk.built / ".config").read_text().splitlines()
    assert {"CONFIG_A=y", 'CONFIG_B="a # b"', "CONFIG_NR_CPUS=4",
            "CONFIG_KPROBES=y", "# made by allnoconfig"} <= {*config}
    assert not {"CONFIG_SMP=y", "CONFIG_NR_CPUS=256"} & {*config}
    desk.write("my.config", '\ufeff  A = Y  # why\r\n\r\nCONFIG_SMP=y\r\n'
                            '# CONFIG_SMP is not set  # one CPU\r\n'
                            'CONFIG_B="a # b"\r\n# note\rCONFIG_NR_CPUS=4')
    assert desk.build("--config", "my.config")[1] is None
    desk.write("my.config", "CONFIG_A=y\nCONFIG_B\n")
    assert "line 2 of" in desk.refusal("--config", "my.config")
    assert "cannot read" in desk.refusal("--config", "absent.config")


def test_a_pasted_patch_needs_no_last_newline(desk):
    desk.write("my.patch", PATCH.format("pasted").rstrip())
    assert desk.build("--patch", "my.patch")[0] == "tree one pasted three"


def test_a_whole_configuration_is_a_start(desk):
    (desk.folder / "config.gz").write_bytes(gzip.compress(
        b"#\n# Linux/x86 6.1.0 Kernel Configuration\n#\nCONFIG_A=y\n"
        b"CONFIG_UNKNOWN=y\n# CONFIG_KPROBES is not set\n"))
    desk.build("--config", "config.gz")
    config = {*(desk.built / ".config").read_text().splitlines()}
    assert {"CONFIG_A=y", "CONFIG_KPROBES=y",
            "# made by alldefconfig"} <= config
    assert "CONFIG_EXPERT=y" not in config


def test_an_option_that_did_not_take_gets_its_cause(desk):
    desk.write("my.config", "CONFIG_UNKNOWN=y\nCONFIG_DEPENDENT=y\n"
                            "CONFIG_HIDDEN=y\n# CONFIG_FORCED is not set\n")
    assert re.findall(r"CONFIG_(\w+)=. did not take: (.*)",
                      desk.refusal("--config", "my.config")) == [
        ("UNKNOWN", "this kernel has no such option"),
        ("DEPENDENT",
         "it depends on FIRST && !SECOND, and on any menu that it is in"),
        ("HIDDEN", "it has no prompt, so only an option that selects it can "
                   "change it"),
        ("FORCED", "it stays y, because another option selects it")]
    desk.write("my linux/mm/refused", "CONFIG_DEBUG_INFO_BTF=y\n")
    desk.write("my.config", "CONFIG_INET=y\n")
    assert "PAHOLE_VERSION >= 999" in desk.refusal("--config", "my.config")


def test_a_missing_tool_is_named(desk):
    assert "clang-1 is not installed" in desk.refusal("--cc", "clang-1")
    assert "neither gcc nor clang" in desk.refusal("--cc", "true")
    (desk.folder / "clang").symlink_to("/usr/bin/clang")
    assert "install lld" in desk.refusal("--cc", "./clang")


def give_it_an_iova_allocator(desk):
    makefile = desk.tree / "Makefile"
    makefile.write_text(makefile.read_text().replace(
        "PATCHLEVEL = 1", "PATCHLEVEL = 12").replace(
        "mm/*.c", "mm/*.c drivers/iommu/*.c"))
    for name, text in {
            "lib/maple_tree.c": "static struct toy *maple_node_cache;\n",
            "drivers/iommu/Makefile": "", "drivers/iommu/iova.c": "stock\n",
            "include/linux/iova.h":
            "struct iova {\n};\nstruct iova_domain {\n};\n"}.items():
        (desk.tree / name).parent.mkdir(parents=True, exist_ok=True)
        (desk.tree / name).write_text(text)


def test_an_allocator_is_joined_and_the_tree_is_untouched(desk):
    give_it_an_iova_allocator(desk)
    before = state_of(desk.tree)
    stock, _ = desk.build()
    assert desk.build("--iova", "rbtree") == (stock, None)
    for name in ("maple", "augmented"):
        words, _ = desk.build("--iova", name, "--patch", "my.patch")
        assert f"#include <linux/maplescope/{name}/ranges.h>" in words
        assert "one patched three" in words and "stock" not in words
        assert ("static struct toy" in words) == (name != "maple")
        assert f"my.patch and the {name} IOVA allocator" in desk.result.stderr
    assert state_of(desk.tree) == before


def test_a_tree_that_cannot_take_an_allocator(desk):
    assert "6.12 or later" in desk.refusal("--iova", "maple")
    give_it_an_iova_allocator(desk)
    desk.write("iova.patch", "--- a/drivers/iommu/iova.c\n"
               "+++ b/drivers/iommu/iova.c\n@@ -1 +1 @@\n-stock\n+mine\n")
    assert "which --iova maple replaces" in desk.refusal(
        "--iova", "maple", "--patch", "iova.patch")
    with open(desk.tree / "lib/maple_tree.c", "a") as file:
        file.write(".sheaf_capacity = 64,\n")
    assert "sheaves of over 32" in desk.refusal("--iova", "maple")
    (desk.tree / "include/linux/iova.h").write_text("struct other {\n};\n")
    assert "iova.h is not as --iova expects" in desk.refusal("--iova", "maple")


@pytest.mark.parametrize("args, status, phrase", [
    (["build", "--source", ".", "--iova", "btree"], 2, "maple, augmented"),
    (["build", "--source", "."], 2, "--name"),
    (["build", "--source", ".", "--name", "../x"], 2, "cannot be named"),
    (["build", "--source", ".", "--name", "7.1"], 1, "Debian's kernels"),
    (["build", "--source", ".", "--name", "x"], 1, "has no Makefile"),
    (["build", "--source", "7.3-rt", "--name", "x"], 1, "PREEMPT_RT"),
    (["ab", "--source", ".", "--", "true"], 2, "--patch"),
    (["ab", "--kernel", "7.1", "--patch", "p", "true"], 2, "--source"),
    (["cache", "--older-than", "1d"], 2, "--prune"),
    (["cache", "--remove", ".."], 1, "has no '..'"),
])
def test_bad_command_lines(desk, args, status, phrase):
    assert_refused(desk.run(*args), status, phrase)


def start_ab(desk, *options):
    """Its guests print their image, and try to prune their kernel."""
    copy_maplescope(desk.folder / "copy", f"""
        "$MAPLESCOPE" cache --prune 2>/dev/null
        tail -c +529 "$OPTION_KERNEL/arch/x86/boot/bzImage" | tail -n +2
        while [[ $1 != -o ]]; do shift; done
        cp {FIXTURE} "$2" """)
    return subprocess.Popen(
        ["copy/build/maplescope", "ab", "--source", "my linux", "--runs", "1",
         *options, "true"], cwd=desk.folder, env=desk.env, text=True,
        stdout=(desk.folder / "verdict").open("w"), stderr=subprocess.PIPE)


def messages_of(process):
    messages = process.communicate()[1]
    assert process.returncode == 0, messages
    return messages


def test_abs_sides_differ_by_the_patch_alone(desk):
    desk.write("my linux/lib/maple_tree.c", "SLOW\n")
    desk.write("hold", "")
    process = start_ab(desk, "--patch", "my.patch")
    eventually((desk.folder / "waiting").exists)
    desk.write("my linux/lib/maple_tree.c", "edited\n")
    desk.write("my linux/mm/vma.c", "edited\n")
    (desk.folder / "hold").unlink()
    assert "same machine code" not in messages_of(process)
    for side, word in [("base", "two"), ("patched", "patched")]:
        log = desk.folder / "ab-1" / side / "run-0001.log"
        assert log.read_text().split() == ["SLOW", "one", word, "three"]
    assert "on my linux with the patches" in " ".join(
        (desk.folder / "verdict").read_text().split())


def test_ab_with_a_patch_that_adds_options_and_no_code(desk):
    desk.write("my.patch", PATCH.format("two\n+COMMENT").replace(
        "+1,3", "+1,4") + "--- /dev/null\n+++ b/mm/Kconfig\n@@ -0,0 +1,2 @@\n"
                          "+config NEW\n+config OTHER\n")
    desk.write("my.config", "CONFIG_NEW=y\n")
    messages = messages_of(start_ab(desk, "--patch", "my.patch", "--config",
                                    "my.config"))
    assert "off in this kernel: CONFIG_OTHER;" in messages
    assert "same machine code" in messages
    assert sorted("CONFIG_NEW=y" in config.read_text() for config in
                  desk.cache.glob("built/*/.config")) == [False, True]


def test_for_git_bisect_a_kernel_that_does_not_build_is_no_regression(desk):
    desk.write("my.patch", PATCH.format("BROKEN"))
    assert desk.run("ab", "--source", "my linux", "--patch", "my.patch",
                    "--fail-above", "5%", "true").returncode == 125


def test_a_name_stands_for_its_kernel(desk):
    desk.build()
    assert_refused(desk.run("vm", "--kernel", "mien", "true"), 1, "give mine,")
    assert_refused(desk.run("carry", "--all", "--kernel", "mine"), 1,
                   f"6.12 or later, not {desk.release}")
    write_image(desk.folder / "mine", "6.12.0")
    assert_refused(desk.run("vm", "--kernel", "mine", "true"), 1, "./mine")


def test_pruning_keeps_what_is_named_in_use_or_not_its_own(desk):
    desk.build()
    unnamed = f"built/{desk.built.name}"
    desk.build("--patch", "my.patch")
    named = f"built/{desk.built.name}"
    (desk.cache / "kernels/notes").mkdir(parents=True)
    workspace, = [row for row in desk.rows() if row.startswith("workspaces/")]
    assert {*desk.rows()} == {named, unnamed, workspace, "checksums"}
    assert "--kernel mine: Linux 6.1.9 with my.patch, by gcc-" in desk.run(
        "cache").stdout

    for entry in (named, unnamed):
        os.utime(desk.cache / f"{entry}.lock", (0, 0))
    desk.run("cache", "--prune", "--older-than", "1d")
    assert {*desk.rows()} == {named, workspace, "checksums"}
    with open(desk.cache / f"{workspace}.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "in use" in desk.run("cache", "--prune").stderr
    desk.run("cache", "--remove", "built")
    assert {*desk.rows()} == {named, workspace}
    assert desk.run("cache", "--remove", "mine", workspace).returncode == 0
    assert desk.rows() == [] and (desk.cache / "kernels/notes").exists()
    assert desk.build() == ("tree one two three", 2)


@pytest.mark.parametrize("options, arguments", [
    ('CC_IS_CLANG=y CLANG_VERSION=770100 LD_IS_LLD=y', "LLVM=-77 CC=clang-77"),
    ('CC_IS_CLANG=y CLANG_VERSION=770100 AS_IS_GNU=y',
     "CC=clang-77 LLVM_IAS=0"),
    ('GCC_VERSION=660000 CLANG_VERSION=0', "CC=gcc-66"),
    ('GCC_VERSION=550000', "CC=gcc"),
])
def test_modules_get_the_kernels_compiler(tmp_path, options, arguments):
    tools = ["ar", "nm", "objcopy", "objdump", "readelf", "strip"]
    env = with_programs(
        tmp_path, make=f'echo "$*" >{tmp_path}/arguments; exit 1',
        **{name: f"echo {name}" for name in
           ["clang-77", "gcc-66", "ld.lld-77",
            *(f"llvm-{tool}-77" for tool in tools)]})
    linux = tmp_path / "linux"
    write_image(linux / "arch/x86/boot/bzImage", "6.12.0")
    (linux / "Module.symvers").write_text("")
    (linux / ".config").write_text(
        "".join(f"CONFIG_{option}\n" for option in options.split()))
    result = run("carry", "--all", "--kernel", linux,
                 env={**env, "MAPLESCOPE_CACHE": tmp_path / "cache"})
    assert f"/build {arguments} -j" in (tmp_path / "arguments").read_text()
    assert ("gcc-55, which is not installed" in result.stderr) == (
        "55" in options)
