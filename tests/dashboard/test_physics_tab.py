import pytest

import qsoexplore as qx
from qsoexplore.dashboard.state import State
from qsoexplore.dashboard.tabs.physics import build


def opened(survey):
    state = State(survey)
    state.update(tab="physics")
    tab = build(state)
    state.jobs.wait()
    return state, tab


def test_the_demo_shows_its_simulated_slope_and_follows_the_controls():
    state, tab = opened("demo")
    view = tab.views["regression"]
    slope = view.fit.summary().loc["log_eddington_ratio"]
    assert slope["median"] == pytest.approx(-0.19, abs=3 * slope["error"])
    view.assumed["log_m8"].value = 0.22
    state.jobs.wait()
    assert view.fit.summary().loc["log_eddington_ratio", "median"] < 1.2 * slope["median"]
    for name in view.fit.predictors:
        view.predictors[name].value = False
    state.jobs.wait()
    assert "at least one predictor" in view.plot.note

    tab.switch.value = "correlations"
    assert tab.views["correlations"].weights.rows.shape == (9, 5)
    tab.bar.redshifts.value = (6.5, 7)
    assert "fewer than three" in tab.views["correlations"].matrix.note
    assert state.notice is None


def test_a_survey_without_redshifts_still_shows_structure_functions(real):
    state, tab = opened(qx.Survey.open(real.folder("crts")))
    assert "no redshifts" in tab.views["regression"].plot.note
    assert tab.views["regression"].structure.plot.figure.layout.xaxis.title.text == "Observed lag (days)"
    tab.views["regression"].structure.redshift.value = 1.5
    state.jobs.wait()
    assert tab.views["regression"].structure.plot.figure.layout.xaxis.title.text == "Rest-frame lag (days)"
    tab.switch.value = "compare"
    assert "no redshifts" in tab.views["compare"].plot.note
    assert state.notice is None
