"""Why an object got its verdict, in one line. Each rule below is tried in turn, the most telling first."""

from collections.abc import Iterator, Sequence

import numpy as np

from qsoexplore.analysis.review.bands import lone_jumps
from qsoexplore.analysis.review.case import Finding, Margins
from qsoexplore.analysis.review.evidence import FEW_EPOCHS, Evidence, white_noise
from qsoexplore.inference import Posterior
from qsoexplore.lightcurve import Array, LightCurve

SHORT_BASELINE = 365.0  # days
STRADDLING = 0.16  # the least share of the posterior on each side
CONSTANT = 1.5  # a scatter of at most this many errors
FAST, SLOW = 0.7, 0.35  # the share of a year's change that happens in three days
_LAGS = np.array([3.0, 365.25])


def diagnose(
    evidence: Evidence,
    margins: Margins,
    share: float,
    other_bands: Sequence[LightCurve] = (),
    driver: str = "",
) -> Iterator[Finding]:
    """Every finding that applies, at least one.

    When the plane judges, `share` is as in `Case`. When a classifier does, it is NaN, and `driver` names the
    feature that pushed hardest towards the verdict.
    """
    curve, suspects, period = evidence.posterior.curve, evidence.suspects, evidence.period
    now = margins.current > 0
    other = _class(not now)
    if now != (margins.original > 0):
        changes = [f"{_count(len(evidence.masked), 'epoch')} masked"] * bool(len(evidence.masked))
        changes += ["the white-noise term"] * (margins.current == margins.noisy)
        yield Finding("crossed", f"With {' and '.join(changes)} this is {_class(now)}")
    if evidence.periodic:
        yield Finding("periodic", f"Periodic at {period.days:.{2 if period.days < 100 else 0}f} d")
    off = _epochs_off(suspects.sigmas) if suspects.epochs else ""
    decisive = now != (margins.cleaned > 0)
    if off and decisive:
        yield Finding(
            "bad epoch",
            f"{_sentence(off)}; without {'it' if len(suspects.epochs) == 1 else 'them'} this is {other}",
        )
    if len(jumps := lone_jumps(curve, other_bands)) > 1:
        size = f"{_count(len(jumps), 'jump')} of up to {jumps.max():.1f} mag"
        yield Finding("bands differ", f"Doubtful photometry: {size} that the other bands do not share")
    if len(curve) < FEW_EPOCHS:
        yield Finding("few epochs", f"Too few epochs: only {len(curve)}")
    elif curve.baseline < SHORT_BASELINE:
        yield Finding("short", f"Too short a baseline: only {curve.baseline:.0f} d")

    kind, behaviour = _behaviour(suspects.cleaned)
    lead = "" if not off else "otherwise it " if decisive else f"apart from {off}, it "
    manner = Finding(kind, _sentence(lead + behaviour))
    if kind == "faint signal":
        yield manner
    elif not (off or evidence.periodic) and _is_noisy(evidence.noisy):
        remedy = f"; allowing for it, this is {other}" if margins.noisy * margins.current < 0 else ""
        yield Finding(
            "noisy", f"Scatter beyond the quoted errors, {white_noise(evidence.noisy):.2f} mag{remedy}"
        )
    if STRADDLING < share < 1 - STRADDLING:
        yield Finding("straddles", f"Straddles the plane: {share:.0%} of the posterior is on the quasar side")
    if driver:
        yield Finding("feature", f"The feature that most makes this {_class(now)}: {driver}")
    if kind != "faint signal":
        yield manner


def _behaviour(posterior: Posterior) -> tuple[str, str]:
    if (scatter := scatter_in_errors(posterior.curve)) < CONSTANT:
        return "faint signal", f"barely varies: its scatter is {scatter:.1f} times the errors"
    days, year = np.median(_changes(posterior), axis=0)
    pace = f"{days:.{2 if days >= 0.01 else 3}f} mag in three days, {year:.2f} in a year"
    if days > FAST * year:
        return "fast", f"changes as fast as a star: {pace}"
    if days > SLOW * year:
        return "flickers", f"both flickers and wanders: {pace}"
    return "slow", f"wanders slowly, as quasars do: {pace}"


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
    return f"{_count(len(sigmas), 'epoch')} {'up to ' * (len(sigmas) > 1)}{max(sigmas):.0f}σ off"


def _count(number: int, noun: str) -> str:
    word = {1: "one", 2: "two", 3: "three"}.get(number, str(number))
    return f"{word} {noun}{'s' * (number != 1)}"


def _class(quasar: bool) -> str:
    return "a quasar" if quasar else "a star"


def _sentence(text: str) -> str:
    return text[0].upper() + text[1:]
