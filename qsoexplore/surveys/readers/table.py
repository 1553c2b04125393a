"""A table with what its file said about it, and the meaning of its names and cells."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from qsoexplore.errors import UserError
from qsoexplore.lightcurve import Array

BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
ID_NAMES = (
    "objectid objid sourceid oid dbid targetid starid id objectname objname sourcename targetname "
    "starname name object target star identifier designation"
)
RA_NAMES = "ra radeg raj2000 raicrs coordra ramean objra rightascension"
DEC_NAMES = "dec decdeg dej2000 decj2000 deicrs de decl coorddec decmean objdec declination"
_TRUTH = {"true": "1", "t": "1", "yes": "1", "y": "1", "false": "0", "f": "0", "no": "0", "n": "0"}


def key(name: object) -> str:
    """A name without its unit, letter case, punctuation or Fink's 'i:': 'Mag_Err (AB)' is 'magerr'."""
    return re.sub(r"^[a-z]:|[\W_]", "", BRACKETS.sub("", str(name)).lower())


def find(columns: Iterable[str], names: str) -> str | None:
    """The column that goes by the earliest of the space-separated `names`."""
    keyed = {key(column): column for column in reversed(list(columns))}
    return next((keyed[name] for name in map(key, names.split()) if name in keyed), None)


def goes_by(column: str, names: str, band: str = "") -> bool:
    """Whether the column has one of the space-separated `names`, with `band` standing in for each '{}'."""
    return key(column) in _keys(names, band)


def _keys(names: str, band: str) -> list[str]:
    return names.replace("{}", band).lower().replace("_", "").split()


def stem(name: str) -> str:
    """A file's name without its folder and extensions. The '.35' of 'J0104+00.35' is no extension."""
    return re.sub(r"(\.[A-Za-z]\w{0,6})?(\.gz)?$", "", re.split(r"[/\\]", name)[-1], count=1)


@dataclass
class Table:
    name: str  # of the file, for messages
    frame: pd.DataFrame
    units: dict[str, str] = field(default_factory=dict)
    header: dict[str, Any] = field(default_factory=dict)  # FITS keywords and the like, in upper case
    comments: str = ""  # all that the file says in words, its columns' descriptions included
    named: bool = True  # False if the columns are col1, col2, ... for want of a header
    commented_out: int = 0  # how many of the frame's last rows stood behind a '#'
    divided: bool = False  # other comments stand between its rows, as headings of several curves would

    opening: bytes | None = None  # of a text file: all that stands before its rows
    row_files: np.ndarray | None = None  # if it was joined from several files, the stem of each row's

    @cached_property
    def keys(self) -> dict[str, str]:
        return {key(column): column for column in reversed(list(self.frame.columns))}

    def find(self, names: str, band: str = "") -> str | None:
        """As `find`, with `band` standing in for each '{}'."""
        return next((self.keys[name] for name in _keys(names, band) if name in self.keys), None)

    def unit(self, column: str) -> str:
        bracket = BRACKETS.search(column)
        return self.units.get(column) or (bracket[1] if bracket else "")


def as_text(cells: pd.Series) -> pd.Categorical:
    """Cells as trimmed text, with whole numbers written without a point and blanks missing."""
    if cells.dtype == object:
        cells = pd.Series(
            [cell if pd.api.types.is_scalar(cell) else str(cell) for cell in cells], dtype=object
        )
    codes, values = pd.factorize(cells)
    words = [
        str(int(value))
        if isinstance(value, float) and value.is_integer()
        else unicodedata.normalize("NFC", " ".join(_decoded(value).split())) or None
        for value in values
    ]
    return pd.Categorical(words).take(codes, allow_fill=True)


def _decoded(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def as_numbers(cells: pd.Series) -> Array:
    """Cells as floats. Words and limits such as '>14.5' become NaN; a garbled number is refused."""
    if pd.api.types.is_numeric_dtype(cells) and cells.dtype.kind != "c":
        return cells.to_numpy(float, na_value=np.nan)
    text = cells.astype(str).str.strip().str.lower().replace(_TRUTH)
    numbers = pd.to_numeric(text, errors="coerce").to_numpy(float, na_value=np.nan)
    unread = text[np.isnan(numbers)]
    garbled = unread[unread.str.match(r"[-+.,]*\d", na=False)]
    if len(garbled):
        raise UserError(
            f"Column {cells.name!r} holds {garbled.iloc[0][:40]!r}, which is not a plain number; "
            "mend that cell or choose another column."
        )
    return numbers
