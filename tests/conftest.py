import gc
import os

import pytest
from hypothesis import settings

pytest_plugins = ["tests.rig.fixtures", "tests.rig.real_servers", "tests.rig.virtual_clock"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")

# Imports make millions of objects that last, and the garbage collector would search them again and again.
gc.set_threshold(50_000)


def pytest_collection_finish():
    gc.freeze()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"local_models", "own_local_models", "llama_server", "ollama"} & set(item.fixturenames):
            item.add_marker("local_models")
        elif "tests/worker/test_calls_" in item.nodeid:
            item.add_marker("calls")
        elif "site" in item.fixturenames or "test_lifecycle" in item.nodeid:
            item.add_marker("rooms")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    # Outside data is not part of the repository. Everything else is installed by `make test`.
    if report.skipped and os.environ.get("CI") and "outside data" not in str(report.longrepr):
        report.outcome = "failed"
        report.longrepr = f"A test may not be skipped in CI: {report.longrepr}"
    return report
