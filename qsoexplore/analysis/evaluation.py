"""Train a classifier on a survey, and score every object out of fold.

Each object, labelled or not, belongs to one of five folds and is scored by the model trained on the other
four. Galaxies count as unlabelled. `labels` maps object IDs to QSO, STAR, GALAXY or None, and stands in for
the catalogue's labels of those objects; the catalogue is never changed.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from qsoexplore.analysis.inputs import bands_used, curve_inputs, input_settings, input_table
from qsoexplore.errors import UserError
from qsoexplore.lightcurve import Array, LightCurve
from qsoexplore.progress import Cancelled, Progress, silent
from qsoexplore.selection import classifiers
from qsoexplore.selection.calibration import Calibration, probability, raw_score
from qsoexplore.selection.classifiers import DEFAULT, Classifier
from qsoexplore.selection.drivers import pushes
from qsoexplore.selection.labels import QSO, STAR, is_quasar, require_both_classes, stratified_folds
from qsoexplore.selection.rates import Rates, check_ratio
from qsoexplore.surveys.survey import Survey

__all__ = ["Trained", "Verdict", "evaluate", "probability", "scores", "stored_scores", "train"]

VERSION = 2
FOLDS = 5
REPEATS = 5
MAX_REPEATS = 100
_EXPLAINED_AT_ONCE = 200

Labels: TypeAlias = Mapping[str, str | None] | pd.Series | None


@dataclass(frozen=True)
class Verdict:
    """One object's score. `drivers` holds each feature's push on the log odds, the strongest first.

    A positive push is towards a quasar. `values` are the features themselves, in the same order.
    """

    log_odds: float
    drivers: pd.Series
    values: pd.Series

    def probability(self, ratio: float = 1.0) -> float:
        return float(probability(self.log_odds, ratio))


class Trained:
    """A classifier and the survey it learnt from. Make one with `train`, and keep it: it holds its models.

    `scores` is indexed by object_id: label, fold, raw (the estimator's output) and log_odds (calibrated, at
    one quasar per star). The last two are NaN for an object whose curve cannot be measured.
    """

    def __init__(
        self,
        survey: Survey,
        classifier: Classifier | str = DEFAULT,
        band: str | None = None,
        *,
        labels: Labels = None,
        seed: int = 0,
        workers: int | None = None,
        progress: Progress = silent,
    ) -> None:
        self.survey, self.seed = survey, seed
        self.band = survey.check_band(band)
        self.classifier = classifiers.by_name(classifier) if isinstance(classifier, str) else classifier
        self._estimators: dict[int, Any] = {}
        self._calibrations: dict[int, Calibration] = {}
        self.labels = _relabelled(survey, labels)
        require_both_classes(is_quasar(self.labels), among=f"in {survey.name}")
        settings = {
            "versions": [VERSION, self.classifier.version],
            "classifier": self.classifier.name,
            "inputs": input_settings(self.classifier.inputs),
            "band": self.band,
            "seed": seed,
            "labels": pd.util.hash_pandas_object(is_quasar(self.labels)).to_numpy().sum(),
        }
        stored = survey.cached("scores", settings, partial(self._score_all, workers, progress))
        self.scores = stored.assign(label=self.labels)[["label", "fold", "raw", "log_odds"]]

    @cached_property
    def table(self) -> pd.DataFrame:
        """The classifier's inputs for every object."""
        return input_table(self.survey, self.classifier.inputs, self.band)

    def rates(self, ratio: float = 1.0) -> Rates:
        """Out-of-fold rates of the selection that is likeliest to be right at `ratio` quasars per star."""
        quasar = is_quasar(self.scores.dropna(subset="log_odds")["label"])
        return Rates.of(quasar, probability(self.scores["log_odds"][quasar.index], ratio) > 0.5)

    def verdict(self, object_id: str | None = None, curve: LightCurve | None = None) -> Verdict:
        """Score an object; that object with `curve`, masked perhaps, in place of its own; or a new curve.

        A new curve should be like the survey's in cadence and depth: classifiers travel badly.
        """
        row = pd.Series(np.nan, self.table.columns, name=object_id)
        if object_id is not None:
            self.survey.lightcurve(object_id, self.band)  # refuses an unknown ID
            row = self.table.loc[str(object_id)].copy()
        if curve is not None:
            measured = curve_inputs(self.survey, self.classifier.inputs, self.band, curve)
            row[measured.index] = measured
        if row.isna().all():
            raise UserError(
                f"The {self.band}-band curve is too short to classify; try another band or object."
            )
        drivers = self.drivers(row.to_frame().T).iloc[0].sort_values(key=abs, ascending=False)
        return Verdict(float(self.log_odds(row.to_frame().T).iloc[0]), drivers, row[drivers.index])

    def log_odds(self, table: pd.DataFrame) -> pd.Series:
        """Score rows like those of `self.table`. One with a known ID goes to the model that never saw it."""
        result = pd.Series(np.nan, table.index, name="log_odds")
        for fold, rows in self._by_fold(table):
            result.iloc[rows] = self._score(fold, table.to_numpy()[rows])
        return result

    def drivers(self, table: pd.DataFrame, progress: Progress = silent) -> pd.DataFrame:
        """Each feature's push on the log odds of such rows, away from the median quasar and star."""
        values, result, done = table.to_numpy(), np.full(table.shape, np.nan), 0
        for fold, rows in self._by_fold(table):
            for block in np.array_split(rows, len(rows) // _EXPLAINED_AT_ONCE + 1):
                progress("Explaining verdicts", done, len(table))
                result[block] = pushes(partial(self._score, fold), values[block], self._typical)
                done += len(block)
        return pd.DataFrame(result, table.index, table.columns)

    def _score_all(self, workers: int | None, progress: Progress) -> pd.DataFrame:
        progress(f"Preparing {self.classifier.name}", 0, 0)
        self.table = input_table(
            self.survey, self.classifier.inputs, self.band, workers=workers, progress=progress
        )
        require_both_classes(self._quasar, among=f"with enough {self.band}-band epochs")
        rng = np.random.default_rng(self.seed)
        self.scores = pd.DataFrame({"fold": rng.integers(FOLDS, size=len(self.table))}, self.table.index)
        self.scores.loc[self._quasar.index, "fold"] = stratified_folds(self._quasar.to_numpy(), FOLDS, rng)
        raw, log_odds = np.full((2, len(self.table)), np.nan)
        folds = self._by_fold(self.table)
        for fold, rows in folds:
            progress(f"Training {self.classifier.name}", fold, FOLDS)
            raw[rows] = raw_score(self._estimator(fold), self.table.to_numpy()[rows])
        self.scores["raw"] = raw
        for fold, rows in folds:
            log_odds[rows] = self._calibration(fold)(raw[rows])
        progress(f"Training {self.classifier.name}", FOLDS, FOLDS)
        return self.scores.assign(log_odds=log_odds)

    @cached_property
    def _quasar(self) -> pd.Series:
        return is_quasar(self.labels[self.table.notna().any(axis="columns")])

    @cached_property
    def _typical(self) -> Array:
        return self.table.groupby(self._quasar).median().to_numpy()

    def _by_fold(self, table: pd.DataFrame) -> list[tuple[int, np.ndarray]]:
        """Each fold with the places of its measurable rows."""
        folds = self.scores["fold"].reindex(table.index, fill_value=0).to_numpy()
        folds = np.where(table.notna().any(axis="columns"), folds, -1)
        return [(fold, np.flatnonzero(folds == fold)) for fold in range(FOLDS) if fold in folds]

    def _teachers(self, fold: int) -> pd.Series:
        return self._quasar[self.scores["fold"][self._quasar.index] != fold]

    def _estimator(self, fold: int) -> Any:
        if fold not in self._estimators:
            quasar = self._teachers(fold)
            values = self.table.loc[quasar.index].to_numpy()
            self._estimators[fold] = self.classifier.estimator(self.seed).fit(values, quasar.to_numpy(int))
        return self._estimators[fold]

    def _calibration(self, fold: int) -> Calibration:
        if fold not in self._calibrations:
            quasar = self._teachers(fold)
            raw = self.scores["raw"][quasar.index].to_numpy()
            self._calibrations[fold] = Calibration.fit(raw, quasar.to_numpy())
        return self._calibrations[fold]

    def _score(self, fold: int, values: Array) -> Array:
        return self._calibration(fold)(raw_score(self._estimator(fold), values))


train = Trained


def scores(
    survey: Survey, classifier: Classifier | str = DEFAULT, band: str | None = None, **options: Any
) -> pd.DataFrame:
    """`train(...).scores`, which is stored with the survey."""
    return Trained(survey, classifier, band, **options).scores


def stored_scores(
    survey: Survey, classifier: Classifier | str = DEFAULT, band: str | None = None, **options: Any
) -> pd.DataFrame | None:
    """`scores` if they have been computed, else None."""

    def refuse(task: str, done: int, total: int) -> None:
        raise Cancelled

    try:
        return scores(survey, classifier, band, progress=refuse, **options)
    except (Cancelled, UserError):
        return None


def evaluate(
    survey: Survey,
    classifier: Classifier | str = DEFAULT,
    band: str | None = None,
    *,
    ratio: float = 1.0,
    repeats: int = REPEATS,
    labels: Labels = None,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Out-of-fold rates, as fractions, averaged over `repeats` five-fold splits.

    The recalls, success and purity are those of the selection made for `ratio` quasars per star.
    `balanced_error` is always that of ratio 1. `balanced_error_se` is its standard error from the finite
    sample, which repeats do not shrink, and `balanced_errors` lists it for each split.
    """
    check_ratio(ratio)
    if not 1 <= repeats <= MAX_REPEATS:
        raise UserError(f"repeats must be from 1 to {MAX_REPEATS}, not {repeats}.")

    def report(repeat: int, task: str, done: int, total: int) -> None:
        if task.startswith("Training"):
            progress(task, repeat * total + done, repeats * total)
        elif repeat == 0:
            progress(task, done, total)

    rows, even = [], []
    for repeat in range(repeats):
        options: dict[str, Any] = {"seed": seed + repeat, "progress": partial(report, repeat)}
        trained = Trained(survey, classifier, band, labels=labels, workers=workers, **options)
        rows.append(trained.rates(ratio).row(ratio))
        even.append(trained.rates())
    counts = even[0].confusion().sum(axis="columns")
    recalls = np.mean([[rates.qso_recall, rates.star_recall] for rates in even], axis=0)
    # Laplace's rule keeps the error above zero where no object of a small class happens to be missed.
    sizes = counts.to_numpy()
    likely = (recalls * sizes + 1) / (sizes + 2)
    return {
        "survey": survey.name,
        "simulated": survey.info.simulated,
        "classifier": trained.classifier.name,
        "band": trained.band,
        "bands_used": bands_used(survey, trained.classifier.inputs, trained.band),
        "folds": FOLDS,
        "repeats": repeats,
        "quasars": int(counts[QSO]),
        "stars": int(counts[STAR]),
        "unscored": len(is_quasar(trained.labels)) - int(counts.sum()),
        "balanced_error": float(1 - recalls.mean()),
        "balanced_error_se": float(np.sqrt((likely * (1 - likely) / sizes).sum()) / 2),
        "balanced_errors": [rates.balanced_error for rates in even],
        "ratio": ratio,
        **pd.DataFrame(rows).mean().to_dict(),
        "caveat": survey.info.caveat,
    }


def _relabelled(survey: Survey, labels: Labels) -> pd.Series:
    merged = survey.objects["label"].astype(object)
    given = pd.Series(labels, dtype=object).rename(str)
    if len(unknown := given.index.difference(merged.index)):
        raise UserError(f"{survey.name} has no object {unknown[0]!r}; leave it out of the labels.")
    if wrong := set(given.dropna()) - {QSO, STAR, "GALAXY"}:
        raise UserError(f"{wrong.pop()!r} is not a label; use QSO, STAR, GALAXY or None.")
    merged.loc[given.index] = given
    return merged
