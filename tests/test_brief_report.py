# SPDX-License-Identifier: GPL-2.0-only
"""What a report says without --full, and as Markdown."""
import json
import re
import subprocess
from html import unescape

import pytest

from guests import ONLY_LATEST, in_guest
from harness import FIXTURE, MAPLESCOPE, assert_refused, report, run
from made_up import profile, series, write_runs

FIXTURES = sorted(FIXTURE.parent.glob("version-1*.json"))
BAR = re.compile(r" +([\d,]+) - +([\d,]+) +([\d,]+) \|")


@pytest.fixture
def recording(tmp_path):
    def write(*content, **more):
        name = str(len(list(tmp_path.iterdir())))
        return write_runs(tmp_path, name, [content], **more) / "0.json"
    return write


def store(path, durations, **more):
    return series(path, durations, **{"function": f"mas_wr_{path}", **more})


def allocations(durations):
    return series("ok", durations, op="alloc_iova", tree="rbtree",
                  function="alloc_iova", source="kprobe")


def lines(path, *options):
    return run("report", *options, path, check=True).stdout.splitlines()


def histograms(text):
    """{the first word of a title: [(low, high, count) of each bar]}"""
    found, title = {}, None
    for line in text:
        if bar := BAR.match(line):
            found.setdefault(title, []).append(
                [int(number.replace(",", "")) for number in bar.groups()])
        elif re.match(r"\w", line):
            title = line.split()[0]
    return found


def assert_fits(text, most):
    assert len(text.splitlines()) <= most, text
    assert max(map(len, text.splitlines())) <= 80, text


def test_a_short_command_takes_30_lines(tmp_path):
    printed = run("record", "--", "ls", cwd=tmp_path, check=True).stdout
    assert_fits(printed, 30)
    assert "path is " in " ".join(printed.strip().split("\n\n")[0].split())
    assert "averages under" not in printed
    full = run("record", "--full", "--", "ls", cwd=tmp_path, check=True).stdout
    assert re.search(r"^new_root +mas_new_root", full, re.M)
    assert "new_root" not in printed


def test_a_workload_on_this_kernel_takes_60_lines():
    printed = run("record", "--", MAPLESCOPE, "bench", "mmap", "--order",
                  "random", "--ops", 100000, check=True).stdout
    assert_fits(printed, 60)
    assert printed.split("\n\n")[1].startswith("The maple tree took ")
    assert " ".join(printed.split()).count("'maplescope doctor'") <= 1


@in_guest("""maplescope record -- sh -ec 'maplescope bench mmap --ops 2000
    maplescope bench munmap --ops 2; maplescope bench dio --ops 100' |
    sed '1,/^$/d' >report""", boot="icount", **ONLY_LATEST)
def test_all_three_histograms_fit_in_60_lines(job):
    assert_fits(job.text("report"), 60)
    assert set(histograms(job.text("report").splitlines())) == {
        "mas_wr_split", "mas_wr_append", "alloc_iova"}


def test_the_finding_has_the_share_the_activity_and_the_path(recording):
    path = recording(store("split", [900] * 100),
                     store("node_store", [100] * 300),
                     profile=profile(store=300, lookup=100, user=600))
    assert re.match(
        r"The maple tree took 40% .* Its largest part is storing \(75% of the "
        r"tree's time\); the costliest path is split \(vma\)\. kernel ",
        report(path))


@pytest.mark.parametrize("count, words", [
    (710, "split (vma). "), (730, "split (vma), with node_store (vma) close"),
    (910, "node_store (vma), with split (vma) close")])
def test_a_path_close_behind_is_named(recording, count, words):
    assert f"the costliest path is {words}" in report(recording(
        store("split", [1008] * 90), store("node_store", [100] * count)))


def test_a_stall_in_alloc_iova_comes_first(recording):
    path = recording(store("split", [900], function="mas_wr_bnode"),
                     allocations([300] * 997 + [2 ** 22] * 3),
                     profile=profile(store=300, user=700))
    assert list(histograms(lines(path))) == ["alloc_iova", "mas_wr_bnode"]
    assert "mas_wr_bnode (vma, split), raw ns" in report(path)
    assert report(path).startswith(
        "The IOVA allocator stalled: 3 calls to alloc_iova() took about 4.19ms"
        " each (1,000 calls in all). Record with --slow 100us")
    assert "stalled" not in report(recording(allocations([300, 900_000])))


def test_the_named_functions_are_drawn_however_rare(recording):
    path = recording(store("split", [900]), store("append", [50]),
                     store("node_store", [100] * 5000),
                     store("split", [], tree="other"), allocations([300]))
    assert set(histograms(lines(path))) == {
        "mas_wr_split", "mas_wr_append", "alloc_iova"}
    assert "mas_wr_node_store:" in histograms(lines(path, "--full"))


def test_without_them_the_longest_series_is_drawn(recording):
    path = recording(store("slot_store", [50] * 500),
                     store("node_store", [100] * 300))
    assert set(histograms(lines(path))) == {"mas_wr_node_store"}


@pytest.mark.parametrize("durations", [
    [700], [700] * 99 + [70_000], list(range(500, 3000, 3)) + [10 ** 6] * 5,
    [2 ** power for power in range(5, 30)] * 9, [640] * 990 + [660] * 10])
def test_each_bar_has_the_events_between_its_edges(recording, durations):
    drawn = histograms(lines(recording(store("split", durations),
                                       allocations(durations))))
    assert len(drawn) == 2
    for bars in drawn.values():
        assert sum(count for _, _, count in bars) == len(durations)
        for low, high, count in bars:
            assert sum(low <= ns <= high for ns in durations) == count


