"""A made-up telescope with a cadence and errors like those of SDSS Stripe 82."""

from typing import NamedTuple

import numpy as np

from qsoexplore.lightcurve import Array

BANDS = "ugriz"
WAVELENGTHS = np.array([3551.0, 4686.0, 6166.0, 7480.0, 8932.0])  # Å
R_BAND = BANDS.index("r")
FIELDS = 12
RA_RANGE = (-50.0, 60.0)
HALF_WIDTH = 1.26  # degrees of declination

_FIRST_SEASON = 51060.0  # MJD, September 1998
_SEASON_DAYS = 95
_VISITS_A_SEASON = (0.9, 0.4, 0.8, 3.8, 3.0, 4.3, 5.8, 20.0, 16.0, 10.5)
_MINUTES_AFTER_R = np.array([2.4, 4.8, 0.0, 1.2, 3.6])
_ERROR_FLOOR = np.array([0.012, 0.007, 0.007, 0.008, 0.012])
_TENTH_MAG_ERROR_AT = np.array([20.85, 22.15, 21.9, 21.35, 19.85])


class Cadence(NamedTuple):
    mjd: Array  # (N,) in r
    weather: Array  # (N,) factors on the errors


def schedule(rng: np.random.Generator) -> list[Cadence]:
    """The visits to each field: autumn nights over ten years, most of them in the last three."""
    cadences = []
    for _ in range(FIELDS):
        nights = np.concatenate(
            [
                np.floor(_FIRST_SEASON + 365.25 * year) + rng.choice(_SEASON_DAYS, rng.poisson(visits), False)
                for year, visits in enumerate(_VISITS_A_SEASON)
            ]
        )
        mjd = np.sort(nights + rng.uniform(0.1, 0.47, len(nights)))
        cadences.append(Cadence(mjd, rng.lognormal(0, 0.28, len(mjd))))
    return cadences


def visits(rng: np.random.Generator, cadence: Cadence) -> Cadence:
    """Those that caught one object. A few objects lie at a field's edge and are seldom caught."""
    share = rng.uniform(0.03, 0.6) if rng.random() < 0.025 else rng.uniform(0.88, 1)
    caught = rng.random(len(cadence.mjd)) < share
    caught[rng.integers(len(caught))] = True
    return Cadence(cadence.mjd[caught], cadence.weather[caught])


def measure(rng: np.random.Generator, cadence: Cadence, true_mag: Array) -> Array:
    """MJD, magnitude and error, (3, 5, N), for true magnitudes (5, N). Some objects get a bad epoch."""
    photon_error = 0.1 * 10 ** (0.32 * (true_mag - _TENTH_MAG_ERROR_AT[:, None])) * cadence.weather
    err = np.minimum(np.hypot(_ERROR_FLOOR[:, None], photon_error), 1.5)
    mag = true_mag + err * rng.standard_normal(err.shape)
    if rng.random() < 0.06:
        jump = rng.uniform(0.25, 1.3) * rng.choice([1, 1, 1, -1])
        mag[:, rng.integers(mag.shape[1])] += jump * rng.uniform(0.5, 1, len(BANDS))
    mjd = cadence.mjd + _MINUTES_AFTER_R[:, None] / 1440
    return np.array([mjd.round(5), mag.round(3), err.round(3)])
