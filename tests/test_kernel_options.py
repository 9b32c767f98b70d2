# SPDX-License-Identifier: GPL-2.0-only
"""What doctor and vm say of a kernel's options. Nothing here boots."""
import gzip
import re
import struct
import subprocess

import pytest

from harness import (CACHE, ROOT, assert_one_message, assert_refused,
                     latest_series, run)
from stand_ins import with_programs, write_build_folder, write_image

FRAGMENT = ROOT / "kernel/maplescope.config"
# What the build sets by itself in every configuration.
ALWAYS = """\
CONFIG_INIT_ENV_ARG_LIMIT=32
CONFIG_X86=y
CONFIG_SHMEM=y
CONFIG_ARCH_USE_MEMTEST=y
"""
HAS_ALL = "options the kernel has all that maplescope needs"


def words(text):
    return " ".join(text.split())


def named(text):
    return set(re.findall(r"CONFIG_(\w+)=", text))


@pytest.fixture
def vm(tmp_path):
    """Returns whether it came to run QEMU, and the result."""
    started = tmp_path / "started"
    env = with_programs(tmp_path, **{"qemu-system-x86_64": f"""
        until [ "$1" = -kernel ]; do shift; done
        cp "$2" {started}; echo 0 >verdict; : >stdout; : >stderr"""})

    def boot(kernel, *options, cache=tmp_path / "cache"):
        started.unlink(missing_ok=True)
        result = run("vm", "--kernel", kernel, *options, "--", "true",
                     cwd=tmp_path, env={**env, "MAPLESCOPE_CACHE": str(cache)})
        return started.exists(), result

    return boot


@pytest.fixture(scope="module")
def debians():
    """The configuration of Debian's 6.12, which lacks nothing."""
    path = CACHE / "kernels/6.12/config"
    if not path.exists():
        run("vm", "--kernel", "6.12", "--timeout", "1s", "--", "true")
    return path.read_text()


def changed(config, version="6.12.1", **values):
    """None turns an option off."""
    config = re.sub(r"(# Linux/\S+) \S+", rf"\1 {version}", config)
    for name, value in values.items():
        line = (f"CONFIG_{name}={value}" if value else
                f"# CONFIG_{name} is not set")
        config, count = re.subn(rf"(?m)^CONFIG_{name}=.*", line, config)
        assert count == 1
    return config


def doctor(config):
    return run("doctor", "--config", "-", input=config)


def test_the_fragment_has_every_option_of_the_table():
    assert len(named(doctor(ALWAYS).stdout)) > 25
    assert words(doctor(ALWAYS + FRAGMENT.read_text()).stdout) == HAS_ALL


@pytest.mark.parametrize("kernel", ["6.1", "6.12", "latest"])
def test_debians_kernels_raise_no_alarm(vm, kernel):
    booted, result = vm(kernel, "--iommu", "strict", cache=CACHE)
    assert booted and "lacks" not in result.stderr
    series = latest_series() if kernel == "latest" else kernel
    result = run("doctor", "--config", CACHE / "kernels" / series / "config")
    assert (result.returncode, words(result.stdout)) == (0, HAS_ALL)


@pytest.mark.parametrize("values, lacking, status, cost", [
    ({"DEBUG_INFO_BTF": None}, {"DEBUG_INFO_BTF"}, 1, "nothing can be traced"),
    ({"KPROBES": None}, {"KPROBES"}, 0, "breakpoints"),
    ({"KALLSYMS": None}, {"KALLSYMS"}, 0, "no profile"),
    ({"SECCOMP_FILTER": None}, {"SECCOMP_FILTER"}, 0, "cannot pad"),
    ({"SERIAL_8250": "m"}, {"SERIAL_8250"}, 0, "=y (not m)"),
    ({"SERIAL_8250_NR_UARTS": 3}, {"SERIAL_8250_NR_UARTS"}, 0, "=4 (not 3)"),
    ({"MODULES": None, "MODULE_UNLOAD": None}, {"MODULES"}, 0, "engines"),
    ({"KPROBE_EVENTS": None, "FPROBE": None}, {"KPROBE_EVENTS", "FPROBE"}, 0,
     "kprobes cannot"),
])
def test_doctor_names_each_lack_and_its_cost(debians, values, lacking, status,
                                             cost):
    result = doctor(changed(debians, **values))
    assert (named(result.stdout), result.returncode) == (lacking, status)
    for phrase in (cost, str(FRAGMENT), "maplescope build"):
        assert phrase in words(result.stdout)


@pytest.mark.parametrize("values", [
    {"VIRTIO_FS": "m", "FUSE_FS": "m", "VIRTIO_PCI": "m", "UNIX": "m"},
    {"SERIAL_8250_NR_UARTS": 4, "SERIAL_8250_RUNTIME_UARTS": 1},
    {"TMPFS": None, "SHMEM": None},
    {"version": "6.5.0", "FPROBE": None, "MODULES": None},
])
def test_what_is_no_lack(debians, values):
    assert words(doctor(changed(debians, **values)).stdout) == HAS_ALL


