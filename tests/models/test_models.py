import numpy as np
import pandas as pd
import pytest
from astropy import units
from scipy import stats

import qsoexplore as qx
from qsoexplore import models
from tests import reference
from tests.curves import QUASAR, simulated

SHAPES = [(-5, 2), (-3.2, -1.5), (-2, -2)]
EVERY_MODEL = [*models.names(), "drw-javelin+white", "infinite-ou+white"]


@pytest.mark.parametrize("alpha", [-3, 0, 0.7, 1, 2, 3])
@pytest.mark.parametrize("rates", SHAPES)
def test_infinite_ou_matches_the_papers_closed_forms(alpha, rates):
    model, theta, lags, omegas = qx.InfiniteOU(), (-1.5, alpha, *rates), [0, 0.01, 3, 900], [1e-6, 1e-2, 300]
    covariance = [reference.takata_covariance(lag, theta) for lag in lags]
    np.testing.assert_allclose(model.covariance(lags, theta), covariance, rtol=1e-8)
    np.testing.assert_allclose(
        model.psd(omegas, theta), [reference.takata_psd(x, theta) for x in omegas], rtol=1e-8
    )
    np.testing.assert_allclose(model.feature_point(theta), reference.takata_feature_point(theta), rtol=1e-6)


@pytest.mark.parametrize("size", [2, 3, 77, 128])
@pytest.mark.parametrize("alpha", [0, 1, 2])
@pytest.mark.parametrize("rates", SHAPES)
def test_mixed_ou_is_the_papers_sum(size, alpha, rates):
    model, theta, omega = qx.MixedOU(size), (-1.0, alpha, *rates), np.logspace(*rates, size)
    drives = 0.01 * omega ** (2 - alpha) / np.sum(omega ** (2 - alpha))
    assert model.covariance(-7, theta) == pytest.approx(np.sum(drives / (2 * omega) * np.exp(-7 * omega)))
    assert model.psd(0.3, theta) == pytest.approx(np.sum(drives / (2 * np.pi) / (omega**2 + 0.09)))


def test_drw_in_its_own_terms():
    model, theta = qx.DRW(), np.log10([0.2, 300])
    assert model.covariance(300, theta) == pytest.approx(0.04 / np.e)
    assert model.structure_function(1e6, theta) == pytest.approx(0.2 * np.sqrt(2))
    assert model.feature_point(theta) == pytest.approx((1 / 300, 0.04 * 300 / np.pi))


@pytest.mark.parametrize("name", EVERY_MODEL)
def test_the_psd_integrates_to_the_variance_and_meets_its_asymptotes(name):
    model, omega = models.by_name(name), np.geomspace(1e-12, 1e9, 500)
    thetas = model.sample_prior(5, simulated(), seed=0)
    psd, (omega_c, p_c) = model.psd(omega, thetas), model.feature_point(thetas)
    np.testing.assert_allclose(
        2 * np.trapezoid(psd * omega, np.log(omega)), model.covariance(0, thetas), rtol=1e-5
    )
    np.testing.assert_allclose([psd[:, 0], psd[:, -1]], [p_c, p_c * (omega_c / omega[-1]) ** 2], rtol=1e-5)


@pytest.mark.parametrize("name", ["infinite-ou", "drw", "drw-javelin+white"])
def test_prior_draws_follow_the_prior_density(name):
    model, curve = models.by_name(name), simulated()
    even = model.from_unit_cube(np.random.default_rng(0).random((200_000, len(model.parameters))), curve)
    density = np.exp(model.log_prior(even, curve))
    assert density.mean() == pytest.approx(1, abs=0.03)
    np.testing.assert_allclose(
        model.sample_prior(50_000, curve, 1).mean(0), density @ even / density.sum(), atol=0.04
    )


def test_the_mixture_prior_is_flat_on_the_triangle():
    _, _, low, high = qx.InfiniteOU().sample_prior(3000, simulated(), seed=0).T
    pairs = np.sort(np.random.default_rng(1).uniform(-5, 2, (3000, 2)))
    for ours, plain in ((low, pairs[:, 0]), (high, pairs[:, 1]), (high - low, np.ptp(pairs, axis=1))):
        assert stats.ks_2samp(ours, plain).pvalue > 0.01


def test_simulation_has_the_models_covariance_at_unsorted_and_repeated_times():
    model, time, theta = qx.WithWhiteNoise(qx.InfiniteOU()), np.array([300, 0, 5, 5, 1000.0]), (*QUASAR, -1.3)
    curves = model.simulate(time, theta, err=0.05, mean=19, seed=0, size=40_000)
    expected = model.covariance(time[:, None] - time, theta) + np.eye(5) * (0.05**2 + 10**-2.6)
    np.testing.assert_allclose(np.cov(curves.T), expected, atol=0.03 * expected.max())
    assert curves.mean() == pytest.approx(19, abs=0.003)


@pytest.mark.parametrize("name", ["infinite-ou", "drw-javelin", "infinite-ou+white"])
def test_parameters_may_come_singly_or_by_name_in_any_order(name):
    model, curve = models.by_name(name), simulated()
    thetas = model.sample_prior(3, curve, seed=0)
    table = pd.DataFrame(thetas, columns=model.parameters).assign(other="text").iloc[:, ::-1]
    for method in (
        model.likelihood(curve),
        lambda theta: model.log_prior(theta, curve),
        lambda theta: model.rate_range(theta)[0],
    ):
        expected = method(thetas)
        np.testing.assert_array_equal(method(table), expected, strict=True)
        for one in (thetas[1].tolist(), table.iloc[1], table.iloc[1].to_dict()):
            assert np.ndim(method(one)) == 0 and method(one) == pytest.approx(expected[1])


def test_names_round_trip():
    for name in [*EVERY_MODEL, "mixed-ou-77"]:
        assert models.by_name(name.upper()).name == name


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: models.by_name("carma"), "choose from infinite-ou"),
        (lambda: qx.MixedOU(129), "2 to 128"),
        (lambda: qx.MixedOU(2.5), "2 to 128"),
        (lambda: qx.DRW("flat"), "javelin"),
        (lambda: qx.DRW().psd(1, QUASAR), "log_sigma, log_tau"),
        (lambda: qx.DRW().psd(1, (0, np.nan)), "finite"),
        (lambda: qx.DRW().psd(1, {"log_tau": 2}), "a value for each"),
        (lambda: qx.DRW().psd(1 * units.Hz, (0, 2)), "in rad/day"),
        (lambda: qx.DRW().covariance([1] * units.yr, (0, 2)), "in day"),
        (lambda: qx.DRW().structure_function(pd.to_timedelta(["1h"]), (0, 2)), "in day"),
        (lambda: qx.DRW().simulate([1, 2, 3], (0, 2), err=[1, 2]), "each of the 3"),
        (lambda: qx.WithWhiteNoise("drw"), "such as"),
        (lambda: qx.fit(simulated(), seed=0.5), "whole number"),
    ],
)
def test_mistakes_are_named(mistake, cause):
    with pytest.raises(qx.UserError, match=cause):
        mistake()
