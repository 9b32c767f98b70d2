# SPDX-License-Identifier: GPL-2.0-only
"""The HTML in Chromium, and `top` in tmux."""
import json
import re
import subprocess
from html import unescape
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

from harness import (FIXTURE, MAPLESCOPE, TOOLS, Recording, eventually, export,
                     run)
from made_up import mix, write_runs

# Appended to the page: presses the first button, and reports what it finds.
INSPECTOR = """<script>
const found = {};
HTMLAnchorElement.prototype.click = function () { found.saved = this.href; };
document.querySelector('figure button').click();
found.charts = [...document.querySelectorAll('svg')].map(s => s.ariaLabel);
const bottom = tag =>
  document.querySelector(tag).getBoundingClientRect().bottom;
found.first_screen = Math.max(bottom('h1'), bottom('figure'));
const sections = [...document.querySelectorAll('details')];
const title = section => section.querySelector('h2').textContent;
found.folded = sections.filter(section => !section.open).map(title);
found.contents = [...document.querySelectorAll('nav a')].map(link => {
  link.onclick();
  return [link.textContent, title(document.querySelector(link.hash))];
});
found.all_open = sections.every(section => section.open);
found.overflow = document.documentElement.scrollWidth - innerWidth;
found.paper = getComputedStyle(document.body).backgroundColor;
document.title = JSON.stringify(found);
</script>"""


def browse(page, tmp_path, *options):
    assert not re.search(r"(src|href)=\"(?!data:|#)|url\(", page)
    assert not re.search(r"\bnan\b|\binf\b", page)
    (tmp_path / "page.html").write_text(page + INSPECTOR)
    result = subprocess.run(
        ["chromium", "--headless", "--no-sandbox", "--enable-logging=stderr",
         "--disable-background-networking", "--window-size=500,800",
         f"--user-data-dir={tmp_path}/profile", *options, "--dump-dom",
         (tmp_path / "page.html").as_uri()],
        capture_output=True, text=True, timeout=120)
    assert "CONSOLE" not in result.stderr
    found = json.loads(unescape(re.search("<title>(.*?)<", result.stdout)[1]))
    assert found["overflow"] <= 0
    assert found["first_screen"] < 600
    assert found["folded"] and found["all_open"]
    assert all(link == title for link, title in found["contents"])
    assert ElementTree.fromstring(unquote(found["saved"].split(",", 1)[1])
                                  ).tag == "{http://www.w3.org/2000/svg}svg"
    return found


def test_a_recordings_page(real, tmp_path):
    page = export("html", real)
    light = browse(page, tmp_path)
    for chart in ("Path mix", "Over time", "mas_wr_node_store (vma)",
                  "Kernel stacks"):
        assert any(title.startswith(chart) for title in light["charts"])
    # Which of the two depends on how many clock samples fell in the splits.
    assert re.search("takes the most time|cannot be ranked by time", page)
    assert "slow_buffer_full" in page
    dark = browse(page, tmp_path, "--blink-settings=preferredColorScheme=0")
    assert dark["paper"] != light["paper"]


def test_histograms_come_before_domains_with_nothing_to_say(tmp_path):
    found = browse(export("html", FIXTURE.with_stem("version-1-details")),
                   tmp_path)
    titles = [title for title, _ in found["contents"]]
    quiet = "IOVA domains where nothing stands out"
    assert titles[0] == "Latency histograms" not in found["folded"]
    assert quiet in found["folded"]


def test_a_comparisons_first_screen_has_its_warnings_and_times(tmp_path):
    sides = [write_runs(tmp_path, name, mix(split=(100, ns), append=(50, 40)),
                        command=name, clock="instructions")
             for name, ns in (("a", 600), ("b", 900))]
    page = run("compare", "--format", "html", *sides, check=True).stdout
    first_chart = browse(page, tmp_path)["charts"][0]
    assert first_chart == "Net instructions in a run, by path"
    first_screen = page.split("<nav")[0]
    for text in "<h1>Slower", "The workload differs", ">2000<":
        assert text in first_screen


def test_a_comparisons_page(tmp_path):
    run("sweep", "--layouts", 2, "-o", tmp_path / "a", "--", MAPLESCOPE,
        "bench", "brk", check=True)
    page = run("compare", "--format", "html", *[tmp_path / "a"] * 2).stdout
    assert {"Cost by layout", "node_store (vma)"} <= {
        *browse(page, tmp_path)["charts"]}
    assert "not hardware time" in export("html", FIXTURE)


@pytest.fixture
def tmux(tmp_path):
    def command(*words):
        return subprocess.run(["tmux", "-S", tmp_path / "socket", *words],
                              capture_output=True, text=True).stdout

    load = subprocess.Popen([TOOLS / "known_stores", "1000000000"])
    yield command
    command("kill-server")
    load.kill()
    load.wait()


def test_top(tmux, tmp_path):
    def screen():
        return tmux("capture-pane", "-p")

    def press(key, expected):
        tmux("send-keys", key)
        eventually(lambda: expected in screen())

    tmux("new-session", "-d", "-x", "80", "-y", "24",
         f"{MAPLESCOPE} top -i 100ms -o {tmp_path}/r; echo status $?; cat")
    eventually(lambda: "|###" in screen())
    subprocess.run(["ls", "/"], capture_output=True)
    eventually(lambda: "exact_fit" in screen())
    for order in ("p50", "p99", "name"):
        press("s", f"by {order}")
    names = re.findall(r"^kernel store \w+ \w+", screen(), re.M)
    assert names == sorted(names) and len(names) > 1
    press("p", "PAUSED")
    press("t", "since the start")
    frozen = screen()
    subprocess.run(["sleep", "0.5"])
    assert screen() == frozen
    tmux("send-keys", "Down")
    eventually(lambda: screen() != frozen)
    press("w", "saved")
    assert Recording(tmp_path / "r").total() > 0
    tmux("resize-window", "-x", "50", "-y", "12")
    eventually(lambda: re.search(r"^raw.* p99$", screen(), re.M)
               and screen().splitlines()[11].strip())
    press("q", "status 0")


def test_top_prints_lines_into_a_pipe():
    lines = run("top", "-i", "50ms", "-d", "300ms").stdout
    assert "\x1b" not in lines and len(lines.splitlines()) >= 3
