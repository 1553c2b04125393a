"""How many independent draws a chain is worth."""

import numba
import numpy as np

from qsoexplore.lightcurve import Array


def effective_size(chain: Array) -> float:
    """The effective number of draws in one quantity's (steps, walkers) chain.

    Correlations are taken about the mean of all walkers, so one that is stuck or has its own mode
    lowers the result. They are summed up to the first pair of lags with a negative sum (Geyer's rule).
    """
    return chain.size / _integrated_time((chain - chain.mean()).ravel(), chain.shape[1])


def autocorrelation(chain: Array) -> Array:
    """The correlation at each lag in steps of a (steps, walkers) chain: (steps,)."""
    centred = (chain - chain.mean()).ravel()
    products = np.array([_product(centred, lag * chain.shape[1]) for lag in range(len(chain))])
    return products / (products[0] or np.nan)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _product(centred: Array, shift: int) -> float:
    total, later = 0.0, centred[shift:]
    for n in range(len(later)):
        total += centred[n] * later[n]
    return total


@numba.njit(cache=True, nogil=True)
def _integrated_time(centred: Array, walkers: int) -> float:
    variance, total = _product(centred, 0 * walkers), 0.0
    if variance == 0:
        return float(len(centred))
    for shift in range(0, len(centred), 2 * walkers):
        pair = _product(centred, shift) + _product(centred, shift + walkers)
        if pair < 0:
            break
        total += pair
    return max(2 * total / variance - 1, 1.0)
