"""A survey's quasars as a population for the physics, and one object's structure function."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from qsoexplore.analysis.spectra import SPECTRA
from qsoexplore.errors import UserError
from qsoexplore.features import feature_groups
from qsoexplore.lightcurve import Array, LightCurve
from qsoexplore.physics import bias
from qsoexplore.physics.power_law import YEAR, PowerLaw
from qsoexplore.physics.sample import Sample
from qsoexplore.physics.structure_function import binned_structure_function
from qsoexplore.physics.variability import Variability, prepared
from qsoexplore.progress import Progress, silent
from qsoexplore.surveys.readers import read_table
from qsoexplore.surveys.readers.photometry import SENTINELS
from qsoexplore.surveys.readers.table import ID_NAMES, as_numbers, find, key
from qsoexplore.surveys.survey import Survey
from qsoexplore.surveys.tasks import feature_task

GROUPS = ("variability", "power_law", "pairwise", "drw_amplitude")
COLUMNS = "physics-columns"  # the name of the attached table of a user's columns
_FROM_SPECTRA = ["log_mass", "log_mass_err", "log_l5100", "log_l5100_err", "mass_lines"]
_LOGARITHMS = ["log_mass", "log_lbol", "log_l5100"]
_KNOWN_COLUMNS = ("bal", "radio_flux", *_LOGARITHMS)


def catalogue(survey: Survey) -> pd.DataFrame:
    """The objects with a redshift that are not stars. Added columns and spectra take precedence."""
    objects = survey.objects
    redshift = objects.get("redshift", pd.Series(np.nan, objects.index))
    objects = objects[(redshift > 0) & ~objects["label"].isin(["STAR"])]
    if objects.empty:
        raise UserError(f"{survey.name} has no redshifts; import it with a table of objects that has them.")
    if "bal" in objects:
        objects = objects.assign(bal=as_numbers(objects["bal"]))
    spectra = survey.attached(SPECTRA).reindex(columns=_FROM_SPECTRA).dropna(subset="log_mass")
    for extra in (survey.attached(COLUMNS), spectra):
        for name, column in extra.reindex(objects.index).dropna(axis=1, how="all").items():
            objects = objects.assign(**{name: column.fillna(objects[name]) if name in objects else column})
    return objects


def quasars(
    survey: Survey,
    band: str | None = None,
    *,
    estimator: str = "process",
    ids: Iterable[str] | None = None,
    workers: int | None = None,
    progress: Progress = silent,
) -> Sample:
    """The survey's objects with redshifts, or those of them in `ids`, measuring any missing features."""
    objects = catalogue(survey)
    wanted = objects.index if ids is None else objects.index.intersection(list(map(str, ids)), sort=False)
    features = survey.features(band, groups=GROUPS, ids=wanted, workers=workers, progress=progress)
    if "variable" not in features:
        raise UserError("No object with a redshift has enough epochs in this band; choose another band.")
    return Sample.of(objects, features, estimator)


def first_look(survey: Survey, band: str | None, count: int) -> pd.Index:
    """The objects already measured, and a fixed random `count` of the rest, those with masses first."""
    objects = catalogue(survey)
    measured = objects.index
    for group in feature_groups(GROUPS):
        measured = measured.intersection(survey.stored(feature_task(group, 0), band).index, sort=False)
    lacks_mass = objects.reindex(columns=["log_mass"])["log_mass"].sample(frac=1, random_state=0).isna()
    return measured.union(lacks_mass.sort_values(kind="stable").index[:count], sort=False)


