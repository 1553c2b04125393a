"""Takata et al.'s groups in (α, log ω_c, log P_c), and smoothed densities for drawing them.

The paper describes its groups in words and a figure. The boundaries here are ours.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from qsoexplore.lightcurve import Array
from qsoexplore.selection.hyperplane import INF3CR

GROUPS = {
    "Group1": "Slow and strong variability: most quasars",
    "Group2": "Faster than the cadence, like white noise: most stars",
    "Group3": "Beside Group2 at lower α: stars",
    "Ext1": "The bridge between Group1 and Group2",
    "Ext2": "The extension to low α at slower rates: mostly stars",
}
MIN_MEMBERS = 10
MIN_SHARE = 0.002

_SLOW, _FAST = -1.5, -0.4  # log ω_c
_BELOW_WHITE_NOISE, _BELOW_BRIDGE = -1.3, -0.9  # α; white noise itself is fitted with α near −1


def assign_groups(fits: pd.DataFrame) -> pd.Series:
    """Each object's group, as a categorical whose categories are the groups that the survey contains.

    It is missing for a failed fit and in a region with too few objects to call a group.
    """
    alpha, rate = fits["alpha"], fits["log_omega_c"]
    regions = {
        "Group3": (alpha < _BELOW_WHITE_NOISE) & (rate >= _FAST),
        "Ext2": (alpha < _BELOW_BRIDGE) & (rate < _FAST),
        "Group2": rate >= _FAST,
        "Ext1": rate >= _SLOW,
        "Group1": rate < _SLOW,
    }
    group = pd.Series(np.select(list(regions.values()), list(regions), ""), fits.index, name="group")
    enough = max(MIN_MEMBERS, MIN_SHARE * rate.count())
    present = [name for name in GROUPS if (group == name).sum() >= enough]
    return group.where(group.isin(present)).astype(pd.CategoricalDtype(present))


@dataclass(frozen=True)
class Density:
    """The share of objects in each cell, `values[i, j, ...]`, of a grid with cell centres `axes`."""

    axes: tuple[Array, ...]
    values: Array

    def level(self, share: float) -> float:
        """The value whose contour encloses that share of the objects."""
        descending = np.sort(self.values, axis=None)[::-1]
        return float(descending[np.searchsorted(descending.cumsum(), share * descending.sum())])

    def points(self) -> tuple[Array, ...]:
        """Each coordinate of every cell and then its value, flattened as plotly's Isosurface takes them."""
        return tuple(grid.ravel() for grid in (*np.meshgrid(*self.axes, indexing="ij"), self.values))


def density(fits: pd.DataFrame, parameters: tuple[str, ...] = INF3CR, cells: int = 24) -> Density | None:
    """A Gaussian kernel estimate on `cells` cells a side, or None for fewer than MIN_MEMBERS fits."""
    points = fits[list(parameters)].dropna().to_numpy(float)
    if len(points) < MIN_MEMBERS:
        return None
    low, lower, upper, high = np.percentile(points, [0.5, 16, 84, 99.5], axis=0)
    scott = (upper - lower) / 2 * len(points) ** (-1 / (len(parameters) + 4))
    width = np.maximum(scott, np.maximum(0.6 * (high - low) / cells, 1e-3))
    # The margin lets every surface close inside the grid.
    edges = np.linspace(low - 3 * width, high + 3 * width, cells + 1).T
    values = np.histogramdd(points, list(edges))[0] / len(points)
    axes = (edges[:, 1:] + edges[:, :-1]) / 2
    for axis, spread in zip(axes, width, strict=True):
        kernel = np.exp(-0.5 * ((axis[:, None] - axis) / spread) ** 2)
        values = np.tensordot(values, kernel / kernel.sum(axis=1, keepdims=True), (0, 0))
    return Density(tuple(axes), values)