def test_empty_groups_share_a_note_with_zero_and_unobservable(recording):
    unseen = {"coverage": "unobservable", "limit": "no kprobes",
              "remedy": "add them"}
    path = recording(
        store("split", [900]), store("split", [], tree="other"),
        store("split", [], tree="other", engine="idle"),
        {**allocations([]), **unseen},
        notes=["Engine idle is Linux 1.", "The cgroup was removed."])
    assert re.search(r"\* No events: (engine idle, store \(other\))\. "
                     r"Unobservable .*: alloc_iova\. \*", report(path))
    assert "The cgroup was removed." in report(path)
    for left_out in "no kprobes; add them", "Engine idle is Linux 1.":
        assert left_out not in report(path)
        assert left_out in report(path, "--full")
    # With nothing measured, the reason is all that there is to say.
    assert "no kprobes; add them" in report(
        recording({**allocations([]), **unseen}))


def test_limits_with_one_remedy_give_it_once(recording):
    text = report(recording(*(
        store(path, [], count=5, limit=limit, remedy="use the module")
        for path, limit in [("split", "no end"), ("exact_fit", "no start")])))
    assert "* split: no end. exact_fit: no start; use the module." in text
    assert text.count("use the module") == 1


@pytest.mark.parametrize("samples, shown", [(0, 0), (9, 0), (10, 1)])
def test_an_estimate_needs_samples(recording, samples, shown):
    path = recording(store("split", [], count=1000, samples=samples,
                           sample_ns=100_000))
    assert report(path).count("split (vma) 1.00us (") == shown
    assert "Estimate: mas_wr_split" in report(path, "--full")


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)
def test_a_brief_report_keeps_each_row_with_events_and_each_loss(path):
    brief, full = lines(path), lines(path, "--full")
    with_events = r"[a-z_]+ +\w+ +(>=)?[1-9][\d,]* +[~<>\d.]+%( +\S+){4}$"
    rows = [line for line in full if re.match(with_events, line)]
    assert rows and set(rows) <= set(brief)
    for loss in json.loads(path.read_text())["losses"]:
        assert (f"({loss['name']})" in report(path)) == bool(loss["count"])
    assert full[:brief.index("")] == brief[:brief.index("")]


def rendered(path, *options):
    return subprocess.check_output(
        ["cmark-gfm", "--unsafe", "-e", "table", "-e", "strikethrough"],
        text=True, input="\n".join(lines(path, "-f", "markdown", *options)))


@pytest.mark.parametrize("options", [[], ["--full"]])
@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)
def test_markdown_renders_to_the_words_of_the_text(path, options):
    def words(text):
        return set(text.split()) - {"*"}

    page = rendered(path, *options)
    assert "<table>" in page and "<pre>" in page
    assert words(unescape(re.sub("<[^>]*>", " ", page))) == words(
        report(path, *options))


def test_text_from_a_recording_stays_text_in_markdown(recording):
    odd = "``` <b>x</b> __y__ *z* [a](b) | ~~c~~"
    page = rendered(recording(store("split", [900], function=odd),
                              command=odd, notes=["# " + odd]))
    assert set(re.findall(r"<(\w+)", page)) == {
        "p", "pre", "code", "table", "thead", "tbody", "tr", "th", "td", "ul",
        "li"}
    assert unescape(page).count(odd) == 4


def test_an_unknown_format_is_refused():
    assert_refused(run("report", "--format", "html", FIXTURE), 2, "markdown")


def test_the_finding_does_not_count_the_unobservable_as_zero(recording):
    unseen = store("split", [], coverage="unobservable", limit="a", remedy="b")
    assert report(recording(unseen, store("append", [50] * 500))).startswith(
        "There were at least 500 events; the costliest timed path is append")
    assert report(recording(unseen)).startswith("Nothing could be observed.")
    assert report(recording(store("split", []))).startswith("No event was see")


def test_an_iova_call_is_not_given_as_a_part_of_the_tree(recording):
    assert ("of the tree's time). Of all that was probed, the costliest path "
            "is alloc_iova ok (rbtree).") in report(recording(
                allocations([900] * 50), profile=profile(store=30, iova=70)))


def test_the_domain_in_the_worst_trouble_leads(tmp_path):
    content = json.loads(FIXTURE.with_stem("version-1-domains").read_text())
    assert "request failed" in report(
        FIXTURE.with_stem("version-1-domains")).split(" kernel ")[0]
    content["domains"] = [
        {**domain, "number": number}
        for number, domain in enumerate(content["domains"] * 4, 1)]
    (tmp_path / "many").write_text(json.dumps(content))
    text = report(tmp_path / "many")
    assert "There is trouble in 11 other domains too." in text
    assert "the trouble of 8 more domains" in text
    assert text.count("* alloc_iova: ") == 1
    assert report(tmp_path / "many", "--full").count("* alloc_iova: ") == 12


@pytest.mark.parametrize("unnamed, shown", [(29, True), (31, False)])
def test_a_sampled_path_is_shown_only_if_no_unnamed_one_can_be_larger(
        recording, unnamed, shown):
    samples = profile(store=unnamed)
    samples["rows"] += [{**profile(store=30)["rows"][0], "path": "append"}]
    text = lines(recording(store("split", [900]), profile=samples))
    assert any(line.startswith("    append ") for line in text) == shown


def test_a_recording_of_healthy_domains_says_so_first(tmp_path):
    content = json.loads(FIXTURE.with_stem("version-1-domains").read_text())
    content["domains"] = [{**content["domains"][0], "cache_flushes": 0,
                           "sizes": []}]
    (tmp_path / "r").write_text(json.dumps(content))
    text = report(tmp_path / "r")
    assert text.startswith("Nothing stands out in 1 IOVA domain. ")
    assert text.count("Nothing stands out") == 1
