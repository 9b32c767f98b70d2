# SPDX-License-Identifier: GPL-2.0-only
"""Fetching a kernel, from a small signed mirror on loopback."""
import hashlib
import os
import re
import shutil
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from harness import CACHE, MAPLESCOPE, assert_refused, eventually, run
from stand_ins import processes_with, with_programs, write_image

BOOTABLE = "9.9.1-1-amd64"
# Each release, with the version of its package
KERNELS = {
    "8.1.0-9-amd64": "8.1.170-1",
    "8.1.0-10-amd64": "8.1.172-1",
    "8.10.3+deb13-amd64": "8.10.3-1~bpo13+1",
    "8.10.3+deb13-rt-amd64": "8.10.3-1~bpo13+1",
    "8.10.30+deb13-amd64": "8.10.30-1~bpo13+1",
    "8.10.30+deb13-rt-amd64": "8.10.30-1~bpo13+1",
    "8.10.30+deb13-cloud-amd64": "8.10.30-1~bpo13+1",
    "9.9.1+deb13-rt-amd64": "9.9.1-1",
}
SOURCES = ["8.1.170-1", "8.1.172-1"]


def make_package(root, name, version):
    """Packs `root`, and returns its entry for the package list."""
    deb = root.with_name(f"{root.name}.deb")
    control = (f"Package: {name}\nVersion: {version}\n"
               "Architecture: amd64\nMaintainer: none\nDescription: kernel\n")
    (root / "DEBIAN").mkdir()
    (root / "DEBIAN/control").write_text(control)
    subprocess.run(["dpkg-deb", "-Znone", "-b", root, deb], check=True)
    data = deb.read_bytes()
    return (f"{control}Filename: {deb.name}\nSize: {len(data)}\n"
            f"SHA256: {hashlib.sha256(data).hexdigest()}\n\n")


def write_source(root, version):
    """Its files are empty, but for the version in the Makefile."""
    tree = root.parent / "linux-source-8.1"
    for name in ("lib/maple_tree.c", "lib/test_maple_tree.c",
                 "include/linux/maple_tree.h", "drivers/iommu/iova.c",
                 "include/linux/iova.h", "lib/rbtree.c",
                 "include/linux/rbtree.h", "include/linux/rbtree_types.h",
                 "include/linux/rbtree_augmented.h"):
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).touch()
    (tree / "Makefile").write_text("VERSION = 8\nPATCHLEVEL = 1\n"
                                   f"SUBLEVEL = {version[4:7]}\n")
    root.mkdir()
    subprocess.run(["tar", "-cJf", root / f"{tree.name}.tar.xz", tree.name],
                   cwd=root.parent, check=True)


def make_packages(mirror):
    (mirror / "real").mkdir()
    shutil.copy(CACHE / "kernels/7.1/vmlinuz", mirror / "real")
    yield make_package(mirror / "real", f"linux-image-{BOOTABLE}", "9.9.1-1")
    for number, (release, version) in enumerate(KERNELS.items()):
        root = write_image(mirror / f"k{number}/vmlinuz", release).parent
        (root / "config").write_text(
            f"# Linux/x86 {version.split('-')[0]} Kernel Configuration\n")
        yield make_package(root, f"linux-image-{release}", version)
    for version in SOURCES:
        write_source(mirror / version, version)
        yield make_package(mirror / version, "linux-source-8.1", version)


