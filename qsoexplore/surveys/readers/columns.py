"""Decide which column is which, and ask where the file does not say."""

import re
from dataclasses import dataclass
from itertools import chain

import pandas as pd

from qsoexplore.errors import UserError
from qsoexplore.surveys.readers.options import NONE, QUANTITIES, Question, ReadOptions
from qsoexplore.surveys.readers.source import Source
from qsoexplore.surveys.readers.table import ID_NAMES, RA_NAMES, Table, as_text, goes_by, key

_ANY_ERROR = "err error errors e sigma sig unc uncertainty yerr dy"
_BAND_MAG = re.compile("[ugrizybvjhk]mag|mag[ugrizybvjhk]")
_DIFFERENCE_MAGS = "magpsf magap ant_mag"  # as ZTF's alerts and their brokers name them
_NOT_A_GROUPING = re.compile(
    r"tel|cam|inst|obs|site|survey|note|comment|remark|flag|qual|date|time|^ut|^lmag|limit|detect|sys|unit|"
    r"exp|field|ccd|qid|prog|visit|image|run|night|season|sector|quarter|grade"
)


@dataclass(frozen=True)
class Columns:
    """The names of the columns that hold one band, or all bands if `band` is a column."""

    time: str
    value: str
    error: str
    error_is_ratio: bool  # `error` holds the signal-to-noise ratio
    error_flux: str | None  # if `value` is a magnitude and `error` belongs to a flux, that flux
    quantity: str | None  # None for a flux that is total unless its values say otherwise
    band: str | None
    object_id: str | None


def choose_columns(table: Table, source: Source, options: ReadOptions, band: str = "") -> Columns:
    """`band` is one of the source's `each_band`, if it has any."""
    if len(table.frame.columns) < 3:
        raise UserError(
            f"{table.name} needs a time, a magnitude or flux, and its error, but has only the columns "
            f"{', '.join(table.frame.columns) or '(none)'}; add what is missing."
        )
    # Without a header, three columns of numbers are by custom time, value and error.
    numeric = [column for column in table.frame if table.frame[column].dtype.kind in "if"]
    usual = numeric if not table.named and len(numeric) == 3 else [None] * 3

    time = _given(table, options, "time_column") or table.find(source.time, band) or usual[0]
    time = time or next(
        (column for name, column in table.keys.items() if re.match("[a-z]{0,2}jd", name)), None
    )
    time = time or _ask(table, "the time", "time_column")
    value = _given(table, options, "value_column") or _value_column(table, source, options, band) or usual[1]
    value = value or _ask(table, "the magnitude or flux", "value_column", time)
    quantity = _quantity(table, source, options, value, band)

    flux = table.find(source.flux, band) if quantity == "mag" else None
    flux_error = _error_of(table, source, flux, "flux", band) if flux and flux != value else None
    error = (
        _given(table, options, "error_column")
        or _error_of(table, source, value, quantity, band)
        or table.find(source.signal_to_noise, band)
        or (None if source.generic else flux_error)
        or usual[2]
        or _ask(table, f"the error of {value!r}", "error_column", time, value)
    )
    if len({time, value, error}) < 3:
        raise Question(
            "Time, value and error must be three columns.", "error_column", _samples(table, time, value)
        )

    band_column = _given(table, options, "band_column") or (None if band else table.find(source.band))
    id_column = _given(table, options, "id_column") or _id_column(table, source)
    known_band = band_column or band or source.only_band
    if not known_band or (source.generic and not id_column):
        used = {time, value, error, table.find(source.band), table.find(source.object_id)}
        _refuse_hidden_groups(table, source, known_band, used | {band_column, id_column})
    band_column, id_column = (None if column == NONE else column for column in (band_column, id_column))
    is_ratio, error_flux = goes_by(error, source.signal_to_noise, band), flux if error == flux_error else None
    return Columns(time, value, error, is_ratio, error_flux, quantity, band_column, id_column)


