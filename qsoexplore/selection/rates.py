"""How well a selection does. A ratio is always quasars per star, the inverse of Yang et al.'s η."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from qsoexplore.errors import UserError
from qsoexplore.selection.labels import QSO, STAR

RATIO_RANGE = (0.01, 100.0)


def check_ratio(ratio: float) -> float:
    """`ratio`, once it is known to be a usable number of quasars per star."""
    if not (math.isfinite(ratio) and ratio > 0):
        raise UserError(f"The QSO/star ratio must be a positive number, such as 0.1 or 2, not {ratio:g}.")
    return ratio


def purity(qso_recall: float, star_recall: float, ratio: float) -> float:
    """The share of quasars among the selected objects (Yang et al. eq. 4); NaN if nothing is selected."""
    return _share(check_ratio(ratio) * qso_recall, 1 - star_recall)


def star_purity(qso_recall: float, star_recall: float, ratio: float) -> float:
    """The share of stars among the rejected objects (Yang et al. eq. 4)."""
    return purity(star_recall, qso_recall, 1 / check_ratio(ratio))


def corrected_quasar_count(selected: int, rejected: int, qso_recall: float, star_recall: float) -> float:
    """How many of `selected + rejected` objects really are quasars (Yang et al. eq. 3).

    NaN when the classifier is no better than chance, as its verdicts then say nothing.
    """
    skill = qso_recall + star_recall - 1
    if not skill > 0:
        return math.nan
    total = selected + rejected
    return float(np.clip((selected - (1 - star_recall) * total) / skill, 0, total))


@dataclass(frozen=True)
class Rates:
    """A confusion matrix, and the rates that follow from it. A rate of an absent class is NaN."""

    quasars_found: int
    quasars_missed: int
    stars_selected: int
    stars_rejected: int

    @classmethod
    def of(cls, quasar: ArrayLike, selected: ArrayLike) -> "Rates":
        """From two boolean arrays in the same order: which objects are quasars, and which were selected."""
        cell = 2 * ~np.asarray(quasar, bool) + ~np.asarray(selected, bool)
        return cls(*np.bincount(cell, minlength=4).tolist())

    @property
    def qso_recall(self) -> float:
        return _share(self.quasars_found, self.quasars_missed)

    @property
    def star_recall(self) -> float:
        return _share(self.stars_rejected, self.stars_selected)

    @property
    def balanced_error(self) -> float:
        return 1 - self.success(1.0)

    def success(self, ratio: float) -> float:
        """The share of right verdicts at `ratio` quasars per star: Takata et al.'s R_total."""
        return (check_ratio(ratio) * self.qso_recall + self.star_recall) / (ratio + 1)

    def purity(self, ratio: float) -> float:
        return purity(self.qso_recall, self.star_recall, ratio)

    def confusion(self) -> pd.DataFrame:
        """Counts, with the true class down and the verdict across."""
        return pd.DataFrame(
            [[self.quasars_found, self.quasars_missed], [self.stars_selected, self.stars_rejected]],
            index=pd.Index([QSO, STAR], name="label"),
            columns=pd.Index([QSO, STAR], name="predicted"),
        )

    def row(self, ratio: float = 1.0) -> dict[str, float]:
        return {
            "qso_recall": self.qso_recall,
            "star_recall": self.star_recall,
            "success": self.success(ratio),
            "purity": self.purity(ratio),
        }


def _share(part: float, rest: float) -> float:
    return part / (part + rest) if part + rest else math.nan
