import numpy as np
import pytest
from scipy import stats

import qsoexplore as qx
from qsoexplore.physics.variability import Variability, is_well_sampled, log_sigma_drw, prepared


def test_bins_are_three_observed_days_of_weighted_means():
    curve = qx.LightCurve([100, 100.1, 102, 103, 110], [19, 20, 19, 18, 17], [0.1, 0.2, 0.1, 0.1, 0.1])
    rest = prepared(curve, redshift=1)
    np.testing.assert_allclose(rest.mag, [(19 * 200 + 20 * 25) / 225, 18, 17])
    np.testing.assert_allclose(rest.err, [1 / 15, 0.1, 0.1])
    np.testing.assert_allclose(rest.time[1:], [51.5, 55])


@pytest.mark.parametrize(
    ("epochs", "redshift", "expected"), [(40, 0.9, True), (39, 0, False), (40, 1, False)]
)
def test_well_sampled_cut(epochs, redshift, expected):
    curve = qx.LightCurve(10.0 * np.arange(epochs), np.full(epochs, 19), np.full(epochs, 0.1))
    assert is_well_sampled(prepared(curve, redshift)) is expected


def test_the_papers_formulae():
    rng = np.random.default_rng(0)
    mag, err = rng.normal(20, 0.12, 30), rng.uniform(0.08, 0.12, 30)
    found, mean = Variability.of(qx.LightCurve(np.arange(30), mag, err)), mag.mean()
    excess = (mag.var() - np.mean(err**2)) / mean**2
    s_d = np.sqrt(np.mean(((mag - mean) ** 2 - err**2 - excess * mean**2) ** 2))
    assert found.p_var == pytest.approx(stats.chi2.cdf(np.sum(((mag - mean) / err) ** 2), 29))
    assert found.excess_variance == pytest.approx(excess)
    assert found.excess_variance_err == pytest.approx(s_d / mean**2 / np.sqrt(30))


def test_noise_is_rarely_called_variable_and_a_signal_always():
    rng, err = np.random.default_rng(0), np.full(50, 0.05)

    def share(spread):
        curves = (qx.LightCurve(np.arange(50), rng.normal(19, spread, 50), err) for _ in range(300))
        return np.mean([Variability.of(curve).variable for curve in curves])

    assert 0.01 < share(0.05) < 0.08
    assert share(0.15) == 1


def test_sigma_drw_is_in_the_rest_frame():
    time, err = np.arange(0, 2400, 12.0), np.full(200, 0.005)
    mag = qx.DRW().simulate(time / 4, np.log10([0.2, 300]), err, mean=19, seed=0)
    found = log_sigma_drw(prepared(qx.LightCurve(time, mag, err), redshift=3))
    assert found[1] == pytest.approx(np.log10(0.2 * np.sqrt(2 / 300)), abs=0.06)
