"""The two emcee ensembles: the tuned default, and the classic stretch move for teaching."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import emcee
import numpy as np

from qsoexplore.inference import pilot
from qsoexplore.inference.student import StudentMixture
from qsoexplore.inference.target import Target
from qsoexplore.lightcurve import Array, LightCurve
from qsoexplore.models import Model

TUNED_WALKERS, CLASSIC_WALKERS = 128, 32
BLOCK = 16  # steps whose proposals are evaluated in one batch


class Sweep(NamedTuple):
    """The ensemble after every walker has tried one move."""

    walkers: Array  # (W, k)
    proposals: Array  # (W, k)
    accepted: np.ndarray  # (W,)
    evaluations: int  # calls of the likelihood that it stands for
    is_pilot: bool = False
    log_weights: Array | None = None  # the proposals' importance weights, whose mean is the evidence


class _Independence(emcee.moves.Move):
    """Metropolis-Hastings with proposals that ignore where the walker is, and so can be evaluated ahead.

    A walker's blob is ln(posterior/proposal), which is all that the acceptance rule needs.
    """

    def __init__(self, target: Target, proposal: StudentMixture, rng: np.random.Generator) -> None:
        self._states = self._draw(target, proposal, rng)

    @staticmethod
    def _draw(target: Target, proposal: StudentMixture, rng: np.random.Generator) -> Iterator[emcee.State]:
        while True:
            points = proposal.draw(BLOCK * TUNED_WALKERS, rng)
            thetas, _, log_density = target.evaluate(points)
            log_weights = log_density - proposal.log_density(points)
            for start in range(0, len(thetas), TUNED_WALKERS):
                part = slice(start, start + TUNED_WALKERS)
                yield emcee.State(thetas[part], log_density[part], log_weights[part])

    def propose(self, model: Any, state: emcee.State) -> tuple[emcee.State, np.ndarray]:
        new = self.proposed = next(self._states)
        accepted = self.accepted = model.random.standard_exponential(TUNED_WALKERS) > state.blobs - new.blobs
        moved = emcee.State(
            np.where(accepted[:, None], new.coords, state.coords),
            np.where(accepted, new.log_prob, state.log_prob),
            np.where(accepted, new.blobs, state.blobs),
        )
        return moved, accepted


class _RecordedStretch(emcee.moves.StretchMove):
    """emcee's default move, keeping its last proposals so that they can be drawn."""

    def __init__(self, k: int) -> None:
        super().__init__()
        self.proposals = np.empty((CLASSIC_WALKERS, k))

    def update(
        self, old: emcee.State, new: emcee.State, accepted: np.ndarray, subset: np.ndarray
    ) -> emcee.State:
        self.proposals[subset], self.accepted = new.coords, accepted
        return super().update(old, new, accepted, subset)


class _Sampler(emcee.EnsembleSampler):
    """Runs are never resumed, so it skips copying the generator's state, which takes a tenth of a fit."""

    random_state = property(lambda self: None, emcee.EnsembleSampler.random_state.fset)


def tuned(curve: LightCurve, model: Model, rng: np.random.Generator) -> Iterator[Sweep]:
    """A few pilot rounds, then independence sampling without end."""
    for found in pilot.rounds(Target(curve, model, pilot.TOLERANCE), rng):
        picked = pilot.resample(found.weights, TUNED_WALKERS, rng)
        tried = found.draws.thetas[:TUNED_WALKERS]
        survived = np.bincount(picked, minlength=TUNED_WALKERS)[:TUNED_WALKERS] > 0
        yield Sweep(found.draws.thetas[picked], tried, survived, len(found.weights), is_pilot=True)
    log_density = found.draws.log_density[picked]
    log_weights = log_density - found.proposal.log_density(found.points.take(picked, axis=1))
    move = _Independence(Target(curve, model), found.proposal, rng)
    for state in _run(emcee.State(found.draws.thetas[picked], log_density, log_weights), move, None, rng):
        yield Sweep(
            state.coords, move.proposed.coords, move.accepted, TUNED_WALKERS, False, move.proposed.blobs
        )


def classic(curve: LightCurve, model: Model, rng: np.random.Generator) -> Iterator[Sweep]:
    """The stretch move in the model's own parameters, started from the prior, without end."""
    likelihood, move = model.likelihood(curve), _RecordedStretch(len(model.parameters))

    def log_posterior(thetas: Array) -> Array:
        result = model.batch_log_prior(thetas, curve)
        allowed = np.isfinite(result)
        result[allowed] += likelihood(thetas[allowed])
        return result

    for state in _run(emcee.State(model.sample_prior(CLASSIC_WALKERS, curve, rng)), move, log_posterior, rng):
        yield Sweep(state.coords.copy(), move.proposals.copy(), move.accepted, CLASSIC_WALKERS)


def _run(
    start: emcee.State,
    move: emcee.moves.Move,
    log_posterior: Callable[[Array], Array] | None,
    rng: np.random.Generator,
) -> Iterator[emcee.State]:
    sampler = _Sampler(*start.coords.shape, log_posterior, moves=move, vectorize=True)
    start.random_state = ("MT19937", rng.integers(2**32, size=624, dtype=np.uint32), 624)
    return sampler.sample(start, iterations=None, store=False, skip_initial_state_check=True)
