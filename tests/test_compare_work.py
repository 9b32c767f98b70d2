# SPDX-License-Identifier: GPL-2.0-only
"""`compare` on benchmarks that give their own rate, or run for a fixed time.

The made-up benchmark makes 3 stores an operation, and each probe adds PROBE.
"""
import random
import re

import pytest

from harness import run
from made_up import (finding, gate, headline_change, profile, rows, series,
                     text, write_runs)

TIME = 10**8
PROBE = 2000


def traced(ops, cost, stores_each=3, **more):
    """A run of `ops` operations, a tenth of whose `cost` is their stores."""
    stores = ops * stores_each
    own, added = ops * cost, stores * PROBE
    return {"series": [series("append", [cost // 10 // stores_each] * stores)],
            "command_cpu_ns": own + added, "duration_ns": own + added,
            "added_ns": added, **more,
            "profile": profile(10_000, store=own // 100_000,
                               other_kernel=own * 9 // 100_000,
                               probe=added // 10_000)}


def fixed_time(cost, rate=False):
    ops = TIME // (cost + 3 * PROBE)
    rates = dict(rate=1e9 / cost, traced_rate=1e9 * ops / TIME)
    return traced(ops, cost, untraced_ns=TIME, untraced_cpu_ns=TIME,
                  **(rates if rate else {}))


def fixed_work(ops, cost, rate=False, stores_each=3):
    rates = dict(rate=1e9 / cost,
                 traced_rate=1e9 / (cost + stores_each * PROBE))
    return traced(ops, cost, stores_each, untraced_ns=ops * cost,
                  untraced_cpu_ns=ops * cost, **(rates if rate else {}))


def sides(parent, base, new, clock="instructions"):
    """Each of `base` and `new` is a run to make 3 times, or a list of runs."""
    return [write_runs(parent, name, [[]] * len(runs), runs, clock=clock,
                       target="command", command="job")
            for name, one in (("base", base), ("new", new))
            for runs in [one if isinstance(one, list) else [one] * 3]]


@pytest.mark.parametrize("rate", [True, False])
@pytest.mark.parametrize("cost, status", [(12000, 1), (9000, 0), (24000, 1)])
def test_a_fixed_time_is_compared_per_unit_of_work(tmp_path, rate, cost,
                                                   status):
    pair = sides(tmp_path, fixed_time(9900, rate), fixed_time(cost, rate))
    assert headline_change(*pair) == pytest.approx(100 * (9900 / cost - 1),
                                                   abs=0.1)
    assert ("own rate" in finding(*pair)) == rate
    unit = "operation" if rate else "store"
    assert f"times are compared per {unit}" in finding(*pair)
    table = rows(*pair)
    for metric in ("total_ns", "cpu_ns", "tree_cpu_ns"):
        row = table["all", metric]
        assert float(row["change_pct"]) == pytest.approx(
            100 * (cost / 9900 - 1), abs=0.5)
        assert row["scaled_per"] == unit
    assert table["all", "untraced_ns"]["change_pct"] == ""
    assert "number of stores -" not in text("--full", *pair)
    assert gate(*pair).returncode == status
    assert max(map(len, run("compare", *pair).stdout.splitlines())) <= 72


def test_the_rate_has_its_row_and_counts_for_the_gate(tmp_path):
    pair = sides(tmp_path, *({**fixed_work(1000, 9900), "rate": rate}
                             for rate in (41.5, 38.25)))
    row = rows(*pair)["all", "rate"]
    assert [row[key] for key in ("engine", "tree", "base", "new", "verdict")
            ] == ["all", "all", "41.5", "38.25", "lower"]
    assert finding(*pair).startswith(
        "Untraced, the workload's own rate fell from 41.5 to 38.25 "
        "operations a second (-7.8%).")
    result = gate(*pair)
    assert result.returncode == 1 and "rate of the workload" in result.stderr


def test_a_rate_on_one_side_only_is_warned_of(tmp_path):
    assert "None of the new side's runs have the workload's own rate" in text(
        *sides(tmp_path, fixed_time(9900, rate=True), fixed_time(9900)))


def test_a_fixed_job_is_compared_by_its_cpu_time(tmp_path):
    pair = sides(tmp_path, fixed_work(1000, 9900), fixed_work(1000, 10890))
    assert finding(*pair).startswith(
        "Untraced, the workload's CPU time rose from 9.90M to 10.9M "
        "instructions (+10.0%).")
    assert "amounts of work" not in text(*pair)
    assert gate(*pair).returncode == 1


@pytest.mark.parametrize("same", ["duration_ns", "command_cpu_ns"])
@pytest.mark.parametrize("more_ops, per_store", [(26, False), (34, True)])
def test_a_few_more_stores_in_the_same_time_show_no_fixed_time(
        tmp_path, same, more_ops, per_store):
    """Two short jobs can take equally long by chance, as when one waits."""
    base = traced(400, 9900)
    new = traced(400 + more_ops, 27000 if same == "duration_ns" else 9900)
    base[same] = new[same]
    base["duration_ns"] = max(base["duration_ns"], base["command_cpu_ns"])
    pair = sides(tmp_path, [base], [new])
    assert ("compared per store" in finding(*pair)) == per_store


@pytest.mark.parametrize("rate", [True, False])
def test_doing_less_is_not_being_faster(tmp_path, rate):
    pair = sides(tmp_path, fixed_work(1000, 9900, rate),
                 fixed_work(500, 9900, rate))
    assert "compared per store" in finding(*pair)
    assert headline_change(*pair) == 0
    assert {metric for (_, metric), row in rows(*pair).items()
            if row["verdict"] in ("higher", "lower")} == {"count"}
    assert gate(*pair).returncode == 0


def test_benchs_operations_measure_its_work(tmp_path):
    pair = sides(tmp_path, *({**fixed_work(ops, 9900), "untraced_ops": ops}
                             for ops in (1000, 500)))
    assert "(1,000 against 500 operations a run)" in finding(*pair)
    assert float(rows(*pair)["all", "total_ns"]["change_pct"]) == 0


def test_fewer_stores_for_the_same_job_are_a_gain_if_the_rate_says_so(
        tmp_path):
    pair = sides(tmp_path, fixed_work(1000, 9900, True),
                 fixed_work(1000, 9000, True, stores_each=2))
    assert "amounts of work" not in text(*pair)
    assert rows(*pair)["all", "total_ns"]["verdict"] == "lower"


def test_without_a_rate_both_readings_are_given(tmp_path):
    base, new = fixed_work(1000, 9900), fixed_work(1000, 9000, stores_each=2)
    new["series"] = [series("append", [330] * 2000)]
    pair = sides(tmp_path, base, new)
    assert ("If they did the same job, the new side needs fewer stores for "
            "it, and an untraced run's CPU time counts, which went from "
            "9.90M to 9.00M") in finding(*pair)
    result = gate(*pair)
    assert result.returncode == 125 and "--rate" in result.stderr


def varied(one, part):
    """Three runs of the same stores, whose times lie `part` apart."""
    return [one | {key: round(one[key] * (1 + step * part))
                   for key in ("command_cpu_ns", "duration_ns",
                               "untraced_ns", "untraced_cpu_ns")}
            for step in (-1, 0, 1)]


@pytest.mark.parametrize("stores_each, status", [(3, 125), (5, 0)])
@pytest.mark.parametrize("clock, noise", [("instructions", 1e-4),
                                          ("native", 0.05)])
def test_a_patch_that_changes_a_jobs_stores_is_not_scaled_away(
        tmp_path, stores_each, status, clock, noise):
    """It costs 2%, so the sides take the same time, as a fixed time would."""
    base = fixed_work(1000, 120000, stores_each=4)
    new = fixed_work(1000, 122400, stores_each=stores_each)
    # In all, the stores take as long as before.
    base["series"] = [series("append", [3000] * 4000)]
    new["series"] = [series("append", [min(3000, 12000 // stores_each)]
                            * 1000 * stores_each)]
    pair = sides(tmp_path, varied(base, noise), varied(new, noise), clock)
    assert float(rows(*pair)["all", "untraced_cpu_ns"]["change_pct"]) == (
        pytest.approx(2))
    assert rows(*pair)["all", "cpu_ns"]["scaled_per"] == ""
    assert f"4,000 and {stores_each},000 stores a run" in finding(*pair)
    assert f"work changed by {25 * (stores_each - 4):+}.0%" in finding(*pair)
    if clock == "instructions":
        assert gate(*pair).returncode == status


@pytest.mark.parametrize("noise", [1e-4, 0.01])
@pytest.mark.parametrize("change", [{}, {"untraced_cpu_ns": 0}])
def test_a_fixed_time_whose_stores_repeat_is_still_one(tmp_path, noise,
                                                       change):
    """Its start takes longer on the new side."""
    base, new = fixed_time(9900), fixed_time(12000)
    for key in ("command_cpu_ns", "duration_ns", "untraced_cpu_ns"):
        new[key] += TIME // 50
    pair = sides(tmp_path, varied(base | change, noise),
                 varied(new | change, noise))
    assert "times are compared per store" in finding(*pair)
    assert gate(*pair).returncode == 1


def test_so_is_one_whose_probes_add_little(tmp_path):
    pair = sides(tmp_path, *(
        varied(fixed_time(cost) | {"added_ns": TIME // 50}, 1e-4)
        for cost in (9900, 12000)))
    assert "times are compared per store" in finding(*pair)


def test_a_repeated_job_that_did_half_as_much_is_in_doubt(tmp_path):
    pair = sides(tmp_path, *(varied(fixed_work(ops, 9900), 1e-4)
                             for ops in (1000, 500)))
    assert finding(*pair).startswith("The runs seem to have done different")


def test_a_few_more_stores_at_start_up_are_no_more_work(tmp_path):
    base, new = (
        {**fixed_work(1000, 9900), "added_ns": stores * PROBE,
         "series": [series("append", [330] * stores)]} for stores in (60, 80))
    pair = sides(tmp_path, base, new)
    assert "amounts of work" not in text(*pair)
    assert "If the workload runs for a fixed time" in text(*pair)


def test_probes_that_differ_make_the_speed_per_store_rough(tmp_path):
    new = fixed_time(10200)
    new["added_ns"] = new["added_ns"] * 5 // 4
    pair = sides(tmp_path, fixed_time(9900), new)
    assert re.search(r"give or take \d+ points", finding(*pair))


def test_noise_in_a_fixed_time_is_not_hidden_by_that_time(tmp_path):
    chance = random.Random(1)
    pair = sides(tmp_path, *(
        [fixed_time(chance.randrange(8000, 12000)) for _ in range(8)]
        for _ in "ab"), clock="native")
    assert finding(*pair).startswith(
        "Per store, the workload's speed shows no change beyond the noise")


@pytest.mark.parametrize("runs", [1, 3, 8])
@pytest.mark.parametrize("clock", ["instructions", "native"])
def test_one_odd_run_decides_nothing(tmp_path, runs, clock):
    usual = fixed_work(1000, 9900)
    odd = {**usual, "untraced_ns": 10**10, "untraced_cpu_ns": 10**10}
    pair = sides(tmp_path, [usual] * runs, [usual] * (runs - 1) + [odd], clock)
    assert rows(*pair)["all", "untraced_cpu_ns"]["verdict"] != "higher"
    assert gate(*pair).returncode != 1


def test_waiting_longer_is_slower_on_hardware(tmp_path):
    pair = sides(tmp_path, *(
        [{**fixed_work(1000, 9900), "untraced_ns": ns + number}
         for number in range(8)] for ns in (10**8, 2 * 10**8)), "native")
    assert "run time rose from 100ms to 200ms" in finding(*pair)
    assert gate(*pair).returncode == 1


def test_benchs_rate_is_dropped_if_the_instruction_clock_leapt(tmp_path):
    usual = {**fixed_work(1000, 9900), "untraced_ops": 1000}
    pair = sides(tmp_path, usual, {**usual, "untraced_ns": 10**10})
    assert "CPU time is the same" in finding(*pair)
    assert gate(*pair).returncode == 0


def test_same_needs_an_interval_that_rules_out_a_change(tmp_path):
    counts = [[1900, 1950, 1930, 950, 960, 1940, 970, 1920, 1935],
              [955, 1945, 945, 965, 1925, 940, 1910, 975, 950]]
    pair = sides(tmp_path, *(
        [{"series": [series("append", [100] * 5000),
                     series("split", [5000] * count)],
          "untraced_ns": 10**6, "untraced_ops": 100} for count in side]
        for side in counts))
    assert rows(*pair)["split", "count"]["verdict"] == "same"
    lines = run("compare", "--full", *pair).stdout.splitlines()
    assert "-49.7%" in next(line for line in lines if "1,920" in line
                            and line.endswith(" too noisy"))
    assert any(line.endswith("+0.0% same") for line in lines)
    assert "Total store time is too noisy to tell (-" in finding(*pair)


def test_the_first_sentences_are_no_surer_than_the_table(tmp_path):
    """A few events surely moved, which says nothing of the total."""
    pair = sides(tmp_path, *(
        [{"series": [series("append", [ns + 20 * number] * 5000),
                     series("split", [50] * splits)]} for number in range(3)]
        for ns, splits in ((100, 20), (130, 40))), clock="native")
    table = rows(*pair)
    assert table["split", "count"]["verdict"] == "higher"
    assert table["all", "total_ns"]["verdict"] == "unsure"
    assert re.fullmatch(
        "Total store time may have changed .* seems to be slower paths.*, "
        "but there are too few runs to be sure.", finding(*pair))


@pytest.mark.parametrize("untimed, warned", [(2, False), (3000, True)])
def test_a_trifling_loss_is_no_warning(tmp_path, untimed, warned):
    stores = series("append", [100], count=1_400_000 + untimed,
                    timed=1_400_000, sum_ns=140_000_000,
                    buckets=[[100, 1_400_000]])
    one = {"series": [stores], "losses": [
        {"name": "unwatched_callers", "count": untimed, "meaning": "m"}]}
    output = text(*sides(tmp_path, one, one))
    assert ("Warning" in output) == warned
    assert f"{3 * untimed:,} on the base side" in output


def test_the_parts_add_up_to_the_change_between_sweeps(tmp_path):
    """The slow layout does less in its time, and must not weigh less."""
    def layout(number, cost):
        return fixed_time(cost, rate=True) | {"layout": number}

    sides = [write_runs(tmp_path, name, [[]] * 8, [
        layout(number, slowest if number == 3 else 9000)
        for number in range(8)], clock="instructions", command="c")
        for name, slowest in (("a", 9000), ("b", 45000))]
    change = float(rows(*sides)["all", "total_ns"]["change_pct"])
    parts = re.findall(r"(?:number of stores|of paths) ([-+][\d.]+)%",
                       text("--full", *sides))
    assert change == pytest.approx(100 * 4 / 8, abs=0.5)
    assert sum(map(float, parts)) == pytest.approx(change, abs=0.2)


def test_waiting_through_a_fixed_time_is_not_being_faster(tmp_path):
    """Half the work at the same cost; the rest of the time it sleeps."""
    busy = fixed_time(9900)
    waiting = traced(TIME // (9900 + 3 * PROBE) // 2, 9900) | {
        "duration_ns": TIME}
    pair = sides(tmp_path, busy, waiting)
    # Untraced, the probes' time would be spent as the rest is.
    own_time = [TIME - side["added_ns"] for side in (busy, waiting)]
    assert headline_change(*pair) == pytest.approx(
        100 * (0.5 * own_time[0] / own_time[1] - 1), abs=0.1)
    assert "of its CPU time" not in finding(*pair)
    assert "of the traced runs' elapsed time" in text("--full", *pair)
    assert gate(*pair).returncode == 1


def test_a_speed_per_store_says_what_it_assumes(tmp_path):
    assert "assumes that an operation makes as many stores" in finding(
        *sides(tmp_path, fixed_time(9900), fixed_time(12000)))


def test_doubt_about_the_work_comes_before_the_speed_per_store(tmp_path):
    pair = sides(tmp_path, fixed_work(1000, 9900),
                 fixed_work(1000, 15000, stores_each=6))
    assert finding(*pair).startswith("The runs seem to have done different")


@pytest.mark.parametrize("store_ns, status", [(500, 0), (700, 1)])
@pytest.mark.parametrize("rate", [900, 1500])
def test_the_stores_of_a_programs_start_are_not_scaled(tmp_path, store_ns,
                                                       rate, status):
    def reading_files(traced_rate, ns):
        return {"series": [series("append", [ns] * 2000)], "rate": 1000,
                "traced_rate": traced_rate, "command_cpu_ns": 10**9,
                "duration_ns": 10**9, "added_ns": 2000 * PROBE}

    pair = sides(tmp_path, reading_files(1000, 500),
                 reading_files(rate, store_ns))
    for path in ("all", "append"):
        row = rows(*pair)[path, "total_ns"]
        assert float(row["new"]) == pytest.approx(2000 * store_ns)
        assert row["scaled_per"] == ""
    assert "the same job after a long start" in finding(*pair)
    assert gate(*pair).returncode == status


def test_a_path_that_only_the_start_takes_is_not_scaled(tmp_path):
    base, new = fixed_time(9900), fixed_time(15000)
    for side in (base, new):
        side["series"].append(series("split", [5000] * 20))
    table = rows(*sides(tmp_path, base, new))
    assert float(table["split", "total_ns"]["change_pct"]) == 0
    assert table["append", "total_ns"]["scaled_per"] == "store"


@pytest.mark.parametrize("usual, status", [(500, 125), (960, 0)])
def test_a_rate_that_may_have_halved_does_not_pass(tmp_path, usual, status):
    pair = sides(tmp_path, *(
        [fixed_work(1000, 9900) | {"rate": rate + number}
         for number, rate in enumerate(rates)]
        for rates in ([1000] * 6 + [400, 600], [usual] * 6 + [1020] * 2)),
        clock="native")
    assert rows(*pair)["all", "rate"]["verdict"] == "same"
    assert ("too noisy to tell" in finding(*pair)) == bool(status)
    assert gate(*pair).returncode == status


def test_a_sweep_that_was_not_padded_is_warned_of(tmp_path):
    def sweep(padded):
        return [fixed_work(1000, 9900) | {"layout": number,
                                          "padded_vmas": number * padded}
                for number in range(4)]

    assert "base side's programs were not padded" in text(
        *sides(tmp_path, sweep(False), sweep(True)))
    assert "not padded" not in text(tmp_path / "new", tmp_path / "new")
