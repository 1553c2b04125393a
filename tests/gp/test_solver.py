import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import qsoexplore as qx
from qsoexplore import gp, models
from tests import reference
from tests.curves import QUASAR, simulated

KINDS = {
    "quasar": QUASAR,
    "power law": (-0.6, 1.5, -4.5, 1.5),
    "white": (0.0, -1.0, 0.0, 1.5),
    "barely variable": (-3.5, 0.0, -3.0, -2.0),
}


def near_peak(curve, model, count=25):
    """Parameter vectors spread over the region within 30 of the peak."""
    thetas = model.sample_prior(4000, curve, seed=1)
    values = model.likelihood(curve)(thetas)
    return np.vstack([thetas[values > values.max() - 30][:count], thetas[values.argmax()]])


@pytest.mark.parametrize("name", ["infinite-ou", "mixed-ou-2", "mixed-ou-5", "mixed-ou-128", "drw"])
@pytest.mark.parametrize("kind", KINDS)
def test_likelihood_matches_dense_cholesky_with_repeated_times(name, kind):
    curve, model = simulated(KINDS[kind], epochs=50, repeats=4), models.by_name(name)
    thetas = near_peak(curve, model)
    dense = [reference.model_log_likelihood(curve, model, theta) for theta in thetas]
    np.testing.assert_allclose(model.likelihood(curve)(thetas), dense, atol=0.01, rtol=0)


@pytest.mark.parametrize("theta", [QUASAR, (-1.5, 1, -4, 0), (-1.8, 2, -3, 1), (-1.7, 0, -2, -2)])
def test_likelihood_matches_the_papers_closed_form(theta):
    time = np.cumsum([0, 1, 0, 1, 2, 1, 30, 1, 2, 365, 1, 1, 30])
    model, err = qx.InfiniteOU(), np.full(len(time), 0.02)
    curve = qx.LightCurve(time, model.simulate(time, theta, err, seed=0), err)
    lags, inverse = np.unique(np.abs(time[:, None] - time), return_inverse=True)
    covariance = np.array([reference.takata_covariance(int(lag), theta) for lag in lags])[inverse]
    assert model.likelihood(curve)(theta) == pytest.approx(
        reference.dense_log_likelihood(curve, covariance), abs=0.01
    )


def test_likelihood_of_a_long_precise_curve():
    model, time, err = qx.InfiniteOU(), np.arange(1000) / 48, np.full(1000, 3e-4)
    curve = qx.LightCurve(time, model.simulate(time, (-1.8, 1.6, -3, 1), err, seed=0), err)
    thetas = np.array([(-1.8, 1.6, -3, 1), (-1.82, 1.5, -5, 0.9), (-1.75, 1.8, -2, 1.2)])
    dense = [reference.model_log_likelihood(curve, model, theta) for theta in thetas]
    np.testing.assert_allclose(model.likelihood(curve)(thetas), dense, atol=0.01, rtol=0)


def test_white_noise_is_the_same_as_larger_errors():
    curve = simulated()
    inflated = qx.LightCurve(curve.time, curve.mag, np.hypot(curve.err, 0.1))
    with_term = qx.WithWhiteNoise(qx.InfiniteOU()).likelihood(curve)([*QUASAR, -1])
    assert with_term == pytest.approx(
        reference.model_log_likelihood(inflated, qx.InfiniteOU(), QUASAR), abs=0.01
    )


@pytest.mark.parametrize("count", [0, 1, 7, 9, 2051])
def test_a_value_does_not_depend_on_its_batch(count):
    curve, model = simulated(), qx.InfiniteOU()
    likelihood, thetas = model.likelihood(curve), model.sample_prior(2100, curve, seed=0)
    np.testing.assert_allclose(likelihood(thetas[:count]), likelihood(thetas)[:count], rtol=1e-6)


@given(st.lists(st.sampled_from([0, 1e-6, 0.02, 1, 400, 1e5]), min_size=1, max_size=12), st.floats(-6, 2))
def test_likelihood_is_finite_over_the_prior_for_any_cadence(gaps, log_err):
    curve = qx.LightCurve(np.cumsum(gaps), np.sin(np.arange(len(gaps))), np.full(len(gaps), 10**log_err))
    model = qx.InfiniteOU()
    corners = model.from_unit_cube(np.array(list(np.ndindex(2, 2, 2, 2)), float), curve)
    assert np.isfinite(model.likelihood(curve)(np.vstack([corners, model.sample_prior(200, curve, 0)]))).all()


@pytest.mark.parametrize("kind", KINDS)
def test_prediction_matches_kriging(kind):
    curve, model = simulated(KINDS[kind], repeats=3), qx.InfiniteOU()
    times = np.r_[curve.time[10], 55500.0, 50000.0, np.linspace(51000, 54400, 30)]
    thetas = near_peak(curve, model, 9)
    found = gp.Solver(curve).predict(model.terms(thetas, len(curve)), times)
    for theta, mean, variance in zip(thetas, *found, strict=True):
        expected_mean, expected_variance = reference.kriging(curve, model, theta, times)
        assert np.abs((mean - expected_mean) / np.sqrt(expected_variance)).max() < 0.01
        np.testing.assert_allclose(variance, expected_variance, rtol=0.01)


def test_leave_one_out_matches_refitting_without_each_epoch():
    curve, model = simulated(epochs=25, repeats=2), qx.InfiniteOU()
    (residuals,), (variances,) = gp.Solver(curve).leave_one_out(model.terms(np.array([QUASAR]), len(curve)))
    for n in range(len(curve)):
        (mean,), (variance,) = reference.kriging(
            curve.select(np.arange(25) != n), model, QUASAR, curve.time[[n]]
        )
        assert residuals[n] == pytest.approx(curve.mag[n] - mean, abs=1e-4)
        assert variances[n] == pytest.approx(variance + curve.err[n] ** 2, rel=2e-3)


@pytest.mark.parametrize("cached", [False, True])
def test_a_due_compile_is_announced_once(cached, monkeypatch, caplog):
    monkeypatch.setattr(gp.compiling, "announced", False)
    monkeypatch.setattr(gp.compiling, "is_cached", lambda function: cached)
    for _ in range(2):
        qx.DRW().likelihood(simulated())
    assert caplog.text.count("Compiling the solver") == (not cached)
