"""From a user's table to epochs of object_id, band, mjd, mag and err, with an account of the rest."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from qsoexplore.errors import UserError
from qsoexplore.lightcurve import Array, valid_epochs
from qsoexplore.surveys.readers.arrays import Unrolled
from qsoexplore.surveys.readers.columns import Columns, choose_columns
from qsoexplore.surveys.readers.identity import identify, refuse_stacked_curves, select
from qsoexplore.surveys.readers.magnitudes import MAG_PER_FRACTION, from_flux, zero_point_of
from qsoexplore.surveys.readers.options import NoEpochs, ReadOptions
from qsoexplore.surveys.readers.source import PLAIN, Source, recognise
from qsoexplore.surveys.readers.table import DEC_NAMES, RA_NAMES, Table, as_numbers, as_text, goes_by
from qsoexplore.surveys.readers.times import to_mjd

SENTINELS = (-9999.0, -999.0, -99.99, -99.9, -99.0)
REPEATED = "repeats another row"
MAX_MAG_ERROR = 9.9  # errors that are unknown, or mark a limit, are written as 9.99, 99 or more


@dataclass(frozen=True)
class Account:
    """What was read, and what was dropped for which reason."""

    source: str
    file_prefix: str  # stands before the object's ID in the names of this source's files
    columns: dict[str, str]  # by role: the column's name and what it held
    rows: int  # of the chosen bands and objects
    dropped: dict[str, int]
    notes: list[str]
    merged: dict[str, str]  # IDs that turned out to be another's

    def lines(self) -> list[str]:
        kept = f"Kept {self.rows - sum(self.dropped.values()):,} of {self.rows:,} rows"
        dropped = ", ".join(f"{count:,} ({reason})" for reason, count in self.dropped.items())
        return [
            f"Read as {self.source}: "
            + "; ".join(f"{role} from {name}" for role, name in self.columns.items()),
            f"{kept}; dropped {dropped}" if dropped else kept,
            *self.notes,
        ]


def read_photometry(table: Table, options: ReadOptions, *, one_curve: bool) -> tuple[pd.DataFrame, Account]:
    """The valid epochs of the chosen bands and objects, with ra and dec (NaN if the file has none).

    `object_id` and `band` are empty where the file does not give them. With `one_curve`, a choice that
    is left open between bands or objects is raised as a Question.
    """
    if len(table.frame) == table.commented_out:
        raise NoEpochs(f"{table.name} has no rows of data; check that it is the right file.")
    by_position = not table.named and any(value for name, value in vars(options).items() if "column" in name)
    source, table = (PLAIN, table) if by_position else recognise(table)
    layouts = _layouts(table, source, options)
    with np.errstate(all="ignore"):
        parts = {band: _extract(table, source, columns, options, band) for band, columns in layouts.items()}
        rows = pd.concat([part for part, _ in parts.values()], ignore_index=True)
        _check_some_left(rows["reason"], table.name)
        rows, merged = identify(rows, source, options)
        if source.generic and options.band_column is None:
            refuse_stacked_curves(rows, table)
        options = replace(options, object_id=merged.get(str(options.object_id), options.object_id))
        rows = select(rows, options, source, table.name, one_curve=one_curve)
        _check_some_left(rows["reason"], table.name)

        shown = rows["band"].iloc[0] if rows["band"].iloc[0] in layouts else next(iter(layouts))
        columns, dropped = layouts[shown], Counter(rows["reason"].value_counts(sort=False).to_dict())
        rows, reasons, remarks = _to_magnitudes(rows[rows["reason"].isna()], columns, options, table.name)
    _check_some_left(reasons, table.name)
    dropped.update(reasons.value_counts(sort=False).to_dict())
    roles = {
        "time": f"{columns.time} ({parts[shown][1]})",
        "magnitude" if columns.quantity == "mag" else "flux": columns.value,
        "error": columns.error,
        "band": columns.band,
        "object": columns.object_id,
    }
    kept_ids = set(rows["object_id"].unique())
    if merged := {old: new for old, new in merged.items() if new in kept_ids}:
        remarks.append(f"IDs within {source.same_within:g}″ of each other were taken as one object.")
    account = Account(
        source.title,
        source.file_prefix,
        {role: name for role, name in roles.items() if name},
        len(rows) + dropped.total() - int(reasons.notna().sum()),
        dict(+dropped),
        [note for note in (*remarks, source.note) if note],
        merged,
    )
    epochs = rows[reasons.isna().to_numpy()].filter(
        ["object_id", "band", "mjd", "mag", "err", "ra", "dec", "file"]
    )
    if options.nightly:
        epochs = nightly(epochs)
        account = replace(account, notes=[*account.notes, "Epochs were binned by night."])
    return epochs, account


def _layouts(table: Table, source: Source, options: ReadOptions) -> dict[str, Columns]:
    """The columns of each band that has its own, or else those of the whole table under the key ''."""
    bands = [band for band in source.each_band if table.find(source.mag, band)]
    if chosen := options.value_column:  # which settles the band
        bands = [band for band in bands if goes_by(chosen, f"{source.mag} {source.flux}", band)]
    layouts = {}
    for band in bands or [""]:
        columns = choose_columns(table, source, options, band)
        capital = source.generic and band.upper() in re.sub(
            "(?i)psf|mag", "", columns.value
        )  # Vmag, not rmag
        layouts[band.upper() if capital else band] = columns
    return layouts


def _extract(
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
    rows = {
        "object_id": _filled(ids, str(table.header.get("OBJECT") or "").strip(), {}),
        "band": _filled(bands, band or source.only_band or _header_band(table), source.band_names),
        "mjd": mjd,
        "value": value,
        "err": err,
        "zero_point": numbers(zero_point) if isinstance(zero_point, str) else zero_point,
        "reference": reference,
        "ra": numbers(RA_NAMES) if table.find(RA_NAMES) else _header_number(table, "RA_OBJ"),
        "dec": numbers(DEC_NAMES) if table.find(DEC_NAMES) else _header_number(table, "DEC_OBJ"),
        "reason": _first_reason(drops),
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


def _header_number(table: Table, word: str) -> float:
    value = table.header.get(word)
    return float(value) if isinstance(value, int | float) else np.nan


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


def _first_reason(drops: list[tuple[str, np.ndarray]]) -> pd.Categorical:
    reasons = list(dict.fromkeys(reason for reason, _ in drops))
    codes = np.select([rows for _, rows in drops], [reasons.index(reason) for reason, _ in drops], -1)
    return pd.Categorical.from_codes(codes, reasons)


def _to_magnitudes(
    rows: pd.DataFrame, columns: Columns, options: ReadOptions, name: str
) -> tuple[pd.DataFrame, pd.Series, list[str]]:
    mag, err = rows["value"].to_numpy(), rows["err"].to_numpy()
    drops: dict[str, np.ndarray] = {}
    notes: list[str] = []
    if columns.quantity != "mag":
        mag, err, drops, notes = from_flux(rows, columns.quantity, options, name)
    elif np.mean((np.abs(mag) > 30) & ~np.isin(np.abs(mag).round(), (99, 100, 999, 9999))) > 0.25:
        raise UserError(
            f"Column {columns.value!r} has many values beyond ±30, so it cannot hold magnitudes; if it is "
            "flux, say so (--quantity flux)."
        )
    drops["impossible magnitude"] = ~valid_epochs(rows["mjd"].to_numpy(), mag, err)
    if columns.quantity == "mag" and (mag <= 0).any():  # 0, −1 and −9.99 also stand for a missing one
        usual = rows.groupby(["object_id", "band"])["value"].transform("median").to_numpy()
        drops["impossible magnitude"] |= (mag <= 0) & (usual > 10)
    drops["no valid error"] = err > MAX_MAG_ERROR
    if not (np.diff(rows["mjd"]) > 0).all():
        drops[REPEATED] = rows.filter(["object_id", "band", "mjd", "value", "err"]).duplicated().to_numpy()
    return rows.assign(mag=mag, err=err), pd.Series(_first_reason(list(drops.items()))), notes


def _check_some_left(reasons: pd.Series, name: str) -> None:
    if reasons.notna().all():
        counts = ", ".join(
            f"{count:,} ({reason})" for reason, count in reasons.value_counts().items() if count
        )
        raise NoEpochs(
            f"{name} has no usable epochs: dropped {counts or 'none'}. Check its columns and flags."
        )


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
