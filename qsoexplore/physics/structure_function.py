"""Three views of a curve's structure function: a Gaussian-process fit, the paper's pairwise fit, and bins.

Each takes an observed curve, bins it by three days and works in the rest frame.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.linalg import lapack

from qsoexplore.errors import UserError
from qsoexplore.lightcurve import Array, LightCurve
from qsoexplore.physics.power_law import YEAR, PowerLaw, integrate
from qsoexplore.physics.variability import BIN_DAYS, bin_of, binned, rest_frame

MIN_EPOCHS = 5
MIN_PAIRS = 10
PAIR_LAGS = (10.0, 365.0)  # days
MOST_EPOCHS_FITTED, MOST_EPOCHS_PAIRED = 240, 2000  # longer curves are binned more coarsely
MAX_PAIRWISE_GAMMA = 3.0


def fit_power_law(observed: LightCurve, redshift: float = 0.0) -> PowerLaw:
    """The power law as a Gaussian process with its mean integrated out, for 0 < γ < 1. Its limits are honest.

    Such a process has the covariance −SF²/2 on any combination of epochs that cancels the mean.
    """
    days = _bin_days(observed, MOST_EPOCHS_FITTED)
    curve = rest_frame(binned(observed, days), redshift)
    if len(curve.gaps) + 1 < MIN_EPOCHS:
        raise UserError(f"A structure function takes at least {MIN_EPOCHS} epochs, {BIN_DAYS:g} days apart.")
    mean_squares = _between_bins(rest_frame(observed, redshift), bin_of(observed, days))
    scale = -0.5 / np.outer(curve.err, curve.err)
    # In units of the errors, turn the axes so that the first is the mean and the second the data.
    axes = np.column_stack([np.ones(len(curve)), curve.mag - curve.mag.mean()]) / curve.err[:, None]
    turn, factors, *_ = lapack.dgeqrf(axes)
    work = 8 * len(curve)  # LAPACK then works in blocks of 8, the quickest for matrices this small

    def tridiagonal(gamma: float) -> tuple[Array, Array]:
        kernel = (scale * mean_squares(gamma)).T
        for side, transpose in ("LT", "RN"):
            kernel = lapack.dormqr(side, transpose, turn, factors, kernel, work, overwrite_c=True)[0]
        return lapack.dsytrd(kernel[1:, 1:], lower=True, lwork=work)[1:3]  # keeps the data's axis in place

    def likelihood(gammas: Array) -> Callable[[Array], Array]:
        diagonals, neighbours = (np.transpose(part) for part in zip(*map(tridiagonal, gammas), strict=True))
        return lambda log_amplitudes: _tridiagonal_likelihood(
            diagonals[:, :, None], neighbours[:, :, None] ** 2, turn[1, 1] ** 2, 100.0**log_amplitudes
        )

    return integrate(likelihood, max_gamma=1.0)


def _between_bins(curve: LightCurve, member: np.ndarray) -> Callable[[float], Array]:
    """For any γ, the mean of (Δt / 1 yr)^2γ between each two bins, to second order in their widths.

    Averaging smooths a curve. Taking its bins for single epochs would make γ too steep on dense cadences.
    """
    weight = curve.err**-2 / np.bincount(member, curve.err**-2)[member]
    years = (curve.time - curve.time[0]) / YEAR
    centres = np.bincount(member, weight * years)
    variances = np.bincount(member, weight * (years - centres[member]) ** 2)
    distinct = np.maximum(1 - np.bincount(member, weight**2), 0)  # the share of a bin's pairs with two epochs
    widths = 12 * variances / np.maximum(distinct, 1e-9)  # squared, were the epochs spread evenly
    squares = (centres[:, None] - centres) ** 2 + np.eye(len(centres))
    log_squares, blur = np.log(squares), (variances[:, None] + variances) / squares

    def at(gamma: float) -> Array:
        means = np.exp(gamma * log_squares) * (1 + gamma * (2 * gamma - 1) * blur)
        np.fill_diagonal(means, distinct * widths**gamma / ((2 * gamma + 1) * (gamma + 1)))
        return means

    return at


def _tridiagonal_likelihood(diagonals: Array, couplings: Array, chi2: float, variance: Array) -> Array:
    """ln L for the covariance I + A²·T and data along the first axis, by elimination from the last row up."""
    pivots = diagonals + 1 / variance
    for row in range(len(couplings) - 1, -1, -1):
        pivots[row] -= couplings[row] / pivots[row + 1]
    pivots *= variance
    np.maximum(pivots, 1, out=pivots)  # only rounding can take one below 1
    return -0.5 * (chi2 / pivots[0] + np.log(pivots, out=pivots).sum(axis=0))


def fit_pairwise(observed: LightCurve, redshift: float = 0.0) -> PowerLaw:
    """Schmidt et al.'s (2010) fit to the pairs 10 to 365 days apart, as the paper uses it.

    It takes the pairs to be independent, so its limits are too narrow.
    """
    lag, square, noise = _pairs(observed, redshift)
    kept = (lag >= PAIR_LAGS[0]) & (lag <= PAIR_LAGS[1])
    if kept.sum() < MIN_PAIRS:
        raise UserError(f"The pairwise fit takes at least {MIN_PAIRS} pairs of epochs 10 to 365 days apart.")
    log_lag, square, log_noise = np.log(lag[kept] / YEAR), square[kept], np.log(noise[kept])
    # Pairs of nearly the same lag and noise share a variance, so only their number and mean square matter.
    # The cells narrow towards a year, where seasonal surveys have most of their pairs.
    lag_cell = (log_lag + 5 * np.exp(log_lag)) // 0.12
    cell = np.unique(lag_cell + 1000 * (log_noise // 0.25), return_inverse=True)[1]
    count = np.bincount(cell)
    log_lag, square, noise = (np.bincount(cell, x) / count for x in (log_lag, square, noise[kept]))

    def likelihood(gammas: Array) -> Callable[[Array], Array]:
        shape = np.exp(2 * gammas[:, None, None] * log_lag)

        def at(log_amplitudes: Array) -> Array:
            variance = 100.0 ** log_amplitudes[:, :, None] * shape + noise
            return -0.5 * (np.log(variance) + square / variance) @ count

        return at

    return integrate(likelihood, MAX_PAIRWISE_GAMMA)


def binned_structure_function(observed: LightCurve, redshift: float = 0.0, bins: int = 12) -> pd.DataFrame:
    """The rms change beyond the noise in log bins of lag: lag (days), sf (mag, or NaN), pairs."""
    lag, square, noise = _pairs(observed, redshift)
    member = np.digitize(lag, np.geomspace(lag.min(), lag.max(), bins + 1)[1:-1])
    groups = pd.DataFrame({"lag": lag, "sf": square - noise}).groupby(member)
    table = groups.mean().assign(pairs=groups.size()).reset_index(drop=True)
    return table.assign(sf=np.sqrt(table["sf"].where(table["sf"] > 0)))


def _pairs(observed: LightCurve, redshift: float) -> tuple[Array, Array, Array]:
    """Each pair's lag, squared change and noise variance."""
    curve = rest_frame(binned(observed, _bin_days(observed, MOST_EPOCHS_PAIRED)), redshift)
    late, early = np.nonzero(curve.time[:, None] > curve.time)
    time, mag, noise = curve.time, curve.mag, curve.err**2
    return time[late] - time[early], (mag[late] - mag[early]) ** 2, noise[late] + noise[early]


def _bin_days(curve: LightCurve, most_bins: int) -> float:
    days = BIN_DAYS
    while bin_of(curve, days).max(initial=0) >= most_bins:
        days *= 1.25
    return days
