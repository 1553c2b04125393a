"""What the other bands say about an epoch."""

from collections.abc import Sequence

import numpy as np

from qsoexplore.lightcurve import Array, LightCurve

SAME_VISIT = 0.02  # days
LEAST_JUMP = 0.4  # mag
SIGMAS = 4


def lone_jumps(curve: LightCurve, others: Sequence[LightCurve]) -> Array:
    """The size in mag of each jump from the median that the bands of the same visit mostly do not share.

    Real changes show in every band. It takes two other bands to outvote one.
    """
    echoes = np.full((len(others), len(curve)), np.nan)
    for echo, other in zip(echoes, others, strict=True):
        nearest = np.interp(curve.time, other.time, np.arange(len(other))).round().astype(int)
        together = np.abs(other.time[nearest] - curve.time) < SAME_VISIT
        echo[together] = other.mag[nearest[together]] - np.median(other.mag)
    checked = np.isfinite(echoes).sum(axis=0) >= 2
    if not checked.any():
        return np.empty(0)
    jump = (curve.mag - np.median(curve.mag))[checked]
    unshared = (jump - np.nanmedian(echoes[:, checked], axis=0)) * np.sign(jump)
    least = np.maximum(LEAST_JUMP, np.maximum(SIGMAS * curve.err[checked], np.abs(jump) / 2))
    return np.abs(jump[np.minimum(unshared, np.abs(jump)) > least])
