"""Calendar dates as MJD: as text, as digits such as 20190510, or spread over several columns."""

import numpy as np
import pandas as pd

from qsoexplore.errors import UserError
from qsoexplore.lightcurve import Array
from qsoexplore.surveys.readers.arrays import Unrolled
from qsoexplore.surveys.readers.table import Table, as_numbers, as_text

UNIX_MJD = 40_587
_DATE_NAMES, _CLOCK_NAMES = "date dateobs obsdate utdate", "time timeobs uttime ut utc"
_YEARS = (1800, 2100)
_DIGITS = {8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
_DATE = r"\d+[-/.]\d+[-/.]\d|\d:\d\d|\d{8}T\d|\d[-\s,]+[A-Za-z]{3}|[A-Za-z]{3}[-\s.]+\d"


def calendar_mjd(rows: Unrolled, column: str, table: Table) -> Array | None:
    """The MJD of each row, or None if the column does not hold calendar dates or a part of them."""
    date, clock = table.find(_DATE_NAMES), table.find(_CLOCK_NAMES)
    if date and clock and column in (date, clock) and _mostly(rows[clock], r"^\d\d?:\d\d"):
        if _mostly(_written(rows[date]), r"^(?:\d{8}|[^:.]*\D[^:.]*)$"):  # with no time of day of its own
            return _from_text(
                (_written(rows[date]) + " " + _written(rows[clock]).fillna("00:00")).rename(date)
            )
        column = date
    year, month, day = map(table.find, ("year yr", "month mon", "day"))
    if year and month and column in (year, day):
        days = as_numbers(rows[day]) if day else np.array(15.0)
        if not (days >= 32).any():
            firsts = _written(rows[year]) + "-" + _written(rows[month]).str.zfill(2) + "-01"
            return _from_text(firsts.rename(month)) + days - 1
    return _whole_dates(rows[column], table)


def from_yymmdd(cells: pd.Series) -> Array:
    """Dates such as 190510 or 990510.25, which are taken to lie in 1950 to 2049."""
    numbers = as_numbers(cells)
    mjd = _from_digits(numbers + np.where(numbers < 500_000, 20_000_000, 19_000_000), str(cells.name))
    if mjd is None:
        raise UserError(f"Column {cells.name!r} does not hold dates such as 190510; give another origin.")
    return mjd


def _written(cells: pd.Series) -> pd.Series:
    return pd.Series(as_text(cells)).astype(str).str.removesuffix(" 00:00:00")


def _whole_dates(cells: pd.Series, table: Table) -> Array | None:
    column = str(cells.name)
    if cells.dtype.kind == "M":
        return _mjd(cells)
    if not pd.api.types.is_numeric_dtype(cells) and _mostly(cells, _DATE):
        return _from_text(cells)
    return None if table.unit(column) in ("s", "ms") else _from_digits(as_numbers(cells), column)


def _mostly(cells: pd.Series, pattern: str) -> bool:
    return bool(cells.head(1000).dropna().head(20).astype(str).str.contains(pattern).mean() > 0.5)


def _from_digits(numbers: Array, column: str) -> Array | None:
    """Numbers such as 20190510, 20190510.25 or 20190510063000, if nearly all of them spell dates."""
    for length, spelling in _DIGITS.items() if (numbers > 1e7).any() else ():
        years = numbers / 10 ** (length - 4)
        if (dated := (years > _YEARS[0]) & (years < _YEARS[1])).sum() > np.isfinite(numbers).sum() / 2:
            fraction, whole = np.modf(np.where(dated, numbers, np.nan))
            text = pd.Series(whole).astype("Int64").astype(str)
            mjd = _mjd(pd.to_datetime(text, format=spelling, errors="coerce"))
            if len(unread := text[dated & np.isnan(mjd)]) > dated.sum() / 2:
                return None
            if len(unread):
                raise _not_a_date(column, unread.iloc[0])
            return mjd + fraction * (length == 8)
    return None


def _from_text(cells: pd.Series) -> Array:
    text = cells.astype(str).str.strip().str.replace(r"\s*(UTC?|GMT)$", "", regex=True)
    fractional = text.str.fullmatch(r"\d{4}-\d\d-\d\d\.\d+")  # ASAS-SN: a date with a fraction of the day
    fraction = text.str[10:].where(fractional).astype(float).fillna(0).to_numpy()
    text = text.mask(fractional, text.str[:10])
    dates = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")
    # Only the order year, month, day and spelled-out months cannot be taken the wrong way round.
    spelled = dates.isna() & text.str.contains(r"[A-Za-z]{3}.*\d{4}|\d{4}[-\s][A-Za-z]{3}", na=False)
    if spelled.any():
        dates = dates.mask(spelled, pd.to_datetime(text[spelled], format="mixed", utc=True, errors="coerce"))
    if len(unread := text[dates.isna() & text.str.contains(r"\d", na=False)]):
        raise _not_a_date(str(cells.name), unread.iloc[0])
    return _mjd(dates) + fraction


def _not_a_date(column: str, cell: str) -> UserError:
    return UserError(
        f"Column {column!r} holds {cell[:40]!r}, which is not a date in the order year, month, day; "
        "write dates as 2021-03-14T06:30 or as MJD."
    )


def _mjd(dates: pd.Series) -> Array:
    dates = pd.to_datetime(dates, utc=True)
    dates = dates.where(dates.dt.year.between(*_YEARS))  # 0001-01-01 and 9999-12-31 stand for no date
    days = (dates - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1)
    return days.to_numpy(float, na_value=np.nan) + UNIX_MJD
