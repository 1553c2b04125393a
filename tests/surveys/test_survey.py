import os

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

import qsoexplore as qx
from qsoexplore import inference
from qsoexplore.features import FeatureGroup, feature_groups
from qsoexplore.inference import posterior, run
from qsoexplore.surveys.survey import Survey, Task
from tests.surveys_support import small_survey, survey_of


def counting_task(calls, settings=None, **options):
    def compute(curve, properties):
        calls.append(curve.name)
        return {"mean": curve.mag.mean(), "redshift": properties.get("redshift", -1.0)}

    return Task("mean", settings or {"version": 1}, compute, **options)


def test_a_stored_row_is_exactly_the_single_fit():
    survey = small_survey(quasars=1, stars=1)
    survey.fits(qx.InfiniteOU(), seed=3)
    stored = Survey.open("small").stored_fits("infinite-ou", seed=3)
    for object_id in ("q0", "s0"):
        row = qx.fit(survey.lightcurve(object_id), qx.InfiniteOU(), seed=3).row()
        assert stored.loc[object_id].drop("reason").to_dict() == row
    assert survey.stored_fits("infinite-ou", seed=4).empty
    assert survey.stored_fits("drw", seed=3).empty
    assert survey.stored_fits("infinite-ou").dtypes.equals(stored.dtypes)


def test_fits_of_another_fitter_version_are_not_reused(monkeypatch):
    survey = small_survey(quasars=1, stars=0)
    survey.fits("drw")
    monkeypatch.setattr(inference, "VERSION", inference.VERSION + 1)
    assert survey.stored_fits("drw").empty


def test_short_and_absent_curves_are_recorded_while_the_run_goes_on():
    good = small_survey(quasars=1, stars=0).lightcurve("q0")
    short = qx.LightCurve([1, 2], [19, 19.1], [0.1, 0.1], name="a short one", band="r")
    elsewhere = qx.LightCurve(good.time, good.mag, good.err, name="only g", band="g")
    survey = survey_of([short, elsewhere, good], name="mixed")
    assert survey.fits("drw", ids=["only g"])["log_tau"].isna().all()
    fits = survey.fits("drw")
    assert fits["converged"].tolist() == [False, False, True]
    assert fits["log_tau"].notna().tolist() == [False, False, True]
    assert "too short" in fits.loc["a short one", "reason"]
    assert "No valid epochs in band r" in fits.loc["only g", "reason"]
    assert pd.isna(fits.loc["q0", "reason"])


def test_an_unconverged_fit_keeps_its_estimates_and_says_so(monkeypatch):
    monkeypatch.setattr(posterior, "MIN_EFFECTIVE", 10**9)
    monkeypatch.setitem(run._SAMPLERS, "tuned", (*run._SAMPLERS["tuned"][:2], [12]))
    row = small_survey(quasars=1, stars=0).fits("drw").iloc[0]
    assert not row["converged"] and np.isfinite(row["log_tau"])
    assert "Did not converge" in row["reason"]


def test_only_missing_rows_are_computed_and_progress_counts_them_all():
    survey, calls, reports = small_survey(), [], []
    some = survey.compute(counting_task(calls), ids=["s1", "q0"])
    assert list(some.index) == ["s1", "q0"]
    table = survey.compute(counting_task(calls), progress=lambda _, *counts: reports.append(counts))
    assert sorted(calls) == sorted(survey.objects.index)
    assert (reports[0], reports[-1]) == ((2, 12), (12, 12))
    assert table["redshift"].equals(survey.objects["redshift"].fillna(-1))
    assert survey.compute(counting_task(calls), ids=[]).empty
    with pytest.raises(qx.UserError, match="no object 'x'"):
        survey.compute(counting_task(calls), ids=["x"])


def test_results_follow_the_settings_band_photometry_and_catalogue():
    survey, task, blind = small_survey(bands="gr"), counting_task([]), counting_task([], uses_catalogue=False)
    before = survey.compute(task)
    survey.compute(blind)
    assert survey.stored(counting_task([], {"version": 2})).empty
    assert survey.stored(task, "g").empty
    assert small_survey(bands="gr", overwrite=True).stored(task).equals(before)

    (catalogue,) = survey.folder.glob("tables-*/objects.parquet")
    survey.objects.assign(redshift=2.0).to_parquet(catalogue)
    assert Survey.open("small").stored(task).empty
    assert len(Survey.open("small").stored(blind)) == 12

    (shard,) = survey.folder.glob("tables-*/photometry-*")
    pq.write_table(pq.read_table(shard).slice(1), shard)
    assert Survey.open("small").stored(blind).empty
    assert small_survey(bands="gr", seed=1, overwrite=True).stored(blind).empty


