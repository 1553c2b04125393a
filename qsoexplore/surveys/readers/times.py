"""Times as MJD, from Julian dates, shortened Julian dates and calendar dates."""

import math
import re

import numpy as np
import pandas as pd

from qsoexplore.errors import UserError
from qsoexplore.lightcurve import Array
from qsoexplore.surveys.readers.options import Question
from qsoexplore.surveys.readers.table import Table, as_numbers, key

MJD_ZERO = 2_400_000.5
PLAUSIBLE_MJD = (10_000, 100_000)  # 1886 to 2132
YEAR = 365.25
_UNIX_MJD = 40_587
# For each answer: its meaning, the Julian date of time zero, and the days in one unit.
ORIGINS = {
    "mjd": ("days, kept as they are", MJD_ZERO, 1.0),
    "2400000": ("JD − 2400000", 2_400_000.0, 1.0),
    "2450000": ("JD − 2450000", 2_450_000.0, 1.0),
    "2454833": ("JD − 2454833, Kepler and K2", 2_454_833.0, 1.0),
    "2455197.5": ("JD − 2455197.5, Gaia", 2_455_197.5, 1.0),
    "2457000": ("JD − 2457000, TESS", 2_457_000.0, 1.0),
    "year": ("decimal years", 2_451_545.0 - 2000 * YEAR, YEAR),
    "unix": ("seconds since 1970", MJD_ZERO + _UNIX_MJD, 1 / 86_400),
    "excel": ("a spreadsheet's day numbers", 2_415_018.5, 1.0),
}
_DAYS_IN = {
    "s": 1 / 86_400,
    "sec": 1 / 86_400,
    "seconds": 1 / 86_400,
    "min": 1 / 1440,
    "h": 1 / 24,
    "hours": 1 / 24,
}


def to_mjd(
    cells: pd.Series, table: Table, usual: float | None, given: str | float | None
) -> tuple[Array, str]:
    """The MJD of each cell, NaN if impossible, and a few words on what the cells were.

    `usual` is the source's origin and `given` the user's, each as the Julian date of time zero.
    Differences between time scales (UTC, TDB, heliocentric), which are minutes at most, are left in.
    """
    if _holds_dates(cells):
        date = table.find("date dateobs obsdate utdate")
        if date and cells.dropna().astype(str).str.match(r"\d\d?:").all():  # only the time of day
            cells = (table.frame[date].astype(str) + " " + cells.astype(str)).rename(date)
        return _from_dates(cells), "calendar dates"
    times = as_numbers(cells)
    finite = times[np.isfinite(times)]
    if not len(finite):
        return times, "empty"
    if given is not None:
        origin, scale = _answer(given)
    else:
        origin, scale = _stated(str(cells.name), table, float(np.median(finite)), usual)
    mjd = times * scale + (origin - MJD_ZERO)
    if origin in (0, MJD_ZERO) and scale == 1:  # files joined by hand may mix the two
        mjd = np.where(times > 2_300_000, times - MJD_ZERO, times)
    earliest, latest = PLAUSIBLE_MJD
    if np.mean(mjd[np.isfinite(mjd)] > earliest) > 0.5:
        mjd = np.where((mjd > earliest) & (mjd < latest), mjd, np.nan)
    if scale != 1:
        return mjd, "years" if scale == YEAR else f"units of {scale * 86_400:g} s"
    return mjd, {0: "JD", MJD_ZERO: "MJD"}.get(origin, f"JD − {origin:.10g}")


def _choices() -> dict[str, str]:
    return {answer: meaning for answer, (meaning, *_) in ORIGINS.items()}


def _answer(given: str | float) -> tuple[float, float]:
    if (word := str(given).lower()) in ORIGINS:
        return ORIGINS[word][1:]
    origin = 0 if word == "jd" else pd.to_numeric(word, errors="coerce")
    if not (math.isfinite(origin) and (origin == 0 or 2_300_000 < origin < 2_600_000)):
        raise Question(f"{given!r} is not the Julian date of a time's origin.", "time_origin", _choices())
    return float(origin), 1.0


