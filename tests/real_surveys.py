"""The real data, installed once a test run and shared by all of its processes.

Surveys are built in a shared home, so what one test computes on them is there for the next. A test that
needs one untouched, or by name in its own home, takes a `copy`.
"""

import os
import shutil
from pathlib import Path

import pytest
from filelock import FileLock

from qsoexplore import paths
from qsoexplore.surveys import datasets
from qsoexplore.surveys.importing import import_survey
from qsoexplore.surveys.survey import Survey


class RealData:
    """`name` is stripe82-sample, crts, yang-features or templates."""

    def __init__(self, data: Path, home: Path):
        self.data, self.home = data, home

    def folder(self, name) -> Path:
        self.home.mkdir(exist_ok=True)
        with FileLock(self.home / f"{name}.lock"), pytest.MonkeyPatch.context() as patch:
            patch.setenv("QSOEXPLORE_HOME", str(self.home))
            if name != "crts":
                return datasets.fetch(name, self.data / "downloads")
            if name not in Survey.installed():
                crts = self.data / "crts"
                import_survey([crts / "lightcurves.csv.gz"], name, objects=crts / "objects.csv")
            return Survey.locate(name)

    def survey(self, name) -> Survey:
        return Survey.open(self.folder(name))

    def copy(self, name, home=None) -> Path:
        """Install it in `home`, by default the test's own, without what other tests have computed."""
        shared = self.folder(name)
        target = Path(home or paths.home()) / shared.relative_to(self.home)
        computed = shutil.ignore_patterns("results", "cache", "state", "attached")
        return shutil.copytree(shared, target, ignore=computed)


@pytest.fixture(scope="session")
def real(real_data, tmp_path_factory):
    run = tmp_path_factory.getbasetemp()
    return RealData(real_data, (run.parent if "PYTEST_XDIST_WORKER" in os.environ else run) / "real-home")