def test_a_read_only_survey_keeps_new_results_in_the_home(tmp_path, home, monkeypatch):
    calls = []
    folder = small_survey(tmp_path / "shared").folder
    Survey.open(folder).compute(counting_task(calls), ids=["q0"])
    before = sorted(folder.rglob("*"))
    monkeypatch.setattr(os, "access", lambda *_: False)  # permissions do not bind a root user
    assert len(Survey.open(folder).compute(counting_task(calls))) == len(calls) == 12
    assert sorted(folder.rglob("*")) == before
    assert Survey.open(folder).state_folder.is_relative_to(home)


def test_a_read_only_survey_shows_its_attached_columns_under_the_users_own(tmp_path, monkeypatch):
    survey = small_survey(tmp_path / "shared")
    survey.attach("masses", pd.DataFrame({"log_mass": [8.0, 8.5]}, index=["q0", "q1"]))
    monkeypatch.setattr(os, "access", lambda *_: False)
    survey.attach("masses", pd.DataFrame({"log_mass": [9.0]}, index=["q1"]))
    assert survey.attached("masses")["log_mass"].to_dict() == {"q0": 8.0, "q1": 9.0}


def test_a_damaged_part_is_computed_again():
    survey, task = small_survey(), counting_task([])
    before = survey.compute(task)
    (part,) = survey.folder.glob("results/*/part-*")
    part.write_bytes(part.read_bytes()[:-20])
    with pytest.warns(UserWarning, match="damaged"):
        assert Survey.open("small").compute(task).equals(before)


def test_an_unexpected_failure_is_recorded_and_announced():
    task = Task("fragile", {}, lambda curve, _: {"x": 1 / (curve.name != "q1")})
    with pytest.warns(UserWarning, match="1 curves, first on object q1"):
        table = small_survey().compute(task)
    assert table["x"].count() == 11
    assert "ZeroDivisionError" in table.loc["q1", "reason"]


def test_features_reuse_stored_fits(monkeypatch):
    group = FeatureGroup("tau", 1, lambda _, known: {"tau": 10 ** known["drw"]["log_tau"]}, fits=("drw",))
    survey = small_survey(quasars=1, stars=1)
    alone = group.measure(survey.lightcurve("q0"))
    fits = survey.fits("drw")
    monkeypatch.setattr(inference, "fit", None)
    features = survey.features(groups=[group])
    assert list(features.columns) == ["tau"]
    np.testing.assert_allclose(features["tau"], 10 ** fits["log_tau"], rtol=1e-12)
    assert features.loc["q0"].to_dict() == alone


def test_every_feature_group_is_found_and_no_two_share_a_column():
    features = small_survey(quasars=1, stars=0).features()
    assert {"log_sf_amplitude", "p_var"} <= set(features.columns)
    assert features.columns.is_unique
    with pytest.raises(qx.UserError, match=feature_groups()[0].name):
        feature_groups(["nothing"])


def test_cached_tables_follow_the_settings_and_the_survey():
    def stamp(number):
        return lambda: pd.DataFrame({"x": [number]})

    survey = small_survey()
    assert survey.cached("rates", {"ratio": np.float64(1)}, stamp(1))["x"][0] == 1
    assert survey.cached("rates", {"ratio": 1.0}, stamp(2))["x"][0] == 1
    assert survey.cached("rates", {"ratio": 2.0}, stamp(3))["x"][0] == 3
    assert small_survey(seed=1, overwrite=True).cached("rates", {"ratio": 1.0}, stamp(4))["x"][0] == 4


def test_attached_rows_accumulate_apart_from_the_catalogue():
    survey = small_survey()
    assert survey.attached("spectra").empty
    survey.attach("spectra", pd.DataFrame({"log_mass": [8.0, 9.0]}, index=["q2", "q0"]))
    survey.attach("spectra", pd.DataFrame({"object_id": ["q2"], "log_mass": [8.5]}))
    assert Survey.open("small").attached("spectra")["log_mass"].to_dict() == {"q0": 9.0, "q2": 8.5}
    assert "log_mass" not in survey.objects
    with pytest.raises(qx.UserError, match="no object"):
        survey.attach("spectra", pd.DataFrame({"log_mass": [8.0]}, index=["x"]))
    with pytest.raises(qx.UserError, match="cannot be a name"):
        survey.attached("../spectra")


def test_features_have_the_same_columns_when_no_curve_can_be_measured():
    short = survey_of([qx.LightCurve([55000], [19], [0.1], name="a", band="r")], name="short").features()
    assert list(short.columns) == list(small_survey(quasars=1, stars=0).features().columns)
    assert short["sf_gamma"].isna().all()
