"""One light curve, made ready for many processes."""

from typing import NamedTuple

import numpy as np

from qsoexplore.gp import compiling, kalman
from qsoexplore.gp.quadrature import compress
from qsoexplore.gp.resolution import TOLERANCE, resolution
from qsoexplore.gp.terms import Terms
from qsoexplore.lightcurve import Array, LightCurve

# Once it has freed a block this large, glibc stops handing each batch's work arrays back to the
# system, which would cost a sixth of a fit in page faults.
np.empty(2**21)


class Normal(NamedTuple):
    """Means and variances, each (n processes, N times), in mag and mag²."""

    mean: Array
    variance: Array


class Solver:
    """Likelihood, prediction and residuals of a curve, with its mean magnitude integrated out.

    `tolerance` is about the largest error in ln L, within 30 of its peak.
    """

    def __init__(self, curve: LightCurve, tolerance: float = TOLERANCE) -> None:
        compiling.announce()
        self._curve = curve
        self._noise = np.clip(curve.err**2, *kalman.NOISE_RANGE)
        self._centre = float(np.average(curve.mag, weights=1 / self._noise))
        self._data = curve.mag - self._centre
        self._gaps = _gaps(curve.time)
        self._resolution = resolution(curve.time, curve.err, tolerance)

    def log_likelihood(self, terms: Terms) -> Array:
        """ln L of each process: (n,)."""
        blocks = compress(terms, self._resolution)
        return kalman.log_likelihood(self._gaps, self._data, self._noise, terms.white, *blocks)

    def predict(self, terms: Terms, times: Array) -> Normal:
        """The noiseless magnitude at `times` (MJD, any order) given the curve."""
        # A wanted time is an epoch whose error is so large that it tells nothing.
        time = np.concatenate([times, self._curve.time])
        data = np.concatenate([np.zeros(len(times)), self._data])
        noise = np.concatenate([np.full(len(times), kalman.NOISE_RANGE[1]), self._noise])
        order = np.argsort(time, kind="stable")
        wanted = np.argsort(order)[: len(times)]
        mean, variance = self._smooth(terms, time[order], data[order], noise[order], (wanted, slice(0, 2)))
        return Normal(mean + self._centre, np.maximum(variance, 0))

    def leave_one_out(self, terms: Terms) -> Normal:
        """Each epoch's magnitude less its prediction from all the others, and that residual's variance."""
        return self._smooth(terms, self._curve.time, self._data, self._noise, (slice(None), slice(2, 4)))

    def _smooth(self, terms: Terms, time: Array, data: Array, noise: Array, part: tuple) -> Normal:
        gaps = _gaps(time)
        found: dict[int, Array] = {}
        blocks = compress(terms, resolution(time, self._curve.err))
        for members, *block in zip(*blocks, strict=True):
            smoothed = kalman.smooth(gaps, data, noise, terms.white[members], *block)[part]
            found.update(zip(members, smoothed.T, strict=True))
        return Normal(*np.stack([found[index] for index in range(len(terms.drive))], axis=1))


def _gaps(time: Array) -> Array:
    return np.diff(time, prepend=time[0])