def sign_suites(mirror, packages):
    gpg = ["gpg", "--homedir", mirror, "--batch", "--passphrase", ""]
    subprocess.run([*gpg, "--quick-generate-key", "test", "ed25519"],
                   check=True)
    subprocess.run([*gpg, "-o", mirror / "key.gpg", "--export"], check=True)
    for suite in ("bookworm", "trixie", "trixie-backports"):
        folder = mirror / "dists" / suite
        (folder / "main/binary-amd64").mkdir(parents=True)
        (folder / "main/binary-amd64/Packages").write_text(packages)
        subprocess.run(
            [*gpg, "-o", folder / "InRelease", "--clearsign"], text=True,
            check=True, input=(
                f"Codename: {suite}\nDate: Mon, 01 Jan 2024 00:00:00 UTC\n"
                "Architectures: amd64\nComponents: main\nSHA256:\n"
                f" {hashlib.sha256(packages.encode()).hexdigest()}"
                f" {len(packages)} main/binary-amd64/Packages\n"))
    subprocess.run(["gpgconf", "--homedir", mirror, "--kill", "gpg-agent"])


class Mirror(SimpleHTTPRequestHandler):
    def copyfile(self, source, output):
        data = source.read()
        output.write(self.server.spoil(data) if self.path.endswith(".deb")
                     else data)

    def log_message(self, *args):
        pass