@pytest.mark.parametrize("save", [
    gzip.compress,
    lambda text: text.replace(b"\n", b"\r\n"),
    lambda text: re.sub(rb"(?m)^#.*\n", b"", text),
    lambda text: b"CONFIG_CGROUPS=y\n" + text,
], ids=["gzip", "crlf", "no-comments", "overridden"])
def test_forms_of_the_file(debians, tmp_path, save):
    path = tmp_path / "config"
    path.write_bytes(save(changed(debians, CGROUPS=None).encode()))
    assert named(run("doctor", "--config", path).stdout) == {"CGROUPS"}


def test_files_that_show_no_lack_are_refused(debians, tmp_path):
    (tmp_path / "cut.gz").write_bytes(gzip.compress(debians.encode())[:9000])
    for path, phrase in [(tmp_path / "none", "No such file"),
                         (tmp_path, "is a folder"),
                         (tmp_path / "cut.gz", "cut short"),
                         ("/dev/null", "not a kernel configuration"),
                         ("/bin/sh", "not a kernel configuration"),
                         (FRAGMENT, "only a part")]:
        assert_refused(run("doctor", "--config", path), 1, str(path), phrase)
    for text, phrase in [(debians[:len(debians) // 2], "only a part"),
                         (changed(debians, "5.15.1"), "no maple tree"),
                         (changed(debians, X86=None), "architecture")]:
        assert_refused(doctor(text), 1, phrase)


def build_folder(tmp_path, config):
    folder = write_build_folder(tmp_path / "linux")
    (folder / ".config").write_text(config)
    return folder


@pytest.mark.parametrize("values, options, status, phrase", [
    ({"VIRTIO_FS": None, "DEVTMPFS": None}, [], 125, "cannot boot"),
    ({"VIRTIO_FS": "m"}, [], 125, "virtiofs.ko"),
    ({"INTEL_IOMMU": None}, ["--iommu", "lazy"], 125, "no IOMMU"),
    ({"MODULES": None}, ["--module"], 1, "cannot be built"),
    ({"MODULES": None}, ["--engines", "kernel"], 1, "cannot be built"),
])
def test_vm_refuses_before_booting(vm, debians, tmp_path, values, options,
                                   status, phrase):
    booted, result = vm(build_folder(tmp_path, changed(debians, **values)),
                        *options)
    assert not booted
    assert_refused(result, status, phrase, str(FRAGMENT))
    assert named(result.stderr) == set(values)


def test_vm_is_silent_on_what_was_not_asked_for(vm, debians, tmp_path):
    booted, result = vm(build_folder(tmp_path, changed(
        debians, INTEL_IOMMU=None, MODULES=None, KPROBES=None)))
    assert booted and (result.returncode, result.stderr) == (0, "")


def test_vm_boots_with_a_note_if_it_cannot_trace_or_has_no_disk(
        vm, debians, tmp_path):
    booted, result = vm(build_folder(tmp_path, changed(
        debians, BPF_EVENTS=None, VIRTIO_BLK="y")), "--iommu", "strict")
    assert booted and result.returncode == 0
    assert_one_message(result.stderr, "nothing can be traced", "nvme.ko")
    assert named(result.stderr) == {"BPF_EVENTS", "BLK_DEV_NVME"}


def test_vm_does_not_judge_a_part_of_a_configuration(vm, tmp_path):
    booted, result = vm(build_folder(tmp_path, "CONFIG_MODULES=y\n"))
    assert booted and result.stderr == ""


def write_gzip_image(path, vmlinux):
    """With one setup sector, so that its payload starts at byte 1024."""
    image = bytearray(write_image(path, "6.12.0").read_bytes().ljust(1024))
    payload = gzip.compress(vmlinux)
    image[497] = 1
    struct.pack_into("<II", image, 584, 0, len(payload))
    path.write_bytes(image + payload + b"the decompressor")
    return path


def test_a_lone_images_configuration_is_found_beside_it(vm, debians, tmp_path):
    image = write_image(tmp_path / "a b/bzImage", "6.12.0")
    beside = image.with_name("config-6.12.0")
    beside.write_text(changed(debians, PCI=None))
    assert_refused(vm(image)[1], 125, "CONFIG_PCI=y")
    beside.unlink()
    assert vm(image)[0]


def test_the_configuration_within_an_image_comes_first(vm, debians, tmp_path):
    within = gzip.compress(changed(debians, ACPI=None).encode())
    image = write_gzip_image(tmp_path / "bzImage",
                             b"\0\nIKCFG_ST" + within + b"IKCFG_ED\0")
    (tmp_path / "config-6.12.0").write_text(debians)
    assert_refused(vm(image)[1], 125, "CONFIG_ACPI=y")


def test_a_gzip_kernel_is_unpacked_for_qemu(vm, tmp_path):
    pvh_note = """.section .note.Xen, "a", @note
        .long 4, 4, 18; .asciz "Xen"; .long 0x1000000\n"""
    subprocess.run(["as", "-o", tmp_path / "vmlinux"], input=pvh_note,
                   text=True, check=True)
    vmlinux = (tmp_path / "vmlinux").read_bytes()
    assert vm(write_gzip_image(tmp_path / "bzImage", vmlinux), "--icount")[0]
    assert (tmp_path / "started").read_bytes() == vmlinux
