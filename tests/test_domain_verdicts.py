# SPDX-License-Identifier: GPL-2.0-only
"""What a report makes of saved IOVA domains."""
import json

import pytest

from harness import FIXTURE, assert_refused, export, report, run

# Its three domains have a depot that overflows, a failure and a leak.
DOMAINS = FIXTURE.with_stem("version-1-domains")
OVERFLOW, FAILURE, LEAK = range(3)


@pytest.fixture
def changed(tmp_path):
    """One domain of the fixture, after `change(recording, domain)`."""
    def write(which, change=lambda recording, domain: None):
        recording = json.loads(DOMAINS.read_text())
        recording["domains"] = [recording["domains"][which]]
        change(recording, recording["domains"][0])
        (tmp_path / "r").write_text(json.dumps(recording))
        return tmp_path / "r"
    return write


def lose(name, count):
    return lambda recording, domain: recording["losses"].append(
        {"name": name, "count": count, "meaning": "m"})


def test_every_member_is_kept():
    saved = json.loads(DOMAINS.read_text())["domains"]
    assert json.loads(export("json", DOMAINS))["domains"] == saved


def test_an_older_recording_claims_no_more_than_it_has():
    text = report(FIXTURE.with_stem("version-1-details"), "--full")
    assert "Live entries: +0 since the start, not a total" in text
    assert "held by callers" not in text


@pytest.mark.parametrize("which, verdict", [
    (OVERFLOW, "The depot overflows"), (FAILURE, "1 request failed"),
    (LEAK, "This looks like a leak")])
def test_a_finding_heads_the_page(changed, which, verdict):
    path = changed(which)
    assert verdict in report(path)
    assert verdict in export("html", path).split("<h2")[0]


@pytest.mark.parametrize("change", [
    lambda recording, domain: domain.update(caching_cpus=64),
    lambda recording, domain: domain["cache"][0].update(at_end=27_877),
    lambda recording, domain: domain.pop("cache"),
    lose("withheld_calls", 10_000),
], ids=["other CPUs", "all kept", "not read", "calls lost"])
def test_misses_with_another_possible_cause_are_no_overflow(changed, change):
    assert "depot" not in report(changed(OVERFLOW, change), "--full")


def test_cpus_that_never_used_a_domain_do_not_hide_its_overflow(changed):
    assert "The depot overflows" in report(changed(
        OVERFLOW, lambda recording, _: recording["machine"].update(cpus=512)))


@pytest.mark.parametrize("in_flight", [0, 200, 2000])
def test_ranges_in_flight_neither_hide_a_leak_nor_swell_it(changed, in_flight):
    def add(recording, domain):
        domain["holders"][0]["by_quarter"][3] += in_flight
        domain["holders"][0]["ranges"] += in_flight

    assert "a leak: about 200 of the 20,000" in report(changed(LEAK, add))


@pytest.mark.parametrize("change", [
    lambda recording, domain: domain["holders"][0].update(
        by_quarter=[14, 20, 49, 117]),
    lambda recording, domain: domain["holders"][0].update(
        by_quarter=[200, 0, 0, 0]),
    lambda recording, domain: domain.update(most_held=12_000),
    lambda recording, domain: domain["census"].update(ranges=20),
    lambda recording, domain: (domain["cache"][0].update(frees=20_000),
                               domain.update(frees=201)),
    lose("withheld_cache_frees", 190),
], ids=["replaced", "set up", "filling", "not there", "no growth",
        "frees lost"])
def test_ranges_with_another_possible_cause_are_no_leak(changed, change):
    text = report(changed(LEAK, change), "--full")
    assert "leak" not in text and "Never freed" not in text
    assert "still held: 200 ranges" in text and "replayed_caller_2" in text


def test_a_first_try_is_listed_but_is_not_counted_as_a_failure(changed):
    def add_first_tries(recording, domain):
        domain["failed"].append({"pages": 1, "limit_pfn": 0xfffff,
                                 "count": 1000, "kind": "first_try"})
        domain.update(failed_requests=1001, failed_first_tries=1000)

    text = report(changed(FAILURE, add_first_tries))
    assert "Failed 1,000 times: 1 page" in text and " 1 request failed" in text


def test_a_domain_that_changed_while_it_was_read_gets_no_cause(changed):
    def disturb(recording, domain):
        domain["census"]["exact"] = False
        domain["failed"][0]["free"]["exact"] = False

    text = report(changed(FAILURE, disturb))
    assert "roughly" in text and "too full" not in text


def test_a_holders_frames_stay_text(changed):
    path = changed(LEAK, lambda recording, domain: domain["holders"][0].update(
        function="<b>\x1b[2J"))
    assert "<b>\\x1b[2J" in report(path)
    assert "&#60;b&#62;" in export("html", path)


@pytest.mark.parametrize("change, phrase", [
    (lambda recording, domain: domain.update(failed=9 * domain["failed"]),
     "'failed' has more than 8"),
    (lambda recording, domain: domain.update(census=3), "ranges"),
    (lambda recording, domain: domain["free_side"].update(free_ns=-1),
     "free_ns")])
def test_a_damaged_domain_is_refused(changed, change, phrase):
    assert_refused(run("report", changed(FAILURE, change)), 1, phrase)
