# SPDX-License-Identifier: GPL-2.0-only
"""The program as installed, with its source gone."""
import os
import re
import shutil
import subprocess

import pytest

from harness import ROOT, Recording, run


def sh(script, folder, **settings):
    env = {name: value for name, value in os.environ.items()
           if not name.startswith(("MAKE", "MFLAGS"))}
    result = subprocess.run(["bash", "-ec", script], cwd=folder, text=True,
                            capture_output=True, env={**env, **settings},
                            stdin=subprocess.DEVNULL)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def from_a_copy(folder, script):
    """The copy has the times, so that make has little to do."""
    shutil.copytree(ROOT, folder / "copy", ignore=shutil.ignore_patterns(
        ".git", "sanitized", "strict", "fuzz", "deb"))
    sh(script, folder / "copy")
    shutil.rmtree(folder / "copy")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    from_a_copy(folder, f"make install static DESTDIR='{folder}/a b' "
                "PREFIX=/opt/ms; cp build/maplescope-static ..")
    return folder / "a b/opt/ms"


def commands():
    return re.findall(r"^  (\w+)", run("--help").stdout, re.M)


def test_it_works_with_the_source_gone(prefix, tmp_path):
    sh("""
        maplescope record -o host.json --capture host.capture -- true
        maplescope replay host.capture --source 6.12 --runs 3 -o replayed
        maplescope replay "$CALLS" --source 6.12 --runs 3 -o calls
        maplescope vm --kernel 6.12 --engines v6_12 -- maplescope record \\
            -o guest.json -- maplescope bench tree-dup --ops 1
        """, tmp_path, PATH=f"{prefix}/bin:/usr/bin:/bin",
       CALLS=str(ROOT / "tests/fixtures/version-1-iova.capture"))
    assert Recording(tmp_path / "host.json").total() > 0
    assert Recording(tmp_path / "calls/side-1/run-0001.json").total(
        op="search", tree="maple") == 6
    assert Recording(tmp_path / "replayed/side-1/run-0001.json").total() > 0
    assert Recording(tmp_path / "guest.json").total(engine="v6_12") >= 135
    assert "ExecStart=/opt/ms/bin/maplescope " in (
        prefix / "lib/systemd/system/maplescope.service").read_text()


def test_the_static_build_needs_no_other_file(prefix, tmp_path):
    shutil.copy(prefix.parents[2] / "maplescope-static", tmp_path / "m")
    assert "INTERP" not in sh("readelf -l m", tmp_path)
    sh("./m record --stacks -o r.json -- ./m bench mmap", tmp_path)
    assert Recording(tmp_path / "r.json").total(path="split") > 0
    assert sh("./m report r.json", tmp_path) == sh(
        "gzip <r.json | xz | zstd | PATH= ./m report -", tmp_path)


def test_help_and_the_man_page_have_an_example_of_each_command(prefix):
    page = sh("man --warnings -l share/man/man1/maplescope.1 2>&1", prefix,
              MANWIDTH="120")
    assert "warning" not in page and run("--version").stdout.strip() in page
    assert len(commands()) > 10
    for command in commands():
        text = run(command, "--help").stdout
        example = text.split("\nExample:\n")[1].strip()
        assert f"maplescope {command}" in example
        assert all(line.strip() in page for line in example.splitlines())
        assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize("line, expected", [
    ("re", "record replay report"), ("record --st", "--stacks"),
    ("export --format fol", "folded folded-counts"),
    ("bench tree-d", "tree-dup"), ("vm --iommu l", "lazy"), ("report a", ""),
])
def test_completion(prefix, line, expected):
    assert sh(f"""
        . share/bash-completion/completions/maplescope
        COMP_WORDS=(maplescope {line}) COMP_CWORD={len(line.split())}
        _maplescope bin/maplescope "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
        echo "${{COMPREPLY[@]}}"
        """, prefix) == expected + "\n"


@pytest.mark.thorough
def test_the_debian_packages(tmp_path):
    from_a_copy(tmp_path, "make deb; cp build/deb/*.deb ..")
    sh("""
        lintian --fail-on error ./*.deb
        for deb in *.deb; do dpkg-deb -x $deb root; done
        maplescope carry --source 6.12 --name mine --kernel 6.12
        maplescope ab --kernel 7.0 --kernel 7.1 --runs 1 -- true
        """, tmp_path, PATH=f"{tmp_path}/root/usr/bin:/usr/bin:/bin",
       MAPLESCOPE_ENGINES=str(tmp_path / "engines"))
    assert Recording(tmp_path / "ab-1/7.1/run-0001.json").total() > 0
    # As DKMS does
    sh(f"""
        . {ROOT}/scripts/lib/common.sh; . {ROOT}/scripts/lib/modules.sh
        kernel_get 6.12; headers_get "$REPLY"
        cd root/usr/src/*; . ./dkms.conf
        [[ $PWD == */$PACKAGE_NAME-$PACKAGE_VERSION ]]
        [[ $RELEASE =~ $BUILD_EXCLUSIVE_KERNEL ]]
        "${{KBUILD[@]}}" M="$PWD"; test -f "$BUILT_MODULE_NAME.ko"
        """, tmp_path)
