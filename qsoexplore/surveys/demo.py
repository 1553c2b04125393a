"""Regenerates the bundled demo survey and its fits: `python -m qsoexplore.surveys.demo`."""

import shutil
import tempfile
from pathlib import Path

from qsoexplore import paths
from qsoexplore.surveys import files
from qsoexplore.surveys.simulator import simulate_survey

OBJECTS = 2000
SEED = 82
MODELS = ("infinite-ou", "drw")


def regenerate(folder: Path) -> None:
    """The survey is built elsewhere, because nothing is ever stored in the bundled folder."""
    with tempfile.TemporaryDirectory() as scratch:
        survey = simulate_survey(Path(scratch, files.DEMO), OBJECTS, seed=SEED)
        for model in MODELS:
            print(f"Fitting {model} to {len(survey):,} simulated objects")
            survey.fits(model, "r")
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(survey.folder, folder)


if __name__ == "__main__":
    regenerate(paths.DATA / files.DEMO)
