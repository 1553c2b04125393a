"""Yang et al.'s features: as they published them, from a survey, and from its curves cut short.

Columns are log_tau_BAND, log_sigma_BAND, trimmed_range_BAND and the colours, such as ug.
"""

import zlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from qsoexplore.analysis.colours import colour_table
from qsoexplore.analysis.inputs import input_table
from qsoexplore.errors import UserError
from qsoexplore.features.photometry import photometry
from qsoexplore.lightcurve import LightCurve
from qsoexplore.selection.classifiers.yang import AMPLITUDES, COLOURS, DRW
from qsoexplore.selection.labels import QSO, STAR
from qsoexplore.surveys import datasets
from qsoexplore.surveys.survey import Survey, Task

YEAR = 365.25
_MJD_2000 = 51544.0
_SEASON_EPOCHS = 10
_FAILED_SIGMA = 1e-4  # stands for a σ printed as 0.000


def published_features(*, repeats: bool = False) -> tuple[pd.DataFrame, pd.Series]:
    """The `yang-features` table and its labels, by object_id.

    With `repeats`, the paper's repeated objects are kept and rows are numbered. Rows whose columns run
    together are left out, and so is MiQSO, which is the label in disguise.
    """
    folder = datasets.folder("yang-features")
    parts = []
    for label, name in {QSO: "QSO_sample_data4", STAR: "nQSO_sample_data4"}.items():
        rows = pd.read_csv(folder / name, sep=r"\s+", dtype=str).dropna().astype(float)
        parts.append(rows.assign(label=label))
    table = pd.concat(parts, ignore_index=True)
    if not repeats:
        table = table.drop_duplicates("ID")
        table.index = pd.Index(table["ID"].astype(int).astype(str), name="object_id")
    columns = {
        f"log_{name}_{band}": np.log10(table[f"{name}_{band}"].clip(lower=_FAILED_SIGMA))
        for band in DRW.bands
        for name in ("tau", "sigma")
    }
    columns |= {f"trimmed_range_{band}": table[f"{band}Ampl"] for band in AMPLITUDES.bands}
    return pd.DataFrame(columns).join(table[list(COLOURS.columns)]), table["label"]


def survey_features(survey: Survey, ids: pd.Index, **options: Any) -> pd.DataFrame:
    """From the survey's bands, with NaN where an object lacks one. `options`: workers, progress."""
    variability = input_table(survey, [DRW, AMPLITUDES], ids=ids, **options)
    plain = {name: f"{name}_{survey.default_band}" for name in (*DRW.columns, *AMPLITUDES.columns)}
    return variability.rename(columns=plain).join(colour_table(survey, ids=ids, **options))


@dataclass(frozen=True)
class Window:
    """`years` from the MJD `start`; with `epochs`, only so many of its epochs, on random nights."""

    start: float
    years: int = 1
    epochs: int | None = None

    def cut(self, curve: LightCurve) -> LightCurve:
        kept = np.flatnonzero((curve.time >= self.start) & (curve.time < self.start + self.years * YEAR))
        # Drawn by night from the object's own seed, so that all its bands keep the same nights.
        lot = np.random.default_rng(zlib.crc32(curve.name.encode())).random(int(self.years * YEAR) + 1)
        drawn = np.argsort(lot[(curve.time[kept] - self.start).astype(int)], kind="stable")
        return curve.select(kept[drawn[: self.epochs]])

    def measure(self, curve: LightCurve, properties: Mapping[str, Any]) -> dict[str, float]:
        from qsoexplore import inference, models

        curve = self.cut(curve)
        *_, last = inference.sample(curve, models.by_name(DRW.name), seed=0)
        row = last.posterior().row() | photometry(curve)
        return {name: row[name] for name in (*DRW.columns, *AMPLITUDES.columns)}


def window_features(survey: Survey, window: Window, ids: pd.Index, **options: Any) -> pd.DataFrame:
    """The variability features of the curves cut to `window`."""
    from qsoexplore.inference import VERSION

    settings = {"version": 2, "fitter": VERSION, **asdict(window)}
    columns = (*DRW.columns, *AMPLITUDES.columns)
    task = Task("short-drw", settings, window.measure, uses_catalogue=False, columns=columns)
    bands = [band for band in DRW.bands if band in survey.bands] or [survey.default_band]
    with_amplitude = set(bands) & set(AMPLITUDES.bands) or set(bands)
    tables = []
    for band in bands:
        wanted = columns if band in with_amplitude else DRW.columns
        tables.append(survey.compute(task, band, ids=ids, **options)[list(wanted)].add_suffix(f"_{band}"))
    return pd.concat(tables, axis="columns").astype(float)


def first_season(survey: Survey, ids: pd.Index) -> tuple[float, pd.Series]:
    """The MJD of New Year's Day, and each object's epochs in that year, for the first year in which the
    median object has ten epochs (2005 in Stripe 82), or failing that the year in which it has most."""
    years = {name: (curve.time - _MJD_2000) // YEAR for name, curve in survey.lightcurves(ids=ids)}
    if not years:
        raise UserError(f"These objects have no epochs in band {survey.default_band}; choose others.")
    stacked = pd.Series(years).explode().astype(int)
    counts = stacked.groupby([stacked.index, stacked]).size().unstack(fill_value=0)
    year = counts.median().clip(upper=_SEASON_EPOCHS).idxmax()
    return _MJD_2000 + YEAR * float(year), counts[year]