@pytest.fixture(scope="module")
def mirror(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mirror")
    run("vm", "--kernel", "7.1", "--timeout", "1s", "--", "true", cwd=folder)
    sign_suites(folder, "".join(make_packages(folder)))
    server = ThreadingHTTPServer(("127.0.0.1", 0),
                                 partial(Mirror, directory=folder))
    server.spoil = bytes
    server.keyring = folder / "key.gpg"
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    server.shutdown()


def using(mirror, folder):
    """The settings for this mirror, with a cache in `folder`."""
    (folder / "apt.conf").write_text(
        'Acquire::http::Proxy::127.0.0.1 "DIRECT";\n')
    return {"APT_CONFIG": folder / "apt.conf",
            "MAPLESCOPE_CACHE": folder / "cache",
            "MAPLESCOPE_MIRROR": f"http://127.0.0.1:{mirror.server_port}",
            "MAPLESCOPE_SECURITY_MIRROR": "",
            "MAPLESCOPE_KEYRING": mirror.keyring}


def boot(mirror, folder, **settings):
    return run("vm", "--kernel", "9.9", "--", "uname", "-r", cwd=folder,
               env={**os.environ, **using(mirror, folder), **settings})


def kernels_in(folder):
    return [path.name for path in folder.glob("cache/kernels/*/")
            if path.is_dir()]


def test_apt_takes_no_lock_that_others_would_meet(mirror, tmp_path):
    env = with_programs(tmp_path, **{
        "apt-cache": f"exec strace -A -o {tmp_path}/opened -e trace=openat "
                     f'{shutil.which("apt-cache")} "$@"'})
    run("vm", "--kernel", "5.5", "--", "true", cwd=tmp_path,
        env={**env, **using(mirror, tmp_path)})
    opened = (tmp_path / "opened").read_text()
    assert "pkgcache.bin" in opened and "/lock" not in opened


def test_a_bad_download_is_not_kept_and_the_next_one_works(mirror, tmp_path):
    for mirror.spoil in (lambda data: data[:len(data) // 2],
                         lambda data: data[:-1] + b"x"):
        result = boot(mirror, tmp_path)
        assert result.returncode == 1
        assert result.stderr.endswith("and try again\n")
        assert "download" in result.stderr.splitlines()[-1]
        assert kernels_in(tmp_path) == []
    mirror.spoil = bytes
    assert boot(mirror, tmp_path).stdout.startswith("7.1.")
    assert kernels_in(tmp_path) == ["9.9"]


def test_a_mirror_with_another_signature_is_refused(mirror, tmp_path):
    result = boot(mirror, tmp_path, MAPLESCOPE_KEYRING=(
        "/usr/share/keyrings/debian-archive-keyring.gpg"))
    assert result.returncode == 1
    assert "signed package lists" in result.stderr
    assert kernels_in(tmp_path) == []


@pytest.fixture(scope="module")
def client(mirror, tmp_path_factory):
    """Runs maplescope with one cache. Its QEMU prints the kernel's release."""
    folder = tmp_path_factory.mktemp("client")
    env = {**with_programs(folder, **{
        "qemu-system-x86_64": """
            while [[ $1 != -kernel ]]; do shift; done
            cat "${2%/*}/release" >stdout; : >stderr; echo 0 >verdict
        """}), **using(mirror, folder)}
    run("vm", "--kernel", "1.0", "--", "true", cwd=folder, env=env)
    return lambda *args, **settings: run(
        *args, cwd=folder, env={**env, **settings}, stdin=subprocess.DEVNULL)


@pytest.mark.parametrize("name, release", [
    ("v8.1", "8.1.0-10-amd64"),
    ("8.1.170", "8.1.0-9-amd64"),
    ("8.1.0-9-amd64", "8.1.0-9-amd64"),
    ("8.10-rt", "8.10.30+deb13-rt-amd64"),
    ("8.10-cloud", "8.10.30+deb13-cloud-amd64"),
    ("8.10.3+deb13-rt-amd64", "8.10.3+deb13-rt-amd64"),
    ("v8.10.3", "8.10.3+deb13-amd64"),
    ("8.10.3-rt", "8.10.3+deb13-rt-amd64"),
    ("latest-rt", "9.9.1+deb13-rt-amd64"),
])
def test_names_for_a_kernel(client, name, release):
    result = client("vm", "--kernel", name, "--", "true")
    assert result.stdout == release + "\n", result.stderr


@pytest.mark.parametrize("name, choices", [
    ("8.10.4", "8.10.3 8.10.30,"),
    ("8.1.0", "8.1.170 8.1.172,"),
    ("8.10.3-cloud", "8.10.30-cloud,"),
    ("8.1.0-8-amd64", "8.1.0-9-amd64 8.1.0-10-amd64,"),
    ("8.1-rt", "8.10-rt 9.9-rt,"),
])
def test_no_other_kernel_is_put_in_its_place(client, name, choices):
    assert_refused(client("vm", "--kernel", name, "--", "true"), 1,
                   name, f"one of {choices}")


def test_a_point_release_that_only_the_cache_has(client):
    client("vm", "--kernel", "8.1", "--", "true")
    assert client("vm", "--kernel", "8.1.172", "--", "true",
                  MAPLESCOPE_KEYRING="/none").stdout == "8.1.0-10-amd64\n"


@pytest.mark.parametrize("name, sublevel", [
    ("v8.1", 172), ("8.1.170", 170), ("8.1.0-9-amd64", 170),
    ("8.1.172+deb13-rt-amd64", 172)])
def test_names_for_a_source(client, name, sublevel):
    # The refusal of the patch says which tree it was tried on.
    result = client("carry", "--source", name, "--patch", os.devnull,
                    "--name", "mine")
    tree, = re.findall("does not apply to (.*);", result.stderr)
    assert f"SUBLEVEL = {sublevel}" in Path(tree, "Makefile").read_text()


def test_no_other_source_is_put_in_its_place(client):
    assert_refused(client("carry", "--source", "8.1.171", "--name", "mine"),
                   1, "8.1.171", "one of 8.1.170 8.1.172,")


# Between them, these fill up at each step: lists, download and unpacking.
@pytest.mark.parametrize("size", ["4k", "16k", "2m", "20m"])
def test_a_full_disk_is_named(mirror, tmp_path, size):
    (tmp_path / "cache").mkdir()
    result = subprocess.run(
        ["timeout", "60", "unshare", "--mount", "sh", "-ec",
         f"mount -t tmpfs -o size={size} tmpfs cache; exec \"$@\"", "-",
         MAPLESCOPE, "vm", "--kernel", "9.9", "--", "true"], text=True,
        cwd=tmp_path, env={**os.environ, **using(mirror, tmp_path)},
        capture_output=True)
    assert result.returncode == 1
    assert "is full; make room" in result.stderr.splitlines()[-1]
    assert eventually(lambda: not processes_with(f"CACHE={tmp_path}/cache"))
