import gc
import inspect
import os

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("tests.rig")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")

# Imports make millions of objects that last, and the garbage collector would search them again and again.
gc.set_threshold(50_000)

# `make test-quick` leaves out the tests that start a runner, or a process other than the shared Postgres.
# These fixtures mark a test as slow; one that does so by its own means carries the mark itself.
_SLOW_FIXTURES = {"livekit", "empty_home", "wheel", "host", "desk", "fleet", "household", "learner"}
# A test names these to run commands or a runner. Other fixtures take only their settings.
_SLOW_ARGUMENTS = {"home", "work"}


def pytest_configure(config):
    # The process that only hands tests to others needs no fixtures, and they would wait for its imports.
    if not config.getoption("numprocesses"):
        for plugin in ("tests.rig.fixtures", "tests.rig.real_servers", "tests.rig.virtual_clock"):
            config.pluginmanager.import_plugin(plugin)


def pytest_collection_finish():
    gc.freeze()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"local_models", "own_local_models", "llama_server", "ollama"} & set(item.fixturenames):
            item.add_marker("local_models")
        elif "site" in item.fixturenames or (
            "livekit" in item.fixturenames and item.path.parent.name == "worker"
        ):
            item.add_marker("rooms")
        if "page" in item.function.__code__.co_names and item.path.parent.name == "web":
            item.add_marker("browser")
        if _is_slow(item):
            item.add_marker("slow")


def _is_slow(item):
    return (
        {"rooms", "local_models"} & {marker.name for marker in item.iter_markers()}
        or _SLOW_FIXTURES & set(item.fixturenames)
        or _SLOW_ARGUMENTS & set(inspect.signature(item.function).parameters)
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    # Outside data is not part of the repository. Everything else is installed by `make test`.
    if report.skipped and os.environ.get("CI") and "outside data" not in str(report.longrepr):
        report.outcome = "failed"
        report.longrepr = f"A test may not be skipped in CI: {report.longrepr}"
    return report
