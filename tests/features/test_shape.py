import numpy as np
import pandas as pd
import pytest

import qsoexplore as qx
from qsoexplore.features.shape import MEANINGS, shape_features

RNG = np.random.default_rng(0)
TIME, ERR = np.sort(RNG.uniform(52000, 54000, 60)), RNG.uniform(0.02, 0.04, 60)
MAG = 19 + np.cumsum(RNG.normal(0, 0.05, 60)) + RNG.normal(0, ERR)


def measure(time=TIME, mag=MAG, err=ERR):
    return pd.Series(shape_features(qx.LightCurve(time, mag, err), {}))


def test_brightness_date_and_direction_are_not_features():
    np.testing.assert_allclose(measure(TIME + 5000, MAG - 6), measure(), atol=1e-6)
    np.testing.assert_allclose(measure(-TIME), measure(), atol=0.1)  # the filter runs forwards


def test_one_bad_epoch_moves_only_its_own_feature():
    small, huge = (measure(mag=MAG - size * (np.arange(60) == 20)) for size in (1, 6))
    assert huge["lone_spike"] > small["lone_spike"] > measure()["lone_spike"] + 1
    pd.testing.assert_series_equal(small.drop("lone_spike"), huge.drop("lone_spike"))


def test_outbursts_dips_and_periods_show_in_their_features():
    plain, events = measure(), 2.0 * (np.arange(60) % 15 == 3)
    assert measure(mag=MAG - events)["outburst_size"] == pytest.approx(np.log10(2), abs=0.1)
    assert measure(mag=MAG + events)["dip_size"] == pytest.approx(np.log10(2), abs=0.1)
    assert measure(mag=19 + 0.3 * np.sin(TIME / 0.1))["period_evidence"] > 2 > plain["period_evidence"]
    assert measure(mag=RNG.permutation(MAG))["red_evidence"] < 0.5 < plain["red_evidence"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "columns",
    [
        (TIME[:5], MAG[:5], ERR[:5]),
        (RNG.uniform(0, 3000, 100_000), RNG.normal(19, 0.1, 100_000), np.full(100_000, 0.1)),
        (TIME, np.full(60, 19.1), ERR),
        (TIME, MAG, ERR * 1e-200),
        (TIME, MAG, ERR * 1e200),
        (np.repeat(TIME[:6], 10), MAG, ERR),
        (TIME * 1e-7, MAG, ERR),
        (np.arange(60), RNG.uniform(-29, 29, 60), ERR),
    ],
)
def test_awkward_curves_give_finite_features(columns):
    features = measure(*columns)
    assert list(features.index) == list(MEANINGS)
    assert np.isfinite(features).all()


def test_a_short_curve_is_refused():
    with pytest.raises(qx.UserError, match="at least 5 distinct times"):
        measure(TIME[:4], MAG[:4], ERR[:4])


def test_two_levels_and_a_restless_low_state_show_in_their_features():
    low, noise = TIME > 53000, np.random.default_rng(1).standard_normal(60)
    brief = np.abs(TIME - 53000) < 100
    assert (
        measure(mag=19 + low + ERR * noise)["trend_tails"] < 0.5 < measure(mag=MAG + 2 * brief)["trend_tails"]
    )
    restless = measure(mag=19 + 2 * low + np.where(low, 0.3, 0.03) * noise)
    calm = measure(mag=19 + 2 * low + np.where(low, 0.03, 0.3) * noise)
    assert restless["faint_scatter"] > 0.2 > -0.2 > calm["faint_scatter"]
