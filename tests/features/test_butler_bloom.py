import numpy as np
import pytest
from cesium.features.qso_model import qso_fit

from qsoexplore.errors import UserError
from qsoexplore.features.butler_bloom import butler_bloom
from qsoexplore.lightcurve import LightCurve
from qsoexplore.selection.labels import subsample


@pytest.mark.parametrize("band", "ugriz")
def test_real_quasars_and_rr_lyrae_match_cesium(real, band):
    survey = real.survey("stripe82-sample")
    curves = dict(survey.lightcurves(band, subsample(survey.objects["label"], 10).index))
    assert len(curves) == 20
    for curve in curves.values():
        curve = curve.select(np.diff(curve.time, prepend=0) > 0)  # cesium drops repeated times
        theirs = qso_fit(curve.time, curve.mag, curve.err, filter=band, mag0=np.median(curve.mag))
        ours = [10**value for value in butler_bloom(curve).values()]
        assert ours == pytest.approx([theirs["chi2_qso/nu"], theirs["chi2_qso/nu_NULL"]], rel=1e-6)


def test_repeated_times_match_the_dense_definition():
    rng = np.random.default_rng(0)
    time, mag, err = (
        np.sort(rng.integers(0, 40, 31) * 30.0),
        rng.normal(0, 0.1, 31),
        rng.uniform(0.01, 0.05, 31),
    )
    mag += 19 - np.median(mag)
    tau = 10**3.12
    inverse = np.linalg.inv(10**-4.34 * tau / 2 * np.exp(-abs(time - time[:, None]) / tau) + np.diag(err**2))
    residual = mag - inverse.sum(axis=0) @ mag / inverse.sum()
    expected = np.log10([residual @ inverse @ residual / 30, inverse.trace() * mag.var() / 30])
    assert list(butler_bloom(LightCurve(time, mag, err, band="V")).values()) == pytest.approx(expected)


@pytest.mark.parametrize("mag", [[19, 19.1], [19, 19, 19]])
def test_a_curve_with_nothing_to_measure_is_refused(mag):
    with pytest.raises(UserError, match="at least 3 epochs"):
        butler_bloom(LightCurve(range(len(mag)), mag, [0.1] * len(mag)))
