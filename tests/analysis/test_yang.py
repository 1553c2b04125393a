import numpy as np
import pandas as pd
import pytest

from qsoexplore.analysis.colours import colour_table
from qsoexplore.analysis.takata import TakataStudy
from qsoexplore.analysis.yang import YangStudy
from qsoexplore.analysis.yang_features import Window, first_season, survey_features
from qsoexplore.errors import UserError
from qsoexplore.lightcurve import LightCurve
from qsoexplore.selection.labels import subsample
from tests.surveys_support import small_survey, survey_of


def curve(name, band, level, epochs=30):
    rng = np.random.default_rng(0)
    return LightCurve(
        53400 + 20 * np.arange(epochs),
        level + rng.normal(0, 0.1, epochs),
        [0.02] * epochs,
        name=name,
        band=band,
    )


def test_a_missing_band_does_not_drop_the_object():
    survey = survey_of([curve("both", "g", 19.5), curve("both", "r", 19), curve("red", "r", 18)])
    table = survey_features(survey, survey.objects.index)
    assert table.loc["both", "gr"] == pytest.approx(0.5)
    assert table.loc["red"].dropna().index.tolist() == ["log_tau_r", "log_sigma_r", "trimmed_range_r"]


def test_a_colour_never_mixes_the_catalogues_values_with_measured_ones():
    curves = [curve(name, band, 19) for name in "ab" for band in "gr"]
    survey = survey_of(curves, pd.DataFrame({"object_id": ["a", "b"], "gr": [0.3, None]}))
    assert colour_table(survey)["gr"].tolist() == pytest.approx([0.3, np.nan], nan_ok=True)


def test_windows_keep_their_years_and_the_same_nights_in_each_band():
    g, r = curve("a", "g", 19, 60), curve("a", "r", 18, 60)
    assert [len(Window(53400, years).cut(g)) for years in (1, 2)] == [19, 37]
    few = Window(53400, 1, 5)
    assert len(few.cut(g)) == 5 and few.cut(g).baseline < 365
    assert few.cut(g).time.tolist() == few.cut(r).time.tolist() != few.cut(curve("b", "g", 19)).time.tolist()


def test_stripe_82s_first_season_is_the_papers_2005(real):
    survey = real.survey("stripe82-sample")
    start, epochs = first_season(survey, subsample(survey.objects["label"], 40).index)
    assert start == pytest.approx(53371, abs=1)
    assert 10 <= epochs.median() <= 22


@pytest.mark.parametrize("study", [TakataStudy, YangStudy])
@pytest.mark.parametrize(("quasars", "stars"), [(20, 0), (20, 3)])
def test_too_few_of_a_class_is_said_before_any_fit(study, quasars, stars):
    survey = small_survey(quasars=quasars, stars=stars)
    with pytest.raises(UserError, match=f"20 QSO and {stars} STAR"):
        study(survey).trials()
    assert not (survey.folder / "results").exists()


@pytest.mark.parametrize("study", [TakataStudy, YangStudy])
def test_a_survey_without_labels_is_told_how_to_get_them(study):
    with pytest.raises(UserError, match="--objects"):
        study(survey_of([curve("a", "r", 19)])).trials()
