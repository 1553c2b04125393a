"""The list of quasar candidates."""

from typing import Any

import numpy as np
import pandas as pd

from qsoexplore.analysis.evaluation import Trained
from qsoexplore.analysis.inputs import input_table
from qsoexplore.errors import UserError
from qsoexplore.progress import Progress, silent
from qsoexplore.selection.calibration import expected_purity, probability
from qsoexplore.selection.labels import MIN_PER_CLASS, is_quasar
from qsoexplore.surveys.survey import Survey

DRIVERS_LISTED = 3


def check_cut(min_probability: float) -> None:
    if not 0 <= min_probability <= 1:
        raise UserError(f"The least probability must be from 0 to 1, such as 0.9, not {min_probability:g}.")


def candidates(
    trained: Trained,
    ratio: float,
    *,
    survey: Survey | None = None,
    band: str | None = None,
    min_probability: float = 0.5,
    workers: int | None = None,
    progress: Progress = silent,
) -> pd.DataFrame:
    """The objects likely to be quasars among `ratio` quasars per star, by object_id, the likeliest first.

    They come from the survey that `trained` learnt from, unless another `survey` is given. That is measured
    in `band`; by default in the band of the training if it has that one, or else in its own default.

    Columns are ra and dec (degrees), label, probability, expected_purity (of the list cut at that row),
    log_odds and drivers. The purity rests on the listed survey's own labels, and is NaN if it has too few.
    `attrs` tells how the list was made.
    """
    check_cut(min_probability)
    survey = survey or trained.survey
    if survey.folder == trained.survey.folder:
        band, table = trained.band, trained.table
        log_odds, labels = trained.scores["log_odds"], trained.labels
    else:
        band = band or (trained.band if trained.band in survey.bands else survey.default_band)
        table = _foreign_inputs(trained, survey, band, workers, progress)
        log_odds, labels = trained.log_odds(table), survey.objects["label"]
    log_odds = log_odds.dropna().sort_values(ascending=False, kind="stable")
    chosen = log_odds[probability(log_odds, ratio) >= min_probability]

    listed = survey.objects.reindex(index=chosen.index, columns=["ra", "dec"]).astype(float)
    listed["label"] = labels.reindex(chosen.index).astype("string")
    listed["probability"] = probability(chosen, ratio)
    listed["expected_purity"] = np.nan
    quasar = is_quasar(labels[log_odds.index])
    if min(quasar.sum(), (~quasar).sum()) >= MIN_PER_CLASS:
        known = log_odds[quasar.index].to_numpy()
        listed["expected_purity"] = expected_purity(chosen.to_numpy(), known, quasar.to_numpy(), ratio)
    listed["log_odds"] = chosen
    listed["drivers"] = _strongest(trained.drivers(table.loc[chosen.index], progress))
    listed.attrs = {
        "survey": survey.name,
        "simulated": survey.info.simulated or trained.survey.info.simulated,
        "classifier": trained.classifier.name,
        "trained_on": trained.survey.name,
        "trained_band": trained.band,
        "band": band,
        "seed": trained.seed,
        "ratio": ratio,
        "min_probability": min_probability,
        "scored": len(log_odds),
        "unscored": len(survey) - len(log_odds),
        "caveat": trained.survey.info.caveat,
    }
    return listed


def summary(listed: pd.DataFrame) -> dict[str, Any]:
    """How a list from `candidates` was made, what it holds, and its expected purity (None if unknown)."""
    purity = listed["expected_purity"].dropna()
    return {
        **listed.attrs,
        "candidates": len(listed),
        "labels": listed["label"].fillna("unlabelled").value_counts().to_dict(),
        "expected_purity": float(purity.iloc[-1]) if len(purity) else None,
    }


def _foreign_inputs(
    trained: Trained, survey: Survey, band: str, workers: int | None, progress: Progress
) -> pd.DataFrame:
    table = input_table(survey, trained.classifier.inputs, band, workers=workers, progress=progress)
    if lacking := [column for column in trained.table if column not in table]:
        raise UserError(
            f"On {trained.survey.name}, {trained.classifier.name} uses {lacking[0]}, which the bands of "
            f"{survey.name} do not give; choose a classifier that uses one band, such as the default."
        )
    return table[trained.table.columns]


def _strongest(drivers: pd.DataFrame) -> pd.Series:
    """Each row's largest pushes, as text."""
    values, names = drivers.to_numpy(), list(drivers)
    order = np.argsort(-np.abs(values), kind="stable")[:, :DRIVERS_LISTED]
    rows = zip(values, order, strict=True)
    text = ["; ".join(f"{names[place]} {row[place]:+.1f}" for place in places) for row, places in rows]
    return pd.Series(text, drivers.index, dtype="string")