def _value_column(table: Table, source: Source, options: ReadOptions, band: str) -> str | None:
    kinds = {"flux": [source.flux], "difference": [source.difference, source.flux]}.get(
        options.kind or "", []
    )
    value = table.find(" ".join([*kinds, source.mag, source.flux, source.difference]), band)
    if not value:
        banded = [column for column in table.frame if _BAND_MAG.fullmatch(key(column))]
        return banded[0] if len(banded) == 1 else None
    return value if len(_namesakes(table, value)) == 1 else None


def _namesakes(table: Table, column: str) -> list[str]:
    """The columns that only letter case, a bracket or their place tells apart, such as Rmag and rmag."""
    return [other for other in table.frame if key(other) == key(column) or other == f"{column}.2"]


def _given(table: Table, options: ReadOptions, option: str) -> str | None:
    name = getattr(options, option)
    if name is None or name in table.frame or (name == NONE and option in ("band_column", "id_column")):
        return name
    if column := table.keys.get(key(name)):
        return column
    raise Question(f"{table.name} has no column {name!r}.", option, _samples(table))


def _samples(table: Table, *taken: str) -> dict[str, str]:
    """Each column with its first value, to tell them apart by."""
    firsts = {column: table.frame[column].head(100).dropna() for column in table.frame if column not in taken}
    return {column: str(cells.iloc[0])[:20] if len(cells) else "" for column, cells in firsts.items()}


def _ask(table: Table, role: str, option: str, *taken: str) -> str:
    choices = _samples(table, *taken)
    if taken and all(goes_by(column, Source.time) for column in choices):
        raise UserError(f"{table.name} has no column for {role}; add one.")
    raise Question(f"{table.name} does not say which column holds {role}.", option, choices)


def _quantity(table: Table, source: Source, options: ReadOptions, value: str, band: str) -> str | None:
    name, unit = key(value), table.unit(value).lower()
    asked = options.kind
    flux_unit = re.search(r"jy|erg|maggy|count|electron|e-|adu", unit)
    listed = goes_by(value, f"{source.flux} {source.difference}", band)
    known = "difference" if goes_by(value, source.difference) else source.quantity if listed else None
    if asked == "mag" and goes_by(value, source.signed_mag):
        raise UserError(f"Column {value!r} may not be the object's whole brightness; leave out the quantity.")
    if asked == "mag" and (flux_unit or known):
        raise UserError(f"Column {value!r} is a flux, not a magnitude; leave out the quantity.")
    if asked and known in QUANTITIES and asked != known:
        raise UserError(
            f"Column {value!r} is always {'total' if known == 'flux' else known} flux in {source.title}; "
            f"leave out the {'quantity' if options.quantity else 'reference magnitude'}."
        )
    if asked != "mag" and (name.startswith("log") or unit.startswith("dex")):
        raise UserError(f"Column {value!r} holds logarithms; turn them into fluxes or magnitudes.")
    named_flux = listed or "flux" in name
    named_mag = not flux_unit and (
        re.search(r"\bmag", unit) or (not named_flux and ("mag" in name or goes_by(value, source.mag, band)))
    )
    if named_mag and not known and options.reference_mag is not None and options.quantity != "difference":
        raise UserError(f"Column {value!r} holds magnitudes; leave out the reference magnitude.")
    if asked or known:
        return asked or known
    if named_mag and goes_by(value, _DIFFERENCE_MAGS):
        raise UserError(
            f"Column {value!r} is measured on the difference image; add the alerts' isdiffpos, magnr and "
            "distnr, or choose a column of total magnitudes such as magpsf_corr (--value-column)."
        )
    if named_mag and source.quantity == "unknown":
        raise Question(
            f"{table.name} does not say whether its magnitudes are total, or measured on difference images, "
            "which lack a quasar's steady light.",
            "quantity",
            {"mag": "they are total"},
        )
    if named_mag:
        return "mag"
    if not (named_flux or flux_unit):
        raise Question(f"{table.name} does not say what column {value!r} holds.", "quantity", QUANTITIES)
    if "diff" in name:
        return "difference"
    if source.quantity is None and (name == "fluxcal" or re.search(r"(?i)differen|subtract", table.comments)):
        return "unknown"
    return source.quantity


