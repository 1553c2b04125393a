"""A source of light curves, described as data. Each module in `sources/` lists some as SOURCES."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qsoexplore import plugins
from qsoexplore.surveys.readers.table import ID_NAMES, Table, as_numbers, as_text

_TESTS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, ">": operator.gt, ">=": operator.ge}


@dataclass(frozen=True)
class Cut:
    """Drops the rows where `column test value` holds. It does nothing if the file lacks the column."""

    reason: str
    column: str
    test: str = "!="
    value: float | str = 0
    unless: str = ""  # a column whose presence makes the cut meaningless

    def drops(self, cells: pd.Series) -> NDArray[np.bool_]:
        if isinstance(self.value, str):
            return np.asarray(
                _TESTS[self.test](cells.astype(str).str.strip().str.lower(), self.value.lower())
            )
        numbers = as_numbers(cells)
        return _TESTS[self.test](numbers, self.value) & ~np.isnan(numbers)


@dataclass(frozen=True)
class Reference:
    """The columns that give the object's magnitude in the reference image, if a source lies close enough."""

    mag: str
    distance: str
    within: float  # arcsec


@dataclass(frozen=True)
class Source:
    """Each column is given as its possible names, best first and separated by spaces.

    Letter case, punctuation and units in brackets are ignored. The defaults describe plain columns.
    """

    title: str
    # How it is recognised
    signature: tuple[str, ...] = ()  # columns that must all be there
    without: str = ""  # columns that must not be there
    header: Mapping[str, str] = field(default_factory=dict)  # keywords that must have these values
    layout: Mapping[str, tuple[float, float] | str] = field(default_factory=dict)
    """For files without a header: each column's name with the range of its median, or its possible words."""
    generic: bool = False  # anyone's file, whose other columns may mean anything
    # Columns
    time: str = (
        "mjd mjdobs obsmjd mjdutc jd jdutc hjd bjd bjdtdb hmjd bmjd btjd bkjd juliandate time t obstime "
        "datetime timestamp dateobs obsdate utdate date utc epoch days day year"
    )
    mag: str = "mag magnitude mags psfmag magauto abmag magab averagemag m"
    mag_err: str = "magerr magerror magnitudeerror merr dm"
    flux: str = (
        "flux fnu flambda flam fluxdensity photonflux psfflux fluxcal counts rate ujy mjy diffflux fluxdiff"
    )
    flux_err: str = "fluxerr fluxerror ferr"
    difference: str = ""  # always difference flux, whatever `quantity` says of `flux`
    signed_mag: str = ""  # those of `flux` that are written as the magnitude of the flux's size
    sign: str = ""  # of the flux in `signed_mag`; by default, the sign written before that magnitude
    signal_to_noise: str = ""  # in place of an error
    band: str = "band filter passband bandpass filtername bandname filtercode filt flt filterid fid"
    object_id: str = ID_NAMES
    row_id: str = ""  # named like an object's ID, but the measurement's own if it never repeats
    each_band: tuple[str, ...] = ()  # bands with columns of their own: '{}' in a name stands for the band
    # Meaning
    time_origin: float | None = None  # the Julian date of time zero
    quantity: str | None = None  # of the flux column: "flux", "difference", or "unknown" to ask
    zero_point: float | str | None = None  # the magnitude of unit flux, or its column
    flux_unit: str = ""  # the zero point holds only for a unit that starts with this
    reference: Reference | None = None
    band_names: Mapping[str, str] = field(default_factory=dict)  # from the file's, in lower case
    only_band: str = ""  # for files without a band column
    same_within: float = 0  # arcsec: IDs closer than this are one object
    position: str = ""  # a pattern that finds RA and Dec, in degrees, in the file's comments
    file_prefix: str = ""  # stands before the object's ID in a file's name
    cuts: tuple[Cut, ...] = ()
    note: str = ""  # shown with what was read


PLAIN = Source(
    "plain columns",
    generic=True,
    signal_to_noise="snr flux_over_error",
    zero_point="zp zeropoint zpmag magzp magzero zpt",
    cuts=(
        Cut("upper limit", "upperlimit isupperlimit islimit uplim ul limit", "==", 1),
        Cut("upper limit", "detected isdetected", "==", 0),
        *(Cut("upper limit", "l_mag l_{}mag l_flux limit limit_flag", "==", sign) for sign in "<>"),
    ),
)


@cache
def known_sources() -> list[Source]:
    """The most particular first."""
    listed = plugins.collect("qsoexplore.surveys.readers.sources", "SOURCES")
    sources = [source for module in listed for source in module]
    return sorted(sources, key=lambda source: -len(source.signature) - len(source.header))


def recognise(table: Table) -> tuple[Source, Table]:
    """The table's source, and the table with that source's names if it had none."""
    for source in known_sources():
        if source.layout:
            if not table.named and _has_layout(table.frame, source):
                return source, replace(
                    table, frame=table.frame.set_axis(list(source.layout), axis=1), named=True
                )
        elif _has_signature(table, source):
            return source, table
    return PLAIN, table


def _has_signature(table: Table, source: Source) -> bool:
    keywords = all(str(table.header.get(word)).lower() == value for word, value in source.header.items())
    bands = source.each_band or ("",)
    if not keywords or table.find(source.without):
        return False
    return any(all(table.find(names, band) for names in source.signature) for band in bands)


def _has_layout(frame: pd.DataFrame, source: Source) -> bool:
    def fits(cells: pd.Series, expected: tuple[float, float] | str) -> bool:
        if isinstance(expected, str):
            return set(as_text(cells).categories) <= set(expected.split())
        return cells.dtype.kind in "if" and expected[0] <= cells.median() <= expected[1]

    columns = [cells for _, cells in frame.items()]
    return len(columns) == len(source.layout) and all(map(fits, columns, source.layout.values()))
