"""From a catalogue's labels to the two classes that selection tells apart."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qsoexplore.errors import UserError

QSO, STAR = "QSO", "STAR"
MIN_PER_CLASS = 10

Mask = NDArray[np.bool_]


def is_quasar(labels: pd.Series) -> pd.Series:
    """True for each quasar and False for each star; galaxies and unlabelled objects are left out."""
    return (labels[labels.isin([QSO, STAR])] == QSO).astype(bool)


def require_both_classes(quasar: pd.Series | Mask, minimum: int = MIN_PER_CLASS, among: str = "") -> None:
    """Raise UserError unless there are `minimum` of each class. `among` words a cut: "with 40 epochs"."""
    quasars = int(np.sum(quasar))
    stars = len(quasar) - quasars
    if min(quasars, stars) < minimum:
        raise UserError(
            f"Telling quasars from stars needs at least {minimum} labelled objects of each class, but there "
            f"are {quasars:,} QSO and {stars:,} STAR{' ' + among if among else ''}; import the survey with "
            "--objects and a table that labels more of them."
        )


def labelled(table: pd.DataFrame, labels: pd.Series, among: str = "") -> tuple[pd.DataFrame, Mask]:
    """The rows of `table` that are finite and labelled QSO or STAR, and which of them are quasars."""
    labels = labels.reindex(table.index)
    keep = labels.isin([QSO, STAR]).to_numpy() & np.isfinite(table.to_numpy(float)).all(axis=1)
    quasar = (labels[keep] == QSO).to_numpy(bool)
    require_both_classes(quasar, among=among)
    return table[keep], quasar


def stratified_folds(quasar: Mask, folds: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """A random fold number for each object, with each class spread evenly over the folds."""
    shuffled = rng.permutation(len(quasar))
    fold = np.empty(len(quasar), np.int64)
    fold[shuffled[np.argsort(quasar[shuffled], kind="stable")]] = np.arange(len(quasar)) % folds
    return fold


def subsample(labels: pd.Series, per_class: int | None, seed: int = 0) -> pd.Series:
    """The labels of at most `per_class` random quasars and as many stars. A larger sample holds a smaller."""
    known = labels[labels.isin([QSO, STAR])]
    if per_class is None:
        return known
    shuffled = known.iloc[np.random.default_rng(seed).permutation(len(known))]
    return known[known.index.isin(shuffled.groupby(shuffled, observed=True).head(per_class).index)]
