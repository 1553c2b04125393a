"""Which features drove a verdict: sampled Shapley values, for any classifier."""

from collections.abc import Callable

import numpy as np

from qsoexplore.lightcurve import Array

ORDERS = 4  # for each reference; each is also walked backwards


def pushes(score: Callable[[Array], Array], values: Array, references: Array) -> Array:
    """Each feature's share of the score of each row of `values`, both (n, features).

    A reference row is turned into the object one feature at a time, in several orders, and each feature is
    credited with the change it made. A row sums to the object's score less the references' mean score.
    """
    count, size = values.shape
    rng = np.random.default_rng(0)
    turn = np.array([rng.permutation(size) for _ in range(ORDERS * len(references))])
    turn = np.concatenate([turn, size - 1 - turn])  # (walks, features): the step at which each changes
    start = references[np.arange(len(turn)) % len(references)]
    changed = turn[:, None, :] < np.arange(size + 1)[:, None]
    walks = np.where(changed, values[:, None, None, :], start[:, None, :])
    steps = np.diff(score(walks.reshape(-1, size)).reshape(count, len(turn), size + 1))
    return np.take_along_axis(steps, turn[None], axis=2).mean(axis=1)
