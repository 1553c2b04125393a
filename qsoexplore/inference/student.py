"""A mixture of multivariate Student's t distributions, fitted to weighted points.

Its tails are heavier than the posterior's, which keeps an independence sampler from sticking.
Points are (k, n), so that every inner loop runs along n and vectorises.
"""

import math
from typing import NamedTuple

import numba
import numpy as np

from qsoexplore.lightcurve import Array

_compiled = numba.njit(
    cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "arcp", "nsz"}
)

# ν + k, chosen so that the density, (1 + distance²/ν)⁻⁸, needs no exp or log.
_DEGREES = 16


class StudentMixture(NamedTuple):
    shares: Array  # (C,)
    centres: Array  # (C, k)
    scales: Array  # (C, k, k) lower Cholesky factors

    def draw(self, count: int, rng: np.random.Generator) -> Array:
        """Independent points: (k, count)."""
        k = self.centres.shape[1]
        stretch = np.sqrt((_DEGREES - k) / rng.chisquare(_DEGREES - k, count))
        return _place(*self, rng.random(count), rng.standard_normal((k, count)) * stretch)

    def log_density(self, points: Array) -> Array:
        return np.log(_densities(*self, points)[0].sum(axis=0))

    def refit(self, points: Array, weights: Array, rounds: int) -> "StudentMixture":
        """The mixture after `rounds` of expectation-maximisation; `weights` sum to 1."""
        mixture = StudentMixture(*(part.copy() for part in self))
        for _ in range(rounds):
            _update(*mixture, points, weights, *_densities(*mixture, points))
        return mixture

    def blend(self, other: "StudentMixture", share: float) -> "StudentMixture":
        """This mixture with `share` of its weight given to `other`."""
        parts = zip(
            self._replace(shares=self.shares * (1 - share)),
            other._replace(shares=other.shares * share),
            strict=True,
        )
        return StudentMixture(*map(np.concatenate, parts))


@_compiled
def _place(shares: Array, centres: Array, scales: Array, choices: Array, offsets: Array) -> Array:
    k, count = offsets.shape
    points = np.empty((k, count))
    for n in range(count):
        c, reached = 0, 0.0
        for earlier in range(len(shares) - 1):
            reached += shares[earlier]
            c += choices[n] >= reached
        for i in range(k):
            value = centres[c, i]
            for j in range(i + 1):
                value += scales[c, i, j] * offsets[j, n]
            points[i, n] = value
    return points


@_compiled
def _densities(shares: Array, centres: Array, scales: Array, points: Array) -> tuple[Array, Array]:
    """Each component's share of the density at each point, and 1/(1 + distance²/ν): (C, n) each."""
    k, count = points.shape
    nu = _DEGREES - k
    constant = math.exp(math.lgamma(_DEGREES / 2) - math.lgamma(nu / 2)) / (nu * math.pi) ** (k / 2)
    densities, closeness = np.empty((len(shares), count)), np.zeros((len(shares), count))
    whitened = np.empty((k, count))
    for c in range(len(shares)):
        height = shares[c] * constant
        for i in range(k):
            centre, inverse = centres[c, i], 1 / scales[c, i, i]
            height *= inverse
            for n in range(count):
                whitened[i, n] = (points[i, n] - centre) * inverse
            for j in range(i):
                slope = scales[c, i, j] * inverse
                for n in range(count):
                    whitened[i, n] -= slope * whitened[j, n]
            for n in range(count):
                closeness[c, n] += whitened[i, n] * whitened[i, n]
        for n in range(count):
            near = nu / (nu + closeness[c, n])
            fourth = near * near * (near * near)
            closeness[c, n], densities[c, n] = near, height * fourth * fourth
    return densities, closeness


@_compiled
def _update(
    shares: Array,
    centres: Array,
    scales: Array,
    points: Array,
    weights: Array,
    densities: Array,
    closeness: Array,
) -> None:
    """The maximisation step, in place. A component with few points keeps much of its old shape."""
    k, count = points.shape
    totals, pull, offsets, spread = np.zeros(count), np.empty(count), np.empty((k, count)), np.empty((k, k))
    one_point = 0.0  # the weight of one effective point
    for c in range(len(shares)):
        for n in range(count):
            totals[n] += densities[c, n]
    for n in range(count):
        one_point += weights[n] * weights[n]
        totals[n] = weights[n] / totals[n]
    for c in range(len(shares)):
        share, pulled = 0.0, 1e-300
        for n in range(count):
            share += densities[c, n] * totals[n]
            pull[n] = densities[c, n] * totals[n] * closeness[c, n] * (_DEGREES / (_DEGREES - k))
            pulled += pull[n]
        shares[c] = (share + one_point) / (1 + len(shares) * one_point)
        memory = k * one_point
        for i in range(k):
            centre = centres[c, i] * 1e-300
            for n in range(count):
                centre += pull[n] * points[i, n]
            centre = centres[c, i] = centre / pulled
            for n in range(count):
                offsets[i, n] = points[i, n] - centre
            for j in range(i + 1):
                new, old = 0.0, 0.0
                for n in range(count):
                    new += pull[n] * offsets[i, n] * offsets[j, n]
                for m in range(j + 1):
                    old += scales[c, i, m] * scales[c, j, m]
                spread[i, j] = (new + memory * old) / (share + memory)
        for i in range(k):  # Cholesky
            for j in range(i + 1):
                value = spread[i, j]
                for m in range(j):
                    value -= scales[c, i, m] * scales[c, j, m]
                scales[c, i, j] = math.sqrt(max(value, 1e-16)) if i == j else value / scales[c, j, j]
