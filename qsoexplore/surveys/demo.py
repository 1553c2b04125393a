"""Regenerates the bundled demo survey: `python -m qsoexplore.surveys.demo`.

Results that are still valid are kept. Delete data/demo first to compute them all again.
"""

import shutil
import tempfile
from pathlib import Path

import pandas as pd

from qsoexplore import models, paths
from qsoexplore.features import feature_groups
from qsoexplore.surveys import files
from qsoexplore.surveys.simulator import simulate_survey
from qsoexplore.surveys.survey import Survey
from qsoexplore.surveys.tasks import Task, feature_task, fit_task

OBJECTS = 2000
SEED = 82
MODELS = ("infinite-ou", "drw", "drw-javelin")
GROUPS = ("shape", "butler-bloom", "photometry")
QUASAR_GROUPS = ("variability", "power_law", "pairwise", "drw_amplitude")


def bundled_tasks(survey: Survey) -> list[tuple[Task, pd.Index]]:
    """What the dashboard's tabs need in order to open at once, and for which objects. All is in r."""
    everything, quasars = survey.objects.index, survey.objects.query("redshift > 0").index
    return [
        *((fit_task(models.by_name(name), seed=0), everything) for name in MODELS),
        *((feature_task(group, seed=0), everything) for group in feature_groups(GROUPS)),
        *((feature_task(group, seed=0), quasars) for group in feature_groups(QUASAR_GROUPS)),
    ]


def regenerate(folder: Path) -> None:
    """The survey is built elsewhere, because a run never stores anything in the bundled folder."""
    with tempfile.TemporaryDirectory() as scratch:
        survey = simulate_survey(Path(scratch, files.DEMO), OBJECTS, seed=SEED)
        for task, ids in bundled_tasks(survey):
            print(f"{task.name}: {len(ids):,} simulated objects")
            results = survey.results_folder(task)
            if (earlier := folder / results.relative_to(survey.folder)).exists():
                shutil.copytree(earlier, results)
            survey.compute(task, ids=ids)
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(survey.folder, folder)


if __name__ == "__main__":
    regenerate(paths.DATA / files.DEMO)
