import numpy as np
import pandas as pd
import pytest
from astropy import units
from astropy.time import Time
from scipy.optimize import minimize

import qsoexplore as qx
from qsoexplore.inference import diagnostics, warm_up
from tests import reference
from tests.curves import QUASAR, seasons, simulated


@pytest.fixture(scope="module")
def posterior():
    return qx.fit(simulated(), qx.InfiniteOU())


def test_summary_and_row_describe_the_samples(posterior):
    samples, summary = posterior.samples, posterior.summary()
    assert list(samples) == list(summary.index) == [*qx.InfiniteOU.parameters, "log_omega_c", "log_p_c"]
    np.testing.assert_allclose(summary[["low", "median", "high"]], samples.quantile([0.16, 0.5, 0.84]).T)
    np.testing.assert_allclose(
        10 ** samples.iloc[7, 4:], reference.takata_feature_point(samples.iloc[7, :4]), rtol=1e-6
    )
    assert posterior.row()["alpha_high"] == summary.loc["alpha", "high"]


def test_information_criteria_use_the_true_maximum():
    curve, model = simulated(), qx.DRW()
    posterior = qx.fit(curve, model)
    peak = -minimize(lambda theta: -reference.model_log_likelihood(curve, model, theta), posterior.median).fun
    assert posterior.max_log_likelihood == pytest.approx(peak, abs=0.01)
    expected = -2 * peak + np.array([4, 4 + 12 / 57, 2 * np.log(60)])
    np.testing.assert_allclose([posterior.aic, posterior.aicc, posterior.bic], expected, atol=0.02)


def test_the_band_covers_held_out_epochs():
    inside = []
    for seed in range(15):
        time, err = seasons(120, seed)
        truth = qx.InfiniteOU().simulate(time, QUASAR, mean=19, seed=seed)
        seen = truth + err * np.random.default_rng(seed + 100).standard_normal(120)
        band = qx.fit(qx.LightCurve(time[::2], seen[::2], err[::2])).predict(time[1::2])
        inside.append((band["low"] < truth[1::2]) & (truth[1::2] < band["high"]))
    assert np.mean(inside) == pytest.approx(0.68, abs=0.06)


def test_a_prediction_never_takes_dates_or_other_units_for_days(posterior):
    assert posterior.predict([53000] * units.day).equals(posterior.predict([53000]))
    dates = pd.Series(pd.to_datetime(["2005-01-01"]))
    for times in (dates, dates.dt.tz_localize("UTC"), Time([53000], format="mjd"), [145] * units.yr):
        with pytest.raises(qx.UserError, match="MJD"):
            posterior.predict(times)


def test_the_psd_band_has_the_quantiles_of_a_reference_run(posterior):
    band, model = posterior.psd([0.003, 0.01, 0.03]), posterior.model
    thetas, weights, _ = reference.importance_sample(posterior.curve, model, 100_000, seed=0)
    psd = model.psd(band["omega"], np.random.default_rng(0).choice(thetas, 4000, p=weights))
    for column, level in {"low": 0.05, "median": 0.5, "high": 0.95}.items():
        sampling_error = np.sqrt(level * (1 - level) / 256)  # the band is made of 256 draws
        np.testing.assert_allclose(
            (psd < band[column].to_numpy()).mean(axis=0), level, atol=3 * sampling_error
        )


def test_residuals_are_unit_normal_and_single_out_a_bad_epoch():
    curve = simulated(epochs=200)
    assert qx.fit(curve).residuals().std() == pytest.approx(1, abs=0.12)
    spoilt = qx.LightCurve(curve.time, curve.mag + 0.5 * (np.arange(200) == 90), curve.err)
    residuals = qx.fit(spoilt).residuals()
    assert residuals.argmax() == 90 and residuals[90] > 5


def test_binned_covariance_averages_to_its_expected_column():
    model, (time, err) = qx.InfiniteOU(), seasons(40)
    curves = [qx.LightCurve(time, mag, err) for mag in model.simulate(time, QUASAR, err, seed=0, size=500)]
    estimates = np.array([diagnostics.binned_covariance(curve)["covariance"] for curve in curves])
    expected = diagnostics.binned_covariance(curves[0], lambda lag: model.covariance(lag, QUASAR))["expected"]
    assert (np.abs(estimates.mean(axis=0) - expected) < 4 * estimates.std(axis=0) / np.sqrt(500)).all()


def test_warm_up_leaves_nothing_to_compile():
    warm_up.warm_up()
    assert warm_up.is_compiled()
