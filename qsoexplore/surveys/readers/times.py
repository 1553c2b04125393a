"""Times as MJD, from Julian dates, shortened Julian dates and calendar dates."""

import math
import re

import numpy as np
import pandas as pd

from qsoexplore.lightcurve import Array
from qsoexplore.surveys.readers.arrays import Unrolled
from qsoexplore.surveys.readers.dates import UNIX_MJD, calendar_mjd, from_yymmdd
from qsoexplore.surveys.readers.options import Question
from qsoexplore.surveys.readers.table import Table, as_numbers, key

MJD_ZERO = 2_400_000.5
PLAUSIBLE_MJD = (10_000, 100_000)  # 1886 to 2132
RECENT_MJD = 30_000  # 1941. A smaller typical value is more likely a shortened date, such as JD − 2450000.
YEAR = 365.25
# For each answer: its meaning, the Julian date of time zero, and the days in one unit.
ORIGINS = {
    "mjd": ("days, kept as they are", MJD_ZERO, 1.0),
    "2400000": ("JD − 2400000", 2_400_000.0, 1.0),
    "2450000": ("JD − 2450000", 2_450_000.0, 1.0),
    "2454833": ("JD − 2454833, Kepler and K2", 2_454_833.0, 1.0),
    "2455197.5": ("JD − 2455197.5, Gaia", 2_455_197.5, 1.0),
    "2457000": ("JD − 2457000, TESS", 2_457_000.0, 1.0),
    "year": ("decimal years", 2_451_545.0 - 2000 * YEAR, YEAR),
    "unix": ("seconds since 1970", MJD_ZERO + UNIX_MJD, 1 / 86_400),
    "excel": ("a spreadsheet's day numbers", 2_415_018.5, 1.0),
    "yymmdd": ("dates such as 190510", math.nan, math.nan),
}
_SECONDS_IN = {"ms": 0.001, "s sec secs second seconds": 1, "ks": 1000, "min mins minute minutes": 60}
_SECONDS_IN |= {"h hr hrs hour hours": 3600}
_DAYS_IN = {unit: seconds / 86_400 for units, seconds in _SECONDS_IN.items() for unit in units.split()}


def to_mjd(
    rows: Unrolled, column: str, table: Table, usual: float | None, given: str | float | None
) -> tuple[Array, str]:
    """The MJD of each cell, NaN if impossible, and a few words on what the cells were.

    `usual` is the source's origin and `given` the user's, each as the Julian date of time zero.
    Differences between time scales (UTC, TDB, heliocentric), which are minutes at most, are left in.
    """
    cells, dates = rows[column], calendar_mjd(rows, column, table)
    if dates is not None or str(given).lower() == "yymmdd":
        return from_yymmdd(cells) if dates is None else dates, "calendar dates"
    times = as_numbers(cells)
    finite = times[np.isfinite(times)]
    if not len(finite):
        return times, "empty"
    if given is not None:
        origin, scale = _answer(given)
    else:
        origin, scale = _stated(column, table, float(np.median(finite)), usual)
    mjd = times * scale + (origin - MJD_ZERO)
    if origin in (0, MJD_ZERO) and scale == 1:  # files joined by hand may mix the two
        mjd = np.where(times > 2_300_000, times - MJD_ZERO, times)
    earliest, latest = PLAUSIBLE_MJD
    typical = np.median(mjd[np.isfinite(times)])
    if typical > latest and given is not None:
        problem = f"With the origin {given}, column {column!r} of {table.name} lies centuries ahead."
        raise Question(problem, "time_origin", _choices())
    if typical > RECENT_MJD:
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


def _offsets(text: str, minus: str, typical: float) -> set[float]:
    """The origins, as Julian dates, of each 'MJD − 50000' or 'HJD − 2,450,000' in the text."""
    found = re.findall(rf"(?i)jd{minus}(\d{{5,7}}(?:\.\d+)?)", re.sub(r"(?<=\d),(?=\d{3})", "", text))
    offsets = (offset for offset in map(float, found) if offset > typical)
    return {offset + (MJD_ZERO if offset < PLAUSIBLE_MJD[1] else 0) for offset in offsets}


def _stated(column: str, table: Table, typical: float, usual: float | None) -> tuple[float, float]:
    """The origin and unit according to the column's name, the header, the source or the values."""
    name, header = key(column), table.header
    unit = (table.unit(column) or str(header.get("TIMEUNIT", ""))).strip()
    label = f"{column} {unit}".lower()
    scale = _DAYS_IN.get(unit.lower(), 1.0)
    shortened = _offsets(label, r"\D{0,9}?", typical)
    if not shortened and usual is None and typical < RECENT_MJD and scale == 1 and "year" not in name:
        shortened = _offsets(table.comments, r"\s*[-−–]\s*", typical)
    if len(shortened) == 1:
        return shortened.pop(), 1.0
    if 2_300_000 < typical < 2_600_000 and scale == 1:
        return 0, 1.0
    plausible = RECENT_MJD < typical < PLAUSIBLE_MJD[1]
    if re.search("m[hb]?jd", label) and typical < PLAUSIBLE_MJD[1]:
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