def _stated(column: str, table: Table, typical: float, usual: float | None) -> tuple[float, float]:
    """The origin and unit according to the column's name, the header, the source or the values."""
    name, unit, header = key(column), table.unit(column).strip(), table.header
    label = f"{column} {unit}".lower()
    scale = _DAYS_IN.get(unit.lower(), 1.0)
    if (found := re.search(r"jd\D{0,9}?(\d{5,7}(?:\.\d+)?)", label)) and typical < (
        offset := float(found[1])
    ):
        return offset + (MJD_ZERO if offset < PLAUSIBLE_MJD[1] else 0), 1.0  # 'MJD − 50000', 'HJD − 2450000'
    if 2_300_000 < typical < 2_600_000 and scale == 1:
        return 0, 1.0
    plausible = PLAUSIBLE_MJD[0] < typical < PLAUSIBLE_MJD[1]
    if "mjd" in label and typical < PLAUSIBLE_MJD[1]:
        return MJD_ZERO, 1.0
    for word, zero in (("BJDREF", 0), ("JDREF", 0), ("MJDREF", MJD_ZERO)):
        parts = [header[part] for part in (f"{word}I", f"{word}F") if part in header] or [header.get(word)]
        if all(isinstance(part, int | float) for part in parts) and not (plausible and scale == 1):
            return sum(parts) + zero, scale  # type: ignore[arg-type]
    if missions := [origin for word, origin in (("btjd", 2_457_000), ("bkjd", 2_454_833)) if word in label]:
        return missions[0], 1.0
    if name == "year" or unit in ("yr", "year"):
        return ORIGINS["year"][1:]
    if plausible and scale == 1 and "date" not in name:
        return (2_400_000 if "jd" in name else MJD_ZERO), 1.0
    if usual is not None:
        return usual, 1.0
    if scale != 1 and typical < 1e8:
        return MJD_ZERO, scale  # time since the first epoch, which no origin could place
    problem = (
        f"{table.name} does not say what column {column!r} counts from (a typical value is {typical:.7g})."
    )
    raise Question(problem, "time_origin", _choices())


def _holds_dates(cells: pd.Series) -> bool:
    if pd.api.types.is_numeric_dtype(cells):
        return False
    pattern = r"\d+[-/.]\d+[-/.]\d|\d:\d\d|\d[-\s,]+[A-Za-z]{3}|[A-Za-z]{3}[-\s.]+\d"
    return cells.dropna().head(20).astype(str).str.contains(pattern).mean() > 0.5


def _from_dates(cells: pd.Series) -> Array:
    fraction: Array | float = 0.0
    if cells.dtype.kind != "M":
        text = cells.astype(str).str.strip().str.replace(r"\s*(UTC?|GMT)$", "", regex=True)
        parts = text.str.extract(r"^(\d{4}-\d\d-\d\d)(\.\d+)$")  # ASAS-SN: a date with a fraction of the day
        text, fraction = parts[0].fillna(text), parts[1].astype(float).fillna(0).to_numpy()
        dates = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")
        # Only the order year, month, day and spelled-out months cannot be taken the wrong way round.
        spelled = dates.isna() & text.str.contains(r"[A-Za-z]{3}.*\d{4}|\d{4}[-\s][A-Za-z]{3}", na=False)
        if spelled.any():
            dates = dates.mask(
                spelled, pd.to_datetime(text[spelled], format="mixed", utc=True, errors="coerce")
            )
        if len(unread := text[dates.isna() & text.str.contains(r"\d", na=False)]):
            raise UserError(
                f"Column {cells.name!r} holds {unread.iloc[0][:40]!r}, which is not a date in the order "
                "year, month, day; write dates as 2021-03-14T06:30 or as MJD."
            )
        cells = dates
    days = (pd.to_datetime(cells, utc=True) - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1)
    return days.to_numpy(float, na_value=np.nan) + _UNIX_MJD + fraction
