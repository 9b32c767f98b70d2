# SPDX-License-Identifier: GPL-2.0-only
"""Reads a capture, with no code from the program that wrote it."""
from collections import Counter

from replays import replay

INDICES = 2 ** 64
IOVA_WORDS = ("domain", "domain-end", "held", "cursor", "cached", "reserve",
              "alloc", "alloc-fast", "free", "free-fast", "calls-lost",
              "calls-full")


class Tree:
    def __init__(self, kind, original=None):
        self.kind, self.original = kind, original
        self.ranges = original.ranges if original else []
        self.paths = Counter()
        self.mapped = 0
        self.is_destroyed = self.was_filled_in_bulk = False

    @property
    def is_forked(self):
        """Before 6.8 fork fills an empty tree, where later ones copy."""
        return bool(self.original) or self.was_filled_in_bulk

    def store(self, start, end, is_set):
        """Like those of /proc/PID/maps, a range leaves out its end."""
        self.ranges = sorted(
            [(a, min(b, start)) for a, b in self.ranges if a < start]
            + [(max(a, end), b) for a, b in self.ranges if b > end]
            + [(start, end)] * is_set)


class Capture:
    def __init__(self, path):
        self.path = path
        self.heading = {}
        self.trees = []
        self.live = {}
        self.lost = 0
        self.calls = []
        first, *lines, self.ending = path.read_text().splitlines()
        assert first == "maplescope capture 1"
        for line in lines:
            self.read(*line.split(" "))

    def read(self, word, *rest):
        if word in ("kernel", "source", "command"):
            self.heading[word] = " ".join(rest)
        elif word == "new":
            self.begin(rest[0], Tree(rest[1]))
        elif word == "copy":
            original = self.live[rest[1]]
            self.begin(rest[0], Tree(original.kind, original))
        elif word == "destroy":
            self.live.pop(rest[0]).is_destroyed = True
        elif word in ("set", "clear", "mapped"):
            self.store(word, *rest)
        elif word == "bulk":
            self.live[rest[0]].was_filled_in_bulk = True
        elif word == "lost":
            self.lost += int(rest[0])
        elif word in IOVA_WORDS:
            self.calls.append([word, *rest])
        else:
            assert word in ("#", "rcu-on", "rcu-off", "bulk-end")

    def begin(self, number, tree):
        assert number not in self.live
        self.live[number] = tree
        self.trees.append(tree)

    def store(self, word, number, first, size, path="unknown"):
        tree, start = self.live[number], int(first, 0)
        tree.store(start, INDICES if size == "max" else start + int(size, 0),
                   word != "clear")
        if word == "mapped":
            tree.mapped += 1
        else:
            tree.paths[path] += 1

    def lines_of(self, word):
        """The words that follow it, on each IOVA line that it starts."""
        return [rest for first, *rest in self.calls if first == word]

    @property
    def address_spaces(self):
        return [tree for tree in self.trees if tree.kind == "vma"]

    @property
    def other_trees(self):
        return [tree for tree in self.trees if tree.kind != "vma"]

    def on_recorded_path_pct(self, source):
        return replay(self.path, "--source", source).base(
            metric="on_recorded_path_pct")


def paths_of(trees):
    return sum((tree.paths for tree in trees), Counter())


def ranges_in(maps):
    """[vsyscall] is listed, but is in no tree."""
    return [tuple(int(each, 16) for each in line.split()[0].split("-"))
            for line in maps.read_text().splitlines()
            if "[vsyscall]" not in line]
