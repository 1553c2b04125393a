"""How alike objects' cadences are (Takata et al. §3.2)."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from qsoexplore.lightcurve import Array

LOG_LAG_EDGES = np.linspace(-1, 4, 101)  # log days


def lag_counts(time: Array) -> Array:
    """How many pairs of the sorted `time` are separated by a lag in each bin: (100,)."""
    return np.diff(np.searchsorted(time, time + 10 ** LOG_LAG_EDGES[:, None]).sum(axis=1)).astype(float)


def compare_cadences(times: Iterable[tuple[str, Array]]) -> tuple[pd.Series, pd.Series]:
    """The stacked histogram's share in each bin, by log lag, and each object's Bhattacharyya coefficient
    against it: 1 for the same cadence, 0 for no lag in common. Objects without a lag in range are left out.
    """
    found = {name: counts for name, time in times if (counts := lag_counts(time)).any()}
    counts = np.reshape(list(found.values()), (-1, len(LOG_LAG_EDGES) - 1))
    stacked = counts.sum(axis=0) / max(counts.sum(), 1)
    overlap = np.sqrt(counts / counts.sum(axis=1, keepdims=True)) @ np.sqrt(stacked)
    centres = pd.Index((LOG_LAG_EDGES[1:] + LOG_LAG_EDGES[:-1]) / 2, name="log_lag")
    return pd.Series(stacked, centres, name="share"), pd.Series(overlap, list(found), name="bhattacharyya")
