"""The published planes, and the default classifier against its rivals, on real data."""

import numpy as np
import pytest

from benchmarks.selection import peer_features, peer_selection
from qsoexplore.analysis.evaluation import evaluate, scores
from qsoexplore.analysis.takata import TakataStudy
from qsoexplore.selection.hyperplane import published_planes
from qsoexplore.selection.labels import is_quasar
from qsoexplore.selection.published import printed_table
from qsoexplore.selection.rates import Rates
from tests.surveys_support import survey_of

REPEATS = 2


def error(survey, name):
    return evaluate(survey, name, repeats=REPEATS, workers=1)["balanced_error"]


def test_on_crts_the_default_has_a_third_of_the_papers_errors_and_beats_the_light_curve_package(real):
    survey = real.survey("crts")
    ours, quasar = error(survey, "default"), is_quasar(survey.objects["label"])
    features = peer_features(survey, quasar.index)
    folds = [scores(survey, seed=seed)["fold"] for seed in range(REPEATS)]
    peer = [Rates.of(quasar, peer_selection(features, quasar, fold, trees=100)) for fold in folds]
    assert ours < np.mean([rates.balanced_error for rates in peer])
    assert ours < min(error(survey, "takata"), error(survey, "yang")) / 3


def test_on_stripe_82_the_published_planes_hold_and_the_default_is_no_worse_than_inf4(real):
    whole = real.survey("stripe82-sample")
    ids = TakataStudy(whole, paper_quasars=True, per_class=1000, workers=1).labels.index
    survey = survey_of([curve for _, curve in whole.lightcurves(ids=ids)], whole.objects.loc[ids])
    quasars = survey.fits(workers=1)[is_quasar(survey.objects["label"])]
    printed = printed_table("takata-table3").set_index("ratio")["qso_recall"]
    for ratio in (1, 1.5, 2, 5):
        assert (published_planes()[ratio].score(quasars) < 0).mean() == pytest.approx(
            printed[ratio], abs=0.015
        )
    assert error(survey, "default") <= error(survey, "takata")
