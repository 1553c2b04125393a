"""What the data alone say about a curve's PSD and covariance, to draw beside a fit."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from qsoexplore.lightcurve import Array, LightCurve

if TYPE_CHECKING:
    from pandas import DataFrame

_MOST_EPOCHS_PAIRED = 600
_FEWEST_PAIRS = 5


def table(columns: dict[str, Any], index: list[str] | None = None) -> "DataFrame":
    """A DataFrame. pandas is imported here, so that a fit that makes no table does not wait for it."""
    from pandas import DataFrame

    return DataFrame(columns, index=index)


def noise_level(curve: LightCurve) -> float:
    """The PSD of the measurement errors in mag² day: ⟨err²⟩·(mean gap)/2π."""
    return float(np.mean(curve.err**2) * curve.baseline / (len(curve) - 1) / (2 * np.pi))


def frequency_range(curve: LightCurve) -> tuple[float, float]:
    """The rates that the data constrain, in rad/day: from one cycle a baseline to two median gaps a cycle."""
    return 2 * np.pi / curve.baseline, float(np.pi / np.median(curve.gaps))


def binned_covariance(
    curve: LightCurve, covariance: Callable[[Array], Array] | None = None, bins: int = 14
) -> "DataFrame":
    """Mean products of the magnitudes about their mean, in log bins of lag: lag, covariance, error, pairs.

    Taking out the curve's own mean biases these low when the process is slow. Given a model's
    `covariance(lags)`, the column `expected` is what the same estimate would be under that model.
    `error` treats the pairs as independent, so it is a lower limit. Long curves are thinned at random.
    """
    if len(curve) > _MOST_EPOCHS_PAIRED:
        curve = curve.select(np.random.default_rng(0).choice(len(curve), _MOST_EPOCHS_PAIRED, replace=False))
    lags = curve.time[:, None] - curve.time
    pairs = lags > 0
    edges = np.geomspace(lags[pairs].min(), lags.max(), bins + 1)
    members = np.searchsorted(edges[1:-1], lags[pairs])
    counts = np.bincount(members)
    kept = counts >= min(_FEWEST_PAIRS, counts.max())

    def binned(values: Array) -> Array:
        return np.bincount(members, values[pairs])[kept] / counts[kept]

    deviations = curve.mag - curve.mag.mean()
    products = np.outer(deviations, deviations)
    error = np.sqrt(np.maximum(binned(products**2) - binned(products) ** 2, 0) / counts[kept])
    columns = {"lag": binned(lags), "covariance": binned(products), "error": error, "pairs": counts[kept]}
    if covariance is not None:
        grid = np.r_[0, np.geomspace(edges[0], edges[-1], 400)]
        matrix = np.interp(np.abs(lags), grid, covariance(grid)) + np.diag(curve.err**2)
        means = matrix.mean(axis=0)
        columns["expected"] = binned(matrix - means - means[:, None] + means.mean())
    return table(columns)
