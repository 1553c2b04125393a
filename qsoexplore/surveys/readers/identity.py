"""Tell a table's objects and bands apart, and pick those that were asked for."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
import pandas as pd

from qsoexplore.lightcurve import Array
from qsoexplore.surveys.readers.options import NONE, Absent, Question, ReadOptions
from qsoexplore.surveys.readers.source import Source
from qsoexplore.surveys.readers.table import Table

ARCSEC = np.radians(1 / 3600)
ANONYMOUS_WITHIN = 3.0  # arcsec: rows without IDs are one object if their positions are this close
MOST_STACKED = 20  # curves written one after another, with nothing to tell them apart


def unit_vectors(places: pd.DataFrame) -> Array:
    """(n, 3) points on the unit sphere from the columns ra and dec, in degrees."""
    ra, dec = np.radians(places["ra"].to_numpy(float)), np.radians(places["dec"].to_numpy(float))
    return np.column_stack([np.cos(dec) * np.cos(ra), np.cos(dec) * np.sin(ra), np.sin(dec)])


def _friends(points: Array, arcsec: float) -> np.ndarray:
    """A group number for each point, shared by chains of points that are `arcsec` apart or less."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import KDTree

    step = arcsec * ARCSEC / 8  # points on a grid, so that a crowd at one place does not make n² pairs
    cells, cell_of = np.unique(np.round(points / step), axis=0, return_inverse=True)
    pairs = KDTree(cells).query_pairs(8, output_type="ndarray")
    links = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(len(cells),) * 2)
    return connected_components(links, directed=False)[1][cell_of]


def identify(rows: pd.DataFrame, source: Source, options: ReadOptions) -> tuple[pd.DataFrame, dict[str, str]]:
    """Rows with one ID an object, and the ID that each of the file's own was merged into."""
    placed = rows[np.isfinite(rows["ra"] + rows["dec"]) & (rows["dec"].abs() <= 90) & rows["reason"].isna()]
    ids = placed["object_id"].unique()
    if len(ids) == 1 and ids[0] == "" and options.id_column != NONE:
        return _name_by_place(rows, placed), {}
    # Without a column of bands, different IDs may be all that keeps the bands apart.
    if len(ids) < 2 or not source.same_within or placed["band"].iloc[0] == "":
        return rows, {}
    places = placed.groupby("object_id")[["ra", "dec"]].quantile(0.5, interpolation="lower")
    groups = pd.Series(_friends(unit_vectors(places), source.same_within), index=places.index)
    groups = groups[groups.duplicated(keep=False)]
    # Two IDs measured in one exposure are two objects, however close.
    exposures = placed.loc[
        placed["object_id"].isin(groups.index), ["object_id", "band", "mjd"]
    ].drop_duplicates()
    exposures["object_id"] = exposures["object_id"].map(groups)
    groups = groups[~groups.isin(exposures.loc[exposures.duplicated(), "object_id"])]
    firsts = groups.index.to_series().groupby(groups).transform("first")
    merged = firsts[firsts != firsts.index].to_dict()
    if not merged:
        return rows, {}
    codes, names = pd.factorize(rows["object_id"])
    return rows.assign(object_id=names.map(lambda name: merged.get(name, name)).take(codes)), merged


def _name_by_place(rows: pd.DataFrame, placed: pd.DataFrame) -> pd.DataFrame:
    points = unit_vectors(placed)
    if np.ptp(points, axis=0).max() < ANONYMOUS_WITHIN * ARCSEC:
        return rows
    groups = _friends(points, ANONYMOUS_WITHIN)
    if groups.max() == 0:
        return rows
    centres = placed.groupby(groups)[["ra", "dec"]].first()
    names = np.array([f"{ra:.5f}{dec:+.5f}" for ra, dec in centres.to_numpy()])
    return placed.assign(object_id=names[groups])


def refuse_stacked_curves(rows: pd.DataFrame, table: Table) -> None:
    """Ask about a curve without a band whose times start over, under a heading or at another brightness."""
    rows = rows.loc[(rows["band"] == "") & rows["reason"].isna(), ["object_id", "mjd", "value", "err"]]
    restarts = (rows["mjd"].diff() < 0) & (rows["object_id"] == rows["object_id"].shift())
    counts = rows.loc[restarts, "object_id"].value_counts()
    suspects = rows[rows["object_id"].isin(counts.index[counts < MOST_STACKED])]  # the others are unsorted
    if table.divided and len(suspects):
        raise _stacked_curves(table.name, "between comments")
    for _, curve in suspects.groupby("object_id"):
        runs = [run for _, run in curve.groupby(restarts[curve.index].cumsum())]
        for first, second in pairwise(runs):
            shared = second[second["mjd"].between(first["mjd"].iloc[0], first["mjd"].iloc[-1])]
            offsets = shared["value"] - np.interp(shared["mjd"], first["mjd"], first["value"])
            scatter = max(1.48 * (offsets - offsets.median()).abs().median(), shared["err"].median())
            if min(len(first), len(shared)) >= 5 and abs(offsets.median()) > 3 * scatter:
                raise _stacked_curves(table.name, "at another brightness")


def _stacked_curves(name: str, how: str) -> Question:
    problem = (
        f"The times in {name} start over {how}, as if it held several bands, objects or telescopes; split "
        "it, or add a column of bands."
    )
    return Question(problem, "band_column", {NONE: "it is one curve"})


def select(
    rows: pd.DataFrame, options: ReadOptions, source: Source, name: str, *, one_curve: bool
) -> pd.DataFrame:
    """The rows of the band and object in `options`. Where the file names none, the option names it."""
    for option, aliases in (("object_id", {}), ("band", source.band_names)):
        if (wanted := getattr(options, option)) is not None:
            rows = _only(rows, option, str(wanted), aliases, name)
    for option, plural in (("band", "bands"), ("object_id", "objects")) if one_curve else ():
        choices = _choices(rows, option)
        if len(choices) > 1:
            may_ignore = source.generic and not (option == "band" and source.each_band)
            unless = f" (unless the {option.split('_')[-1]} column is set to {NONE})" if may_ignore else ""
            problem = f"{name} holds {len(choices):,} {plural}, which are not merged{unless}."
            raise Question(problem, option, choices)
        rows = rows[rows[option].isin([*choices, ""])]
    return rows


def _choices(rows: pd.DataFrame, option: str) -> dict[str, str]:
    counts = rows.loc[rows["reason"].isna(), option].value_counts()
    return {label: f"{count:,} epoch{'s' * (count > 1)}" for label, count in counts.items()}


def _only(
    rows: pd.DataFrame, option: str, wanted: str, aliases: Mapping[str, str], name: str
) -> pd.DataFrame:
    present = list(rows[option].unique())
    if present == [""]:
        return rows.assign(**{option: wanted})
    wanted = aliases.get(wanted.lower(), wanted)
    alike = [label for label in present if label.lower() == wanted.lower()]
    if wanted not in present and len(alike) != 1:
        problem = f"{name} has no {option.removesuffix('_id')} {wanted!r}."
        raise Absent(problem, option, _choices(rows, option))
    return rows[rows[option].isin([wanted if wanted in present else alike[0], ""])]
