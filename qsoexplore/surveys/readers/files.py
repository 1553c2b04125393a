"""Open a table of any supported kind, told apart by content and not by file name."""

import gzip
import io
import os
import re
import warnings
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from qsoexplore.errors import UserError
from qsoexplore.surveys.export import restore_text
from qsoexplore.surveys.readers import limits
from qsoexplore.surveys.readers.in_memory import from_astropy, from_pandas
from qsoexplore.surveys.readers.table import ID_NAMES, Table, as_text, key
from qsoexplore.surveys.readers.text import read_text

_REFUSED = {
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "is a spreadsheet or an archive; save it as CSV, or import it",
    rb"(?s).{257}ustar": "is a tar archive; import it as a survey, or unpack it",
    rb"\s*<": "is a web page or XML other than a VOTable; download the data itself",
    rb"\s*(\{|\[\s*[\[{])": "is JSON; save it as CSV",
    rb"(?s).*\x00": "holds NUL bytes, so is not UTF-8 text; save it as that, FITS, VOTable or Parquet",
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
        return from_astropy("table", source)
    if isinstance(source, io.IOBase):
        raise UserError("Give the file's path, not an open file.")
    try:
        if isinstance(source, Mapping) and any("astropy" in type(c).__module__ for c in source.values()):
            from astropy.table import QTable

            return from_astropy("table", QTable(dict(source)))  # pandas would lose the units
        return from_pandas("table", pd.DataFrame(source))
    except (TypeError, ValueError) as error:
        raise UserError(
            f"Give a path, a DataFrame or an astropy table, not {type(source).__name__}."
        ) from error


def parse_table(
    name: str, content: bytes, *, text_columns: Collection[str] = (), limit: int = limits.MAX_TABLE_BYTES
) -> Table:
    """The table in a file's content, which may be `limit` bytes long before and after unpacking."""
    try:
        with warnings.catch_warnings(action="ignore"):  # about units and standards, which we do not rely on
            return _parse(name, unpack(name, content, limit), text_columns, limit)
    except UserError:
        raise
    except Exception as error:  # each library has its own exceptions for a damaged file
        cause = " ".join(str(error).split())[:200].removeprefix("Error tokenizing data. C error: ")
        raise UserError(f"{name} is damaged or is not a table ({cause}); mend it or get it again.") from error


def plain_lines(name: str, content: bytes) -> bytes:
    """UTF-8 text without a byte-order mark, and with plain line ends."""
    try:
        return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read().encode()
    except UnicodeDecodeError as error:
        raise UserError(
            f"{name} is not UTF-8 text; save it as UTF-8 (in a spreadsheet, 'CSV UTF-8')."
        ) from error


def unpack(name: str, content: bytes, limit: int = limits.MAX_TABLE_BYTES) -> bytes:
    """The content, gunzipped if need be, of at most `limit` bytes."""
    if len(content) <= limit and content.startswith(b"\x1f\x8b"):
        with gzip.open(io.BytesIO(content)) as file:
            content = file.read(limit + 1)
    limits.check_size(name, len(content), limit)
    return content


def _parse(name: str, content: bytes, text_columns: Collection[str], limit: int) -> Table:
    if content.startswith(b"SIMPLE  ="):
        return _fits(name, content)
    if content.startswith(b"PAR1"):
        return _parquet(name, content, limit)
    if re.match(rb"(?s)[^\w#]*<.*VOTABLE", content[:4000]):
        return _votable(name, content)
    for pattern, problem in _REFUSED.items():
        if re.match(pattern, content[:4000]):
            raise UserError(f"{name} {problem}.")
    content = plain_lines(name, content)
    head = content[:4000].lstrip()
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

    return from_astropy(
        name, ascii.read(content.decode().rstrip("\n").split("\n"), format=dialect, guess=False, **options)
    )


def _votable(name: str, content: bytes) -> Table:
    from astropy.io import votable

    # astropy would follow such a link to any file or address.
    if re.search(rb"<!ENTITY|<!ATTLIST|STREAM\b[^<]*?\bhref\s*=", content):
        raise UserError(f"{name} points to data kept elsewhere; save it with the data inside.")
    parts = votable.parse(io.BytesIO(content.lstrip()), verify="ignore").iter_tables()
    return _stacked(
        [(part.name, from_astropy(name, part.to_table(use_names_over_ids=True))) for part in parts]
    )


def _fits(name: str, content: bytes) -> Table:
    from astropy.io import fits

    with fits.open(io.BytesIO(content)) as hdus:
        tables = [hdu for hdu in hdus if isinstance(hdu, fits.BinTableHDU | fits.TableHDU)]
        if not tables:
            raise UserError(f"{name} holds images but no table; give the light-curve file.")
        hdu = next((hdu for hdu in tables if hdu.name == "LIGHTCURVE"), tables[0])
        alike = [other for other in tables if other.columns.names == hdu.columns.names]
        table = _stacked([(part.name, _fits_extension(name, part)) for part in alike])
        units = {column.name: column.unit or "" for column in hdu.columns}
        return Table(name, table.frame, units, {**hdus[0].header, **hdu.header})


def _fits_extension(name: str, hdu: Any) -> Table:
    from astropy.table import Table as AstropyTable

    table = AstropyTable.read(hdu, unit_parse_strict="silent")
    for column in hdu.columns:
        if (column.format, column.unit) == ("2D", "d") and "JDREF" in hdu.header:
            table[column.name] = table[column.name].sum(axis=1)  # astropy writes a Julian date in two parts
    return from_astropy(name, table)


def _stacked(parts: list[tuple[str | None, Table]]) -> Table:
    """The first of a file's named tables with those like it: bands or objects, which are then asked about."""
    first = parts[0][1]
    alike = [(label, part.frame) for label, part in parts if part.frame.columns.equals(first.frame.columns)]
    if len(alike) == 1:
        return first
    named = len({label for label, _ in alike if label}) == len(alike)
    frames = [
        frame.assign(extension=label if named else f"number {n}") for n, (label, frame) in enumerate(alike, 1)
    ]
    return replace(first, frame=pd.concat(frames, ignore_index=True))


def _parquet(name: str, content: bytes, limit: int) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    file = pq.ParquetFile(pa.BufferReader(content))
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    values = sum(group.column(n).num_values for group in groups for n in range(group.num_columns))
    limits.check_size(name, 4 * values, limit)
    columns = file.read()
    if nests := [field.name for field in columns.schema if pa.types.is_struct(field.type)]:
        # Nested curves share their columns' names. Forced photometry, with every epoch, is the longest.
        nests.sort(key=lambda nest: max(map(_count_values, columns[nest].flatten())))
        columns = columns.drop_columns(nests[:-1]).flatten()
        columns = columns.rename_columns([column.rpartition(".")[2] for column in columns.column_names])
    return from_pandas(name, columns.to_pandas(integer_object_nulls=True))


def _count_values(column: Any) -> int:
    return sum(len(getattr(chunk, "values", chunk)) for chunk in column.chunks)
