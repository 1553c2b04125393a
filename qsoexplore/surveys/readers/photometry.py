"""The measurements in a table's columns, one row an epoch, and their means by night."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from qsoexplore.errors import UserError
from qsoexplore.lightcurve import Array
from qsoexplore.surveys.readers.arrays import Unrolled
from qsoexplore.surveys.readers.columns import Columns
from qsoexplore.surveys.readers.magnitudes import MAG_PER_FRACTION, zero_point_of
from qsoexplore.surveys.readers.options import ReadOptions
from qsoexplore.surveys.readers.source import Source
from qsoexplore.surveys.readers.table import DEC_NAMES, RA_NAMES, Table, as_numbers, as_text, goes_by
from qsoexplore.surveys.readers.times import to_mjd

SENTINELS = (-9999.0, -999.0, -99.99, -99.9, -99.0)


def extract(
    table: Table, source: Source, columns: Columns, options: ReadOptions, band: str
) -> tuple[pd.DataFrame, str]:
    """One row an epoch, in the file's own units of brightness, with the first reason to drop it."""
    cells = Unrolled(table, columns.time)

    def numbers(names: str) -> np.ndarray | float:
        column = table.find(names)
        return as_numbers(cells[column]) if column and _is_numeric(cells[column]) else np.nan

    mjd, time_kind = to_mjd(cells, columns.time, table, source.time_origin, options.time_origin)
    raw = cells[columns.value]
    value, err = _in_one_unit(table, cells, columns)
    zero_point = _zero_point(table, source, columns, options)
    if goes_by(columns.value, source.signed_mag):
        value, err = _signed_flux(table, cells, source, value, err)
        zero_point = 0

    bands = as_text(cells[columns.band]) if columns.band else None
    ids = as_text(cells[columns.object_id]) if columns.object_id else None
    struck = np.arange(len(table.frame)) >= len(table.frame) - table.commented_out
    drops = [("commented out", cells.spread(struck))]
    if raw.dtype.kind == "O":
        drops.append(("upper limit", raw.astype(str).str.match(r"\s*[<>]", na=False).to_numpy()))
    cut_columns = [(cut, table.find(cut.column, band)) for cut in source.cuts if not table.find(cut.unless)]
    drops += [(cut.reason, cut.drops(cells[column])) for cut, column in cut_columns if column]
    drops += [
        ("no valid time", ~np.isfinite(mjd)),
        ("no measurement", ~np.isfinite(value) | np.isin(value, SENTINELS)),
        ("no valid error", ~(np.isfinite(err) & (err > 0))),
    ]
    for reason, labels in (("no band", bands), ("no object ID", ids)):
        if labels is not None and len(labels.categories):
            drops.append((reason, labels.isna()))

    reference: np.ndarray | float = np.nan
    if source.reference:
        near = numbers(source.reference.distance) < source.reference.within
        reference = np.where(near, numbers(source.reference.mag), np.nan)
    ra, dec = _stated_position(table, source)
    rows = {
        "object_id": _filled(ids, str(table.header.get("OBJECT") or "").strip(), {}),
        "band": _filled(bands, band or source.only_band or _header_band(table), source.band_names),
        "mjd": mjd,
        "value": value,
        "err": err,
        "zero_point": numbers(zero_point) if isinstance(zero_point, str) else zero_point,
        "reference": reference,
        "ra": numbers(RA_NAMES) if table.find(RA_NAMES) else ra,
        "dec": numbers(DEC_NAMES) if table.find(DEC_NAMES) else dec,
        "reason": first_reason(drops),
    }
    if table.row_files is not None:
        rows["file"] = pd.array(cells.spread(table.row_files), dtype="str")
        if ids is None:
            rows["object_id"] = pd.Series(rows["file"]).str.removeprefix(source.file_prefix)
    return pd.DataFrame(rows), time_kind


