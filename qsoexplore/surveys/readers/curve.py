"""One light curve from a user's file or table."""

from dataclasses import dataclass, fields
from typing import Any

from qsoexplore.errors import UserError
from qsoexplore.lightcurve import LightCurve
from qsoexplore.surveys.readers.account import Account
from qsoexplore.surveys.readers.epochs import read_epochs
from qsoexplore.surveys.readers.files import open_table
from qsoexplore.surveys.readers.options import ReadOptions
from qsoexplore.surveys.readers.table import stem


@dataclass(frozen=True)
class Reading:
    curve: LightCurve
    account: Account


def read(source: Any, options: ReadOptions | None = None) -> Reading:
    """The curve that `read_lightcurve` gives, with an account of what was read and dropped."""
    table = open_table(source, text_columns=[(options and options.id_column) or "id"])
    epochs, account = read_epochs(table, options or ReadOptions(), one_curve=True)
    curve = LightCurve(
        epochs["mjd"],
        epochs["mag"],
        epochs["err"],
        name=epochs["object_id"].iloc[0] or stem(table.name).removeprefix(account.file_prefix),
        band=epochs["band"].iloc[0],
        dropped=sum(account.dropped.values()),
    )
    return Reading(curve, account)


def read_lightcurve(source: Any, band: str | None = None, **options: Any) -> LightCurve:
    """One object's curve in one band, with times as MJD and brightness as magnitudes.

    `source` is a path, a DataFrame, an astropy table or a time series. Its origin (ZTF, ATLAS, Gaia, ...)
    is recognised from its contents and that source's usual quality cuts are applied. Whatever the file leaves
    open raises a `Question`, a UserError that lists the choices for one of these `options`:

    object_id                  which object, if there are several
    time_column, value_column, error_column, band_column, id_column ("none" for the last two, to ignore one)
    time_origin                "mjd", "year", "unix", "excel", "yymmdd", or the Julian date of time zero
    quantity                   "mag", "flux" or "difference"
    zero_point, reference_mag  the magnitudes of unit flux and of the object in the reference image

    `nightly=True` bins the epochs by night.
    """
    known = [field.name for field in fields(ReadOptions)]
    if unknown := options.keys() - known:
        raise UserError(f"read_lightcurve has no option {min(unknown)!r}; choose from {', '.join(known)}.")
    return read(source, ReadOptions(band=band, **options)).curve