def _error_of(table: Table, source: Source, value: str, quantity: str | None, band: str) -> str | None:
    name = key(value)
    names = (
        f"{name}err {name}error {name}unc {name}sigma {name}e e{name} err{name} d{name} sig{name} sigma{name}"
    )
    mag, flux = table.find(source.mag, band), table.find(source.flux, band)
    if value == mag and not source.generic:
        names = f"{source.mag_err} {names}"
    elif value == mag or (quantity == "mag" and not mag):
        names += f" {source.mag_err}"
    elif value == flux or not flux:
        names += f" {source.flux_err}"
    if not {mag, flux} - {value, None}:  # beside both, a bare 'err' could belong to either
        names += f" {_ANY_ERROR}"
    errors = _namesakes(table, error) if (error := table.find(names, band)) else []
    if len(errors) > 1:
        errors = [error for error in errors if value in error]
    return errors[0] if len(errors) == 1 else None


def _id_column(table: Table, source: Source) -> str | None:
    """The first likely column whose values repeat. One whose values never do may only number the rows."""
    found = dict.fromkeys(filter(None, map(table.find, f"{source.object_id} {ID_NAMES}".split())))
    named = [
        column
        for column in found
        if not (goes_by(column, source.row_id) and table.frame[column].astype(str).is_unique)
        and not _lost_its_digits(table, column)
    ]
    if len(named) < 2 and key(next(iter(named), "")) != "id":
        return next(iter(named), None)
    repeating = (column for column in named if not table.frame[column].astype(str).is_unique)
    return next(chain(repeating, (column for column in named if not _counts_rows(table.frame[column]))), None)


def _lost_its_digits(table: Table, column: str) -> bool:
    """Whether a spreadsheet rounded the IDs, as to 1.10707E+12, so that different objects may share one."""
    cells = table.frame[column]
    if cells.dtype.kind in "iu" or cells.dtype == object:
        return False
    ids = as_text(cells).categories.astype(str)
    rounded = ids[ids.str.fullmatch(r"\d{6}0{6,}" if cells.dtype.kind == "f" else r"\d(\.\d+)?E\+\d\d")]
    if len(rounded) and len(ids) > 1 and not table.find(RA_NAMES):
        problem = (
            f"The IDs in column {column!r} of {table.name} were rounded, as to {float(rounded[0]):.5E}, and "
            "no longer tell objects apart; save them as text."
        )
        raise Question(problem, "id_column", {NONE: "it is one object"})
    return len(rounded) > 0


def _counts_rows(cells: pd.Series) -> bool:
    steps = pd.to_numeric(cells.astype(str), errors="coerce").diff()[1:]
    return key(cells.name) == "id" and len(steps) > 1 and bool((steps > 0).all())


def _refuse_hidden_groups(table: Table, source: Source, band: str | None, used: set[str | None]) -> None:
    """Ask about any column that might tell bands or objects apart under a name we do not know."""
    groups = {}
    for column in (column for column in table.frame if column not in used):
        cells = table.frame[column]
        annotates = column[:2] in ("f_", "l_", "n_", "r_", "u_") and column[2:] in used  # as in journals
        if not annotates and _may_group(cells, source.generic, table.named):
            values = as_text(cells).categories
            if 1 < len(values) < len(cells) and len(values) <= max(len(cells) / 2, 10):
                groups[column] = ", ".join(value[:20] for value in values[:3]) + ", ..." * (len(values) > 3)
    if groups:
        what, option = ("objects", "id_column") if band else ("bands", "band_column")
        problem = f"{table.name} may hold several {what}: does a column tell them apart?"
        raise Question(problem, option, groups | {NONE: "no"})


def _may_group(cells: pd.Series, generic: bool, named: bool) -> bool:
    name, kind = key(cells.name), cells.dtype.kind
    if re.search("band|filt|wave", name):
        return True
    if _NOT_A_GROUPING.search(name):
        return False
    id_like = not named or re.search("obj|source|star|target|id$", name)
    return kind == "O" or bool(generic and kind in "iu" and id_like)
