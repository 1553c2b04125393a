"""A flux-calibrated spectrum, and the templates that its fit needs."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from qsoexplore.errors import UserError
from qsoexplore.lightcurve import Array
from qsoexplore.physics.accretion import LIGHT_SPEED

FLUX_UNIT = 1e-17  # erg/s/cm²/Å
PIXEL_LIMITS = (100, 1_000_000)
FWHM_PER_SIGMA = np.sqrt(8 * np.log(2))
SDSS_PIXEL = 1e-4 * np.log(10)  # in ln λ


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Vacuum `wavelength` in Å, rising; `flux` and its 1σ `error` in 10⁻¹⁷ erg/s/cm²/Å. Build it with `of`.

    The other fields hold what the file says, if anything: `ebv` is the Galactic E(B−V) in magnitudes.
    """

    wavelength: Array
    flux: Array
    error: Array
    name: str = ""
    redshift: float | None = None
    ebv: float | None = None
    position: tuple[float, float] | None = None
    is_star: bool = False

    @classmethod
    def of(cls, wavelength: ArrayLike, flux: ArrayLike, error: ArrayLike, name: str = "") -> "Spectrum":
        """Sort the pixels, drop the invalid ones, and average those much finer than SDSS's."""
        wave, flux, error = (np.asarray(column, float) for column in (wavelength, flux, error))
        valid = np.isfinite(wave) & (wave > 0) & np.isfinite(flux) & np.isfinite(error) & (error > 0)
        fewest, most = PIXEL_LIMITS
        if not fewest <= valid.sum() <= most:
            raise UserError(
                f"{name or 'The spectrum'} has {valid.sum():,} pixels with a wavelength, a flux and a "
                f"positive error; give one with {fewest} to {most:,}."
            )
        order = np.flatnonzero(valid)[np.argsort(wave[valid])]
        wave, flux, error = wave[order], flux[order], error[order]
        if wave[-1] < 1.02 * wave[0]:
            raise UserError(f"{name or 'The spectrum'} spans under 2% in wavelength; check that column.")
        if np.median(np.diff(np.log(wave))) < SDSS_PIXEL / 2:
            pixel = np.unique(np.log(wave) // SDSS_PIXEL, return_inverse=True)[1]
            weight = np.bincount(pixel, error**-2)
            wave, flux = (np.bincount(pixel, column / error**2) / weight for column in (wave, flux))
            error = weight**-0.5
        return cls(wave, flux, np.asarray(error, float), name)

    def within(self, *windows: tuple[float, float]) -> NDArray[np.bool_]:
        """Which pixels lie in any of the wavelength windows."""
        return np.any([(self.wavelength >= low) & (self.wavelength <= high) for low, high in windows], axis=0)

    def covers(self, *windows: tuple[float, float]) -> bool:
        """Whether every window has valid pixels over at least half of its width."""
        step = np.median(np.diff(np.log(self.wavelength)))
        return all(self.within(w).sum() >= max(2, 0.5 * np.log(w[1] / w[0]) / step) for w in windows)

    def usable(self, window: tuple[float, float]) -> tuple[float, float] | None:
        """The window, moved by up to 2% if it falls on masked pixels. None if it is off the spectrum."""
        if self.wavelength[0] <= np.mean(window) <= self.wavelength[-1]:
            for shift in sorted(np.linspace(-0.02, 0.02, 21), key=abs):
                if self.covers(moved := (window[0] * (1 + shift), window[1] * (1 + shift))):
                    return moved
        return None

    def scaled(self, factor: Array | float) -> "Spectrum":
        return replace(self, flux=self.flux * factor, error=self.error * factor)


@dataclass(frozen=True, eq=False)
class Template:
    """A rest-frame spectrum in vacuum Å, in any flux unit."""

    wavelength: Array
    flux: Array

    def broadened(self, wavelength: Array, fwhm: float) -> Array:
        """The flux at `wavelength` after smoothing by `fwhm` km/s; zero beyond the template's ends."""
        step = 25 / LIGHT_SPEED
        grid = np.arange(np.log(self.wavelength[0]), np.log(self.wavelength[-1]), step)
        flux = np.interp(grid, np.log(self.wavelength), self.flux)
        return np.interp(np.log(wavelength), grid, smooth(flux, fwhm / LIGHT_SPEED / step), left=0, right=0)


@dataclass(frozen=True)
class Templates:
    iron_uv: Template
    iron_optical: Template
    giant: Template


def smooth(values: Array, fwhm: float) -> Array:
    """Convolve with a Gaussian of `fwhm` pixels, holding the end values beyond the ends."""
    reach = int(2 * fwhm) + 1
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) * FWHM_PER_SIGMA / fwhm) ** 2)
    return np.convolve(np.pad(values, reach, "edge"), kernel / kernel.sum(), "valid")
