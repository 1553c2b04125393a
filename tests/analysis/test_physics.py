import numpy as np
import pandas as pd
import pytest

from qsoexplore import Survey, UserError
from qsoexplore.analysis import physics
from qsoexplore.physics.sample import Sample
from tests.surveys_support import survey_of


@pytest.fixture
def survey():
    demo = Survey.open("demo")
    objects = demo.objects.query("redshift > 0").head(6)[["label", "redshift", "log_mass", "log_lbol"]].copy()
    objects.iloc[0, 1] = np.nan
    return survey_of([curve for _, curve in demo.lightcurves(ids=objects.index)], objects)


def test_amplitude_falls_with_eddington_ratio_in_stripe_82(real):
    survey = real.survey("stripe82-sample")
    objects = physics.catalogue(survey).dropna(subset="log_mass").sample(1000, random_state=0)
    features = survey.features(groups=["variability", "power_law"], ids=objects.index, workers=1)
    summary = Sample.of(objects, features).select().regress().summary()
    assert summary.loc["log_eddington_ratio", "median"] == pytest.approx(-0.19, abs=0.06)


def test_features_are_in_the_rest_frame_where_there_is_one(survey):
    features = survey.features(groups=physics.GROUPS)
    baselines = [survey.lightcurve(name).baseline for name in features.index]
    np.testing.assert_allclose(
        features["rest_baseline"] * (1 + survey.objects["redshift"].fillna(0)), baselines, 0.01
    )
    assert features["rest_frame"].tolist() == [0, 1, 1, 1, 1, 1]
    assert (
        features[["log_sf_amplitude", "sf_gamma", "pairwise_sf_gamma", "log_sigma_drw"]]
        .notna()
        .all(axis=None)
    )
    assert list(physics.quasars(survey).values.index) == list(features.index[1:])


def test_added_columns_are_kept_together(survey, tmp_path):
    first, second = survey.objects.index[1:3]
    (tmp_path / "bal.csv").write_text(f"ID;BAL;note\n{first};yes;a\n{second};No;3C 273\nother;yes;c\n")
    assert physics.add_columns(survey, tmp_path / "bal.csv") == (["bal"], 2)
    physics.add_columns(survey, pd.DataFrame({"object_id": [first], "Radio Flux (mJy)": [300.0]}))
    members = physics.quasars(survey).members
    assert members.loc[first, ["bal", "radio_loud"]].all()
    assert list(members.index[members["not_bal"]]) == [second]
    with pytest.raises(UserError, match="check its IDs"):
        physics.add_columns(survey, pd.DataFrame({"object_id": ["other"], "bal": [1]}))


def test_a_survey_without_redshifts(real):
    with pytest.raises(UserError, match="no redshifts"):
        physics.quasars(real.survey("crts"))


def test_ou_models_are_shown_in_the_power_laws_frame(survey):
    found = physics.structure_functions(survey.lightcurve(survey.objects.index[1]), redshift=3)
    middle = len(found.lags) // 2
    for values in found.models.values():
        assert values[middle] == pytest.approx(
            found.power_law.structure_function(found.lags)[1, middle], rel=0.25
        )


def test_added_columns_hold_no_placeholders_or_plain_masses(survey):
    ids = survey.objects.index[1:3]
    physics.add_columns(survey, pd.DataFrame({"object_id": ids, "width": [99, -999]}))
    assert physics.catalogue(survey)["width"].dropna().tolist() == [99]
    with pytest.raises(UserError, match="logarithms"):
        physics.add_columns(survey, pd.DataFrame({"object_id": ids, "log_mass": [3e8, 1e9]}))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"assumed": {"log_mass": 0.3}}, "cannot be assumed"),
        ({"assumed": {"log_eddington_ratio": 0.3}}, "cannot be assumed"),
        ({"response": "log_m8", "predictors": "log_m8"}, "twice"),
    ],
)
def test_a_regression_ignores_nothing_that_it_is_told(options, message):
    with pytest.raises(UserError, match=message):
        physics.quasars(Survey.open("demo")).regress(**options)
