# SPDX-License-Identifier: GPL-2.0-only
"""From `record --textfile` to a real Prometheus, on loopback."""
import json
import re
import shlex
import socket
import subprocess
from contextlib import ExitStack
from urllib.error import URLError
from urllib.parse import quote
from urllib.request import ProxyHandler, build_opener

import pytest

from guests import in_guest
from harness import MAPLESCOPE, ROOT, TOOLS, Recording, eventually, run

UNIT = ROOT / "packaging" / "maplescope.service"


def setting(name):
    return re.search(f"^{name}=(.*)", UNIT.read_text(), re.M)[1]


def free_address():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return "%s:%d" % listener.getsockname()


def serve(stack, *command):
    server = stack.enter_context(subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
    stack.callback(server.terminate)


def test_prometheus_finds_the_reports_p99(tmp_path):
    run("record", "--textfile", tmp_path / "m.prom", "-o", tmp_path / "r",
        "--", MAPLESCOPE, "bench", "brk", check=True)
    row = Recording(tmp_path / "r").row(tree="vma", path="node_store")
    exporter, server = free_address(), free_address()
    (tmp_path / "config").write_text(json.dumps({"scrape_configs": [{
        "job_name": "node", "scrape_interval": "1s",
        "static_configs": [{"targets": [exporter]}]}]}))

    def query(text):
        try:
            with build_opener(ProxyHandler({})).open(
                    f"http://{server}/api/v1/query?query={quote(text)}") as f:
                return [float(result["value"][1])
                        for result in json.load(f)["data"]["result"]]
        except URLError:
            return []

    labels = '{tree="vma",path="node_store"}'
    with ExitStack() as stack:
        serve(stack, "prometheus-node-exporter",
              f"--web.listen-address={exporter}",
              "--collector.disable-defaults", "--collector.textfile",
              f"--collector.textfile.directory={tmp_path}")
        serve(stack, "prometheus", f"--web.listen-address={server}",
              f"--config.file={tmp_path}/config",
              f"--storage.tsdb.path={tmp_path}/data")
        p99, = eventually(lambda: query(
            "histogram_quantile(0.99,"
            f" maplescope_duration_seconds_bucket{labels})"))
        assert query("node_textfile_scrape_error") == [0]
        assert query("maplescope_events_total" + labels) == [int(row["count"])]
    assert round(p99 * 1e9).bit_length() == int(row["p99_ns"]).bit_length()


def test_the_file_is_kept_up_to_date_with_the_same_series(tmp_path):
    file = tmp_path / "m.prom"

    def read():
        return dict(line.rsplit(" ", 1)
                    for line in file.read_text().splitlines()
                    if line[0] != "#")

    def events(samples):
        return sum(int(value) for name, value in samples.items()
                   if name.startswith("maplescope_events_total"))

    with ExitStack() as stack:
        serve(stack, MAPLESCOPE, "record", "--comm", "known_stores", "-i",
              "20ms", "--textfile", file)
        eventually(file.exists)
        first = read()
        subprocess.run([TOOLS / "known_stores", "500"])
        eventually(lambda: events(read()) >= events(first) + 1000)
        assert read().keys() == first.keys()


def test_the_alert_rules():
    subprocess.run(["promtool", "test", "rules",
                    ROOT / "tests/fixtures/alerts-test.yml"], check=True)


CAPABILITIES = setting("CapabilityBoundingSet").lower().replace("cap_", ",+")
FOLDER = setting("ReadWritePaths")


@pytest.mark.parametrize("result, kept", [
    ("success", False), ("exit-code", True), ("signal", True)])
def test_a_service_that_dies_leaves_its_file_to_go_stale(tmp_path, result,
                                                         kept):
    file = tmp_path / "maplescope.prom"
    file.touch()
    command = setting("ExecStopPost").replace("$$", "$")
    subprocess.run(shlex.split(command.replace(FOLDER, str(tmp_path))),
                   env={"SERVICE_RESULT": result}, check=True)
    assert file.exists() == kept


@in_guest(f"""
setpriv --no-new-privs --bounding-set=-all{CAPABILITIES.replace(" ", "")} \\
    {setting("ExecStart").replace("/usr/bin/", "").replace(FOLDER, ".")} \\
    -- maplescope bench dio --ops 100
""", kernels=["6.1", "latest"], without=["7.0", "7.1"], boot="strict")
def test_the_units_capabilities_are_enough(job):
    assert ('maplescope_events_total{engine="kernel",op="free_iova",'
            'tree="rbtree",path="ok"} 100') in job.text("maplescope.prom")
