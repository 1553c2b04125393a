import numpy as np
import pytest
from scipy.stats import norm

from qsoexplore.selection.calibration import Calibration, expected_purity, probability

# For unit Gaussians at ±1, the log odds are exactly twice the value.
QUASAR = np.arange(44_000) < 4_000
VALUE = np.random.default_rng(0).normal(np.where(QUASAR, 1, -1))


def test_calibration_finds_the_true_odds_whatever_the_training_ratio():
    assert Calibration.fit(10 * VALUE + 5, QUASAR) == pytest.approx((0.2, -1), abs=0.04)


def test_a_small_clean_sample_does_not_give_certainty():
    quasar = np.arange(20) < 10
    line = Calibration.fit(np.where(quasar, 1.0, -1.0), quasar)
    assert probability(line(1.0)) == pytest.approx(11 / 12, abs=1e-4)


def test_scores_that_point_the_wrong_way_are_not_turned_into_skill():
    assert Calibration.fit(-VALUE, QUASAR).slope == 0


@pytest.mark.parametrize("ratio", [0.1, 1, 5])
def test_probability_and_purity_follow_the_ratio(ratio):
    cuts = np.array([-2.0, 0.0, 2.0])
    quasars, stars = ratio * norm.pdf(cuts / 2, 1), norm.pdf(cuts / 2, -1)
    np.testing.assert_allclose(probability(cuts, ratio), quasars / (quasars + stars))
    quasars, stars = ratio * norm.sf(cuts / 2, 1), norm.sf(cuts / 2, -1)
    np.testing.assert_allclose(
        expected_purity(cuts, 2 * VALUE, QUASAR, ratio), quasars / (quasars + stars), atol=0.015
    )


def test_overconfident_scores_do_not_inflate_the_purity():
    assert expected_purity(np.zeros(1), 50 * VALUE, QUASAR, 1)[0] == pytest.approx(norm.cdf(1), abs=0.01)
