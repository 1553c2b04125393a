from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

import qsoexplore as qx
from qsoexplore.features import red_noise
from qsoexplore.features.red_noise import RedNoise, noise_variance
from qsoexplore.gp.lanes import WIDTH


def walk(epochs, noise=0.02, seed=0):
    rng = np.random.default_rng(seed)
    time = np.sort(rng.uniform(0, 3000, epochs))
    mag = rng.multivariate_normal(np.full(epochs, 19), covariance(time, 0.2, 300))
    return qx.LightCurve(time, mag + rng.normal(0, noise, epochs), np.full(epochs, 0.02))


def covariance(time, sigma, tau):
    return sigma**2 * np.exp(-np.abs(time[:, None] - time) / tau)


def test_white_evidence_is_that_of_independent_mixtures():
    curve, share = walk(30), red_noise.OUTLIER_SHARE
    square = (curve.mag - np.median(curve.mag)) ** 2
    narrow = np.outer(100**red_noise.LOG_INFLATION, noise_variance(curve))
    parts = (1 - share, narrow), (share, 9 * narrow + red_noise.OUTLIER_SIZE**2)
    density = sum(weight * np.exp(-square / (2 * v)) / np.sqrt(2 * np.pi * v) for weight, v in parts)
    expected = logsumexp(np.log(density).sum(axis=1), b=1 / len(narrow))
    assert RedNoise.fit(curve).log_evidence_white == pytest.approx(expected, abs=1e-5)


def test_the_filter_is_near_the_exact_sum_over_every_choice_of_outliers():
    curve, share = walk(7), red_noise.OUTLIER_SHARE
    mag, noise = curve.mag - np.median(curve.mag) - 2.0 * (np.arange(7) == 3), noise_variance(curve)
    red, terms = covariance(curve.time, 0.2, 300), []
    for bad in map(np.array, product([False, True], repeat=7)):
        variance = np.where(bad, 9 * (noise + 0.2**2 / 2) + 1, noise)
        prior = np.log(np.where(bad, share, 1 - share)).sum()
        terms.append(prior + multivariate_normal(cov=red + np.diag(variance)).logpdf(mag))
    gaps = np.diff(curve.time, prepend=curve.time[0])
    found = red_noise._grid(gaps, mag, noise, np.array([300.0]), np.ones(1), np.full(WIDTH, 0.2**2))
    assert found[0, 0, 0] == pytest.approx(logsumexp(terms), abs=0.2)


def test_residuals_of_a_clean_curve_are_near_the_dense_leave_one_out_ones():
    curve = walk(80)
    residual, scatter = RedNoise(np.log10(300), np.log10(0.2), 0, 0, 0).residuals(curve)
    inverse = np.linalg.inv(covariance(curve.time, 0.2, 300) + np.diag(noise_variance(curve)))
    exact = inverse @ (curve.mag - np.median(curve.mag)) / np.sqrt(np.diag(inverse))
    assert np.median(np.abs(residual / scatter - exact)) < 0.05


def test_bad_epochs_and_underestimated_errors_leave_the_red_noise_alone():
    clean, noisy = walk(200), walk(200, noise=0.08)
    spiked = qx.LightCurve(noisy.time, noisy.mag - 3 * (np.arange(200) % 50 == 7), noisy.err)
    before, after = RedNoise.fit(clean), RedNoise.fit(spiked)
    assert after.log_change(100) == pytest.approx(before.log_change(100), abs=0.1)
    assert 10**after.log_inflation == pytest.approx(4, rel=0.2)
    assert set(np.argsort(np.divide(*after.residuals(spiked)))[:4]) == {7, 57, 107, 157}
