"""The numbers that a classifier asks for, from a survey or from one curve."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from qsoexplore.analysis.colours import colour_table
from qsoexplore.errors import UserError
from qsoexplore.features import feature_groups
from qsoexplore.lightcurve import LightCurve
from qsoexplore.progress import Progress, silent
from qsoexplore.selection.classifiers import Catalogue, Features, Fits, Input, Measured
from qsoexplore.selection.classifiers.yang import COLOURS
from qsoexplore.surveys.survey import Ids, Survey


def input_table(
    survey: Survey,
    inputs: Iterable[Input],
    band: str | None = None,
    *,
    ids: Ids = None,
    workers: int | None = None,
    progress: Progress = silent,
) -> pd.DataFrame:
    """A column for each input, by object_id; NaN where unmeasurable. It computes what the survey lacks.

    An object whose fits fail in every band has only NaN, as the rest would give it an unsound verdict.
    """
    options: dict[str, Any] = {
        "ids": None if ids is None else list(ids),
        "workers": workers,
        "progress": progress,
    }
    tables, measured = [], True
    for needed in inputs:
        if isinstance(needed, Catalogue):
            tables.append(_catalogue_table(survey, list(needed.columns), options))
            continue
        bands = []
        for each, suffix in _suffixes(survey, needed, band).items():
            if isinstance(needed, Fits):
                table = survey.fits(needed.name, each, **options)
            else:
                table = survey.features(each, groups=[needed.name], **options)
            bands.append(table.reindex(columns=list(needed.columns)).add_suffix(suffix))
        tables.append(pd.concat(bands, axis="columns"))
        if isinstance(needed, Fits):
            measured &= tables[-1].notna().any(axis="columns")
    table = _finite(pd.concat(tables, axis="columns"))
    return table.where(pd.Series(measured, table.index), axis="index")


def bands_used(survey: Survey, inputs: Iterable[Input], band: str) -> list[str]:
    """The bands whose curves `input_table` measures."""
    used = {
        each for needed in inputs if isinstance(needed, Measured) for each in _suffixes(survey, needed, band)
    }
    return [each for each in survey.bands if each in used]


def curve_inputs(survey: Survey, inputs: Iterable[Input], band: str, curve: LightCurve) -> pd.Series:
    """Those columns of `input_table` that come from `band`, measured on `curve` instead."""
    from qsoexplore import inference, models

    found = {}
    for needed in inputs:
        if isinstance(needed, Catalogue) or (suffix := _suffixes(survey, needed, band).get(band)) is None:
            continue
        if isinstance(needed, Fits):
            row = inference.fit(curve, models.by_name(needed.name), seed=0).row()
        else:
            row = feature_groups(needed.name)[0].measure(curve)
        found.update({column + suffix: row.get(column, np.nan) for column in needed.columns})
    return _finite(pd.Series(found))


def input_settings(inputs: Iterable[Input]) -> list[Any]:
    """What a cached result that used these inputs depends on, besides the survey and the fitter."""
    return [
        [repr(needed), feature_groups(needed.name)[0].version if isinstance(needed, Features) else None]
        for needed in inputs
    ]


def _catalogue_table(survey: Survey, columns: list[str], options: dict[str, Any]) -> pd.DataFrame:
    rows = survey.objects if options["ids"] is None else survey.objects.loc[options["ids"]]
    if set(columns) & set(COLOURS.columns):
        rows = rows.assign(**colour_table(survey, **options))
    if not rows.columns.isin(columns).any():
        raise UserError(
            f"This classifier needs {', '.join(columns)}, which {survey.name} lacks; import the survey with "
            "--objects and a table that has them, or choose another classifier."
        )
    return rows.reindex(columns=columns).apply(pd.to_numeric, errors="coerce")


def _suffixes(survey: Survey, needed: Measured, band: str | None) -> dict[str, str]:
    """The bands to measure, each with the ending of its columns' names."""
    return {each: f"_{each}" for each in needed.bands if each in survey.bands} or {
        band or survey.default_band: ""
    }


def _finite(values: Any) -> Any:
    return values.astype(float).replace([np.inf, -np.inf], np.nan)
