"""Tables out, as CSV, Parquet, FITS or VOTable. An index that has a name becomes the first column."""

import os
import re
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from qsoexplore.errors import UserError
from qsoexplore.surveys import files

# A spreadsheet runs text that starts like this. Apostrophes already there count, so that the guard undoes.
_FORMULA = r"(?='*(?:[\t\r]|\s*[=+\-@]))(?![+-]?[0-9.]+\Z)"
_UNITS = {"ra": "deg", "dec": "deg"}
_UCDS = {"object_id": "meta.id;meta.main", "ra": "pos.eq.ra;meta.main", "dec": "pos.eq.dec;meta.main"}


def csv_bytes(table: pd.DataFrame) -> bytes:
    """UTF-8 CSV, with an apostrophe before any text that a spreadsheet would run as a formula."""
    return (
        _replace_text(_flat(table), "^" + _FORMULA, "'").to_csv(index=False, lineterminator="\r\n").encode()
    )


def restore_text(table: pd.DataFrame) -> pd.DataFrame:
    """A table read from one of our CSV files, without the apostrophes that `csv_bytes` added."""
    return _replace_text(table, "^'" + _FORMULA, "")


def check_destination(path: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
    """`path`, if `write_table` would accept it. Ask before a long computation."""
    path = Path(os.path.expanduser(path))  # noqa: PTH111 (Path's raises for an unknown user)
    if path.is_dir():
        raise UserError(f"{path} is a folder; give a file's name, such as {path / 'candidates.csv'}.")
    if path.suffix.lower() not in _WRITERS:
        raise UserError(f"Cannot tell a format from {path.name!r}; end it with one of {' '.join(_WRITERS)}.")
    if path.exists() and not overwrite:
        raise UserError(f"{path} exists; choose another name, or replace it with --overwrite.")
    return path


def write_table(table: pd.DataFrame, path: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
    """Write the whole file or none of it, in the format its name ends with.

    Every format but CSV also keeps `table.attrs`, whose values are text or numbers, and our version.
    """
    path = check_destination(path, overwrite=overwrite)
    flat = _flat(table)
    flat.attrs = {**table.attrs, "creator": f"qsoexplore {version('qsoexplore')}"}
    with files.replacing(path) as draft:
        _WRITERS[path.suffix.lower()](flat, draft)
    return path


def _flat(table: pd.DataFrame) -> pd.DataFrame:
    return table.reset_index(drop=not any(table.index.names)).rename(columns=str)


def _replace_text(table: pd.DataFrame, pattern: str, replacement: str) -> pd.DataFrame:
    compiled = re.compile(pattern)

    def replace(cell: Any) -> Any:
        return compiled.sub(replacement, cell) if isinstance(cell, str) else cell

    text = {name: table[name].astype(object).map(replace) for name in _text_columns(table)}
    changed = table.copy()
    for name, column in text.items():
        changed[name] = column
    return changed.rename(columns=replace)


def _text_columns(table: pd.DataFrame) -> list[str]:
    return [name for name, column in table.items() if column.dtype.kind in "OU"]


def _write_csv(table: pd.DataFrame, path: Path) -> None:
    path.write_bytes(csv_bytes(table))


def _write_parquet(table: pd.DataFrame, path: Path) -> None:
    table.to_parquet(path, index=False)


def _astropy_table(table: pd.DataFrame) -> Any:
    from astropy.table import Table

    converted = Table.from_pandas(table.drop(columns=_text_columns(table)))
    for name in _text_columns(table):
        converted[name] = table[name].astype(object).fillna("").to_numpy(str)
    for name in _UNITS.keys() & set(table):
        converted[name].unit = _UNITS[name]
    return converted[list(table)]


def _write_fits(table: pd.DataFrame, path: Path) -> None:
    converted = _astropy_table(table)
    for key, value in table.attrs.items():
        keyword = key.upper() if len(key) <= 8 else f"HIERARCH {key.upper()}"
        converted.meta[keyword] = ascii(value)[1:-1] if isinstance(value, str) else value
    try:
        converted.write(path, format="fits")
    except UnicodeEncodeError as error:
        raise UserError(
            f"FITS holds only ASCII text, and {str(error.object)!r} is not; write .csv, .parquet or .vot."
        ) from None


def _write_votable(table: pd.DataFrame, path: Path) -> None:
    from astropy.io import votable

    document = votable.from_table(_astropy_table(table))
    written = document.get_first_table()
    for field in written.fields:
        field.ucd = _UCDS.get(field.name)
    written.infos.extend(votable.tree.Info(name=key, value=str(value)) for key, value in table.attrs.items())
    document.to_xml(str(path))


_WRITERS: dict[str, Callable[[pd.DataFrame, Path], None]] = {
    ".csv": _write_csv,
    ".parquet": _write_parquet,
    ".fits": _write_fits,
    ".fit": _write_fits,
    ".vot": _write_votable,
    ".votable": _write_votable,
    ".xml": _write_votable,
}
