"""Which objects to look at, and in what order."""

from collections.abc import Iterable

import pandas as pd

from qsoexplore.analysis.population import Selection
from qsoexplore.errors import UserError

QUEUES = {
    "missed": "Missed quasars",
    "intruders": "Stars taken for quasars",
    "uncertain": "Least certain",
    "candidates": "Unlabelled candidates",
}
LEAST_CERTAIN = 500


def queue(selection: Selection, name: str) -> pd.DataFrame:
    """One of QUEUES, as for `chosen`. The most confident verdicts come first, except in "uncertain"."""
    if name not in QUEUES:
        raise UserError(f"There is no queue {name!r}; choose from {', '.join(QUEUES)}.")
    certainty = selection.margin.abs()
    if name == "uncertain":
        return chosen(selection, certainty.dropna().nsmallest(LEAST_CERTAIN).index)
    candidates = selection.population.labels.isna().to_numpy() & selection.selected
    members = {"missed": selection.missed, "intruders": selection.intruders, "candidates": candidates}[name]
    return chosen(selection, certainty[members].sort_values(ascending=False, kind="stable").index)


def chosen(selection: Selection, ids: Iterable[str]) -> pd.DataFrame:
    """label, margin (positive for a quasar) and epochs of these objects; missing for one that has no fit."""
    index, population = pd.Index(list(ids), name="object_id", dtype=str), selection.population
    return pd.DataFrame(
        {
            "label": population.labels.reindex(index),
            "margin": selection.margin.reindex(index),
            "epochs": population.fits["epochs"].reindex(index).astype("Int64"),
        }
    )
