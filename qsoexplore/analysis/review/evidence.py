"""All that one light curve says for itself, whichever plane or classifier judges it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from qsoexplore.analysis.population import MODEL
from qsoexplore.analysis.review.suspects import Suspects, find_suspects, without
from qsoexplore.errors import UserError
from qsoexplore.features.periodogram import Period, best_period, periodogram
from qsoexplore.inference import Posterior, fit
from qsoexplore.lightcurve import Array, LightCurve
from qsoexplore.models.white_noise import SUFFIX

FEW_EPOCHS = 20

_PERIODOGRAM_POINTS = 400


@dataclass(frozen=True, eq=False)
class Evidence:
    """Infinite-OU fits and what follows from them. Indices and `residuals` (in σ) refer to the whole `curve`.

    `original` is the survey's own fit. `posterior` leaves out the `masked` epochs, and `noisy` also has the
    white-noise term. `spectrum` is the periodogram's upper envelope: periods in days, and powers.
    """

    curve: LightCurve
    masked: np.ndarray
    original: Posterior
    posterior: Posterior
    noisy: Posterior
    residuals: Array
    suspects: Suspects
    period: Period
    spectrum: tuple[Array, Array]

    @property
    def periodic(self) -> bool:
        """Among so many trial periods, one fits a handful of epochs by chance."""
        return self.period.significant and len(self.posterior.curve) >= FEW_EPOCHS


def examine(curve: LightCurve, masked: Iterable[int] = (), white: bool = False) -> Evidence:
    """With `white`, `posterior` is the fit with the white-noise term. Too short a curve raises UserError."""
    left_out = np.array(sorted(masked), int)
    original = fit(curve, MODEL, warn=False)
    kept, places = without(curve, left_out), np.delete(np.arange(len(curve)), left_out)
    try:
        noisy = fit(kept, MODEL + SUFFIX, warn=False)
    except UserError as error:
        raise UserError(f"Only {len(kept)} epochs are left unmasked, too few to fit; undo a mask.") from error
    posterior = noisy if white else fit(kept, MODEL, warn=False) if len(left_out) else original

    residuals = np.empty(len(curve))
    residuals[places] = posterior.residuals()
    if len(left_out):
        expected = posterior.predict(curve.time[left_out])
        scatter = np.hypot(curve.err[left_out], white_noise(noisy) if white else 0)
        residuals[left_out] = (curve.mag[left_out] - expected["mean"]) / np.hypot(expected["std"], scatter)

    suspects = find_suspects(posterior)
    suspects = replace(suspects, epochs=tuple(places[list(suspects.epochs)].tolist()))
    spectrum = periodogram(kept)
    period = best_period(kept, spectrum)
    return Evidence(
        curve, left_out, original, posterior, noisy, residuals, suspects, period, _envelope(*spectrum)
    )


def white_noise(noisy: Posterior) -> float:
    """The rms scatter beyond the quoted errors, in mag."""
    return float(10 ** noisy.median[-1])


def _envelope(frequency: Array, power: Array) -> tuple[Array, Array]:
    bounds = np.geomspace(frequency[0], frequency[-1], _PERIODOGRAM_POINTS, endpoint=False)
    edges = np.unique(np.searchsorted(frequency, bounds))
    peaks = [start + part.argmax() for start, part in zip(edges, np.split(power, edges[1:]), strict=True)]
    return 1 / frequency[peaks], power[peaks]
