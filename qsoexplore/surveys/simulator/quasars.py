"""Simulated quasars: infinite-OU curves whose amplitude falls with Eddington ratio."""

from functools import cache, partial

import numpy as np

from qsoexplore.lightcurve import Array
from qsoexplore.models.infinite_ou import InfiniteOU
from qsoexplore.surveys.simulator.sources import Kind, Source

# log A = intercept + slopes · (log(1+z), log(L/L_Edd)), with A the rms change in r over a rest-frame year.
AMPLITUDE_INTERCEPT, REDSHIFT_SLOPE, EDDINGTON_SLOPE = -1.05, 0.16, -0.19

_MODEL = InfiniteOU()
_LOG_EDDINGTON_LUMINOSITY = 38.1  # erg/s, for one solar mass
_REDSHIFTS = np.linspace(0.1, 5, 200)


@cache
def _distance_moduli() -> Array:
    from astropy.cosmology import Planck18

    return Planck18.distmod(_REDSHIFTS).value


def _colours(rng: np.random.Generator, redshift: float) -> Array:
    """Blue until the Lyman forest enters u, and crossing the stars' colours near z = 2.7."""
    forest = np.interp(redshift, [2.1, 2.7, 3.2, 4], [0, 0.8, 2, 3]), np.interp(redshift, [3, 5], [0, 2])
    lines = 0.09 * np.sin(4.2 * redshift - np.arange(4) * 1.6)
    dust = rng.exponential(0.07) * np.array([1.3, 1, 0.7, 0.5])
    return np.array([0.1 + forest[0], 0.1 + forest[1], 0.1, 0.05]) + lines + dust + rng.normal(0, 0.06, 4)


def _quasar(
    rng: np.random.Generator,
    time: Array,
    *,
    boost: float = 0.0,
    alpha: float = 2.1,
    decades: tuple[float, float] = (0.2, 2.2),
    radio_loud: float = 0.08,
    transition: float = 0.0,
) -> Source:
    """`boost` is in dex of amplitude, `decades` the range of log(ω_H/ω_L), `transition` a step in mag."""
    redshift = float(np.clip(rng.gamma(4.5, 0.36), 0.15, 4.8))
    mag = float(np.clip(20.7 - rng.gamma(2.2, 0.55), 16.5, None))
    colours = _colours(rng, redshift)
    distance_modulus = np.interp(redshift, _REDSHIFTS, _distance_moduli())
    abs_mag_i = mag - colours[2] - distance_modulus + 1.25 * np.log10(1 + redshift)
    log_lbol = (90.6 - abs_mag_i) / 2.5
    log_eddington = rng.normal(-0.8 + 0.3 * (log_lbol - 46.3), 0.33)
    log_mass = log_lbol - _LOG_EDDINGTON_LUMINOSITY - log_eddington

    log_amplitude = AMPLITUDE_INTERCEPT + REDSHIFT_SLOPE * np.log10(1 + redshift) + boost
    log_amplitude += EDDINGTON_SLOPE * log_eddington + rng.normal(0, 0.13)
    log_low = -rng.normal(3.15 + 0.2 * (log_mass - 9), 0.35)
    theta = [0, np.clip(rng.normal(alpha, 0.45), 0.2, 2.9), log_low, log_low + rng.uniform(*decades)]
    scale = 10**log_amplitude / _MODEL.structure_function(365.25, theta)
    change = scale * _MODEL.simulate(time / (1 + redshift), theta, seed=rng)
    change += transition * rng.choice([-0.5, 0.5]) * np.tanh((time - rng.uniform(52500, 54000)) / 350)

    log_loudness = rng.normal(2.2, 0.6) if rng.random() < radio_loud else rng.normal(-0.3, 0.45)
    optical_flux = 3.631e6 * 10 ** (-0.4 * mag)  # mJy
    catalogue = {
        "redshift": redshift,
        "abs_mag_i": abs_mag_i,
        "log_lbol": log_lbol + rng.normal(0, 0.03),
        "log_mass": log_mass + rng.normal(0, 0.1),
        "bal": float(redshift > 1.6 and rng.random() < 0.18),
        "radio_flux": optical_flux * 10**log_loudness,
    }
    return Source(mag, colours, change - change.mean(), 0.55, catalogue)


KINDS = [
    Kind("quasar", "QSO", 0.41, _quasar),
    Kind("quiet quasar", "QSO", 0.035, partial(_quasar, boost=-0.45)),
    Kind("blazar", "QSO", 0.015, partial(_quasar, boost=0.35, alpha=1.4, decades=(2.5, 3.8), radio_loud=1)),
    Kind("changing-look quasar", "QSO", 0.01, partial(_quasar, transition=0.9)),
]
