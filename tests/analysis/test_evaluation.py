from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

import qsoexplore as qx
from qsoexplore.analysis.candidates import candidates
from qsoexplore.analysis.evaluation import evaluate, scores, stored_scores, train
from qsoexplore.progress import Cancelled
from qsoexplore.selection import classifiers
from qsoexplore.selection.classifiers import Catalogue, Classifier
from tests.surveys_support import small_survey, survey_of

LINEAR = Classifier("linear", "Linear", (Catalogue(("x",)),), lambda seed: LogisticRegression())
MEMORY = replace(LINEAR, name="memory", estimator=lambda seed: KNeighborsClassifier(1))


def catalogue(labels, apart=2.0, name="catalogue"):
    """A survey whose column x is a unit Gaussian, `apart` higher for quasars."""
    labels = pd.Series(labels, dtype=object)
    x = np.random.default_rng(0).normal(apart * (labels == "QSO"))
    objects = pd.DataFrame({"object_id": labels.index.astype(str), "label": labels, "x": x})
    return survey_of([qx.LightCurve([1], [19], [0.1], name="0", band="r")], objects, name)


@pytest.fixture(scope="module")
def survey(tmp_path_factory):
    return small_survey(tmp_path_factory.mktemp("evaluation") / "small", quasars=14, stars=14, bands="gr")


def test_rates_are_those_of_the_best_cut_at_the_ratio():
    result = evaluate(
        catalogue(["QSO"] * 1000 + ["STAR"] * 4000 + ["GALAXY", None]), LINEAR, ratio=np.e**2, repeats=2
    )
    assert (result["quasars"], result["stars"]) == (1000, 4000)
    assert result["balanced_error"] == pytest.approx(0.159, abs=0.02)
    assert result["balanced_error_se"] == pytest.approx(0.0065, abs=0.001)
    assert (result["qso_recall"], result["star_recall"]) == pytest.approx((0.977, 0.5), abs=0.04)


def test_a_classifier_that_memorises_labels_gains_nothing():
    trained = train(catalogue(["QSO", "STAR"] * 300, apart=0), MEMORY)
    assert trained.rates().balanced_error > 0.44
    assert trained.scores["log_odds"].abs().max() < 0.5
    pd.testing.assert_series_equal(trained.log_odds(trained.table), trained.scores["log_odds"])


def test_scores_are_stored_and_a_cancelled_run_stores_none():
    def cancel(task, done, total):
        if done == 3:
            raise Cancelled

    survey = catalogue(["QSO", "STAR"] * 20)
    with pytest.raises(Cancelled):
        scores(survey, LINEAR, progress=cancel)
    assert stored_scores(survey, LINEAR) is None
    first = scores(survey, LINEAR)
    pd.testing.assert_frame_equal(stored_scores(survey, replace(LINEAR, estimator=None)), first)
    assert stored_scores(survey, replace(LINEAR, version=2)) is None
    assert stored_scores(survey, LINEAR, seed=1) is None


def test_replacement_labels_retrain_without_touching_the_catalogue():
    survey = catalogue(["QSO", "STAR"] * 20 + [None], apart=6)
    before = scores(survey, LINEAR)
    swapped = before["label"].map({"QSO": "STAR", "STAR": "QSO"})
    after = scores(survey, LINEAR, labels=swapped)
    assert (np.sign(after["log_odds"]) == -np.sign(before["log_odds"])).all()
    assert list(scores(survey, LINEAR, labels={0: None, "40": "QSO"})["label"].fillna("")[["0", "40"]]) == [
        "",
        "QSO",
    ]
    pd.testing.assert_frame_equal(scores(survey, LINEAR), before)
    for labels, message in ({"99": "QSO"}, "no object '99'"), ({"1": "nova"}, "not a label"):
        with pytest.raises(qx.UserError, match=message):
            scores(survey, LINEAR, labels=labels)


@pytest.mark.parametrize("labels", [["QSO"] * 30, ["QSO"] * 30 + ["STAR"] * 3, [None] * 30])
def test_too_few_labels_are_refused_before_any_work(labels):
    with pytest.raises(qx.UserError, match="at least 10 labelled objects of each class"):
        evaluate(catalogue(labels), progress=lambda *_: pytest.fail("work was started"))


def test_unusable_inputs_are_named(survey):
    with pytest.raises(qx.UserError, match="0 QSO and 0 STAR with enough r-band epochs"):
        evaluate(catalogue(["QSO", "STAR"] * 10), workers=1)
    with pytest.raises(qx.UserError, match="needs x, which small lacks"):
        evaluate(survey, LINEAR)
    with pytest.raises(qx.UserError, match="choose from default, takata"):
        classifiers.by_name("nope")


@pytest.mark.parametrize("name", ["default", "yang-all"])
def test_a_verdict_agrees_with_the_stored_score_and_follows_the_curve(survey, name):
    stored = scores(survey, name, workers=1)["log_odds"]
    trained = train(survey, name)
    verdict = trained.verdict("q0", survey.lightcurve("q0"))
    assert verdict.log_odds == pytest.approx(stored["q0"]) == trained.verdict("q0").log_odds
    assert verdict.probability(0.1) < verdict.probability() > 0.5
    assert verdict.drivers.sum() > 0
    assert verdict.drivers.abs().is_monotonic_decreasing
    changed = trained.verdict("q0", survey.lightcurve("s0"))
    assert changed.log_odds < verdict.log_odds
    others = [column for column in trained.table if column.endswith("_g")]
    assert changed.values[others].equals(verdict.values[others])


def test_a_new_curve_gets_a_verdict_and_a_short_one_a_message(survey):
    trained, curve = train(survey, workers=1), survey.lightcurve("s3")
    assert trained.verdict(curve=curve).probability() < 0.5
    with pytest.raises(qx.UserError, match="at least 5"):
        trained.verdict("s3", curve.select([0, 1, 2]))


def test_candidates_of_another_survey_have_no_purity_without_its_labels():
    teacher = train(catalogue(["QSO", "STAR"] * 100), LINEAR)
    listed = candidates(teacher, 1, survey=catalogue([None] * 50, name="other"), min_probability=0)
    assert len(listed) == 50
    assert listed["expected_purity"].isna().all()
    assert (listed.attrs["survey"], listed.attrs["trained_on"]) == ("other", "catalogue")
