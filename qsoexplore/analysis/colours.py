"""SDSS-like colours for any survey with neighbouring bands of ugriz."""

import pandas as pd

from qsoexplore.progress import Progress, silent
from qsoexplore.selection.classifiers.yang import COLOURS
from qsoexplore.surveys.survey import Ids, Survey


def colour_table(
    survey: Survey, *, ids: Ids = None, workers: int | None = None, progress: Progress = silent
) -> pd.DataFrame:
    """Those of ug, gr, ri and iz that can be had: the catalogue's, or else differences of median magnitudes.

    A colour comes from one source for every object, so that its source cannot give a label away.
    """
    objects = survey.objects
    table = pd.DataFrame(index=objects.index if ids is None else pd.Index(list(ids), name="object_id"))
    for name in COLOURS.columns:
        if name in objects and (listed := pd.to_numeric(objects[name], errors="coerce")).notna().any():
            table[name] = listed
        elif set(name) <= set(survey.bands):
            blue, red = (
                survey.features(
                    band, groups=["photometry"], ids=table.index, workers=workers, progress=progress
                )
                for band in name
            )
            table[name] = (blue - red).get("median_mag")
    return table.astype(float)
