"""A check of a stated redshift against the pattern of a quasar's emission lines."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.optimize import nnls

from qsoexplore.lightcurve import Array
from qsoexplore.physics.accretion import LIGHT_SPEED
from qsoexplore.physics.spectra.spectrum import FWHM_PER_SIGMA, SDSS_PIXEL, Spectrum, smooth

MAX_REDSHIFT = 7.5
TOLERANCE = 1200  # km/s
MIN_MATCH = 0.4  # correlation from which a pattern counts as seen
RIVAL_FACTOR, RIVAL_MARGIN = 1.5, 0.1  # by which another redshift must match, and explain, better
FOREST_EDGE, THICK_FOREST = 1170, 4.0  # Å; the redshift from which the forest takes most of the light
_SHIFTS = np.arange(0, np.log1p(MAX_REDSHIFT), SDSS_PIXEL)  # trial values of ln(1+z)

# Vacuum Å, rough height over the continuum, FWHM in km/s.
_PATTERN = (
    (1034, 0.4, 5000),
    (1216, 2.5, 4000),
    (1240, 0.8, 5000),
    (1305, 0.2, 4000),
    (1399, 0.3, 5500),
    (1549, 1.3, 4500),
    (1645, 0.15, 8000),
    (1906, 0.5, 6000),
    (2800, 0.7, 4500),
    (3728, 0.4, 600),
    (3870, 0.3, 600),
    (4103, 0.12, 4000),
    (4342, 0.3, 4500),
    (4863, 0.8, 4500),
    (4960, 0.7, 600),
    (5008, 2.0, 600),
    (6565, 2.5, 4000),
)


def contradiction(spectrum: Spectrum, redshift: float) -> str | None:
    """Why the spectrum rules out the stated redshift, if it does."""
    features = _Features(spectrum)
    possible = features.forest_allows()
    match = features.match() * possible
    near = np.flatnonzero(np.abs(_SHIFTS - np.log1p(redshift)) < TOLERANCE / LIGHT_SPEED)
    best, stated = match.argmax(), near[match[near].argmax()]
    if not possible[near].any():
        cause = "the light blueward of Lyα would have been absorbed"
    elif (
        match[best] > max(MIN_MATCH, RIVAL_FACTOR * match[stated])
        and features.explained(best) > features.explained(stated) + RIVAL_MARGIN
    ):
        cause = "the emission is in the wrong places"
    else:
        return None
    hint = f"; its lines match {np.expm1(_SHIFTS[best]):.3f} best" if match[best] > MIN_MATCH else ""
    return f"The spectrum contradicts a redshift of {redshift:.3f}: {cause}{hint}. Give the right redshift."


class _Features:
    """A spectrum's bumps and dips relative to its continuum, on a grid even in ln λ."""

    def __init__(self, spectrum: Spectrum) -> None:
        log_wavelength = np.log(spectrum.wavelength)
        self.grid = np.arange(log_wavelength[0], log_wavelength[-1], SDSS_PIXEL)
        flux, error = (np.interp(self.grid, log_wavelength, y) for y in (spectrum.flux, spectrum.error))
        self.flux = np.median(sliding_window_view(np.pad(flux, 2, "symmetric"), 5), axis=1)
        level = np.maximum(smooth(self.flux, 600), smooth(error, 600))
        self.weight = 1 / (0.1**2 + (error / level) ** 2)  # the floor keeps the best pixels from ruling
        self.seen = _lines_only(self.flux) / level
        self.total = self.weight @ self.seen**2 + 1e-30

    def match(self) -> Array:
        """The correlation with the whole pattern at each of _SHIFTS."""
        rest = self.grid[0] + SDSS_PIXEL * np.arange(1 - len(_SHIFTS), len(self.grid))
        pattern = _lines_only(_pattern(rest).sum(axis=0))
        power = np.correlate(pattern**2, self.weight) * self.total
        return (np.correlate(pattern, self.weight * self.seen) / np.sqrt(power + 1e-3 * power.max()))[::-1]

    def explained(self, shift: int) -> float:
        """The share of the features that the lines explain with free heights: a weak one costs nothing."""
        lines = np.array([_lines_only(line) for line in _pattern(self.grid - _SHIFTS[shift])])
        root = np.sqrt(self.weight)
        design = (lines * root * (lines.max(axis=1, keepdims=True) > 0.01)).T
        return 1 - nnls(design, self.seen * root)[1] ** 2 / self.total

    def forest_allows(self) -> np.ndarray:
        """False at those of _SHIFTS where the spectrum is brightest in what would be a thick Lyα forest."""
        pixels, total = len(self.grid), np.cumsum(self.flux)
        split = np.clip(np.searchsorted(self.grid, np.log(FOREST_EDGE) + _SHIFTS), 1, int(0.9 * pixels))
        blue, red = total[split - 1] / split, (total[-1] - total[split - 1]) / (pixels - split)
        return (np.log1p(THICK_FOREST) > _SHIFTS) | (split < 0.2 * pixels) | (blue < 1.3 * red)


def _pattern(log_wavelength: Array) -> Array:
    centre, height, fwhm = np.transpose(_PATTERN)[:, :, None]
    return height * np.exp(
        -0.5 * ((log_wavelength - np.log(centre)) * LIGHT_SPEED * FWHM_PER_SIGMA / fwhm) ** 2
    )


def _lines_only(flux: Array) -> Array:
    return smooth(flux, 6) - smooth(flux, 200)
