import pytest

import qsoexplore as qx
from qsoexplore.dashboard.state import State
from qsoexplore.dashboard.tabs.physics import biases, build
from qsoexplore.surveys import datasets
from tests.surveys_support import survey_of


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
    assert "log Eddington ratio" in view.table.rows.index
    assert not any("_" in tick.description for tick in view.predictors.values())
    view.assumed["log_m8"].value = 0.22
    assert view.table.rows.empty  # until the new fit arrives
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


def test_biases_and_subsamples_without_radio_or_bal_columns(monkeypatch):
    monkeypatch.setattr(biases, "TRIALS", 2)
    demo = qx.Survey.open("demo")
    objects = demo.objects.query("redshift > 0").head(24)[["label", "redshift"]]
    state, tab = opened(survey_of([curve for _, curve in demo.lightcurves(ids=objects.index)], objects))
    assert tab.views["regression"].fit.predictors == ["log_1pz"]  # there are no masses
    for view in ("biases", "compare"):
        tab.switch.value = view
        state.jobs.wait()
    assert all(plot.figure is not None for plot in tab.views["biases"].plots.values())

    rows = "".join(f"{name},{n % 2}\n" for n, name in enumerate(objects.index))
    compare = tab.views["compare"]
    compare._add_columns([{"name": "bal.csv", "content": f"object_id,BAL\n{rows}".encode()}])
    state.jobs.wait()
    compare.first.value, compare.second.value = "bal", "not_bal"
    state.jobs.wait()
    assert [trace.name.split(" (")[0] for trace in compare.plot.figure.data] == ["BAL", "Not BAL"]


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


def test_a_spectrum_is_offered_only_to_the_object_at_its_position(real_data):
    datasets.fetch("templates", source=real_data / "downloads")
    state, tab = opened("demo")
    tab.switch.value = "spectrum"
    view, file = tab.views["spectrum"], real_data / "spectra" / "spec-7866-57002-0608.fits"
    view._receive([{"name": file.name, "content": file.read_bytes()}])
    state.jobs.wait()
    assert view.fit.estimates and view.match is None
    assert view.keep.layout.display == "none"
