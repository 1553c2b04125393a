"""A finite Newton solver for the objective of scikit-learn's LinearSVC, for a few features.

It minimises ½|w|² + C·Σ weight·max(0, 1 − w·z)², where z is an object's features and a 1, negated for a
quasar. The loss is one quadratic while the same objects lie inside the margin, so a step solves that
quadratic exactly, and only objects that cross the margin change its sums.
"""

import numba
import numpy as np

from qsoexplore.lightcurve import Array
from qsoexplore.selection.labels import Mask

_MAX_STEPS = 200


def solve(features: Array, quasar: Mask, weight: Array, penalties: Array) -> Array:
    """The plane for each C in `penalties`, each started from the last: (len(penalties), k + 1).

    `features` is (n, k) and is standardised before fitting. A row of the result is the coefficients, in the
    features' own units, then the offset; quasars are on the negative side.
    """
    columns = np.ascontiguousarray(features.T)
    centre, scale = columns.mean(axis=1), columns.std(axis=1)
    scale[scale <= 1e-12 * np.abs(centre)] = 1.0  # a constant feature
    signed = np.vstack([(columns - centre[:, None]) / scale[:, None], np.ones(len(quasar))])
    planes = _path(signed * np.where(quasar, -1.0, 1.0), weight, penalties)
    planes[:, :-1] /= scale
    planes[:, -1] -= planes[:, :-1] @ centre
    return planes


@numba.njit(cache=True, nogil=True)
def _path(signed: Array, weight: Array, penalties: Array) -> Array:
    size, count = signed.shape
    planes = np.empty((len(penalties), size))
    inside = np.zeros(count, np.bool_)
    margin = np.empty(count)
    sums = np.zeros((size + 1, size + 1))
    plane, trial = np.zeros(size), np.zeros(size)
    _move(signed, weight, plane, margin, inside, sums)
    for index, penalty in enumerate(penalties):
        for _ in range(_MAX_STEPS):
            before = _objective(plane, penalty, sums)
            target = _minimum(penalty, sums)
            step = 1.0
            while True:
                for j in range(size):
                    trial[j] = plane[j] + step * (target[j] - plane[j])
                crossed = _move(signed, weight, trial, margin, inside, sums)
                exact = step == 1.0 and crossed == 0
                if exact or step < 1e-9 or _objective(trial, penalty, sums) < before:
                    break
                step /= 2
            plane, trial = trial, plane
            if exact or step < 1e-9:
                break
        for j in range(size):
            planes[index, j] = plane[j]
    return planes


@numba.njit(cache=True, fastmath=True)
def _move(signed: Array, weight: Array, plane: Array, margin: Array, inside: Mask, sums: Array) -> int:
    """Update `inside`, and `sums` = Σ weight·(z, 1)(z, 1)ᵀ over it (lower half); count the crossings."""
    size, count = signed.shape
    for i in range(count):
        margin[i] = 0.0
    for j in range(size):
        for i in range(count):
            margin[i] += plane[j] * signed[j, i]
    crossed = 0
    for i in range(count):
        if (margin[i] < 1.0) != inside[i]:
            crossed += 1
            inside[i] = not inside[i]
            change = weight[i] if inside[i] else -weight[i]
            sums[size, size] += change
            for j in range(size):
                sums[size, j] += change * signed[j, i]
                for k in range(j + 1):
                    sums[j, k] += change * signed[j, i] * signed[k, i]
    return crossed


@numba.njit(cache=True)
def _objective(plane: Array, penalty: float, sums: Array) -> float:
    size = len(plane)
    norm, loss = 0.0, sums[size, size]
    for j in range(size):
        norm += plane[j] ** 2
        loss += plane[j] * (plane[j] * sums[j, j] - 2 * sums[size, j])
        for k in range(j):
            loss += 2 * plane[j] * plane[k] * sums[j, k]
    return norm / 2 + penalty * loss


@numba.njit(cache=True)
def _minimum(penalty: float, sums: Array) -> Array:
    """The quadratic's minimum by Cholesky, written out because numba's would import scipy's LAPACK."""
    size = len(sums) - 1
    lower = sums.copy()
    for j in range(size):
        lower[j, j] += 0.5 / penalty
        for i in range(j, size + 1):  # the last row is the right-hand side, substituted forwards
            for k in range(j):
                lower[i, j] -= lower[i, k] * lower[j, k]
            lower[i, j] = np.sqrt(lower[j, j]) if i == j else lower[i, j] / lower[j, j]
    plane = np.empty(size)
    for j in range(size - 1, -1, -1):
        for k in range(j + 1, size):
            lower[size, j] -= lower[k, j] * plane[k]
        plane[j] = lower[size, j] / lower[j, j]
    return plane
