"""A damped random walk that bad epochs and underestimated errors cannot mislead.

An epoch's noise is its quoted error times a free factor; a few epochs are instead outliers, a magnitude or
so off. The filter merges the two cases after each epoch, and the posterior is summed on a fixed grid, so
there is no sampler and no seed.
"""

from dataclasses import dataclass

import numpy as np

from qsoexplore.gp.lanes import compiled
from qsoexplore.lightcurve import Array, LightCurve

LOG_TAU = np.linspace(1, 4, 5)  # days
LOG_SIGMA = np.linspace(-2.2, 0.4, 14)  # mag
LOG_INFLATION = np.linspace(-0.2, 2.2, 21)
ERROR_FLOOR = 0.005  # mag
OUTLIER_SHARE = 0.03
OUTLIER_SIZE = 1.0  # mag, added in quadrature to three times the usual scatter
MAX_EPOCHS = 400


@dataclass(frozen=True)
class RedNoise:
    """Posterior means of the logs of τ (days), σ (mag) and the factor on the errors, and two evidences.

    `log_evidence` is this model's, and `log_evidence_white` that of the same noise about a constant.
    """

    log_tau: float
    log_sigma: float
    log_inflation: float
    log_evidence: float
    log_evidence_white: float

    @classmethod
    def fit(cls, curve: LightCurve) -> "RedNoise":
        """It takes time in proportion to the epochs: pass a long curve through `thinned`."""
        gaps, mag, noise = _arrays(curve)
        red = _grid(gaps, mag, noise, 10**LOG_TAU, 100**LOG_SIGMA, 100**LOG_INFLATION)
        white = _grid(gaps, mag, noise, np.ones(1), np.zeros(1), 100**LOG_INFLATION)
        weight = np.exp(red - red.max())
        axes = np.meshgrid(LOG_TAU, LOG_SIGMA, LOG_INFLATION, indexing="ij")
        means = [float(np.average(axis, weights=weight)) for axis in axes]
        return cls(means[0], means[1], means[2], _log_mean(red), _log_mean(white))

    def log_change(self, lag: float) -> float:
        """log of the root-mean-square change over `lag` days, in mag."""
        return self.log_sigma + np.log10(-2 * np.expm1(-lag / 10**self.log_tau)) / 2

    def residuals(self, curve: LightCurve) -> tuple[Array, Array]:
        """Each epoch's magnitude less the trend through the others, and the scatter expected of it (mag)."""
        gaps, mag, noise = _arrays(curve)
        decay, variance = np.exp(-gaps / 10**self.log_tau), 100**self.log_sigma
        noise = noise * 100**self.log_inflation
        past, future = np.empty((2, 2, len(curve)))
        _filter(decay, mag, noise, variance, past)
        _filter(np.roll(decay[::-1], 1), mag[::-1].copy(), noise[::-1].copy(), variance, future)
        future = future[:, ::-1]
        # Both predictions hold the stationary prior, which must count once.
        precision = np.maximum(1 / past[1] + 1 / future[1] - 1 / variance, 1 / variance)
        trend = (past[0] / past[1] + future[0] / future[1]) / precision
        return mag - trend, np.sqrt(1 / precision + noise)


def thinned(curve: LightCurve) -> LightCurve:
    """At most `MAX_EPOCHS` epochs, drawn at random so that short gaps survive and no alias is added."""
    if len(curve) <= MAX_EPOCHS:
        return curve
    return curve.select(np.random.default_rng(0).choice(len(curve), MAX_EPOCHS, replace=False))


def noise_variance(curve: LightCurve) -> Array:
    """The squared errors (mag²), with a floor for the systematics that quoted errors leave out."""
    return np.minimum(curve.err, 100) ** 2 + ERROR_FLOOR**2


def _arrays(curve: LightCurve) -> tuple[Array, Array, Array]:
    return np.diff(curve.time, prepend=curve.time[0]), curve.mag - np.median(curve.mag), noise_variance(curve)


def _log_mean(logs: Array) -> float:
    return float(logs.max() + np.log(np.exp(logs - logs.max()).mean()))


@compiled
def _filter(decay: Array, mag: Array, noise: Array, variance: float, predicted: Array) -> float:
    """ln L. Fills `predicted` (2, N) with each epoch's mean and variance given the earlier ones."""
    mean, spread, total = 0.0, variance, -0.5 * np.log(2 * np.pi) * len(mag)
    for i in range(len(mag)):
        mean *= decay[i]
        spread = decay[i] ** 2 * (spread - variance) + variance
        predicted[0, i], predicted[1, i] = mean, spread
        miss = mag[i] - mean
        narrow = 1 / (spread + noise[i])
        wide = narrow / (9 + OUTLIER_SIZE**2 * narrow)
        # The two densities, without the factor exp(-miss² wide / 2) that they share.
        good = (1 - OUTLIER_SHARE) * np.sqrt(narrow) * np.exp(-0.5 * miss**2 * (narrow - wide))
        both = good + OUTLIER_SHARE * np.sqrt(wide)
        total += np.log(both) - 0.5 * miss**2 * wide
        trust = good / both
        gain = spread * (trust * narrow + (1 - trust) * wide)
        mean += gain * miss
        spread = spread * (1 - gain) + trust * (1 - trust) * (spread * (narrow - wide) * miss) ** 2
    return total


@compiled
def _grid(gaps: Array, mag: Array, noise: Array, taus: Array, variances: Array, factors: Array) -> Array:
    result, unused = np.empty((len(taus), len(variances), len(factors))), np.empty((2, len(mag)))
    for i in range(len(taus)):
        decay = np.exp(-gaps / taus[i])
        for k in range(len(factors)):
            inflated = noise * factors[k]
            for j in range(len(variances)):
                result[i, j, k] = _filter(decay, mag, inflated, variances[j], unused)
    return result
