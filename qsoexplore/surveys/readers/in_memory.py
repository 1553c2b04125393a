"""pandas and astropy tables as ours, with their units, keywords and descriptions."""

from typing import Any

import numpy as np
import pandas as pd

from qsoexplore.surveys.readers.table import Table


def from_pandas(name: str, frame: pd.DataFrame) -> Table:
    if isinstance(frame.index, pd.DatetimeIndex) and frame.index.name is None:
        frame = frame.rename_axis("time")
    named = not isinstance(frame.columns, pd.RangeIndex)
    frame = frame.set_axis([str(column) if named else f"col{column + 1}" for column in frame.columns], axis=1)
    frame = frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True).rename(columns=str)
    return Table(name, frame.loc[:, ~frame.columns.duplicated()], named=named)


def from_astropy(name: str, table: Any) -> Table:
    from astropy.coordinates import SkyCoord
    from astropy.time import Time

    columns, units = {}, {}
    for label, column in table.columns.items():
        if isinstance(column, Time) and column.format == "jd":
            columns[label] = _cells(column.jd)  # lightkurve takes any bare numbers for Julian dates
        elif isinstance(column, Time):
            columns[label], units[label] = _cells(column.mjd), "MJD"
        elif isinstance(column, SkyCoord):
            columns["ra"], columns["dec"] = _cells(column.icrs.ra.deg), _cells(column.icrs.dec.deg)
        elif np.ndim(column) <= 2:
            columns[label] = _cells(getattr(column, "value", column))
            units[label] = str(getattr(column, "unit", None) or "")
    header = {str(word).upper(): value for word, value in table.meta.items()}
    words = [header.get("COMMENTS"), *(column.info.description for column in table.columns.values())]
    return Table(name, pd.DataFrame(columns), units, header, "\n".join(map(str, filter(None, words))))


def _cells(column: Any) -> pd.Series:
    values, missing = np.array(getattr(column, "unmasked", column)), getattr(column, "mask", False)
    values = values.astype(str if values.dtype.kind == "S" else values.dtype.newbyteorder("="))
    if np.any(missing):
        # Long IDs must not become floats.
        values = values.astype(float if values.dtype.kind == "f" else object)
        values[missing] = np.nan
    return pd.Series(list(values) if values.ndim == 2 else values)
