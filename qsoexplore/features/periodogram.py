"""The Lomb-Scargle periodogram, and the best period of a light curve."""

from dataclasses import dataclass

import numpy as np

from qsoexplore.errors import UserError
from qsoexplore.features.red_noise import RedNoise, noise_variance, thinned
from qsoexplore.lightcurve import Array, LightCurve

MIN_TIMES = 5
SHORTEST_PERIOD = 0.1  # days
OVERSAMPLING = 4
MAX_FREQUENCIES = 500_000
MAX_DIRECT_EPOCHS = 2_000  # beyond this, astropy's FFT is quicker than exact sums
PEAKS_TRIED = 8
MIN_EVIDENCE = 5
MIN_EPOCHS_TO_TRUST = 20  # some trial period fits fewer epochs almost exactly


@dataclass(frozen=True)
class Period:
    """The strongest period of a curve.

    `explained` is the share of the variance that the folded curve accounts for. `evidence` is the natural
    log of the odds for this period against red noise alone, after paying for the search.
    """

    days: float
    explained: float
    evidence: float
    significant: bool = False


def periodogram(curve: LightCurve, shortest: float = SHORTEST_PERIOD) -> tuple[Array, Array]:
    """Evenly spaced frequencies (cycles a day) and the floating-mean Lomb-Scargle power (0 to 1) at each.

    Periods run from the baseline down to `shortest` days, or as far as `MAX_FREQUENCIES` reach.
    A ten-year curve has about 150,000 frequencies: thin them, keeping the peaks, before drawing.
    """
    if len(curve.gaps) + 1 < MIN_TIMES:
        raise UserError(f"A periodogram needs at least {MIN_TIMES} distinct times; choose a longer curve.")
    time, mag, weight = _centred(curve)
    step = 1 / (OVERSAMPLING * curve.baseline)
    count = int(np.clip(1 / (shortest * step), 20 * OVERSAMPLING, MAX_FREQUENCIES))
    frequency: Array = step * (OVERSAMPLING + np.arange(count, dtype=float))
    if np.ptp(curve.mag) == 0:
        return frequency, np.zeros(count)
    if len(curve) > MAX_DIRECT_EPOCHS:
        from astropy.timeseries import LombScargle

        power = LombScargle(time, mag, weight**-0.5).power(
            frequency, method="fast", assume_regular_frequency=True
        )
    else:
        power = _direct_power(time, mag, weight, frequency)
    return frequency, np.clip(np.nan_to_num(power), 0, 1).astype(float)


def best_period(curve: LightCurve, spectrum: tuple[Array, Array] | None = None) -> Period:
    """Of the highest peaks in `spectrum` (the curve's periodogram), the one that a few harmonics fit best."""
    frequency, power = spectrum or periodogram(curve)
    search = float(np.log(len(frequency)))
    curve = thinned(curve)
    if np.ptp(curve.mag) == 0 or not power.any():
        return Period(curve.baseline, 0.0, -search)
    time, mag, weight = _centred(curve)
    peaks = _peaks(power)
    trials = (frequency[peaks, None] + (frequency[1] - frequency[0]) * np.linspace(-0.6, 0.6, 5)).ravel()
    harmonics = int(np.clip(len(curve) // 12, 1, 3))
    left = [weight @ _without_wave(time * trial, mag, weight, harmonics) ** 2 for trial in trials]
    best = trials[np.argmin(left)]

    flattened = LightCurve(curve.time, _without_wave(time * best, mag, weight, harmonics), curve.err)
    gain = RedNoise.fit(flattened).log_evidence - RedNoise.fit(curve).log_evidence
    evidence = gain - search - harmonics * np.log(len(curve))
    significant = bool(evidence > MIN_EVIDENCE and len(curve) >= MIN_EPOCHS_TO_TRUST)
    return Period(float(1 / best), float(1 - min(left) / (weight @ mag**2)), float(evidence), significant)


def _centred(curve: LightCurve) -> tuple[Array, Array, Array]:
    """Time from the start, magnitude about its mean, and weights that sum to 1, none of them dominant."""
    noise = noise_variance(curve)
    weight = 1 / (noise + np.median(noise))
    weight /= weight.sum()
    return curve.time - curve.time[0], curve.mag - weight @ curve.mag, weight


def _direct_power(time: Array, mag: Array, weight: Array, frequency: Array) -> Array:
    # Each frequency is a coarse one plus a fine one, so the sums over epochs are matrix products.
    side = int(np.ceil(np.sqrt(len(frequency))))
    coarse = _phasors(np.outer(frequency[::side], time))
    fine = _phasors(np.outer(time, frequency[:side] - frequency[0]))

    def sums(values: Array, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return ((left * values.astype(np.float32)) @ right).ravel()[: len(frequency)]

    signal = sums(weight * mag / np.sqrt(weight @ mag**2), coarse, fine)
    window = sums(weight, coarse, fine)
    # The variance and pseudo-variance of the phasors make up the normal equations of the sinusoid.
    variance = 1 - np.abs(window) ** 2
    pseudo = sums(weight, coarse**2, fine**2) - window**2
    determinant = variance**2 - np.abs(pseudo) ** 2
    fitted = variance * np.abs(signal) ** 2 - (pseudo.conj() * signal**2).real
    # Where the cadence repeats with the period, the sinusoid is undetermined.
    return np.divide(2 * fitted, determinant, out=np.zeros_like(fitted), where=determinant > 1e-3)


def _phasors(cycles: Array) -> np.ndarray:
    angle = (2 * np.pi * (cycles - np.rint(cycles))).astype(np.float32)
    return np.cos(angle) + 1j * np.sin(angle)


def _peaks(power: Array) -> np.ndarray:
    padded = np.pad(power, 1)
    peaks = np.flatnonzero((power >= padded[:-2]) & (power >= padded[2:]) & (power > power.max() / 2))
    return peaks[np.argsort(-power[peaks])[:PEAKS_TRIED]]


def _without_wave(cycles: Array, mag: Array, weight: Array, harmonics: int) -> Array:
    """What the best Fourier series leaves of `mag`."""
    waves = _phasors(np.outer(cycles, np.arange(1, harmonics + 1)))
    design = np.column_stack([np.ones(len(mag)), waves.real, waves.imag])
    # The small ridge stops huge, cancelling terms where the phases are bunched.
    normal = (design.T * weight) @ design + 1e-3 * np.eye(design.shape[1])
    return mag - design @ np.linalg.solve(normal, design.T @ (weight * mag))
