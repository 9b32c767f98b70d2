# SPDX-License-Identifier: GPL-2.0-only
"""Fetching a kernel, from a small signed mirror on loopback."""
import hashlib
import os
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from harness import CACHE, run

RELEASE = "9.9.1-1-amd64"


def make_package(mirror, image):
    root = mirror / "root"
    (root / "DEBIAN").mkdir(parents=True)
    (root / "vmlinuz").write_bytes(image.read_bytes())
    control = (f"Package: linux-image-{RELEASE}\nVersion: 1\n"
               "Architecture: amd64\nMaintainer: none\nDescription: kernel\n")
    (root / "DEBIAN/control").write_text(control)
    subprocess.run(["dpkg-deb", "-Znone", "-b", root, mirror / "kernel.deb"],
                   check=True)
    data = (mirror / "kernel.deb").read_bytes()
    return (f"{control}Filename: kernel.deb\nSize: {len(data)}\n"
            f"SHA256: {hashlib.sha256(data).hexdigest()}\n")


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
    sign_suites(folder, make_package(folder, CACHE / "kernels/7.1/vmlinuz"))
    server = ThreadingHTTPServer(("127.0.0.1", 0),
                                 partial(Mirror, directory=folder))
    server.keyring = folder / "key.gpg"
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    server.shutdown()


def boot(mirror, folder, **settings):
    (folder / "apt.conf").write_text(
        'Acquire::http::Proxy::127.0.0.1 "DIRECT";\n')
    return run("vm", "--kernel", "9.9", "--", "uname", "-r", cwd=folder, env={
        **os.environ, "APT_CONFIG": folder / "apt.conf",
        "MAPLESCOPE_CACHE": folder / "cache",
        "MAPLESCOPE_MIRROR": f"http://127.0.0.1:{mirror.server_port}",
        "MAPLESCOPE_SECURITY_MIRROR": "",
        "MAPLESCOPE_KEYRING": mirror.keyring, **settings})


def kernels_in(folder):
    return [path.name for path in folder.glob("cache/kernels/*/")
            if path.is_dir()]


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
