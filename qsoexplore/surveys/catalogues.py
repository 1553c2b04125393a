"""A user's table of labels, redshifts and positions, and its join to their light curves."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from qsoexplore.errors import UserError
from qsoexplore.surveys.readers import Question, read_table
from qsoexplore.surveys.readers.identity import ARCSEC, unit_vectors
from qsoexplore.surveys.readers.photometry import SENTINELS
from qsoexplore.surveys.readers.table import DEC_NAMES, ID_NAMES, RA_NAMES, as_numbers, as_text, find

MATCHES = {"id": "join on the IDs", "position": "cross-match on the sky"}
DISAGREEING_ARCSEC = 60
_LABELS = {"qso": "QSO", "quasar": "QSO", "agn": "QSO", "star": "STAR", "galaxy": "GALAXY", "gal": "GALAXY"}
_UNLABELLED = ("unknown", "unlabelled", "unlabeled", "none", "nan")
_NUMBERS = {
    "redshift": "redshift zspec specz zqso z",
    "log_mass": "log_mass logmbh logbh",
    **{
        name: name
        for name in ("log_lbol", "abs_mag_i", "mag", "ug", "gr", "ri", "iz", "extinction_u", "period")
    },
}


def read_catalogue(source: Any, id_column: str | None = None) -> tuple[pd.DataFrame, list[str]]:
    """The table with our names for the columns we know (object_id, label, ra, dec, ...), and remarks."""
    table = read_table(source, text_columns=[id_column] if id_column else [])
    wanted = {
        "object_id": f"{id_column or ''} {ID_NAMES}",
        "label": "label class spclass specclass spectype classification type objtype otype",
        "ra": RA_NAMES,
        "dec": DEC_NAMES,
        **_NUMBERS,
    }
    if (z := find(table, "z")) and pd.to_numeric(table[z], errors="coerce").median() > 8:  # the z band
        wanted["redshift"] = wanted["redshift"].removesuffix(" z")
    found = {ours: column for ours, names in wanted.items() if (column := find(table, names))}
    table = table.rename(columns={column: ours for ours, column in found.items()})
    if "object_id" not in table and not {"ra", "dec"} <= set(table):
        raise UserError(
            f"The table of objects needs a column named object_id, or ra and dec; it has {', '.join(table)}."
        )
    for column in table:
        if column in ("ra", "dec"):
            table[column] = _degrees(table[column])
        elif column in _NUMBERS:
            numbers = as_numbers(table[column])
            table[column] = np.where(np.isin(numbers, SENTINELS), np.nan, numbers)
        elif table[column].dtype == object:
            table[column] = np.asarray(as_text(table[column]))
    for column in table.columns.intersection(["log_mass", "log_lbol"]):
        if (largest := table[column].max()) > 100:
            raise UserError(f"The objects' {column} holds {largest:g}; give base-10 logarithms.")
    if "redshift" in table:
        table["redshift"] = table["redshift"].where(table["redshift"].between(-0.01, 20))
    return _with_labels(table, found["label"]) if "label" in table else (table, [])


def _degrees(cells: pd.Series) -> pd.Series:
    is_ra = cells.name == "ra"
    if cells.dtype.kind == "O" and cells.astype(str).str.contains(r"\d[:\shd°]").any():
        from astropy.coordinates import Angle

        try:
            known = cells.dropna()
            angles = Angle(known.tolist(), unit="hourangle" if is_ra else "deg").deg
        except ValueError as error:
            raise UserError(
                f"The objects' {cells.name} must be in degrees or sexagesimal: {error}."
            ) from error
        cells = pd.Series(angles, index=known.index).reindex(cells.index)
    degrees = pd.Series(as_numbers(cells), index=cells.index)
    return (
        degrees.where(degrees.between(-180, 360) & (degrees != -99)) % 360
        if is_ra
        else degrees.where(degrees.abs() <= 90)
    )


def _with_labels(table: pd.DataFrame, column: str) -> tuple[pd.DataFrame, list[str]]:
    given = pd.Series(np.asarray(as_text(table["label"])), index=table.index, dtype="str")
    words = given.str.lower()
    table = table.assign(label=words.str.removesuffix("s").map(_LABELS))
    other = given[given.notna() & table["label"].isna() & ~words.isin(_UNLABELLED)]
    if other.empty:
        return table, []
    examples = ", ".join(repr(word) for word in other.unique()[:5])
    if table["label"].isna().all() and column.lower() == "label":
        raise UserError(f"The objects' labels are {examples}; write them as QSO, STAR or GALAXY.")
    kept = "given_label" if "type" in table else "type"
    note = f"Left {len(other):,} unlabelled, as their {column} ({examples}) is not QSO, STAR or GALAXY."
    return table.assign(**{kept: given}), [note]


def join(
    places: pd.DataFrame,
    aliases: Mapping[str, str],
    catalogue: pd.DataFrame,
    match: str | None,
    radius: float,
) -> tuple[pd.DataFrame, str]:
    """The curves' objects with their rows of `catalogue`, and a sentence on how many found one.

    `places` has the curves' ra and dec by object_id, and `aliases` maps other names, such as those of their
    files, to these IDs. `radius` is in arcseconds.
    """
    by_id = _by_id(places, aliases, catalogue) if match != "position" else catalogue[:0]
    if match is None and len(by_id) and {"ra", "dec"} <= set(by_id):
        chords = np.linalg.norm(unit_vectors(by_id) - unit_vectors(places.loc[by_id.index]), axis=1)
        if np.sum(chords > DISAGREEING_ARCSEC * ARCSEC) > np.sum(chords <= DISAGREEING_ARCSEC * ARCSEC):
            raise Question(
                "The objects and the curves share IDs, but their positions disagree.", "match", MATCHES
            )
    if len(by_id) or match == "id":
        matched, how = by_id, "by ID"
    else:
        matched, how = _by_position(places, catalogue, radius), f"within {radius:g}″"
    if not len(matched):
        raise UserError(
            f"No row of the objects matches a curve. The curves have IDs such as {places.index[0]!r}"
            f"{'' if places['ra'].notna().any() else ' and no positions'}; use the same IDs, or match by "
            f"position with a --radius over {radius:g}″."
        )
    objects = matched.reindex(places.index)
    for column in ("ra", "dec"):
        objects[column] = objects[column].fillna(places[column]) if column in objects else places[column]
    return (
        objects,
        f"Matched {len(matched):,} of {len(places):,} objects {how} to the table's {len(catalogue):,} rows.",
    )


def _by_id(places: pd.DataFrame, aliases: Mapping[str, str], catalogue: pd.DataFrame) -> pd.DataFrame:
    if "object_id" not in catalogue:
        return catalogue[:0]
    ids = catalogue["object_id"].where(
        catalogue["object_id"].isin(places.index), catalogue["object_id"].map(aliases)
    )
    rows = catalogue.drop(columns="object_id").groupby(ids)
    # A long table of epochs can serve as its own catalogue: what varies within an object is left out.
    variety = rows.nunique()
    for column in variety.columns.intersection(["label", "redshift"]):
        if (variety[column] > 1).any():
            raise UserError(
                f"Object {variety[column].idxmax()!r} has more than one {column}; keep one row of it."
            )
    return rows.first().loc[:, (variety <= 1).all() | variety.columns.isin(["ra", "dec"])]


def _by_position(places: pd.DataFrame, catalogue: pd.DataFrame, radius: float) -> pd.DataFrame:
    from scipy.spatial import KDTree

    if not {"ra", "dec"} <= set(catalogue):
        return catalogue[:0]
    places, catalogue = places.dropna(), catalogue.dropna(subset=["ra", "dec"])
    chords, nearest = KDTree(unit_vectors(catalogue)).query(
        unit_vectors(places), distance_upper_bound=radius * ARCSEC
    )
    found = np.isfinite(chords)
    matched = catalogue.iloc[nearest[found]].set_axis(places.index[found])
    return matched.rename(columns={"object_id": "catalogue_id"}).assign(match_arcsec=chords[found] / ARCSEC)
