"""The posterior of a power-law structure function, SF = A·(Δt / 1 yr)^γ, integrated on a grid."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from qsoexplore.lightcurve import Array

YEAR = 365.25
LOG_AMPLITUDE_RANGE = (-3.0, 1.0)
QUANTILES = (0.16, 0.5, 0.84)
_NEGLIGIBLE = 9.0  # in ln of the density, below its peak
_MOST_ZOOMS = 8

Likelihood = Callable[[Array], Callable[[Array], Array]]
"""Takes G values of γ and returns a function from (G, M) values of log A to their ln L."""


@dataclass(frozen=True, eq=False)
class PowerLaw:
    """Cells of the posterior: `gammas` is (G,); `log_amplitudes` and `weights` are (G, M)."""

    gammas: Array
    log_amplitudes: Array
    weights: Array

    @property
    def gamma(self) -> Array:
        """The 16%, 50% and 84% points."""
        return _quantiles(self.gammas[None], self.weights.sum(axis=1)[None])

    @property
    def log_amplitude(self) -> Array:
        """The 16%, 50% and 84% points of log A, with A in mag."""
        return _quantiles(self.log_amplitudes, self.weights)

    def structure_function(self, lags: ArrayLike) -> Array:
        """The 16%, 50% and 84% points of SF in mag at each lag in days: (3, lags)."""
        tilts = np.log10(np.asarray(lags) / YEAR)[:, None, None] * self.gammas[:, None]
        return 10 ** np.transpose([_quantiles(self.log_amplitudes + tilt, self.weights) for tilt in tilts])

    def row(self, prefix: str = "") -> dict[str, float]:
        row: dict[str, float] = {}
        for name, points in {"log_sf_amplitude": self.log_amplitude, "sf_gamma": self.gamma}.items():
            low, median, high = points.tolist()
            row |= {prefix + name: median, f"{prefix}{name}_low": low, f"{prefix}{name}_high": high}
        return row


def integrate(likelihood: Likelihood, max_gamma: float) -> PowerLaw:
    """Zoom in on the posterior, under Schmidt et al.'s (2010) priors 1/A and 1/(1+γ²)."""
    span, cells = np.array([[0.0, max_gamma]]), 8
    for _ in range(_MOST_ZOOMS):
        gammas = _centres(span, cells)[0]
        log_amplitudes, log_mass = _rows(likelihood(gammas), cells)
        log_mass -= np.log1p(gammas**2)[:, None]
        weights = np.exp(log_mass - log_mass.max())
        closer = _zoom(span, np.log(weights.sum(axis=1) + 1e-300)[None])
        if cells > 8 and np.ptp(closer) > 0.4 * np.ptp(span):
            break
        span, cells = closer, 20
    return PowerLaw(gammas, log_amplitudes, weights / weights.sum())


def _rows(log_likelihood: Callable[[Array], Array], rows: int) -> tuple[Array, Array]:
    """For each γ, a grid of log A around its own peak, and the log of each cell's mass."""
    span = np.tile(LOG_AMPLITUDE_RANGE, (rows, 1))
    for _ in range(_MOST_ZOOMS):
        grid = _centres(span, 32)
        density = log_likelihood(grid)
        closer = _zoom(span, density)
        if np.all(np.ptp(closer, axis=1) > 0.4 * np.ptp(span, axis=1)):
            break
        span = closer
    return grid, density + np.log(grid[:, 1:2] - grid[:, :1])


def _centres(span: Array, cells: int) -> Array:
    return span[:, :1] + (span[:, 1:] - span[:, :1]) * (np.arange(cells) + 0.5) / cells


def _zoom(span: Array, log_density: Array) -> Array:
    """The part of each span that holds its row's mass, out to the first negligible cell on either side."""
    cells = log_density.shape[1]
    held = log_density > log_density.max(axis=1, keepdims=True) - _NEGLIGIBLE
    ends = np.column_stack([held.argmax(axis=1) - 0.5, cells + 0.5 - held[:, ::-1].argmax(axis=1)])
    return span[:, :1] + (span[:, 1:] - span[:, :1]) * np.clip(ends / cells, 0, 1)


def _quantiles(centres: Array, weights: Array) -> Array:
    """QUANTILES of rows of evenly spaced cells, each cell's weight spread over its width."""
    half = (centres[:, 1:2] - centres[:, :1]) / 2
    edges = np.concatenate([centres - half, centres + half], axis=None)
    steps = np.concatenate([weights / (2 * half), -weights / (2 * half)], axis=None)
    order = np.argsort(edges)
    cumulative = np.r_[0, np.cumsum(np.cumsum(steps[order])[:-1] * np.diff(edges[order]))]
    return np.interp(QUANTILES, cumulative / cumulative[-1], edges[order])
