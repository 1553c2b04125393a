"""Fluxes as magnitudes. A difference flux is never converted without its reference."""

import re

import numpy as np
import pandas as pd

from qsoexplore.errors import UserError
from qsoexplore.lightcurve import Array
from qsoexplore.surveys.readers.options import QUANTITIES, Question, ReadOptions

MAG_PER_FRACTION = 2.5 / np.log(10)
_JANSKYS = {"jy": 1.0, "mjy": 1e-3, "ujy": 1e-6, "μjy": 1e-6, "µjy": 1e-6, "njy": 1e-9}
_JANSKYS |= {"nanomaggy": 3.631e-6, "nanomaggies": 3.631e-6, "nmgy": 3.631e-6, "erg/s/cm2/hz": 1e23}


def zero_point_of(unit: str) -> float | None:
    """The AB magnitude of one `unit`, if it is a flux density: 'mJy', '10-3Jy', '1E-28 erg/s/cm2/Hz'."""
    parts = re.fullmatch(r"(?:(?:1e|10(?=[-+]))([-+]?\d\d?))?[\s*]*(\S+)", unit.strip().lower())
    if not parts or parts[2] not in _JANSKYS:
        return None
    return 8.9 - 2.5 * (int(parts[1] or 0) + float(np.log10(_JANSKYS[parts[2]])))


def from_flux(
    rows: pd.DataFrame, quantity: str | None, options: ReadOptions, name: str
) -> tuple[Array, Array, dict[str, np.ndarray], list[str]]:
    """Magnitudes and errors from the columns value, err, zero_point and reference (NaN where unknown).

    Also gives the rows that have no magnitude, by reason, and remarks for the user.
    """
    flux, err, zero_point, reference = (
        rows[c].to_numpy() for c in ("value", "err", "zero_point", "reference")
    )
    if quantity == "unknown" or (quantity is None and np.mean(flux <= 0) > 0.02):
        choices = {kind: QUANTITIES[kind] for kind in ("flux", "difference")}
        raise Question(
            f"{name} does not say whether its flux is total or difference flux.", "quantity", choices
        )
    drops, notes = {}, []
    if quantity == "difference":
        reference = _reference(rows, options, name)
        flux = flux + 10 ** (0.4 * (zero_point - reference))
        drops["no reference source"] = np.isnan(reference)
        notes.append(f"The reference image's flux ({np.nanmedian(reference):.2f} mag) was added.")
    elif np.mean(flux < -5 * err) > 0.05:
        raise UserError(
            f"Much of the flux in {name} is well below zero, so it cannot be total flux; read it as "
            "difference flux (--quantity difference)."
        )
    drops["flux is not positive"] = flux <= 0
    flux = np.where(flux > 0, flux, np.nan)
    instrumental = -2.5 * np.log10(flux)
    if np.isnan(zero_point).all() and np.isfinite(instrumental).any():
        # Whole steps keep separate files on one scale, and any unit within the range of magnitudes.
        zero_point = np.full(len(flux), -40 * np.round(np.nanmedian(instrumental) / 40))
        notes.append("The flux has no zero point, so magnitudes are relative. Fits do not depend on it.")
    return instrumental + zero_point, MAG_PER_FRACTION * err / flux, drops, notes


def _reference(rows: pd.DataFrame, options: ReadOptions, name: str) -> Array:
    if rows["zero_point"].isna().all():
        problem = f"The difference flux in {name} needs a zero point, the magnitude of unit flux."
        raise Question(problem, "zero_point")
    if options.reference_mag is not None:
        if len(rows[["object_id", "band"]].drop_duplicates()) > 1:
            raise UserError(
                f"One reference magnitude cannot serve all of {name}; choose one object and band."
            )
        return np.full(len(rows), options.reference_mag)
    if rows["reference"].isna().all():
        problem = (
            f"{name} holds difference flux with no reference source at the object's position, so its "
            "magnitude in the reference image is needed."
        )
        raise Question(problem, "reference_mag")
    return rows["reference"].to_numpy()
