"""Takata et al.'s (2018) analyses, on any survey."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from qsoexplore.analysis.inputs import input_table
from qsoexplore.analysis.trials import check_trials, run_trials
from qsoexplore.errors import UserError
from qsoexplore.features.photometry import PRECISE_ERROR
from qsoexplore.progress import Progress, silent
from qsoexplore.selection import cadence, hyperplane
from qsoexplore.selection.classifiers.takata import FEATURE_SETS, MIXTURE_SIZES, set_title
from qsoexplore.selection.labels import (
    MIN_PER_CLASS,
    QSO,
    is_quasar,
    labelled,
    require_both_classes,
    subsample,
)
from qsoexplore.selection.trials import TAKATA, Experiment, Trials
from qsoexplore.selection.variability_types import variability_types
from qsoexplore.surveys.survey import Survey

GOOD_EPOCHS = 40
MIXED_PER_CLASS = 200  # the default subsample for the seven mixed OU models


@dataclass(frozen=True)
class TakataStudy:
    """The labelled objects of a survey, and the paper's analyses of them. Each fits what it lacks.

    `good_only` keeps the good sample. `per_class` keeps at most so many random quasars, and as many stars.
    `paper_quasars` keeps only the quasars that the paper lists, where the catalogue says which they are.
    """

    survey: Survey
    band: str | None = None
    good_only: bool = True
    per_class: int | None = None
    paper_quasars: bool = False
    seed: int = 0
    workers: int | None = None
    progress: Progress = silent

    @cached_property
    def labels(self) -> pd.Series:
        """QSO or STAR for each object of the study."""
        objects = self.survey.objects
        labels = subsample(objects["label"], None)
        require_both_classes(is_quasar(labels))
        if self.paper_quasars and "in_paper" in objects:
            labels = labels[(labels != QSO) | objects["in_paper"].reindex(labels.index).eq(True)]
        if self.good_only:
            epochs = self.survey.features(self.band, groups=["photometry"], ids=labels.index, **self._options)
            labels = labels[epochs["precise_epochs"] >= GOOD_EPOCHS]
            quasars, stars = (labels == QSO).sum(), (labels != QSO).sum()
            if min(quasars, stars) < MIN_PER_CLASS:
                raise _SmallGoodSample(
                    f"Only {quasars:,} quasars and {stars:,} stars of {self.survey.name} have {GOOD_EPOCHS} "
                    f"epochs with errors under {PRECISE_ERROR} mag; turn the good-sample cut off."
                )
        return subsample(labels, self.per_class, self.seed)

    def good_if_possible(self) -> "TakataStudy":
        """This study, or one without the good-sample cut if too few objects pass it."""
        try:
            _ = self.labels
        except _SmallGoodSample:
            return replace(self, good_only=False)
        return self

    def subsampled(self, per_class: int | None) -> "TakataStudy":
        return replace(self, per_class=per_class)

    def fits(self, model: str = "infinite-ou", *, quasars_only: bool = False) -> pd.DataFrame:
        ids = self.labels.index[self.labels == QSO] if quasars_only else self.labels.index
        return self.survey.fits(model, self.band, ids=ids, **self._options)

    def cadences(self) -> tuple[pd.Series, pd.Series]:
        """The stacked histogram of lags, and each object's Bhattacharyya coefficient against it."""

        def times() -> Any:
            for done, (name, curve) in enumerate(self.survey.lightcurves(self.band, self.labels.index)):
                if done % 256 == 0:
                    self.progress("Comparing cadences", done, len(self.labels))
                yield name, curve.time

        return cadence.compare_cadences(times())

    def trials(self, feature_sets: Sequence[str] = ("Inf4",), count: int = 1000) -> dict[str, Trials]:
        """The paper's protocol for each feature set, all on the same objects and splits."""
        check_trials(count)
        if not feature_sets or not set(feature_sets) <= FEATURE_SETS.keys():
            raise UserError(f"Choose one or more feature sets from {', '.join(FEATURE_SETS)}.")
        ids, options = self.labels.index, self._options
        tables = {
            name: input_table(self.survey, [FEATURE_SETS[name]], self.band, ids=ids, **options)
            for name in feature_sets
        }
        table, quasar = labelled(pd.concat(tables, axis="columns"), self.labels, "that could be measured")
        return {
            name: run_trials(
                Experiment(table[name], quasar, "svm", TAKATA, self.seed),
                count,
                task=f"Trials of {set_title(name)}",
                **options,
            )
            for name in tables
        }

    def planes(self, ratios: Sequence[float]) -> pd.DataFrame:
        """Table 3: the four-parameter plane for each QSO/star ratio, with out-of-fold rates."""
        return hyperplane.ratio_table(self.fits(), self.labels, ratios)

    def quasar_types(self) -> pd.DataFrame:
        """Each quasar's log ω_L, log ω_H and type of variability."""
        rates = self.fits(quasars_only=True)[["log_omega_low", "log_omega_high"]].dropna()
        return rates.join(variability_types(rates))

    def against_drw(self) -> pd.DataFrame:
        """Each quasar's log(ω_L/ω_H), and its AIC and BIC less the DRW's: negative favours infinite OU."""
        mixture, drw = self.fits(quasars_only=True), self.fits("drw", quasars_only=True)
        gain = (mixture[["aic", "bic"]] - drw[["aic", "bic"]]).add_prefix("delta_")
        return gain.assign(log_rate_ratio=mixture["log_omega_low"] - mixture["log_omega_high"]).dropna()

    def bic_by_size(self) -> pd.DataFrame:
        """Each quasar's mixed-OU BIC less its infinite-OU BIC, with a column for each M."""
        bic = {size: self.fits(f"mixed-ou-{size}", quasars_only=True)["bic"] for size in MIXTURE_SIZES}
        return pd.DataFrame(bic).sub(self.fits(quasars_only=True)["bic"], axis="index").dropna()

    @property
    def _options(self) -> dict[str, Any]:
        return {"workers": self.workers, "progress": self.progress}


class _SmallGoodSample(UserError):
    """The survey has labels enough, but too few of those objects pass the good-sample cut."""
