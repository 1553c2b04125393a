"""What a set of epochs can tell apart, which sets how few OU terms may stand in for many."""

from typing import NamedTuple

import numpy as np

from qsoexplore.lightcurve import Array

# The error allowed in ln L at each probe frequency. On real curves the largest error comes out near this.
TOLERANCE = 0.003
_PROBE_SPACING = 1.3  # in ln ω


class Resolution(NamedTuple):
    """The quadrature variable u = ln((ω + slow)/(ω + fast)), and L frequencies where its error is checked.

    Rates far below `slow` all act as one random walk and rates far above `fast` as white noise,
    so u is nearly constant there and no terms are spent on them.
    """

    slow: float
    fast: float
    frequencies: Array  # (L,)
    poles: np.ndarray  # (L,) complex: u at which the PSD at each frequency is singular
    allowances: Array  # (L,) relative error allowed in the PSD, over the poles' residues
    floor: float  # 2π times a low estimate of the PSD of the measurement noise


def resolution(time: Array, err: Array, tolerance: float = TOLERANCE) -> Resolution:
    """The resolution of sorted times (days) whose smallest errors are among `err` (mag)."""
    gaps = np.sort(np.diff(time))
    gaps = gaps[gaps > 0] if gaps.any() else np.ones(1)
    slow, fast = 1 / gaps.sum(), 3 / gaps[0]
    frequencies = np.geomspace(slow, fast, 2 + int(np.log(fast / slow) / _PROBE_SPACING))
    # ln L feels an error at a frequency in proportion to the number of such cycles that were observed.
    cycles = 1 + np.minimum(1, np.outer(frequencies, gaps) / np.pi).sum(axis=1)
    sensitivity = np.sqrt(30 * cycles) + 0.1 * cycles
    residues = (fast - slow) / (frequencies * np.hypot(frequencies, fast))
    poles = np.log((1j * frequencies + slow) / (1j * frequencies + fast))
    floor = float(err.min() ** 2 * gaps[len(gaps) // 10])
    return Resolution(slow, fast, frequencies, poles, tolerance / sensitivity / residues, floor)
