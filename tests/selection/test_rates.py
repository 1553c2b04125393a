import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from qsoexplore.selection.rates import Rates, corrected_quasar_count, purity, star_purity


@pytest.mark.parametrize("ratio", [0.01, 1, 5])
def test_rates_are_those_of_a_sample_reweighted_to_the_ratio(ratio):
    rng = np.random.default_rng(0)
    quasar = rng.random(500) < 0.7
    selected = quasar ^ (rng.random(500) < 0.1)
    weight = np.where(quasar, ratio / quasar.sum(), 1 / (~quasar).sum())
    rates = Rates.of(quasar, selected)
    assert (rates.confusion() == metrics.confusion_matrix(~quasar, ~selected)).all(axis=None)
    assert rates.balanced_error == pytest.approx(1 - metrics.balanced_accuracy_score(quasar, selected))
    assert rates.success(ratio) == pytest.approx(
        metrics.accuracy_score(quasar, selected, sample_weight=weight)
    )
    assert rates.purity(ratio) == pytest.approx(
        metrics.precision_score(quasar, selected, sample_weight=weight)
    )
    expected = metrics.precision_score(~quasar, ~selected, sample_weight=weight)
    assert star_purity(rates.qso_recall, rates.star_recall, ratio) == pytest.approx(expected)


def test_undefined_rates_are_nan():
    assert math.isnan(Rates.of([True, True], [True, False]).star_recall)
    assert math.isnan(purity(0, 1, 1))
    assert math.isnan(corrected_quasar_count(10, 10, 0.5, 0.5))


@given(st.integers(0, 10_000), st.integers(1, 10_000), st.floats(0.6, 1), st.floats(0.6, 1))
def test_equation_3_undoes_the_confusion(quasars, stars, qso_recall, star_recall):
    selected = quasars * qso_recall + stars * (1 - star_recall)
    count = corrected_quasar_count(selected, quasars + stars - selected, qso_recall, star_recall)
    assert count == pytest.approx(quasars, abs=1e-6)
