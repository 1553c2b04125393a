"""What the default classifier sees: red noise, outbursts, asymmetry and periodicity.

Nothing here knows how bright the object is, when it was seen, or whether it rose or fell. Long tails are
tamed with log or arcsinh, so that distances between objects mean something.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from qsoexplore.errors import UserError
from qsoexplore.features import FeatureGroup
from qsoexplore.features.periodogram import MIN_TIMES, best_period
from qsoexplore.features.red_noise import RedNoise, noise_variance, thinned
from qsoexplore.lightcurve import Array, LightCurve

SMALLEST = 0.01  # mag; smaller sizes are all alike

MEANINGS = {
    "red_evidence": "evidence for red noise over white",
    "red_timescale": "time scale of the red noise",
    "slow_change": "change over 1,000 days",
    "fast_change": "change over 10 days",
    "trend_share": "share of the variation in a smooth trend",
    "trend_tails": "a trend with brief excursions, rather than two levels",
    "faint_scatter": "more scatter when faint than when bright",
    "error_inflation": "typical scatter beyond the quoted errors",
    "trend_chi2": "χ² about the trend",
    "residual_memory": "likeness of neighbouring residuals",
    "lone_spike": "the most significant bright spike",
    "outburst": "outburst beyond the one worst epoch",
    "repeat_outburst": "a further outburst",
    "outburst_size": "size of repeated outbursts",
    "dip_size": "depth of dips",
    "residual_skew": "asymmetry about the trend",
    "peak_height": "height of the peak above the median",
    "spread": "range of the central 90% of magnitudes",
    "lopsidedness": "asymmetry of the magnitudes",
    "tail_weight": "weight of the tails",
    "precision_shift": "errors that follow the variations",
    "period_evidence": "evidence for a period",
}


def shape_features(curve: LightCurve, properties: Mapping[str, Any]) -> dict[str, float]:
    """One finite number for each key of `MEANINGS`."""
    if len(curve.gaps) + 1 < MIN_TIMES:
        raise UserError(f"Classifying needs at least {MIN_TIMES} distinct times; choose a longer curve.")
    few = thinned(curve)
    periodic = np.arcsinh(max(best_period(few).evidence, 0) / 5)
    # One artefact would sway nearly every feature, so the worst epoch speaks through `lone_spike` alone.
    z = np.divide(*RedNoise.fit(few).residuals(curve))
    curve = curve.select(np.arange(len(curve)) != np.abs(z).argmax())
    features = {"lone_spike": np.arcsinh(-z.min()), "period_evidence": periodic}
    features |= _about_trend(curve) | _of_magnitudes(curve)
    return {name: float(features[name]) for name in MEANINGS}


def _about_trend(curve: LightCurve) -> dict[str, float]:
    few = thinned(curve)
    red = RedNoise.fit(few)
    residual, scatter = red.residuals(curve)
    z, sizes, trend = residual / scatter, np.sort(residual), curve.mag - residual
    brightest = np.sort(z)[:2]
    return {
        "red_evidence": np.arcsinh(30 * (red.log_evidence - red.log_evidence_white) / len(few)),
        "red_timescale": red.log_tau,
        "slow_change": red.log_change(1000),
        "fast_change": red.log_change(10),
        "trend_share": np.std(trend) / _scatter(curve.mag),
        "trend_tails": _log_kurtosis(trend),
        "faint_scatter": np.mean(_standard(np.abs(residual)) * _standard(trend)),
        "error_inflation": red.log_inflation,
        "trend_chi2": np.log10(np.mean(residual**2 / noise_variance(curve)) + 0.1),
        "residual_memory": np.mean(np.tanh(z[1:]) * np.tanh(z[:-1])),
        "outburst": np.arcsinh(-brightest[0]),
        "repeat_outburst": np.arcsinh(-brightest[1]),
        "outburst_size": _log_size(-sizes[1]),
        "dip_size": _log_size(sizes[-1]),
        "residual_skew": np.arcsinh(np.mean(_standard(residual) ** 3)),
    }


def _of_magnitudes(curve: LightCurve) -> dict[str, float]:
    mag, noise = curve.mag - np.median(curve.mag), noise_variance(curve)
    bright, faint = np.percentile(mag, [5, 95])
    weighted = np.average(mag, weights=1 / (noise + np.median(noise)))
    return {
        "peak_height": _log_size(-mag.min()),
        "spread": np.arcsinh(faint - bright),
        "lopsidedness": (faint + bright) / (faint - bright + SMALLEST / 10),
        "tail_weight": _log_kurtosis(mag),
        "precision_shift": (weighted - mag.mean()) / _scatter(mag),
    }


def _log_size(mag: float) -> float:
    return np.log10(max(mag, 0) + SMALLEST)


def _scatter(mag: Array) -> float:
    return max(float(mag.std()), 1e-6)


def _standard(mag: Array) -> Array:
    return (mag - mag.mean()) / _scatter(mag)


def _log_kurtosis(mag: Array) -> float:
    return np.log(np.maximum(np.mean(_standard(mag) ** 4), 1))


FEATURES = FeatureGroup("shape", 3, shape_features, columns=tuple(MEANINGS))
