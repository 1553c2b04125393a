"""Planes that separate quasars from stars: the linear SVM for any class ratio, and the published ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from qsoexplore.errors import UserError
from qsoexplore.lightcurve import Array
from qsoexplore.selection.labels import Mask, labelled, stratified_folds
from qsoexplore.selection.published import printed_table
from qsoexplore.selection.rates import Rates, check_ratio

INF4 = ("alpha", "log_omega_low", "log_omega_high", "log_zeta")
INF3CR = ("alpha", "log_omega_c", "log_p_c")
FOLDS = 5


@dataclass(frozen=True)
class Hyperplane:
    """Σ coefficient·parameter + offset = 0, in the parameters' own units; it is negative for quasars."""

    parameters: tuple[str, ...]
    coefficients: tuple[float, ...]
    offset: float

    def score(self, fits: pd.DataFrame) -> pd.Series:
        """The left-hand side for each object (Takata et al. eq. 30); NaN where a fit failed."""
        values = _columns(fits, self.parameters).to_numpy(float)
        return pd.Series(values @ self.coefficients + self.offset, fits.index, name="score")

    def distance(self, fits: pd.DataFrame) -> pd.Series:
        """Each object's signed distance from the plane; the bare score if every coefficient is zero."""
        return (self.score(fits) / (np.linalg.norm(self.coefficients) or 1.0)).rename("distance")

    def rates(self, fits: pd.DataFrame, labels: pd.Series) -> Rates:
        """Rates on the labelled objects. They are in-sample if the plane was fitted to those objects."""
        table, quasar = labelled(_columns(fits, self.parameters), labels)
        return Rates.of(quasar, self.score(table) < 0)

    def terms(self) -> dict[str, float]:
        """The coefficients by parameter, then "offset"."""
        return {**dict(zip(self.parameters, self.coefficients, strict=True)), "offset": self.offset}

    def moved(self, **terms: float) -> "Hyperplane":
        """A copy with some terms changed, such as `plane.moved(alpha=-0.5, offset=1.2)`."""
        if unknown := terms.keys() - self.terms().keys():
            raise UserError(f"The plane has no term {min(unknown)!r}; use {', '.join(self.terms())}.")
        *coefficients, offset = (self.terms() | terms).values()
        return replace(self, coefficients=tuple(coefficients), offset=offset)

    def section(self, low: Sequence[float], high: Sequence[float]) -> Array:
        """Where a three-parameter plane cuts a box: the polygon's corners in order, (0 or 3 to 6, 3)."""
        corners = np.where(np.arange(8)[:, None] >> np.arange(3) & 1, high, low)
        side = corners @ self.coefficients + self.offset
        edges = [(a, a | bit) for a in range(8) for bit in (1, 2, 4) if not a & bit]
        points = np.array([
            corners[a] + (corners[b] - corners[a]) * side[a] / (side[a] - side[b])
            for a, b in edges
            if (side[a] < 0) != (side[b] < 0)
        ]).reshape(-1, 3)  # fmt: skip
        if not len(points):
            return points
        flat = np.delete(points - points.mean(axis=0), np.abs(self.coefficients).argmax(), axis=1)
        return points[np.argsort(np.arctan2(*flat.T))]


def fit_hyperplane(
    fits: pd.DataFrame, labels: pd.Series, ratio: float = 1.0, parameters: Sequence[str] = INF4
) -> Hyperplane:
    """The linear SVM for a population with `ratio` quasars per star, whatever the ratio in `labels`.

    `fits` and `labels` are indexed by object. Failed fits, galaxies and unlabelled objects are ignored.
    """
    table, quasar = labelled(_columns(fits, parameters), labels)
    *coefficients, offset = weighted_svm(table.to_numpy(float), quasar, ratio).tolist()
    return Hyperplane(tuple(parameters), tuple(coefficients), offset)


def out_of_fold_rates(
    fits: pd.DataFrame, labels: pd.Series, ratio: float = 1.0, parameters: Sequence[str] = INF4, seed: int = 0
) -> Rates:
    """What to expect of `fit_hyperplane` on new objects: each is judged by a plane fitted without it."""
    table, quasar = labelled(_columns(fits, parameters), labels)
    values = table.to_numpy(float)
    fold = stratified_folds(quasar, FOLDS, np.random.default_rng(seed))
    selected = np.empty(len(quasar), bool)
    for held in (fold == number for number in range(FOLDS)):
        plane = weighted_svm(values[~held], quasar[~held], ratio)
        selected[held] = values[held] @ plane[:-1] + plane[-1] < 0
    return Rates.of(quasar, selected)


def ratio_table(
    fits: pd.DataFrame, labels: pd.Series, ratios: Sequence[float], parameters: Sequence[str] = INF4
) -> pd.DataFrame:
    """Takata et al.'s Table 3, indexed by ratio: each plane's terms and its out-of-fold rates."""
    rows = [
        fit_hyperplane(fits, labels, ratio, parameters).terms()
        | out_of_fold_rates(fits, labels, ratio, parameters).row(ratio)
        for ratio in ratios
    ]
    return pd.DataFrame(rows, pd.Index(ratios, float, name="ratio"))


def published_planes() -> dict[float, Hyperplane]:
    """Takata et al.'s planes by ratio. They hold for infinite-OU fits of Stripe 82's r band only."""
    return {
        row["ratio"]: Hyperplane(INF4, tuple(row[name] for name in INF4), row["offset"])
        for row in printed_table("takata-table3").to_dict("records")
    }


def weighted_svm(features: Array, quasar: Mask, ratio: float) -> Array:
    """Coefficients, then the offset, at C = 1 with the classes' total weights in the given ratio."""
    from qsoexplore.selection import svm

    share = check_ratio(ratio) / (1 + ratio)
    weight = np.where(quasar, share / quasar.mean(), (1 - share) / (1 - quasar.mean()))
    return svm.solve(features, quasar, weight, np.ones(1))[0]


def _columns(fits: pd.DataFrame, parameters: Sequence[str]) -> pd.DataFrame:
    if missing := [name for name in parameters if name not in fits]:
        raise UserError(f"The fits have no {', '.join(missing)}; use those of the infinite-OU model.")
    return fits[list(parameters)]