def add_columns(survey: Survey, source: Any) -> tuple[list[str], int]:
    """Keep a table's numeric and yes/no columns, such as `bal` and `radio_flux` (mJy at 1.4 GHz), by ID.

    Returns the columns' names and the number of objects matched.
    """
    table = read_table(source)
    if (ids := find(table.columns, ID_NAMES)) is None:
        raise UserError("The table has no column of object IDs; name one object_id.")
    table = table.set_index(ids).loc[lambda rows: rows.index.isin(survey.objects.index)]
    if table.index.has_duplicates:
        raise UserError(
            f"The table lists {table.index[table.index.duplicated()][0]} twice; keep one row each."
        )
    names = {key(name + end): name + end for name in _KNOWN_COLUMNS for end in ("", "_err")}
    numbers = pd.DataFrame(
        {
            names.get(key(name), name): as_numbers(column)
            for name, column in table.items()
            if key(name) in names
            or column.astype(str).str.fullmatch(r"(?i)[-+.\de]*|nan|true|false|yes|no").all()
        },
        table.index,
    )
    numbers = numbers.mask(numbers.isin(SENTINELS)).drop(columns=["redshift", "label"], errors="ignore")
    numbers = numbers.dropna(axis=1, how="all")
    for name in numbers.columns.intersection(_LOGARITHMS):
        if (largest := numbers[name].max()) > 100:
            raise UserError(f"The table's {name} holds {largest:g}; give base-10 logarithms.")
    if numbers.empty:
        raise UserError(f"The table has no numbers for objects of {survey.name}; check its IDs and columns.")
    survey.attach(COLUMNS, numbers.combine_first(survey.attached(COLUMNS)))
    return list(numbers.columns), len(numbers)


class Slopes(NamedTuple):
    """γ as measured in a sample, and as fitted to simulated DRWs."""

    measured: pd.Series
    simulated: pd.Series

    @property
    def shares(self) -> tuple[float, float]:
        """The share of each that is steeper than the paper allows a DRW."""
        return float((self.measured > bias.MAX_DRW_GAMMA).mean()), float(
            (self.simulated > bias.MAX_DRW_GAMMA).mean()
        )


def slopes_against_drw(
    survey: Survey,
    sample: Sample,
    band: str | None = None,
    *,
    estimator: str = "process",
    trials: int = 300,
    progress: Progress = silent,
) -> Slopes:
    """A sample's slopes, beside those of one DRW simulated on the cadence of each of `trials` of its objects.

    The DRWs have τ = 300 rest-frame days and each object's own amplitude.
    """
    known = sample.columns(["sf_gamma", "log_sf_amplitude", "log_1pz"]).dropna()
    if known.empty:
        raise UserError("No object here has a structure function; choose another sub-sample.")
    chosen = known.sample(min(trials, len(known)), random_state=0)
    simulated = []
    for seed, (object_id, curve) in enumerate(survey.lightcurves(band, chosen.index)):
        progress("Simulating DRWs", seed, len(chosen))
        _, log_amplitude, log_1pz = chosen.loc[object_id]
        sigma = 10**log_amplitude / np.sqrt(2 * (1 - np.exp(-YEAR / bias.TAU)))
        simulated.append(
            bias.recover(
                curve, redshift=10**log_1pz - 1, sigma=sigma, trials=1, estimator=estimator, seed=seed
            )
        )
    return Slopes(known["sf_gamma"], pd.concat(simulated)["gamma"])


@dataclass(frozen=True, eq=False)
class StructureFunctions:
    """One object's structure function in mag against rest-frame `lags` in days, measured and fitted."""

    redshift: float | None
    variability: Variability
    bins: pd.DataFrame
    estimator: str
    power_law: PowerLaw
    lags: Array
    models: dict[str, Array]  # each OU model's posterior median, by title


def structure_functions(
    curve: LightCurve,
    redshift: float | None = None,
    *,
    estimator: str = "process",
    models: Iterable[str] = ("infinite-ou", "drw"),
) -> StructureFunctions:
    """Without a redshift, the lags are in the observed frame."""
    from qsoexplore.inference import fit

    bias.check_estimator(estimator)
    rest = prepared(curve, redshift or 0)
    power_law = bias.ESTIMATORS[estimator](curve, redshift or 0)
    lags = np.geomspace(max(rest.gaps.min(), 0.5), rest.baseline, 40)
    medians = {}
    for posterior in (fit(curve, name) for name in dict.fromkeys(models)):
        draws = posterior.model.structure_function(lags * (1 + (redshift or 0)), posterior.draws(200))
        medians[posterior.model.title] = np.median(draws, axis=0)
    bins = binned_structure_function(curve, redshift or 0)
    return StructureFunctions(redshift, Variability.of(rest), bins, estimator, power_law, lags, medians)
