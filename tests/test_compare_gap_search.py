# SPDX-License-Identifier: GPL-2.0-only
"""Gap searches, and the sampling period, in comparisons and their gate."""
import pytest

from made_up import finding, gate, series, text, write_runs

STORES = series("split", [5000] * 1000)


def searches(*durations):
    return series("ok", durations, op="gap_search", source="kprobe")


def side(folder, name, runs, **more):
    return write_runs(folder, name, [[STORES, *run] for run in runs],
                      clock="instructions", **more)


@pytest.mark.parametrize("count", [3, 300])
def test_a_baseline_from_before_gap_searches_still_passes(tmp_path, count):
    sides = (side(tmp_path, "old", [[]] * 3),
             side(tmp_path, "new", [[searches(*[1000] * count)]] * 3))
    assert gate(*sides).returncode == 0
    assert "source differs" not in text(*sides)


def test_a_few_quick_searches_decide_nothing(tmp_path):
    base, new = (side(tmp_path, name, [[searches(1000, 1000, ns)]
                                       for ns in slowest])
                 for name, slowest in (("a", (1000, 9000, 1000)),
                                       ("b", (12000, 1000, 15000))))
    assert gate(base, new).returncode == 0
    assert finding(base, new).startswith("Total store time")


@pytest.mark.parametrize("count, base_ns, new_ns, status", [
    (2, 1000, 26_000_000, 1), (200, 1000, 1900, 1), (200, 1000, 1000, 0)])
def test_three_runs_decide_despite_a_tick(tmp_path, count, base_ns, new_ns,
                                          status):
    base, new = (side(tmp_path, name, [[searches(*[ns] * count, 1000 + tick)]
                                       for tick in (0, 3000, 12000)])
                 for name, ns in (("a", base_ns), ("b", new_ns)))
    assert gate(base, new).returncode == status


@pytest.mark.parametrize("period_ns, warned", [(100_000, True),
                                               (10_000_000, False)])
def test_frequent_samples_on_one_side_get_a_warning(tmp_path, period_ns,
                                                    warned):
    sides = (side(tmp_path, name, [[]] * 3,
                  profile={"event": "cpu-clock", "period_ns": ns})
             for name, ns in (("a", 1_000_000), ("b", period_ns)))
    assert ("The sampling period differs" in text(*sides)) == warned