def _in_one_unit(table: Table, cells: Unrolled, columns: Columns) -> tuple[Array, Array]:
    """The values and their errors, both in magnitudes or both in the flux's unit."""
    names, is_mag = (columns.value, columns.error), columns.quantity == "mag"
    value, err = (as_numbers(cells[name]) for name in names)
    if is_mag:
        value, err = (
            np.where(np.isin(numbers, SENTINELS), numbers, numbers / 1000)
            if re.search(r"(?<![A-Za-z])m(illi)?mag", f"{name} {table.unit(name)}")
            else numbers
            for name, numbers in zip(names, (value, err), strict=True)
        )
    whole = MAG_PER_FRACTION if is_mag else value  # the error of 100%
    if columns.error_is_ratio:
        return value, whole / err
    if columns.error_flux:
        return value, whole * err / as_numbers(cells[columns.error_flux])
    if table.unit(columns.error) == "%" != table.unit(columns.value):
        return value, np.abs(whole) * err / 100
    of_value, of_error = (zero_point_of(table.unit(name)) for name in names)
    if of_value is not None and of_error is not None:
        err = err * 10 ** (0.4 * (of_value - of_error))
    return value, err


def _signed_flux(
    table: Table, cells: Unrolled, source: Source, mag: Array, err: Array
) -> tuple[Array, Array]:
    """The flux and its error, at a zero point of 0, from the magnitude of the flux's size."""
    sign = np.sign(mag)
    if source.sign:
        if not (column := table.find(source.sign)):
            raise UserError(f"{table.name} lacks the sign of its difference flux; add the column isdiffpos.")
        words = cells[column].astype(str).str.strip().str.lower()
        sign = np.select(
            [words.str.match(start, na=False) for start in ("[1tp]", "[-0f]|neg")], [1, -1], np.nan
        )
    size = np.where((np.abs(mag) < 90) & (mag != 0), 10 ** (-0.4 * np.abs(mag)), np.nan)
    return sign * size, size * err / MAG_PER_FRACTION


def _is_numeric(cells: pd.Series) -> bool:
    return cells.dtype.kind in "ifu"


def _header_band(table: Table) -> str:
    return str(table.header.get("FILTER") or table.header.get("BAND") or "").strip()


def _stated_position(table: Table, source: Source) -> list[float]:
    if source.position and (found := re.search(source.position, table.comments)):
        return [float(angle) for angle in found.groups()]
    angles = (table.header.get(word) for word in ("RA_OBJ", "DEC_OBJ"))
    return [float(angle) if isinstance(angle, int | float) else np.nan for angle in angles]


def _filled(labels: pd.Categorical | None, default: str, renamed: Mapping[str, str]) -> object:
    if labels is None:
        return default
    names = [renamed.get(name.lower(), name) for name in labels.categories]
    return pd.array([*names, default], dtype="str").take(labels.codes)


def _zero_point(table: Table, source: Source, columns: Columns, options: ReadOptions) -> float | str:
    """A number, NaN if unknown, or the names of the column that holds it."""
    unit = table.unit(columns.value) or table.unit(columns.error)
    if options.zero_point is not None:
        return options.zero_point
    if (from_unit := zero_point_of(unit or columns.value)) is not None:
        return from_unit
    return (
        source.zero_point if source.zero_point is not None and unit.startswith(source.flux_unit) else np.nan
    )


def first_reason(drops: list[tuple[str, np.ndarray]]) -> pd.Categorical:
    reasons = list(dict.fromkeys(reason for reason, _ in drops))
    codes = np.select([rows for _, rows in drops], [reasons.index(reason) for reason, _ in drops], -1)
    return pd.Categorical.from_codes(codes, reasons)


def nightly(epochs: pd.DataFrame) -> pd.DataFrame:
    """Inverse-variance means of each curve's nights. A night ends in the longest daily pause in observing."""
    phases = np.sort(epochs["mjd"].to_numpy() % 1)
    pauses = np.diff(phases, append=phases[0] + 1)
    noon = phases[pauses.argmax()] + pauses.max() / 2
    weight = epochs["err"] ** -2
    weighted = epochs.assign(mjd=epochs["mjd"] * weight, mag=epochs["mag"] * weight, err=weight)
    nights = weighted.groupby(["object_id", "band", np.floor(epochs["mjd"] - noon).rename("night")])
    sums = nights[["mjd", "mag", "err"]].sum()
    means = sums.div(sums["err"], axis=0).assign(err=sums["err"] ** -0.5)
    return (
        means.join(nights[epochs.columns.intersection(["ra", "dec", "file"])].first())
        .droplevel("night")
        .reset_index()
    )
