"""Epochs that the rest of a light curve cannot explain."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from qsoexplore.inference import MIN_EPOCHS, Posterior, fit
from qsoexplore.lightcurve import LightCurve

SIGMAS = 3.5
MOST = 3
_FALSE_ALARMS = 0.05  # in a whole curve of pure noise


@dataclass(frozen=True)
class Suspects:
    """Indices of epochs, how many σ off each was when it was found, and the fit without them all."""

    epochs: tuple[int, ...]
    sigmas: tuple[float, ...]
    cleaned: Posterior


def threshold(epochs: int) -> float:
    """The residual that makes an epoch suspect: 3.5σ, or more in a curve so long that noise gets there."""
    return max(SIGMAS, NormalDist().inv_cdf(1 - _FALSE_ALARMS / 2 / max(epochs, 1)))


def without(curve: LightCurve, epochs: np.ndarray | list[int] | tuple[int, ...]) -> LightCurve:
    return curve.select(np.delete(np.arange(len(curve)), np.asarray(epochs, int)))


def find_suspects(posterior: Posterior) -> Suspects:
    """Up to three epochs of `posterior.curve` whose leave-one-out residuals pass the threshold.

    The curve is refitted after each, because one bad epoch both hides others and throws its neighbours off.
    """
    curve = posterior.curve
    epochs: list[int] = []
    sigmas: list[float] = []
    while len(epochs) < MOST:
        residuals = np.abs(posterior.residuals())
        if not residuals.max() > threshold(len(curve)) or len(posterior.curve.gaps) < MIN_EPOCHS:
            break
        epochs.append(int(np.delete(np.arange(len(curve)), epochs)[residuals.argmax()]))
        sigmas.append(float(residuals.max()))
        posterior = fit(without(curve, epochs), posterior.model, warn=False)
    return Suspects(tuple(epochs), tuple(sigmas), posterior)
