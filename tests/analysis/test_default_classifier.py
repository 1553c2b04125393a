"""The default classifier against its rivals on real data. benchmarks/selection.py runs the whole samples."""

import numpy as np

from benchmarks.selection import peer_features, peer_selection, set_aside
from qsoexplore.analysis.evaluation import evaluate, scores
from qsoexplore.selection.labels import is_quasar
from qsoexplore.selection.rates import Rates
from tests.surveys_support import survey_of


def part_of(survey, ids):
    return survey_of([curve for _, curve in survey.lightcurves(ids=ids)], survey.objects.loc[ids])


def error(survey, name):
    return evaluate(survey, name, repeats=3, workers=1)["balanced_error"]


def test_it_beats_the_light_curve_package_on_the_crts_objects_set_aside(real):
    survey = part_of(real.survey("crts"), set_aside(real.survey("crts")))
    ours, quasar = error(survey, "default"), is_quasar(survey.objects["label"])
    features = peer_features(survey, quasar.index)
    peer = [
        peer_selection(features, quasar, scores(survey, seed=seed)["fold"], trees=100) for seed in range(3)
    ]
    assert ours < np.mean([Rates.of(quasar, selected).balanced_error for selected in peer])
    assert ours < 0.05  # the papers' methods err on 9% to 10% with three times the objects to learn from


def test_it_is_within_one_object_of_inf4_on_a_hundred_from_stripe_82(real):
    whole = real.survey("stripe82-sample")
    survey = part_of(whole, whole.objects.groupby("label").sample(50, random_state=0).index)
    one_object = 0.01  # both methods err on under one in a hundred, which this sample cannot resolve
    assert error(survey, "default") <= error(survey, "takata") + one_object
