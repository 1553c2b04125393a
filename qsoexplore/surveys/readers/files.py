"""Open a table of any supported kind, told apart by content and not by file name."""

import codecs
import gzip
import io
import os
import re
import warnings
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from qsoexplore.errors import UserError
from qsoexplore.surveys.export import restore_text
from qsoexplore.surveys.readers import limits
from qsoexplore.surveys.readers.table import ID_NAMES, Table, as_text, key
from qsoexplore.surveys.readers.text import read_text

_REFUSED = {
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "is a spreadsheet or an archive; save it as CSV, or import it",
    rb"(?s).{257}ustar": "is a tar archive; import it as a survey, or unpack it",
    rb"\s*<": "is a web page or XML other than a VOTable; download the data itself",
    rb"\s*(\{|\[\s*[\[{])": "is JSON; save it as CSV",
    rb"(?s).*\x00": "is not UTF-8 text, FITS, VOTable or Parquet; save it as one of those",
}


def read_table(source: Any, *, text_columns: Collection[str] = ()) -> pd.DataFrame:
    """Any table a user brings: CSV, TSV, whitespace, ECSV, IPAC, FITS, VOTable or Parquet, gzipped or not.

    Columns named like IDs, and `text_columns`, are text with their leading zeros and all their digits.
    """
    table = open_table(source, text_columns=text_columns)
    frame = table.frame.iloc[: len(table.frame) - table.commented_out].copy()
    wanted = {*ID_NAMES.split(), *map(key, text_columns)}
    for column in frame:
        is_free_text = column in text_columns and pd.api.types.is_string_dtype(frame[column])
        if key(column) in wanted and not is_free_text:
            frame[column] = np.asarray(as_text(frame[column]))
    return restore_text(frame)


def open_table(source: Any, *, text_columns: Collection[str] = ()) -> Table:
    """`source` is a path, a DataFrame, an astropy table or time series, or a mapping of columns."""
    if isinstance(source, Table):
        return source
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        if not path.is_file():
            problem = "is a folder; name one file, or import the folder" if path.is_dir() else None
            raise UserError(f"{source} {problem or 'is not an existing file; check the path'}.")
        limits.check_size(path.name, path.stat().st_size, limits.MAX_TABLE_BYTES)
        return parse_table(path.name, path.read_bytes(), text_columns=text_columns)
    if hasattr(source, "colnames"):
        return _from_astropy("table", source)
    if isinstance(source, io.IOBase):
        raise UserError("Give the file's path, not an open file.")
    try:
        return _from_pandas("table", pd.DataFrame(source))
    except (TypeError, ValueError) as error:
        raise UserError(
            f"Give a path, a DataFrame or an astropy table, not {type(source).__name__}."
        ) from error


def parse_table(
    name: str, content: bytes, *, text_columns: Collection[str] = (), limit: int = limits.MAX_TABLE_BYTES
) -> Table:
    """The table in a file's content, which may be `limit` bytes long before and after unpacking."""
    limits.check_size(name, len(content), limit)
    try:
        with warnings.catch_warnings(action="ignore"):  # about units and standards, which we do not rely on
            return _parse(name, _unpack(name, content, limit), text_columns, limit)
    except UserError:
        raise
    except UnicodeDecodeError as error:
        raise UserError(
            f"{name} is not UTF-8 text; save it as UTF-8 (in a spreadsheet, 'CSV UTF-8')."
        ) from error
    except Exception as error:  # each library has its own exceptions for a damaged file
        cause = " ".join(str(error).split())[:200].removeprefix("Error tokenizing data. C error: ")
        raise UserError(f"{name} is damaged or is not a table ({cause}); mend it or get it again.") from error


def plain_lines(content: bytes) -> bytes:
    return content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _unpack(name: str, content: bytes, limit: int) -> bytes:
    if not content.startswith(b"\x1f\x8b"):
        return content
    with gzip.open(io.BytesIO(content)) as file:
        limits.check_size(name, file.seek(limit + 1), limit)  # measured without holding it in memory
    return gzip.decompress(content)


def _parse(name: str, content: bytes, text_columns: Collection[str], limit: int) -> Table:
    if content.startswith(b"SIMPLE  ="):
        return _fits(name, content)
    if content.startswith(b"PAR1"):
        return _parquet(name, content, limit)
    content = plain_lines(content)
    head = content[:4000].lstrip()
    if head.startswith(b"<") and b"VOTABLE" in head:
        return _votable(name, content)
    for pattern, problem in _REFUSED.items():
        if re.match(pattern, content[:4000]):
            raise UserError(f"{name} {problem}.")
    if head.startswith(b"# %ECSV"):
        # astropy reads Gaia's ["False", ...] as all true when told that the cells are boolean arrays.
        content = re.sub(rb"subtype: '?\w+\[null\]'?", b"subtype: json", content)
        return _ascii(name, content, "ecsv", fill_values=[("", "0"), ("null", "0")])
    if head.startswith((b"\\", b"|")) and not content.rstrip().endswith(b"|"):
        return _ascii(name, content, "ipac")
    if b"Byte-by-byte Description" in head:
        return _ascii(name, content, "cds")
    return read_text(name, content, text_columns)


