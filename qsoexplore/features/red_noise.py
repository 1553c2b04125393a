"""A damped random walk that bad epochs and underestimated errors cannot mislead.

An epoch's noise is its quoted error times a free factor; a few epochs are instead outliers, a magnitude or
so off. The filter merges the two cases after each epoch, and the posterior is summed on a fixed grid, so
there is no sampler and no seed.
"""

from dataclasses import dataclass

import numpy as np

from qsoexplore.gp.lanes import WIDTH, Lanes, compiled, exp, fill, inlined, load, log, sqrt, store
from qsoexplore.lightcurve import Array, LightCurve

LOG_TAU = np.linspace(1, 4, 5)  # days
LOG_SIGMA = np.linspace(-2.4, 0.4, 15)  # mag; with σ = 0 these fill the SIMD lanes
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
        grid = _grid(*_arrays(curve), 10**LOG_TAU, 100**LOG_INFLATION, np.append(0, 100**LOG_SIGMA))
        white, red = grid[0, :, 0], grid[:, :, 1:]
        weight = np.exp(red - red.max())
        axes = np.meshgrid(LOG_TAU, LOG_INFLATION, LOG_SIGMA, indexing="ij")
        log_tau, log_inflation, log_sigma = (float(np.vdot(axis, weight) / weight.sum()) for axis in axes)
        return cls(log_tau, log_sigma, log_inflation, _log_mean(red), _log_mean(white))

    def log_change(self, lag: float) -> float:
        """log of the root-mean-square change over `lag` days, in mag."""
        return self.log_sigma + np.log10(-2 * np.expm1(-lag / 10**self.log_tau)) / 2

    def residuals(self, curve: LightCurve) -> tuple[Array, Array]:
        """Each epoch's magnitude less the trend through the others, and the scatter expected of it (mag)."""
        gaps, mag, noise = _arrays(curve)
        decay, variance = np.exp(-gaps / 10**self.log_tau), 100**self.log_sigma
        noise = noise * 100**self.log_inflation
        past = _predict(decay, mag, noise, variance)
        future = _predict(np.roll(decay[::-1], 1), mag[::-1].copy(), noise[::-1].copy(), variance)[:, ::-1]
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


@inlined
def _observe(mean: Lanes, spread: Lanes, mag: float, noise: float) -> tuple[Lanes, Lanes, Lanes]:
    """The walk's mean and variance once an epoch is seen, and that epoch's ln L + ½ ln 2π."""
    miss = mag - mean
    square = miss * miss
    narrow, wide = 1.0 / (spread + noise), 1.0 / (9.0 * (spread + noise) + OUTLIER_SIZE**2)
    # The two densities, without the factor exp(-square * wide / 2) that they share.
    good = (1 - OUTLIER_SHARE) * sqrt(narrow) * exp(0.5 * square * (wide - narrow))
    both = good + OUTLIER_SHARE * sqrt(wide)
    trust, extra_gain = good / both, spread * (narrow - wide)
    gain = spread * wide + trust * extra_gain
    doubt = trust * (1.0 - trust) * extra_gain * extra_gain * square
    return mean + gain * miss, spread * (1.0 - gain) + doubt, log(both) - 0.5 * square * wide


@inlined
def _advance(mean: Lanes, spread: Lanes, decay: float, variance: Lanes) -> tuple[Lanes, Lanes]:
    return mean * decay, spread * decay**2 + variance * (1 - decay**2)


@compiled
def _grid(gaps: Array, mag: Array, noise: Array, taus: Array, factors: Array, variances: Array) -> Array:
    """ln L: (taus, factors, variances)."""
    result = np.empty((len(taus), len(factors), len(variances)))
    for i in range(len(taus)):
        decay = np.exp(-gaps / taus[i])
        for j in range(len(factors)):
            for block in range(len(variances) // WIDTH):
                variance = load(variances, block)
                mean, spread, total = fill(0.0), variance, fill(-0.5 * np.log(2 * np.pi) * len(mag))
                for epoch in range(len(mag)):
                    mean, spread = _advance(mean, spread, decay[epoch], variance)
                    mean, spread, term = _observe(mean, spread, mag[epoch], noise[epoch] * factors[j])
                    total += term
                store(result[i, j], block, total)
    return result


@compiled
def _predict(decay: Array, mag: Array, noise: Array, variance: float) -> Array:
    """The walk's mean and variance at each epoch, given the earlier ones: (2, N)."""
    result, lanes = np.empty((2, len(mag))), np.empty((2, WIDTH))
    mean, spread = fill(0.0), fill(variance)
    for epoch in range(len(mag)):
        mean, spread = _advance(mean, spread, decay[epoch], fill(variance))
        store(lanes, 0, mean)
        store(lanes, 1, spread)
        result[0, epoch], result[1, epoch] = lanes[0, 0], lanes[1, 0]
        mean, spread, _ = _observe(mean, spread, mag[epoch], noise[epoch])
    return result
