"""The two selection papers on real data, cut down. docs/papers.md has the full figures."""

import json

import numpy as np
import pandas as pd
import pytest

from qsoexplore.analysis.yang import YangStudy
from qsoexplore.analysis.yang_features import published_features
from qsoexplore.cli.main import main
from qsoexplore.selection.labels import subsample
from qsoexplore.selection.published import printed_table
from tests.selection.two_seasons import two_seasons
from tests.surveys_support import small_survey


def test_javelin_prior_fits_and_amplitudes_match_yangs(real):
    real.copy("yang-features")
    survey, (theirs, labels) = real.survey("stripe82-sample"), published_features()
    shared = labels[(labels == "QSO") & labels.index.isin(survey.objects.index)]
    ours = survey.fits("drw-javelin", "g", ids=subsample(shared, 60).index, workers=1)
    for name in ("log_tau", "log_sigma"):
        gap = ours[name] - theirs.loc[ours.index, f"{name}_g"]
        assert np.sqrt(np.mean(gap**2)) < 0.05
    amplitude = survey.features("g", groups=["photometry"], ids=ours.index)["trimmed_range"]
    assert (amplitude - theirs.loc[ours.index, "trimmed_range_g"]).abs().quantile(0.95) < 0.001


def test_yangs_table_loses_its_repeats_its_broken_rows_and_its_disguised_label(real):
    real.copy("yang-features")
    assert published_features(repeats=True)[1].value_counts().to_dict() == {"QSO": 8330, "STAR": 3966}
    features, labels = published_features()
    assert labels.value_counts().to_dict() == {"QSO": 8066, "STAR": 3798}
    assert features.shape[1] == 17 and np.isfinite(features).all(axis=None)


def test_the_forest_reproduces_table_2(real):
    real.copy("yang-features")
    study = YangStudy(count=3, repeats=True, workers=1)
    printed = printed_table("yang-table2").query("features == 'all' and ensemble == 'random-forest'")
    for row in printed.itertuples():
        one_trial = row.error * np.sqrt(100)
        assert 100 * study.trials().rates[row.rate].mean() == pytest.approx(
            row.mean, abs=3 * one_trial / np.sqrt(3)
        )
    assert study.importances().index[:3].tolist() == ["log_tau_g", "log_tau_r", "ug"]


def reproduced(capsys, *arguments):
    assert main(["reproduce", *arguments, "--workers", "1", "--json"]) == 0
    printed = capsys.readouterr()
    return pd.DataFrame(json.loads(printed.out)).set_index(["source", "quantity"]).sort_index(), " ".join(
        printed.err.split()
    )


def test_reproduce_takata_on_any_survey(capsys):
    small_survey(quasars=10, stars=10, epochs=20)
    arguments = ["takata", "--survey", "small", "--trials", "2", "--ratio", "1", "--ratio", "7"]
    rows, notes = reproduced(capsys, *arguments)
    assert (
        rows.loc["Tables 1 and 2", "paper"].count() == 36
        and rows.loc["Table 2, mixed OU", "ours"].count() == 40
    )
    assert rows.loc["Tables 1 and 2"].filter(like="accuracy", axis=0)["ours"].min() >= 0.8
    assert rows.loc["Table 3"].filter(like="QSO", axis=0)["paper"].tolist() == pytest.approx(
        [0.966, np.nan], nan_ok=True
    )
    assert "small is simulated" in notes and "good-sample cut" in notes
    assert main(["reproduce", *arguments]) == 0
    assert "published plane" in capsys.readouterr().out


def test_reproduce_yang_on_light_curves(capsys):
    two_seasons()
    rows, notes = reproduced(capsys, "yang", "--survey", "small", "--trials", "2")
    assert [len(rows.loc[f"Table {number}"]) for number in (2, 3, 4)] == [12, 12, 16]
    assert rows.loc["Table 2", "ours"].min() == 100
    assert rows.loc["§4.2"].filter(like="unlabelled", axis=0)["ours"].tolist() == [2, 2]
    assert rows.loc["Eq. 3"].filter(like="paper's counts", axis=0)["ours"].item() == 633
    assert "small is simulated" in notes


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["einstein"], "choose from"),
        (["yang"], "qsoexplore fetch yang-features"),
        (["takata"], "qsoexplore fetch stripe82-sample"),
        (["takata", "--ratio", "-1"], "positive"),
    ],
)
def test_mistakes_get_one_line(capsys, arguments, message):
    assert main(["reproduce", *arguments]) == 2
    error = capsys.readouterr().err
    assert message in error and error.count("\n") == 1
