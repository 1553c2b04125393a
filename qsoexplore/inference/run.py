"""A fit as a generator of steps, and the blocking fit on top of it."""

import math
import warnings
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral

import numpy as np

from qsoexplore import models
from qsoexplore.errors import UserError
from qsoexplore.inference import ensembles
from qsoexplore.inference.posterior import MIN_EFFECTIVE, Posterior
from qsoexplore.lightcurve import Array, LightCurve
from qsoexplore.models import Model

MIN_EPOCHS = 5

# For each sampler: its ensemble, its burn-in, and the kept steps after which it stops if it has converged.
_SAMPLERS = {
    "tuned": (ensembles.tuned, 4, [blocks * ensembles.BLOCK - 4 for blocks in (3, 4, 6, 9, 14, 22, 36, 64)]),
    "classic": (ensembles.classic, 200, [20_000 // ensembles.CLASSIC_WALKERS]),
}


class ConvergenceWarning(UserWarning):
    """A fit stopped with too few effective samples."""


@dataclass(eq=False)
class Step:
    """The run after `index` + 1 steps. It stays valid while the run goes on.

    `phase` is "pilot", "burn-in" or "sampling". The first `discard` steps are not kept.
    """

    curve: LightCurve
    model: Model
    index: int
    phase: str
    discard: int
    evaluations: int
    _sweeps: list[ensembles.Sweep] = field(repr=False)
    done: bool = False

    @property
    def walkers(self) -> Array:
        """Where the walkers are: (W, k)."""
        return self._sweeps[self.index].walkers

    @property
    def proposals(self) -> Array:
        """Where they tried to go in this step: (W, k)."""
        return self._sweeps[self.index].proposals

    @property
    def accepted(self) -> np.ndarray:
        """Which proposals were taken: (W,)."""
        return self._sweeps[self.index].accepted

    @property
    def chain(self) -> Array:
        """Every step so far, kept or not: (steps, W, k)."""
        return np.array([sweep.walkers for sweep in self._sweeps[: self.index + 1]])

    def posterior(self) -> Posterior:
        """The posterior of the draws kept so far, or of the current walkers before any are kept."""
        return self._posterior

    @cached_property
    def _posterior(self) -> Posterior:
        kept = self._sweeps[min(self.discard, self.index) : self.index + 1]
        log_evidence = math.nan
        if kept[0].log_weights is not None:
            log_weights = np.array([sweep.log_weights for sweep in kept])
            log_evidence = float(log_weights.max() + np.log(np.exp(log_weights - log_weights.max()).mean()))
        acceptance = float(np.mean([sweep.accepted for sweep in kept]))
        return Posterior(
            self.curve, self.model, np.array([sweep.walkers for sweep in kept]), acceptance, log_evidence
        )


def sample(
    curve: LightCurve, model: Model | str = models.DEFAULT, *, seed: int | None = 0, sampler: str = "tuned"
) -> Iterator[Step]:
    """Fit `model` to `curve` a step at a time. Nothing runs between steps, so a run can be paused or dropped.

    The "tuned" sampler goes on until every quantity has 400 effective samples, or gives up after
    about 1,000 steps. The "classic" one is emcee's stretch move, run for 20,000 samples.
    The same seed gives the same steps.
    """
    if not isinstance(curve, LightCurve):
        raise UserError(f"A fit needs a LightCurve, not a {type(curve).__name__}; read_lightcurve makes one.")
    if not isinstance(model, Model | str):
        raise UserError(f"The model must be a name or an instance, such as InfiniteOU(), not {model!r}.")
    if sampler not in _SAMPLERS:
        raise UserError(f"The sampler is {' or '.join(map(repr, _SAMPLERS))}, not {sampler!r}.")
    if seed is not None and not (isinstance(seed, Integral) and seed >= 0):
        raise UserError(f"The seed must be a whole number, 0 or more, not {seed!r}.")
    times = min(len(curve), len(curve.gaps) + 1)
    if times < MIN_EPOCHS:
        raise UserError(
            f"The curve is too short to fit: it needs {MIN_EPOCHS} valid epochs at distinct times, "
            f"and has {times}."
        )
    return _steps(curve, models.by_name(model) if isinstance(model, str) else model, seed, sampler)


def fit(
    curve: LightCurve,
    model: Model | str = models.DEFAULT,
    *,
    seed: int | None = 0,
    sampler: str = "tuned",
    warn: bool = True,
) -> Posterior:
    """Run `sample` to its end. If it has not converged, and `warn` is true, give a ConvergenceWarning."""
    posterior = deque(sample(curve, model, seed=seed, sampler=sampler), maxlen=1)[0].posterior()
    if warn and not posterior.converged:
        effective = min(posterior.ess.values())
        message = f"The fit did not converge: {effective:.0f} effective samples, not {MIN_EFFECTIVE}."
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return posterior


def _steps(curve: LightCurve, model: Model, seed: int | None, sampler: str) -> Iterator[Step]:
    ensemble, burn_in, checks = _SAMPLERS[sampler]
    sweeps, pilot_steps, evaluations = [], 0, 0
    for index, sweep in enumerate(ensemble(curve, model, np.random.default_rng(seed))):
        sweeps.append(sweep)
        pilot_steps += sweep.is_pilot
        evaluations += sweep.evaluations
        kept = len(sweeps) - pilot_steps - burn_in
        phase = "pilot" if sweep.is_pilot else "sampling" if kept > 0 else "burn-in"
        step = Step(curve, model, index, phase, len(sweeps) - max(kept, 0), evaluations, sweeps)
        step.done = kept in checks and (kept == checks[-1] or step.posterior().converged)
        yield step
        if step.done:
            return
