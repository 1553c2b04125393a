import numpy as np
import pytest
from scipy.linalg import null_space

from qsoexplore import LightCurve, UserError
from qsoexplore.physics import bias
from qsoexplore.physics.structure_function import binned_structure_function, fit_pairwise, fit_power_law
from qsoexplore.physics.variability import bin_of, binned
from tests.physics.simulated import cadence, power_law_curve

LOG_AMPLITUDES = np.linspace(-1.995, 0.995, 300)


@pytest.fixture(scope="module")
def curves(real):
    survey = real.survey("stripe82-sample")
    ids = survey.objects["redshift"].dropna().sample(30, random_state=0).index
    found = [curve for _, curve in survey.lightcurves(ids=ids)]
    return [curve for curve in found if 30 <= len(curve) <= 70]


def assert_matches_grid(fit, gammas, log_likelihood):
    """Compare quantiles with a plain sum over a fine grid, to a tenth of the posterior's width."""
    weights = np.exp(log_likelihood - log_likelihood.max()) / (1 + gammas**2)[:, None]
    for found, grid, axis in ((fit.gamma, gammas, 1), (fit.log_amplitude, LOG_AMPLITUDES, 0)):
        mass = weights.sum(axis) / weights.sum()
        expected = np.interp([0.16, 0.5, 0.84], mass.cumsum() - mass / 2, grid)
        np.testing.assert_allclose(found, expected, atol=0.1 * np.ptp(expected))


def test_process_fit_matches_a_dense_likelihood_on_contrasts(curves):
    gammas = np.linspace(0.005, 0.995, 100)
    for raw in curves[:3]:
        curve, member = binned(raw), bin_of(raw, 3)
        averaging = (member == np.arange(len(curve))[:, None]) * np.outer(curve.err, 1 / raw.err) ** 2
        contrasts = null_space(1 / curve.err[None]) / curve.err[:, None]  # the noise on these is the identity
        lags, rows = np.abs(raw.time[:, None] - raw.time) / 365.25 / 2, []
        for gamma in gammas:
            kernel = -0.5 * averaging @ lags ** (2 * gamma) @ averaging.T
            values, vectors = np.linalg.eigh(contrasts.T @ kernel @ contrasts)
            variance = 1 + 100 ** LOG_AMPLITUDES[:, None] * values
            rows.append(
                -0.5 * np.sum((curve.mag @ contrasts @ vectors) ** 2 / variance + np.log(variance), 1)
            )
        assert_matches_grid(fit_power_law(raw, 1), gammas, np.array(rows))


def test_pairwise_fit_matches_a_sum_over_every_pair(curves):
    gammas = np.linspace(0.01, 2.99, 150)
    for raw in curves[:2]:
        curve = binned(raw)
        i, j = np.triu_indices(len(curve), 1)
        lag = curve.time[j] - curve.time[i]
        i, j, lag = (x[(lag >= 10) & (lag <= 365)] for x in (i, j, lag))
        rows = []
        for gamma in gammas:
            variance = 100 ** LOG_AMPLITUDES[:, None] * (lag / 365.25) ** (2 * gamma)
            variance += curve.err[i] ** 2 + curve.err[j] ** 2
            rows.append(-0.5 * np.sum((curve.mag[i] - curve.mag[j]) ** 2 / variance + np.log(variance), 1))
        assert_matches_grid(fit_pairwise(raw), gammas, np.array(rows))


def test_default_limits_cover_the_truth_and_pairwise_limits_do_not(curves):
    rng, covered = np.random.default_rng(0), {fit_power_law: [], fit_pairwise: []}
    for trial in range(300):
        like, log_amplitude, gamma = (
            curves[trial % len(curves)],
            rng.uniform(-1.2, -0.4),
            rng.uniform(0.1, 0.9),
        )
        curve = power_law_curve(like, 10**log_amplitude, gamma, rng, 1.5)
        for estimator in list(covered)[: 2 if trial < 50 else 1]:
            fit = estimator(curve, 1.5)
            limits = np.array([fit.log_amplitude, fit.gamma])
            covered[estimator].append(
                (limits[:, 0] < [log_amplitude, gamma]) & (limits[:, 2] > [log_amplitude, gamma])
            )
    assert np.mean(covered[fit_power_law], axis=0) == pytest.approx([0.68, 0.68], abs=0.08)
    assert np.all(np.mean(covered[fit_pairwise], axis=0) < 0.5)


def test_binning_a_dense_curve_does_not_steepen_its_slope():
    rng, nightly = np.random.default_rng(0), cadence(np.arange(200.0), 0.003)
    slopes = [fit_power_law(power_law_curve(nightly, 0.2, 0.35, rng)).gamma[1] for _ in range(40)]
    assert np.mean(slopes) == pytest.approx(0.35, abs=0.04)


def test_the_papers_long_simulation():
    found = bias.recover(bias.paper_cadence(), trials=60, estimator="pairwise").median()
    assert found["amplitude"] == pytest.approx(0.24, abs=0.03)
    assert found["gamma"] == pytest.approx(0.39, abs=0.05)


def test_white_noise_gives_a_flat_structure_function():
    found = bias.recover(
        bias.paper_cadence().select(np.arange(175)), tau=0, trials=10, estimator="pairwise"
    ).median()
    assert found["amplitude"] == pytest.approx(0.28, abs=0.02)  # the paper's figure
    assert found["gamma"] < 0.02


def test_recovered_amplitude_follows_the_simulated_one(curves):
    table = bias.experiment(curves[0], "amplitude", trials=6)
    assert list(table["process"].unique()) == ["DRW", "white noise"]
    np.testing.assert_allclose(table["amplitude"], table["true_amplitude"], rtol=0.4)


def test_baseline_experiment_skips_cuts_too_short_to_fit(curves):
    table = bias.experiment(curves[0].select(np.arange(12)), "baseline", trials=2)
    assert len(table) == 6
    assert table["value"].max() == pytest.approx(curves[0].select(np.arange(12)).baseline, rel=0.01)


def test_bins_and_band_follow_a_long_curve():
    time = np.arange(0, 2700, 3.0)
    curve = power_law_curve(cadence(time, 0.02), 0.2, 0.3, np.random.default_rng(1))
    bins = binned_structure_function(curve).query("10 < lag < 300")
    truth = 0.2 * (bins["lag"] / 365.25) ** 0.3
    np.testing.assert_allclose(bins["sf"], truth, rtol=0.2)
    low, median, high = fit_power_law(curve).structure_function(bins["lag"])
    np.testing.assert_allclose(median, truth, rtol=0.25)
    assert np.all((low < median) & (median < high))


def test_a_constant_curve_has_no_amplitude():
    curve = LightCurve(np.arange(0, 500, 10.0), np.full(50, 19.0), np.full(50, 0.02))
    assert fit_power_law(curve).log_amplitude[2] < -2


@pytest.mark.parametrize("fit", [fit_power_law, fit_pairwise])
@pytest.mark.parametrize("epochs", [0, 1, 4])
def test_short_curves_are_refused(fit, epochs):
    with pytest.raises(UserError, match="at least"):
        fit(cadence(20.0 * np.arange(epochs), 0.1))
