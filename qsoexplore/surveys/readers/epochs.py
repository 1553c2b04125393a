"""From a user's table to epochs of object_id, band, mjd, mag and err, with an account of the rest."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from qsoexplore.errors import UserError
from qsoexplore.lightcurve import valid_epochs
from qsoexplore.surveys.readers.account import REPEATED, Account
from qsoexplore.surveys.readers.columns import Columns, choose_columns
from qsoexplore.surveys.readers.identity import identify, refuse_stacked_curves, select
from qsoexplore.surveys.readers.magnitudes import from_flux
from qsoexplore.surveys.readers.options import NoEpochs, ReadOptions
from qsoexplore.surveys.readers.photometry import extract, first_reason, nightly
from qsoexplore.surveys.readers.source import PLAIN, Source, recognise
from qsoexplore.surveys.readers.table import Table, goes_by

MAX_MAG_ERROR = 9.9  # errors that are unknown, or mark a limit, are written as 9.99, 99 or more


def read_epochs(table: Table, options: ReadOptions, *, one_curve: bool) -> tuple[pd.DataFrame, Account]:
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
        parts = {band: extract(table, source, columns, options, band) for band, columns in layouts.items()}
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
        letter = re.sub("(?i)psf|mag", "", columns.value)
        capital = source.generic and band.upper() in letter  # Vmag, not rmag
        layouts[band.upper() if capital else band] = columns
    return layouts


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
    return rows.assign(mag=mag, err=err), pd.Series(first_reason(list(drops.items()))), notes


def _check_some_left(reasons: pd.Series, name: str) -> None:
    if reasons.notna().all():
        counts = ", ".join(
            f"{count:,} ({reason})" for reason, count in reasons.value_counts().items() if count
        )
        raise NoEpochs(
            f"{name} has no usable epochs: dropped {counts or 'none'}. Check its columns and flags."
        )
