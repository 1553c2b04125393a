import numpy as np
import pytest
from astropy.timeseries import LombScargle

import qsoexplore as qx
from qsoexplore.features.periodogram import best_period, periodogram
from qsoexplore.features.red_noise import noise_variance


def wave(epochs, period, baseline=1000, seed=0):
    rng = np.random.default_rng(seed)
    time, err = 55000 + rng.uniform(0, baseline, epochs), rng.uniform(0.02, 0.1, epochs)
    return qx.LightCurve(time, 18 + 0.3 * np.sin(2 * np.pi * time / period) + rng.normal(0, err), err)


def test_power_matches_astropys_exact_sums():
    curve = wave(50, 0.61, baseline=3000)
    frequency, power = periodogram(curve)
    noise = noise_variance(curve)
    exact = LombScargle(curve.time, curve.mag, np.sqrt(noise + np.median(noise)))
    assert frequency[0] == pytest.approx(1 / curve.baseline)
    assert frequency[-1] == pytest.approx(10, rel=1e-3)
    np.testing.assert_allclose(power[::97], exact.power(frequency[::97], method="slow"), atol=1e-4)


@pytest.mark.parametrize(("epochs", "period"), [(40, 0.61), (60, 170), (3000, 0.27)])
def test_a_period_is_found(epochs, period):
    found = best_period(wave(epochs, period))
    assert found.days == pytest.approx(period, abs=0.05 * period**2 / 1000)
    assert found.significant
    assert found.explained > 0.85


def test_a_handful_of_epochs_never_proves_a_period():
    rng = np.random.default_rng(0)
    curves = [qx.LightCurve(rng.uniform(0, 500, 6), rng.normal(18, 0.5, 6), [0.01] * 6) for _ in range(10)]
    assert not any(best_period(curve).significant for curve in curves)


def test_constant_and_short_curves():
    assert best_period(qx.LightCurve(np.arange(30), [19.1] * 30, [0.1] * 30)).explained == 0
    with pytest.raises(qx.UserError, match="5 distinct times"):
        periodogram(qx.LightCurve([1, 1, 2, 2, 3, 4], np.arange(6), [0.1] * 6))


def test_rr_lyrae_get_their_published_periods_and_quasars_get_none(real):
    survey = real.survey("stripe82-sample")
    chosen = survey.objects.groupby("label").sample(30, random_state=0)
    found = {
        name: best_period(curve) for name, curve in survey.lightcurves(ids=chosen.index) if len(curve) > 9
    }
    stars = chosen["period"].dropna()
    offsets = np.array([1 / found[name].days - 1 / period for name, period in stars.items()])
    # Nine in ten of all 483 are right; most of the rest are off by whole cycles a day.
    assert np.mean(np.abs(offsets) < 1e-3) > 0.75
    assert np.abs(offsets - offsets.round()).max() < 0.01
    assert sum(found[name].significant for name in stars.index) >= 25
    assert not any(period.significant for name, period in found.items() if name not in stars)
