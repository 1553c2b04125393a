"""Reading spectra, and the fetched templates. Only a table needs pandas, which is slow to import."""

import gzip
import io
import os
import warnings
import zlib
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from qsoexplore.errors import UserError
from qsoexplore.physics.spectra.spectrum import Spectrum, Template, Templates
from qsoexplore.surveys.files import datasets_folder

MAX_BYTES = 100_000_000
# Extinction in u for each magnitude of Schlegel et al.'s E(B−V), before and after SDSS DR13.
U_PER_EBV, U_PER_EBV_DR13 = 5.155, 4.239
AIR_TO_VACUUM = 1.00028


def read_spectrum(path: str | os.PathLike[str], *, flux_unit: float | None = None) -> Spectrum:
    """An SDSS `spec-*.fits`, or a table of observed wavelength, flux and error.

    `flux_unit` is the table's unit in erg/s/cm²/Å. By default it is the one that the table states; failing
    that, 1 or SDSS's 10⁻¹⁷, with a warning, if the fluxes are of that size.
    """
    file = Path(os.path.expanduser(path))  # noqa: PTH111 (Path's raises for an unknown user)
    if not file.is_file():
        raise UserError(f"{path} is not an existing file; check the path.")
    if file.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is over {MAX_BYTES / 1e6:g} MB; give a file that holds one spectrum.")
    return parse_spectrum(file.name, file.read_bytes(), flux_unit=flux_unit)


def parse_spectrum(name: str, content: bytes, *, flux_unit: float | None = None) -> Spectrum:
    """As `read_spectrum`, from a file's content."""
    if flux_unit is not None and not 0 < flux_unit < np.inf:
        raise UserError(f"The flux unit is {flux_unit:g}; give a positive number of erg/s/cm²/Å.")
    if (unpacked := _sdss_file(content)) is not None:
        return _from_sdss(name, unpacked)
    from qsoexplore.surveys.spectrum_tables import parse_spectrum_table

    return parse_spectrum_table(name, content, flux_unit, MAX_BYTES)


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
    try:
        return read_templates(datasets_folder() / "templates")
    except FileNotFoundError:
        raise UserError(
            "The data set templates is not installed; run `qsoexplore fetch templates`."
        ) from None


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
