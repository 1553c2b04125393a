import numpy as np
import pandas as pd
import pytest

import qsoexplore as qx
from qsoexplore.analysis.population import Scores
from qsoexplore.dashboard.lesson import Lesson, Step
from qsoexplore.dashboard.state import COMPILING, State
from qsoexplore.errors import UserError
from qsoexplore.inference import warm_up
from tests.surveys_support import small_survey


def test_it_opens_on_a_fitted_quasar_that_matches_its_stored_fit(state):
    assert state.survey.objects.loc[state.object_id, "label"] == "QSO"
    assert state.posterior.converged
    assert state.posterior.row()["alpha"] == pytest.approx(state.stored_point["alpha"], abs=0.1)
    assert state.margin > 0


def test_the_real_survey_is_preferred_once_it_is_installed():
    assert State().survey.name == "demo"
    small_survey("stripe82-sample")
    assert State().survey.name == "stripe82-sample"


def test_quick_changes_never_show_a_stale_fit(state):
    seen = []
    state.watch(
        lambda: seen.append(state.posterior is None or state.posterior.curve is state.curve),
        "curve",
        "posterior",
    )
    for _ in range(8):
        state.move(1)
    state.jobs.wait()
    assert all(seen)
    assert state.posterior.curve.name == state.object_id


@pytest.mark.parametrize(
    "choice",
    [
        {"object_id": "nobody"},
        {"band": "Q"},
        {"model_name": "arma"},
        {"model": "drw"},
        {"object": "sim0003"},
        {"ratio": float("nan")},
        {"ratio": 101},
        {"mask": [10_000]},
        {"survey": "."},
    ],
)
def test_a_bad_choice_changes_nothing(state, choice):
    before = dict(vars(state))
    with pytest.raises(UserError):
        state.update(tab="groups", **choice)
    assert vars(state).keys() == before.keys()
    assert all(vars(state)[name] is value for name, value in before.items())


def test_moves_stay_within_the_filter_and_wrap_round(state):
    state.update(filter="wrong", object_id="sim0001")
    wrong = list(state.filtered())
    labels = state.survey.objects["label"]
    assert ((state.plane.score(state.population.fits.loc[wrong]) < 0) != (labels[wrong] == "QSO")).all()
    state.update(object_id=wrong[0])
    for places, expected in [(1, 1), (-1, 0), (-1, -1), (1, 0)]:
        state.move(places)
        assert state.object_id == wrong[expected]
    state.move(None)
    assert state.object_id in wrong[1:]
    state.update(filter="GALAXY")
    with pytest.raises(UserError, match="No object passes"):
        state.move(1)


def test_the_ratio_sets_the_plane_and_a_hand_moves_it(state):
    recalls = []
    for ratio in (0.01, 1, 100):
        state.update(ratio=ratio)
        recalls.append(state.selection.rates.qso_recall)
    assert recalls[0] < recalls[1] < recalls[2]
    state.update(moved_plane=state.plane.moved(offset=state.plane.offset + 2))
    assert state.selection.rates == state.plane.rates(state.population.fits, state.population.labels)
    assert state.selection.rates.qso_recall < recalls[2]
    state.update(ratio=2)
    assert state.plane is state.best_plane


def test_a_classifier_gives_the_verdicts_until_the_plane_is_moved(state):
    state.update(classifier=Scores("Doubter", pd.Series(-1.0, state.population.fits.index)))
    assert (state.selection.rates.qso_recall, state.margin) == (0, -1)
    state.update(ratio=3)
    assert state.selection.rates.qso_recall == 1
    state.update(moved_plane=state.plane)
    assert state.classifier is None


def test_an_upload_is_placed_but_not_judged_unless_that_is_allowed(state):
    curve = state.curve
    state.update(upload=qx.LightCurve(curve.time, curve.mag, curve.err), model_name="drw")
    state.jobs.wait()
    assert (state.object_id, state.margin, state.posterior.model.name) == (None, None, "drw")
    assert np.isfinite(state.point["alpha"])
    state.update(trust_plane=True)
    assert state.margin > 0
    state.move(1)
    assert (state.upload, state.trust_plane) == (None, False)


def test_a_curve_too_short_to_fit_says_so(state):
    state.update(mask=range(3, len(state.full_curve)))
    state.jobs.wait()
    assert "too short" in state.fit_error
    assert (state.posterior, state.margin) == (None, None)


def test_a_hidden_tab_hears_of_changes_once_when_it_is_shown(state):
    heard = []
    state.watch(lambda: heard.append(state.ratio), "ratio", "plane", tab="groups")
    state.update(ratio=2)
    state.update(ratio=3)
    assert heard == []
    state.update(tab="groups")
    assert heard == [3]


def test_a_lesson_runs_on_the_demo_once_its_fits_are_there():
    state, seen = State(small_survey()), []
    steps = [
        Step(text, lambda state, text=text: seen.append((text, len(state.population.fits) > 1000)))
        for text in "ab"
    ]
    state.start_lesson(Lesson("Test", steps))
    state.jobs.wait()
    for step in (1, 0, 2):
        state.go_to_step(step)
    assert seen == [("a", True), ("b", True), ("a", True)]
    assert state.lesson is None


def test_the_compile_is_announced(monkeypatch):
    monkeypatch.setattr(warm_up, "is_compiled", lambda: False)
    state, tasks = State("demo"), []
    state.fit_job.watch(lambda: tasks.append(state.fit_job.progress[0]))
    state.jobs.wait()
    assert COMPILING in tasks
