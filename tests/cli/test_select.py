import json

import numpy as np
import pandas as pd
import pytest

import qsoexplore as qx
from qsoexplore.analysis.evaluation import scores
from qsoexplore.analysis.inputs import input_table
from qsoexplore.cli.main import main
from qsoexplore.selection import classifiers
from tests.surveys_support import small_survey, survey_of


@pytest.fixture(scope="module")
def survey(tmp_path_factory):
    return small_survey(tmp_path_factory.mktemp("select") / "small", quasars=14, stars=14)


def run(capsys, *arguments):
    status = main([*map(str, arguments), "--workers", "1"])
    return status, *capsys.readouterr()


def test_evaluate_prints_rates(survey, capsys):
    result = json.loads(run(capsys, "evaluate", survey.folder, "--repeats", 2, "--json")[1])
    assert (result["quasars"], result["stars"], len(result["balanced_errors"])) == (14, 14, 2)
    assert result["balanced_error"] < 0.1
    assert result["balanced_error_se"] > 0.04  # 14 of a class cannot show less, even if none is missed
    text = run(capsys, "evaluate", survey.folder, "--repeats", 2)[1]
    assert f"{result['balanced_error']:.2%}" in text
    assert "simulated" in text


def test_select_lists_out_of_fold_probabilities_for_the_ratio(survey, capsys, tmp_path):
    out = tmp_path / "list.csv"
    result = json.loads(run(capsys, "select", survey.folder, "--ratio", 0.5, "--out", out, "--json")[1])
    listed = pd.read_csv(out, index_col="object_id")
    odds = 0.5 * np.exp(scores(survey)["log_odds"]).sort_values(ascending=False)
    assert list(listed.index) == list(odds.index[odds >= 1])
    np.testing.assert_allclose(listed["probability"], (odds / (1 + odds))[listed.index])
    np.testing.assert_allclose(listed[["ra", "dec"]], survey.objects.loc[listed.index, ["ra", "dec"]])
    assert listed["expected_purity"].is_monotonic_decreasing
    assert result["expected_purity"] == pytest.approx(listed["expected_purity"].iloc[-1])
    assert listed["drivers"].str.fullmatch(r"(\w+ [+-][\d.]+(; )?){3}").all()


def test_an_empty_list_is_still_written(survey, capsys, tmp_path):
    status, text, _ = run(capsys, "select", survey.folder, "--ratio", 1e-9, "--out", tmp_path / "none.fits")
    assert status == 0
    assert "Wrote 0 candidates of 28" in text


def test_another_surveys_classifier_is_used_only_when_asked_for(survey, capsys, tmp_path):
    survey_of([curve for _, curve in small_survey("source", seed=1).lightcurves()], name="unlabelled")
    arguments = ["select", "unlabelled", "--ratio", 1, "--out", tmp_path / "list.parquet"]
    status, _, message = run(capsys, *arguments)
    assert status == 2
    assert "--train-on" in message
    assert "Trained on small" in run(capsys, *arguments, "--train-on", survey.folder)[1]
    assert set(pd.read_parquet(tmp_path / "list.parquet")["object_id"]) == {f"q{n}" for n in range(6)}


def test_the_band_of_another_survey_can_be_chosen_and_is_recorded(survey, capsys, tmp_path):
    curves = [curve for _, curve in small_survey("source", seed=1).lightcurves()]
    survey_of([qx.LightCurve(c.time, c.mag, c.err, name=c.name, band="V") for c in curves], name="other")
    arguments = ["select", "other", "--ratio", 1, "--out", tmp_path / "a.csv", "--train-on", survey.folder]
    for options in [], ["--band", "V", "--overwrite"]:
        result = json.loads(run(capsys, *arguments, *options, "--json")[1])
        assert (result["trained_band"], result["band"]) == ("r", "V")
    assert "other has no band 'r'" in run(capsys, *arguments, "--band", "r", "--overwrite")[2]


def test_a_single_epoch_gets_no_verdict_from_its_amplitude(survey):
    single = qx.LightCurve([55000], [19], [0.1], name="single", band="r")
    mixed = survey_of([survey.lightcurve("q0"), single], name="mixed")
    table = input_table(mixed, classifiers.by_name("yang").inputs, workers=1)
    assert table.notna().sum(axis="columns").to_dict() == {"q0": 3, "single": 0}


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--ratio", "0", "positive number"),
        ("--ratio", "nan", "positive number"),
        ("--min-probability", "90", "from 0 to 1"),
        ("--out", "list.txt", "end it with"),
        ("--band", "K", "no band 'K'"),
        ("--classifier", "best", "no classifier 'best'"),
    ],
)
def test_a_mistake_gets_one_line(survey, capsys, tmp_path, option, value, message):
    arguments = ["select", survey.folder, "--ratio", 1, "--out", tmp_path / "list.csv", option, value]
    status, text, problem = run(capsys, *arguments)
    assert (status, text, problem.count("\n")) == (2, "", 1)
    assert message in problem
