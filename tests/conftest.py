"""Fixtures for every test: an isolated home, the real data, and quick seeded hypothesis runs."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["tests.real_surveys"]

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty QSOEXPLORE_HOME, so that no test touches the user's surveys."""
    monkeypatch.setenv("QSOEXPLORE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("QSOEXPLORE_TEST_DATA")
    if not folder:
        pytest.skip("set QSOEXPLORE_TEST_DATA to the folder of real data (see docs/development.md)")
    return Path(folder).resolve()


def pytest_sessionfinish(session):
    """In CI a skipped test fails the run."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
