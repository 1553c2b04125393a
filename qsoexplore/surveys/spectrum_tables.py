"""A spectrum from a user's table, whatever its columns are called and its units are."""

import re
import warnings

import numpy as np

from qsoexplore.errors import UserError
from qsoexplore.lightcurve import Array
from qsoexplore.physics.spectra.spectrum import FLUX_UNIT, Spectrum
from qsoexplore.surveys.readers.files import parse_table
from qsoexplore.surveys.readers.table import BRACKETS, Table, as_numbers

# The only units that are told by the median flux: each in erg/s/cm²/Å, with the medians that it allows.
_UNSTATED_UNITS = {
    "erg/s/cm²/Å": (1.0, 1e-19, 1e-12),  # about 26th to 9th magnitude
    "SDSS's 10⁻¹⁷ erg/s/cm²/Å": (FLUX_UNIT, 1.2, 3000),  # about 21st to 13th
}
_MASKED_SIGMAS = 20  # a flux this far below zero stands for a missing one, as −999 does

_WAVELENGTH = "wavelength wave lambda lam wl wav wavelen obswave waveobs lambdaobs angstrom loglam"
_FLUX = "flux flam flambda fnu fluxdensity spec spectrum f"
_ERROR_WORDS = ("error", "err", "sigma", "sig", "uncertainty", "unc", "noise", "std", "staterror")
_ERROR = " ".join(
    [
        *(flux + word for flux in ("flux", "flam", "flambda", "fnu", "f", "") for word in _ERROR_WORDS),
        *(word + flux for flux in ("flux", "flam", "flambda", "fnu") for word in ("e", "d", "err", "sigma")),
    ]
)
_POWER_TO_ERROR = {_ERROR: 1, "ivar invvar fluxivar": -0.5, "variance var fluxvar": 0.5}

_UNIT_ENDING = re.compile(r"_(a|aa|ang|angstroms?|nm|um|microns?|[mun]?jy)$", re.IGNORECASE)
_OTHER_UNIT = re.compile(r"\w*Jy\b|/Hz\b|\b(?:1(?:\.0)?[eE]|10[\^*({]+)-(?!17)[12]\d\b")  # than SDSS's
# What people write, and what astropy reads. "A" is no ampere here.
_SPELLINGS = {
    r"^(1[eE]-\d+)$": r"\1 erg/s/cm2/AA",
    r"(?i)^flam$": "erg/s/cm2/AA",
    r"(?i)\b(?:a|å|ang|angstroms?)\b": "AA",
    r"(?i)\bmicrons?\b": "um",
    r"(?i)\bmicro-?jy\b": "uJy",
    r"\b([mun]?)jy\b": r"\1Jy",
    r"\bergs\b": "erg",
    r"\bsec\b": "s",
    "²": "2",
    r"^(?:AB|ST)$": "mag",  # which is then refused; astropy would take these for multiples of a zero point
}


def parse_spectrum_table(name: str, content: bytes, flux_unit: float | None, limit: int) -> Spectrum:
    """`flux_unit`, in erg/s/cm²/Å, overrides what the table says. `limit` is the most bytes to unpack."""
    table = _tidied(parse_table(name, content, limit=limit))
    wave_column, flux_column, error_column, power = _columns(table)
    wavelength = _angstroms(table, wave_column)
    flux, error = as_numbers(table.frame[flux_column]), as_numbers(table.frame[error_column])
    error = np.where(error > 0, error, np.nan) ** power
    flux = np.where((flux == 0) | np.isnan(error), np.nan, flux)

    factor: Array | float
    error_factor: Array | float
    if flux_unit:
        factor = error_factor = flux_unit
    else:
        error_unit = table.unit(error_column) if power == 1 else ""
        error_unit = "" if re.search("sig|σ", error_unit) else error_unit
        unit = table.unit(flux_column) or error_unit
        factor = _stated_factor(name, unit, wavelength) if unit else _guessed_factor(table, flux)
        error_factor = _stated_factor(name, error_unit, wavelength) if error_unit else factor
    flux, error = flux * factor / FLUX_UNIT, error * error_factor / FLUX_UNIT
    spectrum = Spectrum.of(wavelength, np.where(flux < -_MASKED_SIGMAS * error, np.nan, flux), error, name)
    if spectrum.wavelength[0] < 1000 or spectrum.wavelength[-1] > 33_000:
        raise UserError(
            f"{name} runs from {spectrum.wavelength[0]:g} to {spectrum.wavelength[-1]:g} Å; give observed "
            "wavelengths from 1,000 to 33,000 Å, or name their unit, as in 'wavelength (nm)'."
        )
    return spectrum


