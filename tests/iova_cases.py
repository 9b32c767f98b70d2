# SPDX-License-Identifier: GPL-2.0-only
"""Sequences of IOVA calls, as captures. Most are from public reports.

A guest's script finds each in the folder above its own, as `../NAME.capture`.
"""
import random
import shutil

from harness import CACHE, run

MIB = 256  # pages
LIMIT_48BIT = (1 << 36) - 1

BURST, ROUNDS = 8192, 6
# A CPU's two magazines and a depot of 32 hold 127 ranges each. Once they are
# full a magazine is emptied at a time, and the burst ends with 64 in the last.
MISSES_WITH_FIXED_DEPOT = BURST + (ROUNDS - 1) * (BURST - 33 * 127 - 64)

MAPPINGS, LEAKED, LEAKING_CALLER = 20_000, 200, 2
LEAKING_FUNCTION = f"replayed_caller_{LEAKING_CALLER}"


def capture(lines):
    return "\n".join(["maplescope capture 1", *lines, "end", ""])


def bursts():
    """Six times: 8,192 cached one-page allocations, then all their frees."""
    yield "domain 1 4096 1"
    for _ in range(ROUNDS):
        for name in range(BURST):
            yield f"alloc-fast 1 {name} 1 {LIMIT_48BIT:#x}"
        for name in range(BURST):
            yield f"free-fast 1 {name}"


def retry():
    """In 1 GiB: take 500, 12 and 499 MiB; free the 12; take 13, 2 and 11.

    The 13 fill the bottom. The 2 fit only in the hole, which is above where
    the rbtree starts to search. That leaves 10 MiB, too few for the 11.
    """
    def take(mib):
        return f"alloc 1 {mib} {mib * MIB} {1024 * MIB:#x} unaligned"

    yield "domain 1 4096 1"
    yield from map(take, [500, 12, 499])
    yield "free 1 12"
    yield from map(take, [13, 2, 11])


def line_of_retry(mib):
    """The line of the capture that asks for that much."""
    lines = capture(retry()).splitlines()
    return 1 + [line.startswith(f"alloc 1 {mib} ")
                for line in lines].index(True)


def leak():
    """Two callers map and unmap. One of them leaks: 1% of all mappings."""
    yield "domain 1 4096 1"
    for name in range(MAPPINGS):
        caller = f"caller={LEAKING_CALLER if name % 2 else 1}"
        yield f"alloc-fast 1 {name} 1 {LIMIT_48BIT:#x} {caller}"
        if name % (MAPPINGS // LEAKED) != 1:
            yield f"free-fast 1 {name} {caller}"


def medley():
    """Every kind of call, in a space so small that many fail."""
    choose, live = random.Random(1), []
    yield "domain 1 4096 16"
    yield "reserve 1 0x100 32"
    for name in range(3000):
        if live and choose.random() < 0.4:
            yield live.pop(choose.randrange(len(live)))
            continue
        fast = choose.choice(["", "-fast"])
        option = choose.choice(["", " no-flush" if fast else " unaligned"])
        yield (f"alloc{fast} 1 {name} {choose.choice([1, 3, 8, 40])} "
               f"{choose.choice([0x3ff, 0xfff]):#x}{option}")
        live.append(f"free{fast} 1 {name}")
    yield "domain-end 1"


def byte_pages():
    """As in vdpa's simulator: a granule of 1, and all 64 bits."""
    yield "domain 1 1 1"
    for name, pages in enumerate([4096, 1, 1500]):
        yield f"alloc 1 {name} {pages} 0xfffffffffffffffe"
    yield "free 1 0"


def write_cases(folder):
    for case in (bursts, retry, leak, medley, byte_pages):
        (folder / f"{case.__name__}.capture").write_text(capture(case()))


def without_retry(source):
    """An iova.c that gives up where its first search does."""
    condition = "retry_pfn < limit_pfn"
    assert source.count(condition) == 1
    return source.replace(condition, f"0 && {condition}")


def carry_iova_engines(folder, env):
    """Makes `iova_6_1` and `no_retry`: 6.12, each with another iova.c.

    An engine needs the maple tree of 6.12 or later, so 6.1 cannot be one.
    """
    def copy_of_source(name):
        return shutil.copytree(CACHE / "sources" / "6.12", folder / name)

    # This has both sources fetched.
    (folder / "one.capture").write_text(capture(["new 1 vma", "set 1 0 1"]))
    run("replay", folder / "one.capture", "--source", "6.1", "--source",
        "6.12", "--runs", 3, check=True)
    old, broken = copy_of_source("iova_6_1"), copy_of_source("no_retry")
    for file in ("drivers/iommu/iova.c", "include/linux/iova.h"):
        shutil.copy(CACHE / "sources" / "6.1" / file, old / file)
    file = broken / "drivers/iommu/iova.c"
    file.write_text(without_retry(file.read_text()))
    for tree in (old, broken):
        result = run("carry", "--kernel", "latest", "--source", tree,
                     "--name", tree.name, env=env)
        assert result.returncode == 0, result.stderr
