"""Exact draws from a sum of OU terms."""

import math

import numpy as np

from qsoexplore.gp.lanes import compiled
from qsoexplore.lightcurve import Array


def simulate(time: Array, rates: Array, drives: Array, count: int, rng: np.random.Generator) -> Array:
    """`count` zero-mean curves at `time` (days, any order), from (K,) rates and drives: (count, N) in mag."""
    order = np.argsort(time, kind="stable")
    gaps = np.diff(time[order], prepend=-np.inf)
    ordered = np.zeros((len(time), count))
    for rate, drive in zip(rates, drives, strict=True):
        _add_term(gaps, rate, drive / (2 * rate), rng.standard_normal(ordered.shape), ordered)
    return ordered[np.argsort(order)].T


@compiled
def _add_term(gaps: Array, rate: float, variance: float, kicks: Array, total: Array) -> None:
    state = np.zeros(kicks.shape[1])
    for n in range(len(gaps)):
        decay, spread = math.exp(-rate * gaps[n]), math.sqrt(-variance * math.expm1(-2 * rate * gaps[n]))
        for i in range(len(state)):
            state[i] = decay * state[i] + spread * kicks[n, i]
            total[n, i] += state[i]