def _tidied(table: Table) -> Table:
    """One row a pixel, with the units in the names' endings or in a first row moved to `table.units`."""
    frame = table.frame.iloc[: len(table.frame) - table.commented_out]
    if len(frame) == 1 and (arrays := [name for name in frame if np.ndim(frame[name].iloc[0]) == 1]):
        frame = frame[arrays].explode(arrays).infer_objects()
    if len(frame) and all(
        isinstance(cell, str) and re.search(r"[^-+.,\deE]", cell) for cell in frame.iloc[0]
    ):
        table.units |= {name: BRACKETS.sub(r"\1", cell) for name, cell in frame.iloc[0].items()}
        frame = frame.iloc[1:]
    for name in frame.columns:
        if (ending := _UNIT_ENDING.search(name)) and (bare := name[: ending.start()]) not in frame:
            table.units[bare] = table.unit(name) or ending[1]
            frame = frame.rename(columns={name: bare})
    table.frame = frame
    return table


def _columns(table: Table) -> tuple[str, str, str, float]:
    """The wavelength, flux and error columns, and the power that turns the last into a 1σ error."""
    names = table.frame.columns
    if not table.named and len(names) == 3:
        return names[0], names[1], names[2], 1
    wavelength, flux = table.find(_WAVELENGTH), table.find(_FLUX)
    for spellings, power in _POWER_TO_ERROR.items():
        if wavelength and flux and (error := table.find(spellings)):
            return wavelength, flux, error, power
    raise UserError(
        f"{table.name} has the columns {', '.join(names[:8])}; a spectrum needs wavelength, flux and "
        "error (or ivar), by those names or as three columns without a header."
    )


def _respelt(unit: str) -> str:
    for written, meant in _SPELLINGS.items():
        unit = re.sub(written, meant, unit.strip())
    return unit


def _angstroms(table: Table, column: str) -> Array:
    from astropy import units

    values, unit = as_numbers(table.frame[column]), table.unit(column)
    if column == table.find("loglam"):
        return 10 ** np.minimum(values, 30)
    try:
        return values * units.Unit(_respelt(unit.lower().replace("aa", "a")) or "AA").to("AA")
    except ValueError:
        raise UserError(f"{table.name} gives wavelengths in {unit!r}; convert them to Å.") from None


def _stated_factor(name: str, unit: str, wavelength: Array) -> Array | float:
    """What turns fluxes in `unit` into erg/s/cm²/Å."""
    from astropy import units

    try:
        with warnings.catch_warnings(action="ignore"):
            fluxes = np.ones(len(wavelength)) * units.Unit(_respelt(unit))
            return fluxes.to_value("erg / (s cm2 AA)", units.spectral_density(wavelength * units.AA))
    except ValueError:
        raise UserError(
            f"{name} gives flux in {unit!r}, which is not a known flux density; "
            "state the unit in erg/s/cm²/Å (--flux-unit)."
        ) from None


def _guessed_factor(table: Table, flux: Array) -> float:
    """A wrong unit would give a wrong mass, so few guesses are made, and each is announced."""
    if not np.isfinite(flux).any():
        return 1.0  # the lack of pixels is reported next
    median = np.median(flux[np.isfinite(flux)])
    doubt = f"its median of {median:.3g} looks normalised or in an unusual one"
    if median > 1 and (other := _OTHER_UNIT.search(f"{table.header.get('BUNIT', '')} {table.comments}")):
        doubt = f"its header mentions {other[0]}"
    else:
        for unit, (factor, low, high) in _UNSTATED_UNITS.items():
            if low < median < high:
                warnings.warn(f"{table.name} names no flux unit, so {unit} is assumed.", stacklevel=2)
                return factor
    raise UserError(
        f"The flux column of {table.name} names no unit, and {doubt}; name it, as in 'flux (mJy)', or give "
        "--flux-unit in erg/s/cm²/Å."
    )
