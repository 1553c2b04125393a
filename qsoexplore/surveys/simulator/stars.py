"""Simulated variable stars. The slow and irregular ones overlap the quasars, as real ones do."""

import numpy as np

from qsoexplore.lightcurve import Array
from qsoexplore.models.drw import DRW
from qsoexplore.surveys.simulator.sources import Kind, Source

Random = np.random.Generator

# u−g, g−r, r−i and i−z along the main sequence, from A (0) to late M (1).
_LOCUS = np.array(
    [
        [1.1, 0.0, -0.05, -0.03],
        [0.92, 0.3, 0.1, 0.03],
        [1.5, 0.62, 0.23, 0.11],
        [2.3, 1.1, 0.44, 0.25],
        [2.55, 1.42, 0.85, 0.47],
        [2.5, 1.5, 1.5, 0.8],
    ]
)


def _colours(rng: Random, earliest: float, latest: float) -> Array:
    place, steps = rng.uniform(earliest, latest), np.linspace(0, 1, len(_LOCUS))
    return np.array([np.interp(place, steps, colour) for colour in _LOCUS.T]) + rng.normal(0, 0.04, 4)


def _mag(rng: Random, faintest: float = 20.6) -> float:
    return max(faintest - rng.gamma(2, 1.0), 14.5)


def _log_uniform(rng: Random, low: float, high: float) -> float:
    return low * (high / low) ** rng.random()


def _phase(rng: Random, time: Array, period: float) -> Array:
    return (time / period + rng.random()) % 1


def _wander(rng: Random, time: Array, sigma: float, tau: float) -> Array:
    return DRW().simulate(time, np.log10([sigma, tau]), seed=rng)


def _rr_lyrae(rng: Random, time: Array) -> Source:
    overtone = rng.random() < 0.22
    period = rng.normal(0.33, 0.04) if overtone else rng.normal(0.58, 0.06)
    amplitude, rise = (rng.uniform(0.25, 0.45), 0.42) if overtone else (rng.uniform(0.35, 1.0), 0.15)
    fading = np.interp(_phase(rng, time, period), [0, 1 - rise, 1], [0, 1, 0])
    change = amplitude * (np.sin(np.pi / 2 * fading) - 0.64)
    return Source(
        _mag(rng), np.array([1.15, 0.22, 0.08, 0.03]) + rng.normal(0, 0.05, 4), change, 1, {"period": period}
    )


def _eclipsing_binary(rng: Random, time: Array) -> Source:
    period = _log_uniform(rng, 0.24, 4)
    phase, width = _phase(rng, time, period), 0.1 * (period / 0.24) ** -0.55
    primary, secondary = (np.exp(-0.5 * ((phase - centre) / width) ** 2) for centre in (0.25, 0.75))
    change = rng.uniform(0.15, 0.8) * (primary + rng.uniform(0.2, 1) * secondary)
    return Source(_mag(rng), _colours(rng, 0.15, 0.8), change - np.median(change), 0.2, {"period": period})


def _long_period(rng: Random, time: Array) -> Source:
    period = _log_uniform(rng, 25, 500)
    amplitude = 0.12 * (period / 100) ** 0.8 * rng.lognormal(0, 0.5)
    pulse = np.sin(2 * np.pi * _phase(rng, time, period))
    change = amplitude * (pulse + _wander(rng, time, 0.45, 2 * period))
    return Source(_mag(rng, 18.5), _colours(rng, 0.6, 1), change, 1.2, {"period": period})


def _flare_star(rng: Random, time: Array) -> Source:
    flares = (rng.random(len(time)) < 0.05) * rng.exponential(0.25, len(time))
    spots = rng.uniform(0.01, 0.04) * np.sin(2 * np.pi * _phase(rng, time, _log_uniform(rng, 0.5, 30)))
    return Source(_mag(rng), _colours(rng, 0.8, 1), spots - flares, 2.5, {})


def _barely_variable(rng: Random, time: Array) -> Source:
    drift = _wander(rng, time, _log_uniform(rng, 0.004, 0.04), _log_uniform(rng, 30, 1500))
    jitter = rng.normal(0, _log_uniform(rng, 0.008, 0.05), len(time))
    return Source(_mag(rng), _colours(rng, 0, 1), drift + jitter, 0.3, {})


def _irregular(rng: Random, time: Array) -> Source:
    """Accreting stars, which are blue and vary at random: the hardest to tell from quasars."""
    sigma = _log_uniform(rng, 0.06, 0.4)
    flicker = rng.normal(0, sigma * _log_uniform(rng, 0.05, 0.6), len(time))
    change = _wander(rng, time, sigma, _log_uniform(rng, 5, 500)) + flicker
    return Source(_mag(rng), np.array([0.3, 0.15, 0.2, 0.2]) + rng.normal(0, 0.2, 4), change, 0.6, {})


KINDS = [
    Kind("RR Lyrae", "STAR", 0.11, _rr_lyrae),
    Kind("eclipsing binary", "STAR", 0.11, _eclipsing_binary),
    Kind("long-period variable", "STAR", 0.045, _long_period),
    Kind("flare star", "STAR", 0.07, _flare_star),
    Kind("barely variable star", "STAR", 0.16, _barely_variable),
    Kind("irregular variable", "STAR", 0.035, _irregular),
]
