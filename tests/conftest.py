# SPDX-License-Identifier: GPL-2.0-only
from string import Template

import pytest

from arm64 import ARM64
from guests import ALL_KERNELS, USUAL_KERNELS, Guests
from harness import MAPLESCOPE, run
from other_kernels import OTHER_KERNELS

# A test may have to fetch a kernel and build modules first.
TEST_SECONDS = 20 * 60
# A guest test waits for its boot, which may be the last of all in the queue.
GUEST_TEST_SECONDS = 4 * 60 * 60


def pytest_addoption(parser):
    parser.addoption("--all-kernels", action="store_true",
                     help="test on every supported kernel series")


def pytest_configure(config):
    if not config.pluginmanager.hasplugin("timeout"):
        raise pytest.UsageError("the tests would have no time limits; "
                                "install python3-pytest-timeout")
    config.addinivalue_line("markers", "guest: set by guests.in_guest()")
    config.addinivalue_line("markers", "thorough: only in make test-all")
    config.addinivalue_line(
        "markers", "other_kernels: in make test-all, on OTHER_KERNELS too")
    config.addinivalue_line(
        "markers", "arm64: in make test-all, on arm64's kernels too")
    if not config.getoption("all_kernels") and not config.option.markexpr:
        config.option.markexpr = "not thorough"


def with_arm64(test, kernels):
    """A test of one arm64 kernel gets all. One that is marked for them gets
    those of its own series."""
    without = test.get_closest_marker("guest").kwargs["without"]
    if kernels[0] in ARM64:
        return list(ARM64)
    if not test.get_closest_marker("arm64"):
        return kernels
    return kernels + [name for name, kernel in ARM64.items()
                      if kernel.series in set(kernels) - set(without)]


def pytest_generate_tests(metafunc):
    marker = metafunc.definition.get_closest_marker("guest")
    if not marker:
        return
    kernels = marker.kwargs["kernels"] or USUAL_KERNELS
    if metafunc.config.getoption("all_kernels") and not marker.kwargs["only"]:
        kernels = ALL_KERNELS
        if metafunc.definition.get_closest_marker("other_kernels"):
            kernels = kernels + OTHER_KERNELS
    if metafunc.config.getoption("all_kernels"):
        kernels = with_arm64(metafunc.definition, kernels)
    metafunc.parametrize("kernel", [kernel for kernel in kernels
                                    if kernel not in marker.kwargs["without"]])


def pytest_collection_modifyitems(items):
    for test in items:
        # Appended, so that a test's own limit comes first.
        test.add_marker(pytest.mark.timeout(
            GUEST_TEST_SECONDS if test.get_closest_marker("guest")
            else TEST_SECONDS))
    # The others run while the guests do.
    items.sort(key=lambda test: bool(test.get_closest_marker("guest")))


@pytest.fixture(scope="session", autouse=True)
def guests(request, tmp_path_factory):
    guests = Guests(tmp_path_factory.mktemp("guests"))
    for test in request.session.items:
        marker = test.get_closest_marker("guest")
        if marker:
            params = test.callspec.params
            script = Template(marker.kwargs["script"]).safe_substitute(params)
            guests.add(test.nodeid, params["kernel"], marker.kwargs["boot"],
                       script)
    guests.start()
    yield guests
    guests.pool.shutdown(cancel_futures=True)


@pytest.fixture(scope="session")
def real(tmp_path_factory):
    """A recording of this kernel with stacks, slow events and intervals."""
    path = tmp_path_factory.mktemp("real") / "r.json"
    run("record", "--stacks", "--slow", "1ns", "-i", "20ms", "-o", path, "--",
        "sh", "-c", f"{MAPLESCOPE} bench mmap & {MAPLESCOPE} bench brk; wait",
        check=True)
    return path


@pytest.fixture
def job(request, guests, kernel):
    return guests.result(request.node.nodeid)
