# SPDX-License-Identifier: GPL-2.0-only
"""Made-up runs of a replay: how they are read and judged."""
import json
import random

import numpy
import pytest
from scipy.stats import t, ttest_ind

from harness import FIXTURE, assert_refused, export, run
from made_up import finding, rows, series, text, write_runs

REPLAYED = FIXTURE.with_stem("version-1-replay")


def side(parent, name, runs):
    return write_runs(parent, name, runs, replay={
        "batch": 7, "stores_with_path": 0, "stores_on_path": 0})


def stores(path, count, ns):
    return series(path, [ns] * count, source="replay")


@pytest.mark.parametrize("seed", range(8))
def test_the_t_test_agrees_with_scipy(tmp_path, seed):
    rng = random.Random(seed)
    times = [[round(rng.gauss(1000 + shift, 20))
              for _ in range(rng.choice([3, 4, 10, 25]))]
             for shift in (0, 8 * seed)]
    row = rows(*(side(tmp_path, name, [[stores("split", 200, ns)]
                                       for ns in sample])
                 for name, sample in zip("ab", times)))["all", "total_ns"]
    test = ttest_ind(*times)
    assert float(row["p_value"]) == pytest.approx(test.pvalue, rel=1e-6)
    base, new = map(numpy.mean, times)
    margin = (t.ppf(0.975, sum(map(len, times)) - 2)
              * abs((new - base) / test.statistic))
    assert [float(row["low_pct"]), float(row["high_pct"])] == pytest.approx(
        [100 * (new - base + end) / base for end in (-margin, margin)])


def test_the_finding_names_the_path_that_moved_most_time(tmp_path):
    """The slot stores change most in percent, but there are only two."""
    def runs(split, node_store, slot_store):
        return [[stores("split", 500, split + noise),
                 stores("node_store", 1000, node_store + noise),
                 stores("slot_store", 2, slot_store + noise)]
                for noise in range(4)]

    said = finding(side(tmp_path, "a", runs(1000, 400, 900)),
                   side(tmp_path, "b", runs(1190, 300, 200)))
    assert "is the same" in said and "but node_store (vma)" in said


@pytest.mark.parametrize("shift, is_unsure", [(0, False), (30, True),
                                              (200, False)])
def test_an_unsure_total_asks_for_more_runs(tmp_path, shift, is_unsure):
    both = [side(tmp_path, name, [[stores("split", 200, ns + more)]
                                  for ns in (990, 1000, 1010)])
            for name, more in (("a", 0), ("b", shift))]
    assert ("replay with --runs 9" in text(*both)) == is_unsure


def test_a_kept_run_opens_whole():
    saved = json.loads(REPLAYED.read_text())
    assert json.loads(export("json", REPLAYED)) == saved
    found = rows(REPLAYED, REPLAYED)
    assert float(found["all", "lookup_ns"]["base"]) == pytest.approx(
        saved["replay"]["lookup_ns"])
    assert found["all", "on_recorded_path_pct"]["base"] == "100"


def test_its_report_does_not_deny_what_the_capture_lost():
    said = run("report", REPLAYED).stdout
    assert "It lost 3 events" in said and "No events were lost" not in said


def test_more_stores_on_their_path_than_have_one_are_refused(tmp_path):
    saved = json.loads(REPLAYED.read_text())
    saved["replay"]["stores_on_path"] += 1
    (tmp_path / "bad.json").write_text(json.dumps(saved))
    assert_refused(run("report", tmp_path / "bad.json"), 1, "stores_on_path")
