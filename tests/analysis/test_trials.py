import numpy as np
import pytest

from qsoexplore.analysis.trials import run_trials
from qsoexplore.errors import UserError
from qsoexplore.progress import Cancelled
from qsoexplore.selection.trials import TAKATA, Experiment
from tests.selection.clouds import cloud


def experiment(**options):
    fits, labels = cloud(60, 40, **options)
    return Experiment(fits, (labels == "QSO").to_numpy(), "svm", TAKATA)


def test_a_cancelled_run_resumes_and_gives_the_same_outcomes():
    def stop(task, done, total):
        if done == 5:
            raise Cancelled

    with pytest.raises(Cancelled):
        run_trials(experiment(), 12, workers=2, progress=stop)
    seen = []
    trials = run_trials(experiment(), 12, workers=2, progress=lambda task, done, total: seen.append(done))
    assert seen == list(range(5, 13))
    assert trials.outcomes == pytest.approx(np.array([experiment().outcome(n) for n in range(12)]), rel=1e-6)
    assert len(run_trials(experiment(), 5, progress=stop)) == 5


def test_other_features_or_a_damaged_file_are_run_afresh(home):
    first = run_trials(experiment(), 3).outcomes
    assert not np.array_equal(run_trials(experiment(gap=0.5), 3).outcomes, first)
    for path in (home / "trials").iterdir():
        path.write_bytes(b"half a file")
    assert np.array_equal(run_trials(experiment(), 3).outcomes, first)


@pytest.mark.parametrize("count", [1, 10**9])
def test_an_unusable_count_is_refused(count):
    with pytest.raises(UserError, match="from 2 to 10,000"):
        run_trials(experiment(), count)
