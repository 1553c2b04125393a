"""A check of a stated redshift against the pattern of a quasar's emission lines."""

import numpy as np

from qsoexplore.physics.accretion import LIGHT_SPEED
from qsoexplore.physics.spectra.spectrum import FWHM_PER_SIGMA, SDSS_PIXEL, Spectrum, smooth

MAX_REDSHIFT = 7.5
TOLERANCE = 1200  # km/s
MIN_MATCH = 0.5  # correlation from which a pattern counts as seen
MIN_HINT = 0.4
RIVAL_FACTOR = 1.5
FOREST_EDGE, THICK_FOREST = 1170, 4.0  # Å; the redshift from which the forest takes most of the light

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
    shifts, match, possible = _scan(spectrum)
    near = np.abs(shifts - np.log1p(redshift)) < TOLERANCE / LIGHT_SPEED
    if not possible[near].any():
        cause = "the light blueward of Lyα would have been absorbed"
    elif match.max() > max(MIN_MATCH, RIVAL_FACTOR * match[near].max()):
        cause = "its features are not where that puts them"
    else:
        return None
    hint = f"; the lines match {np.expm1(shifts[match.argmax()]):.3f} best" if match.max() > MIN_HINT else ""
    return f"The spectrum contradicts a redshift of {redshift:.3f}: {cause}{hint}. Give the right redshift."


def _scan(spectrum: Spectrum) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each trial ln(1+z): the correlation with the pattern, and whether the Lyα forest allows it."""
    from scipy.ndimage import median_filter

    grid = np.arange(*np.log(spectrum.wavelength[[0, -1]]), SDSS_PIXEL)
    flux, error = (np.interp(grid, np.log(spectrum.wavelength), y) for y in (spectrum.flux, spectrum.error))
    flux = median_filter(flux, 5)
    level = np.maximum(smooth(flux, 600), smooth(error, 600))
    weight = 1 / (0.1**2 + (error / level) ** 2)  # the floor keeps the best pixels from deciding alone
    seen = _lines_only(flux) / level

    steps = int(np.log1p(MAX_REDSHIFT) / SDSS_PIXEL)
    rest = grid[0] + SDSS_PIXEL * np.arange(-steps, len(grid))
    pattern = _lines_only(
        sum(
            height * np.exp(-0.5 * ((rest - np.log(centre)) * LIGHT_SPEED * FWHM_PER_SIGMA / fwhm) ** 2)
            for centre, height, fwhm in _PATTERN
        )
    )
    power = np.correlate(pattern**2, weight) * (weight @ seen**2)
    match = (np.correlate(pattern, weight * seen) / np.sqrt(power + 1e-3 * power.max() + 1e-30))[::-1]
    shifts = SDSS_PIXEL * np.arange(len(match))

    split = np.clip(np.searchsorted(grid, np.log(FOREST_EDGE) + shifts), 1, int(0.9 * len(grid)))
    total = np.cumsum(flux)
    blue, red = total[split - 1] / split, (total[-1] - total[split - 1]) / (len(grid) - split)
    possible = (shifts < np.log1p(THICK_FOREST)) | (split < 0.2 * len(grid)) | (blue < 1.3 * red)
    return shifts, match * possible, possible


def _lines_only(flux: np.ndarray) -> np.ndarray:
    return smooth(flux, 6) - smooth(flux, 200)
