"""Reading spectra, and the fetched templates."""

import gzip
import io
import os
import re
import warnings
import zlib
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from qsoexplore.errors import UserError
from qsoexplore.lightcurve import Array
from qsoexplore.physics.spectra.spectrum import FLUX_UNIT, Spectrum, Template, Templates
from qsoexplore.surveys.readers import limits
from qsoexplore.surveys.readers.files import parse_table
from qsoexplore.surveys.readers.table import Table, as_numbers

MAX_BYTES = 100 * limits.MEGABYTE
# Extinction in u for each magnitude of Schlegel et al.'s E(B−V), before and after SDSS DR13.
U_PER_EBV, U_PER_EBV_DR13 = 5.155, 4.239
AIR_TO_VACUUM = 1.00028
SDSS_FLUXES = (1.2, 3000)  # median fluxes, in its unit, of objects from about 21st to 13th magnitude

_WAVELENGTH = "wavelength wave lambda lam wl wav wavelen obswave waveobs angstrom loglam"
_FLUX = "flux flam flambda fluxdensity spec spectrum f"
_ERROR = "error err fluxerr fluxerror eflux errflux flamerr sigma uncertainty unc noise ferr"
_OTHER_ERRORS = {"ivar invvar fluxivar": -0.5, "variance var fluxvar": 0.5}
_ANGSTROMS_IN = {"a": 1, "å": 1, "aa": 1, "ang": 1, "angstroms": 1, "micron": 1e4, "µm": 1e4, "μm": 1e4}


def read_spectrum(path: str | os.PathLike[str], *, flux_unit: float | None = None) -> Spectrum:
    """An SDSS `spec-*.fits`, or a table of observed wavelength, flux and error.

    `flux_unit` is the table's unit in erg/s/cm²/Å. By default it is the one that the table states; failing
    that, 1 if the fluxes are below 10⁻⁸ and SDSS's 10⁻¹⁷ if they are of that size.
    """
    file = Path(path).expanduser()
    if not file.is_file():
        raise UserError(f"{path} is not an existing file; check the path.")
    limits.check_size(file.name, file.stat().st_size, MAX_BYTES)
    return parse_spectrum(file.name, file.read_bytes(), flux_unit=flux_unit)


def parse_spectrum(name: str, content: bytes, *, flux_unit: float | None = None) -> Spectrum:
    """As `read_spectrum`, from a file's content."""
    if flux_unit is not None and not 0 < flux_unit < np.inf:
        raise UserError(f"The flux unit is {flux_unit:g}; give a positive number of erg/s/cm²/Å.")
    if (unpacked := _sdss_file(content)) is not None:
        return _from_sdss(name, unpacked)
    table = parse_table(name, content, limit=MAX_BYTES)
    table.frame = table.frame.iloc[: len(table.frame) - table.commented_out]
    wave_column, flux_column, error = _columns(table)
    wavelength, flux = _angstroms(table, wave_column), as_numbers(table.frame[flux_column])
    factor = flux_unit or _flux_factor(table, flux_column, wavelength, flux)
    error_factor, error_column = factor, table.find(_ERROR)
    if not flux_unit and error_column and not re.search(r"^$|sig|σ", table.unit(error_column)):
        error_factor = _flux_factor(table, error_column, wavelength, error)
        factor = factor if table.unit(flux_column) else error_factor
    spectrum = Spectrum.of(wavelength, flux * factor / FLUX_UNIT, error * error_factor / FLUX_UNIT, name)
    if spectrum.wavelength[0] < 1000 or spectrum.wavelength[-1] > 33_000:
        raise UserError(
            f"{name} runs from {spectrum.wavelength[0]:g} to {spectrum.wavelength[-1]:g} Å; give observed "
            "wavelengths from 1,000 to 33,000 Å, or name their unit, as in 'wavelength (nm)'."
        )
    return spectrum


def _columns(table: Table) -> tuple[str, str, Array]:
    frame = table.frame
    if not table.named and frame.shape[1] == 3:
        return frame.columns[0], frame.columns[1], as_numbers(frame.iloc[:, 2])
    wavelength, flux = table.find(_WAVELENGTH), table.find(_FLUX)
    for names, power in {_ERROR: 1, **_OTHER_ERRORS}.items():
        if wavelength and flux and (column := table.find(names)):
            values = as_numbers(frame[column])
            return wavelength, flux, np.where(values > 0, values, np.nan) ** power
    raise UserError(
        f"{table.name} has the columns {', '.join(frame.columns[:8])}; a spectrum needs wavelength, flux and "
        "error (or ivar), by those names or as three columns without a header."
    )