def _ascii(name: str, content: bytes, dialect: str, **options: Any) -> Table:
    from astropy.io import ascii

    return _from_astropy(
        name, ascii.read(content.decode().split("\n"), format=dialect, guess=False, **options)
    )


def _votable(name: str, content: bytes) -> Table:
    from astropy.io import votable

    # astropy would follow such a link to any file or address.
    if re.search(rb"<!ENTITY|<!ATTLIST|STREAM\b[^<]*?\bhref\s*=", content):
        raise UserError(f"{name} points to data kept elsewhere; save it with the data inside.")
    table = votable.parse(io.BytesIO(content.lstrip()), verify="ignore").get_first_table()
    return _from_astropy(name, table.to_table(use_names_over_ids=True))


def _fits(name: str, content: bytes) -> Table:
    from astropy.io import fits
    from astropy.table import Table as AstropyTable

    with fits.open(io.BytesIO(content)) as hdus:
        tables = [hdu for hdu in hdus if isinstance(hdu, fits.BinTableHDU | fits.TableHDU)]
        if not tables:
            raise UserError(f"{name} holds images but no table; give the light-curve file.")
        hdu = next((hdu for hdu in tables if hdu.name == "LIGHTCURVE"), tables[0])
        alike = [other for other in tables if other.columns.names == hdu.columns.names]
        frames = [
            _from_astropy(name, AstropyTable.read(part, unit_parse_strict="silent")).frame for part in alike
        ]
        if len(alike) > 1:  # they are bands or objects, which the user is then asked about
            for number, (frame, part) in enumerate(zip(frames, alike, strict=True), 1):
                frame["extension"] = part.name or f"number {number}"
        units = {column.name: column.unit or "" for column in hdu.columns}
        return Table(name, pd.concat(frames, ignore_index=True), units, {**hdus[0].header, **hdu.header})


def _parquet(name: str, content: bytes, limit: int) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    file = pq.ParquetFile(pa.BufferReader(content))
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    values = sum(group.column(n).num_values for group in groups for n in range(group.num_columns))
    limits.check_size(name, 4 * values, limit)
    columns = file.read()
    if any(pa.types.is_struct(field.type) for field in columns.schema):  # a nested column of curves
        columns = columns.flatten()
        columns = columns.rename_columns([column.rpartition(".")[2] for column in columns.column_names])
    return _from_pandas(name, columns.to_pandas(integer_object_nulls=True))


def _from_pandas(name: str, frame: pd.DataFrame) -> Table:
    if isinstance(frame.index, pd.DatetimeIndex) and frame.index.name is None:
        frame = frame.rename_axis("time")
    named = not isinstance(frame.columns, pd.RangeIndex)
    frame = frame.set_axis([str(column) if named else f"col{column + 1}" for column in frame.columns], axis=1)
    frame = frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True).rename(columns=str)
    return Table(name, frame.loc[:, ~frame.columns.duplicated()], named=named)


def _from_astropy(name: str, table: Any) -> Table:
    from astropy.coordinates import SkyCoord
    from astropy.time import Time

    columns, units = {}, {}
    for label, column in table.columns.items():
        if isinstance(column, Time):
            columns[label], units[label] = _cells(column.mjd), "MJD"
        elif isinstance(column, SkyCoord):
            columns["ra"], columns["dec"] = _cells(column.icrs.ra.deg), _cells(column.icrs.dec.deg)
        elif np.ndim(column) <= 2:
            columns[label] = _cells(getattr(column, "value", column))
            units[label] = str(getattr(column, "unit", None) or "")
    header = {str(word).upper(): value for word, value in table.meta.items()}
    return Table(name, pd.DataFrame(columns), units, header, comments=str(header.get("COMMENTS", "")))


def _cells(column: Any) -> pd.Series:
    values, missing = np.array(getattr(column, "unmasked", column)), getattr(column, "mask", False)
    values = values.astype(str if values.dtype.kind == "S" else values.dtype.newbyteorder("="))
    if np.any(missing):
        values = values.astype(
            float if values.dtype.kind == "f" else object
        )  # long IDs must not become floats
        values[missing] = np.nan
    return pd.Series(list(values) if values.ndim == 2 else values)
