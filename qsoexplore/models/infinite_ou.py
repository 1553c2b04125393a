"""Takata et al.'s (2018) infinite mixture of OU processes."""

from functools import cache

import numpy as np

from qsoexplore.lightcurve import Array
from qsoexplore.models.mixture import Mixture


class InfiniteOU(Mixture):
    """A continuum of OU processes from ω_L to ω_H, whose PSD falls as ω^(−α) between them.

    The integral over ln ω is done by Gauss-Legendre quadrature. The paper's closed forms are 0/0
    at α = 0, 1, 2 and at ω_L = ω_H, and lose their digits near those values.
    """

    name = "infinite-ou"
    title = "Infinite OU"

    def grid(self, epochs: int) -> tuple[Array, Array]:
        return _legendre(28 if epochs <= 200 else 36 if epochs <= 5000 else 48 if epochs <= 10**6 else 96)


@cache
def _legendre(size: int) -> tuple[Array, Array]:
    nodes, weights = np.polynomial.legendre.leggauss(size)
    return (nodes[:, None] + 1) / 2, np.log(weights)[:, None]


MODELS = [InfiniteOU()]