def _angstroms(table: Table, column: str) -> Array:
    from astropy import units

    values, unit = as_numbers(table.frame[column]), table.unit(column).strip()
    if column == table.find("loglam"):
        return 10 ** np.minimum(values, 30)
    try:
        return values * (_ANGSTROMS_IN.get(unit.lower() or "a") or units.Unit(unit.lower()).to("Angstrom"))
    except ValueError:
        raise UserError(f"{table.name} gives wavelengths in {unit!r}; convert them to Å.") from None


def _flux_factor(table: Table, column: str, wavelength: Array, flux: Array) -> Array | float:
    """What turns the column into erg/s/cm²/Å."""
    from astropy import units

    if not (unit := table.unit(column)):
        return _unstated_unit(table.name, flux[np.isfinite(flux)])
    try:
        with warnings.catch_warnings(action="ignore"):
            spelt = units.Unit(unit.replace("²", "2").replace("ergs", "erg"))
            spelt = spelt * units.A / units.AA if units.A in spelt.bases else spelt  # "A" is no ampere here
            density = units.spectral_density(wavelength * units.AA)
            return (np.ones(len(flux)) * spelt).to_value("erg / (s cm2 AA)", density)
    except ValueError:
        raise UserError(
            f"{table.name} gives flux in {unit!r}, which is not a known flux density; "
            "state the unit in erg/s/cm²/Å (--flux-unit)."
        ) from None


def _unstated_unit(name: str, flux: Array) -> float:
    """Only two units are told by the size of the fluxes; a wrong one would give a wrong mass."""
    if np.all(np.abs(flux) < 1e-8):
        return 1.0
    if not SDSS_FLUXES[0] < np.median(flux) < SDSS_FLUXES[1]:
        raise UserError(
            f"{name} names no flux unit, and its median of {np.median(flux):.3g} looks normalised or in "
            "another unit than SDSS's; name it, as in 'flux (mJy)', or give --flux-unit in erg/s/cm²/Å."
        )
    warnings.warn(f"{name} names no flux unit, so SDSS's 10⁻¹⁷ erg/s/cm²/Å is assumed.", stacklevel=2)
    return FLUX_UNIT


def _sdss_file(content: bytes) -> bytes | None:
    """The unpacked content, if it is an SDSS spectrum."""
    with suppress(OSError, EOFError, zlib.error):  # not gzipped, or damaged, which the table reader reports
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES)
    return content if content.startswith(b"SIMPLE  =") and b"PLUG_RA =" in content[:100_000] else None


def _from_sdss(name: str, content: bytes) -> Spectrum:
    from astropy.io import fits

    try:
        with warnings.catch_warnings(action="ignore"), fits.open(io.BytesIO(content)) as hdus:
            header, pixels, summary = hdus[0].header, hdus[1].data, hdus[2].data
            log_wavelength, flux, ivar = (
                pixels[column].astype(float) for column in ("loglam", "flux", "ivar")
            )
            facts: dict[str, Any] = {
                "redshift": float(summary["Z"][0]),
                "is_star": summary["CLASS"][0].strip() == "STAR",
                "position": (float(header["PLUG_RA"]), float(header["PLUG_DEC"])),
            }
            u, g = summary["EXTINCTION"][0][:2] if "EXTINCTION" in summary.names else (0, 0)
    except (OSError, LookupError, TypeError, ValueError, AttributeError, fits.VerifyError) as error:
        raise UserError(f"{name} is not a whole SDSS spec-*.fits file; download it again.") from error
    if g > 0:  # the ratio of the bands tells which coefficients were used
        facts["ebv"] = float(u / (U_PER_EBV if u / g > 1.32 else U_PER_EBV_DR13))
    return replace(
        Spectrum.of(10**log_wavelength, flux, np.where(ivar > 0, ivar, np.nan) ** -0.5, name), **facts
    )


def fetched_templates() -> Templates:
    """The templates of `qsoexplore fetch templates`."""
    from qsoexplore.surveys import datasets

    return read_templates(datasets.folder("templates"))


@cache
def read_templates(folder: Path) -> Templates:
    from astropy.io import fits

    ultraviolet = np.loadtxt(folder / "feII_UV_Mejia-Restrepo_et_al_2016_2200-3646AA.data.txt").T
    log_wavelength, optical = np.loadtxt(folder / "fe_optical.txt").T
    star, header = fits.getdata(folder / "K1III__167042.fits", header=True)
    air = header["CRVAL1"] + header["CD1_1"] * np.arange(len(star))
    return Templates(
        iron_uv=Template(*ultraviolet),
        iron_optical=Template(10**log_wavelength, optical),
        giant=Template(air * AIR_TO_VACUUM, star.astype(float)),
    )
