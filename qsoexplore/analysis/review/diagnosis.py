"""Why an object got its verdict, in one line. Each rule below is tried in turn, the most telling first."""

from collections.abc import Iterator

import numpy as np

from qsoexplore.analysis.review.case import Finding, Margins
from qsoexplore.analysis.review.evidence import Evidence, white_noise
from qsoexplore.inference import Posterior
from qsoexplore.lightcurve import Array, LightCurve

FEW_EPOCHS = 20
SHORT_BASELINE = 365.0  # days
STRADDLING = 0.16  # the least share of the posterior on each side
CONSTANT = 1.5  # a scatter of at most this many errors
FAST = 0.7  # the share of a year's change that happens in three days
_LAGS = np.array([3.0, 365.25])


def diagnose(evidence: Evidence, margins: Margins, share: float) -> list[Finding]:
    """Every finding that applies, at least one. `share` is as in `Case`, or NaN unless the plane judges."""
    return list(_findings(evidence, margins, share))


def _findings(evidence: Evidence, margins: Margins, share: float) -> Iterator[Finding]:
    curve, suspects, period = evidence.posterior.curve, evidence.suspects, evidence.period
    now = margins.current > 0
    other = _class(not now)
    if now != (margins.original > 0):
        changes = [f"{_count(len(evidence.masked), 'epoch')} masked"] * bool(len(evidence.masked))
        changes += ["the white-noise term"] * (evidence.posterior is evidence.noisy)
        yield Finding("crossed", f"With {' and '.join(changes)} this is {_class(now)}")
    if period.significant:
        yield Finding("periodic", f"Periodic at {period.days:.{2 if period.days < 100 else 0}f} d")
    off = _epochs_off(suspects.sigmas) if suspects.epochs else ""
    decisive = now != (margins.cleaned > 0)
    if off and decisive:
        yield Finding(
            "bad epoch", f"{off}; without {'it' if len(suspects.epochs) == 1 else 'them'} this is {other}"
        )
    if len(curve) < FEW_EPOCHS:
        yield Finding("few epochs", f"Too few epochs: only {len(curve)}")
    elif curve.baseline < SHORT_BASELINE:
        yield Finding("short", f"Too short a baseline: only {curve.baseline:.0f} d")

    scatter = scatter_in_errors(curve)
    if scatter < CONSTANT:
        yield Finding("faint signal", f"Barely varies: its scatter is {scatter:.1f} times the errors")
    elif _is_noisy(evidence.noisy):
        remedy = f"; allowing for it, this is {other}" if margins.noisy * margins.current < 0 else ""
        yield Finding(
            "noisy", f"Scatter beyond the quoted errors, {white_noise(evidence.noisy):.2f} mag{remedy}"
        )
    if STRADDLING < share < 1 - STRADDLING:
        yield Finding("straddles", f"Straddles the plane: {share:.0%} of the posterior is on the quasar side")

    days, year = np.median(_changes(evidence.posterior), axis=0)
    if days > FAST * year:
        yield Finding(
            "fast", f"Changes as fast as a star: {days:.2f} mag in three days, {year:.2f} in a year"
        )
    else:
        yield Finding("slow", f"Wanders slowly: {days:.2f} mag in three days, {year:.2f} in a year")
    if off and not decisive:
        yield Finding("bad epoch", f"{off}, which does not decide the verdict")


def scatter_in_errors(curve: LightCurve) -> float:
    """The root of the reduced χ² about a constant magnitude."""
    pulls = (curve.mag - np.average(curve.mag, weights=curve.err**-2)) / curve.err
    return float(np.sqrt(pulls @ pulls / (len(curve) - 1)))


def _is_noisy(noisy: Posterior) -> bool:
    """Whether scatter like the errors' own, or more, lies on top of slow changes that are larger still."""
    extra = white_noise(noisy)
    slow = np.median(_changes(noisy)[:, 1]) / np.sqrt(2)
    return bool(np.median(noisy.curve.err) < extra < slow)


def _changes(posterior: Posterior) -> Array:
    """The rms change in mag over three days and over a year, for some draws: (n, 2)."""
    return posterior.model.structure_function(_LAGS, posterior.draws(64))


def _epochs_off(sigmas: tuple[float, ...]) -> str:
    return f"{_count(len(sigmas), 'epoch').capitalize()} {'up to ' * (len(sigmas) > 1)}{max(sigmas):.0f}σ off"


def _count(number: int, noun: str) -> str:
    word = {1: "one", 2: "two", 3: "three"}.get(number, str(number))
    return f"{word} {noun}{'s' * (number != 1)}"


def _class(quasar: bool) -> str:
    return "a quasar" if quasar else "a star"
