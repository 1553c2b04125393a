"""The host galaxy's starlight, scaled by the depth of Ca II K (Greene & Ho 2005)."""

from dataclasses import dataclass

import numpy as np

from qsoexplore.lightcurve import Array
from qsoexplore.physics.spectra.spectrum import Spectrum, Template

MAX_REDSHIFT = 0.8
MIN_SIGNAL_TO_NOISE = 10
STELLAR_FWHM = 400  # km/s, for a bulge seen through the SDSS spectrograph
MAX_FRACTION = 0.9
MIN_RELATIVE_ERROR = 0.1  # one star is a rough model of a galaxy
CA_K = (3900, 3958)  # between Hζ and [Ne III]
# The nucleus that is left may be no bluer than a thin disc, F_λ ∝ λ^(−7/3), from ANCHOR to the red.
DISC_SLOPE = -7 / 3
ANCHOR, RED_WINDOWS = (4000, 4050), ((5080, 5120), (5600, 5700), (6180, 6220), (6950, 7000))
BREAK_WINDOWS = ((3850, 3950), (4000, 4100))  # of Dn4000 (Balogh et al. 1999)
OLD_STARS_BREAK = 1.5  # a nucleus has about 1


@dataclass(frozen=True, eq=False)
class Host:
    """Starlight at each pixel, the relative error of its scale, and what was done, in words."""

    flux: Array
    relative_error: float
    note: str


def find_host(rest: Spectrum, redshift: float, giant: Template) -> Host:
    """Scale a K giant until its Ca II K line removes as much light as the spectrum's does."""

    def nothing(why: str) -> Host:
        return Host(np.zeros_like(rest.flux), 0.0, f"not subtracted: {why}")

    if redshift > MAX_REDSHIFT:
        return nothing(f"z is above {MAX_REDSHIFT}")
    if not rest.covers(CA_K, ANCHOR):
        return nothing("Ca II K is off the spectrum")
    near = rest.within(CA_K)
    if np.mean(rest.flux[near] / rest.error[near]) <= MIN_SIGNAL_TO_NOISE:
        return nothing(f"S/N at Ca II K is under {MIN_SIGNAL_TO_NOISE}")

    # A curved baseline keeps the wings of Hζ and Hε from passing for absorption between them.
    star = giant.broadened(rest.wavelength, STELLAR_FWHM)
    design = np.column_stack([star[near], np.vander(rest.wavelength[near] - np.mean(CA_K), 3)])
    weights = np.linalg.pinv(design / rest.error[near, None])[0]
    scale, error = weights @ (rest.flux / rest.error)[near], np.linalg.norm(weights)
    if scale < 2 * error:
        return nothing("no Ca II K absorption is seen")
    most = _largest_scale(rest, star)
    if most <= 0:
        return nothing("the continuum is too blue to hold starlight")
    # Where the colour sets the scale, the line's error no longer applies in full.
    error = np.ptp(np.minimum([scale - error, scale + error], most)) / 2
    scale = min(scale, most)
    fraction = scale * star[near].sum() / rest.flux[near].sum()
    note = f"subtracted: {fraction:.0%} of the light at Ca II K"
    return Host(scale * star, float(max(error / scale, MIN_RELATIVE_ERROR)), note)


def is_starlight(rest: Spectrum) -> bool:
    """Whether the spectrum has the 4000 Å break of an old stellar population."""
    if not rest.covers(*BREAK_WINDOWS):
        return False
    blue, red = (np.mean((rest.flux * rest.wavelength**2)[rest.within(window)]) for window in BREAK_WINDOWS)
    return bool(red > OLD_STARS_BREAK * blue)


def _largest_scale(rest: Spectrum, star: Array) -> float:
    """A giant is redder than most galaxies, so Ca II K alone can ask for more red light than there is."""

    def levels(window: tuple[float, float]) -> Array:
        inside = rest.within(window)
        return np.array([np.median(rest.flux[inside]), np.median(star[inside])])

    total, stellar = anchor = levels(ANCHOR)
    limits = [MAX_FRACTION * total / stellar]
    for window in filter(rest.covers, RED_WINDOWS):
        total, stellar = levels(window) - anchor * (np.mean(window) / np.mean(ANCHOR)) ** DISC_SLOPE
        limits.append(total / stellar)
    return min(limits)
