"""A survey's fitted objects, and what a plane or a classifier makes of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from qsoexplore.selection.hyperplane import INF3CR, INF4, Hyperplane
from qsoexplore.selection.labels import QSO, STAR
from qsoexplore.selection.rates import Rates
from qsoexplore.surveys.survey import Survey

MODEL = "infinite-ou"
PARAMETERS = list(dict.fromkeys(INF4 + INF3CR))
_SHOWCASE_CANDIDATES = 60


@dataclass(frozen=True, eq=False)
class Population:
    """The stored infinite-OU `fits` that succeeded, their `labels`, and how many are still to fit."""

    fits: pd.DataFrame
    labels: pd.Series
    missing: int = 0

    @classmethod
    def load(cls, survey: Survey, band: str) -> "Population":
        stored = survey.stored_fits(MODEL, band)
        fits = stored.dropna(subset=PARAMETERS)
        return cls(fits, survey.objects["label"].reindex(fits.index), len(survey) - len(stored))

    @cached_property
    def quasar(self) -> np.ndarray:
        return self.labels.isin([QSO]).to_numpy()

    @cached_property
    def star(self) -> np.ndarray:
        return self.labels.isin([STAR]).to_numpy()


@dataclass(frozen=True, eq=False)
class Scores:
    """A classifier's ln odds of being a quasar at one quasar per star, by object."""

    title: str
    log_odds: pd.Series


@dataclass(frozen=True, eq=False)
class Selection:
    """Verdicts on a population. `margin`, in `unit`, is positive for a quasar and NaN where there is none.

    The masks are boolean arrays in the population's order.
    """

    population: Population
    title: str
    margin: pd.Series
    unit: str

    @classmethod
    def by_plane(cls, population: Population, plane: Hyperplane) -> "Selection":
        return cls(population, "the plane", -plane.distance(population.fits), "distance from the plane")

    @classmethod
    def by_scores(cls, population: Population, scores: Scores, ratio: float) -> "Selection":
        margin = scores.log_odds.reindex(population.fits.index) + np.log(ratio)
        return cls(population, scores.title, margin, "ln odds")

    @cached_property
    def selected(self) -> np.ndarray:
        return self.margin.to_numpy() > 0

    @cached_property
    def rejected(self) -> np.ndarray:
        return self.margin.to_numpy() <= 0

    @property
    def missed(self) -> np.ndarray:
        """Quasars taken for stars."""
        return self.population.quasar & self.rejected

    @property
    def intruders(self) -> np.ndarray:
        """Stars taken for quasars."""
        return self.population.star & self.selected

    @property
    def wrong(self) -> np.ndarray:
        return self.missed | self.intruders

    @cached_property
    def rates(self) -> Rates:
        judged = (self.population.quasar | self.population.star) & (self.selected | self.rejected)
        return Rates.of(self.population.quasar[judged], self.selected[judged])


def showcase(survey: Survey, band: str) -> str:
    """An object worth opening on: a well-sampled, clearly variable quasar, if the survey has one."""
    labels = survey.objects["label"]
    quasars = labels.index[labels.isin([QSO])]
    candidates = (quasars if len(quasars) else labels.index)[:_SHOWCASE_CANDIDATES]
    merit = {}
    for object_id, curve in survey.lightcurves(band, candidates):
        low, high = np.percentile(curve.mag, [25, 75])
        smooth = np.abs(np.diff(curve.mag)).mean() if len(curve) > 1 else np.inf
        merit[object_id] = min(len(curve), 100) ** 2 * (high - low) / (smooth + np.median(curve.err))
    return max(merit, key=merit.__getitem__, default=candidates[0])
