"""A batch of Gaussian processes, each a sum of Ornstein-Uhlenbeck (OU) terms."""

from typing import NamedTuple

import numpy as np

from qsoexplore.gp.lanes import WIDTH, Lanes, compiled, exp, fill, gather, inlined, load, maximum, store
from qsoexplore.lightcurve import Array


class Terms(NamedTuple):
    """n processes of K terms. A term of rate ω and drive ζ² has covariance ζ²/(2ω)·exp(−ω|Δt|).

    ln_rates: (K, n), natural log of ω in radians a day.
    ln_weights: (K, n), natural log of each term's share of the drive, up to a constant.
    drive: (n,), the sum of ζ² over the terms, in mag² a day.
    white: (n,), variance added to each epoch's squared error, in mag².
    """

    ln_rates: Array
    ln_weights: Array
    drive: Array
    white: Array

    def components(self) -> tuple[Array, Array]:
        """Each term's rate and drive, both (n, K)."""
        weights = np.exp(self.ln_weights - self.ln_weights.max(axis=0))
        return np.exp(self.ln_rates).T, (weights * (self.drive / weights.sum(axis=0))).T

    def swing(self, lag: float) -> Array:
        """Σ ζ²/(ω + 1/lag), a cheap likeness of the squared structure function at `lag` days: (n,)."""
        return self.drive * _mean_memory(self.ln_rates, self.ln_weights, 1 / lag, False)

    def mean_square_time(self) -> Array:
        """The mean of 1/ω² over the terms, weighted by their drive, in days²: (n,)."""
        return _mean_memory(self.ln_rates, self.ln_weights, 0.0, True)


@inlined
def unpack(ln_rates: Array, ln_weights: Array, first: int, rates: Array, weights: Array) -> Lanes:
    """Put the terms of WIDTH processes, from `first` on, into (K, WIDTH) arrays; return the weights' sum."""
    gather(ln_rates, first, rates)
    gather(ln_weights, first, weights)
    top, total = load(weights, 0), fill(0.0)
    for k in range(len(ln_rates)):
        top = maximum(top, load(weights, k))
    for k in range(len(ln_rates)):
        weight = exp(load(weights, k) - top)
        total += weight
        store(weights, k, weight)
        store(rates, k, exp(load(rates, k)))
    return total


@compiled
def _mean_memory(ln_rates: Array, ln_weights: Array, pivot: float, squared: bool) -> Array:
    size, count = ln_rates.shape
    rates, weights, result = np.empty((size, WIDTH)), np.empty((size, WIDTH)), np.empty(count + WIDTH)
    for first in range(0, count, WIDTH):
        total, memory = unpack(ln_rates, ln_weights, first, rates, weights), fill(0.0)
        for k in range(size):
            rate = load(rates, k) + pivot
            memory += load(weights, k) / (rate * rate if squared else rate)
        store(result, first // WIDTH, memory / total)
    return result[:count]
