"""Learns a proposal that resembles the posterior, by tempered adaptive importance sampling."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from qsoexplore.inference.student import StudentMixture
from qsoexplore.inference.target import Draws, Target
from qsoexplore.lightcurve import Array

DRAWS = 1024  # a round; twice as many once the weights need no tempering
MAX_ROUNDS = 40
TOLERANCE = 0.6  # in ln L; the pilot only shapes the proposal, so a rough likelihood will do
_FEWEST_EFFECTIVE = 100  # weights are tempered until they are worth this many points
_ENOUGH_EFFECTIVE = 600
_WIDENING = 1.12  # a mixture fitted to few points is too narrow, and walkers stick where it is thin
# Shares of each proposal kept for regions that the fitted mixture may have missed, such as a second mode.
_EXPLORING, _GUARDING = 0.15, 0.06


class Round(NamedTuple):
    points: Array  # (k, n)
    draws: Draws
    weights: Array  # (n,), summing to 1
    proposal: StudentMixture  # fitted to these and earlier points


def rounds(target: Target, rng: np.random.Generator) -> Iterator[Round]:
    """Rounds of draws, each from a proposal fitted to earlier ones, until it is good or stalls."""
    proposal, fitted = _first_guess(target), None
    pool: list[tuple[Array, Array]] = []
    fewest = max(
        2, 2 * len(target.model.parameters) - 6
    )  # untempered rounds; more dimensions hide more modes
    for _ in range(MAX_ROUNDS):
        points = proposal.draw(2 * DRAWS if pool else DRAWS, rng)
        draws = target.evaluate(points)
        weights, effective = _tempered(draws.log_density - proposal.log_density(points))
        settled = effective >= _FEWEST_EFFECTIVE
        pool = [*pool, (points, weights * effective)] if settled else []
        used, used_weights = _pooled(pool or [(points, weights)])
        if fitted is None or len(pool) == 1:
            fitted = _scatter(used, used_weights, rng).refit(used, used_weights, 6)
        fitted = fitted.refit(used, used_weights, 4)
        done = (len(pool) >= fewest and effective >= _ENOUGH_EFFECTIVE) or len(pool) >= fewest + 4
        widened = fitted._replace(scales=fitted.scales * _WIDENING)
        proposal = widened.blend(_safety_net(used, used_weights, target), _GUARDING if done else _EXPLORING)
        yield Round(points, draws, weights, proposal)
        if done:
            return


def resample(weights: Array, count: int, rng: np.random.Generator) -> np.ndarray:
    """`count` indices in proportion to `weights`, with as few repeats as possible."""
    edges = np.cumsum(weights)
    return np.searchsorted(edges, (np.arange(count) + rng.random()) * (edges[-1] / count), side="right")


def _prior_shapes(shares: list[float], centre: float, widths: list[float], k: int) -> StudentMixture:
    """Components that follow the prior in shape, with amplitudes of the given widths (dex) about `centre`."""
    centres, scales = np.zeros((len(shares), k)), np.tile(np.eye(k), (len(shares), 1, 1))
    centres[:, 0], scales[:, 0, 0] = centre, widths
    return StudentMixture(np.array(shares), centres, scales)


def _first_guess(target: Target) -> StudentMixture:
    curve = target.curve
    scatter = np.log10(np.hypot(curve.mag.std(), 0.3 * np.median(curve.err)))
    return _prior_shapes([0.8, 0.2], scatter, [0.25, target.amplitude_span / 4], len(target.model.parameters))


def _safety_net(points: Array, weights: Array, target: Target) -> StudentMixture:
    centre = (points[0] * weights).sum()
    width = np.sqrt((np.square(points[0] - centre) * weights).sum())
    return _prior_shapes([0.8, 0.2], centre, [1.5 * width, 3 * width + 0.2], len(points))


def _scatter(points: Array, weights: Array, rng: np.random.Generator) -> StudentMixture:
    """Equal components on points picked by weight: where the fit starts."""
    count = max(4, 3 * len(points) - 5)  # more would be fitted to noise
    centres = points.T[resample(weights, count, rng)]
    offsets = points - (points * weights).sum(axis=1, keepdims=True)
    widths = np.sqrt((np.square(offsets) * weights).sum(axis=1))
    return StudentMixture(np.full(count, 1 / count), centres, np.tile(np.diag(0.6 * widths), (count, 1, 1)))


def _pooled(pool: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    """The points that carry weight, and their weights."""
    points, weights = (np.concatenate(parts, axis=-1) for parts in zip(*pool, strict=True))
    kept = weights > 1e-3 * weights.max()
    return points.compress(kept, axis=1), weights[kept] / weights[kept].sum()


def _tempered(log_weights: Array) -> tuple[Array, float]:
    """Normalised weights, flattened if a few dominate, and the points that they were worth before that."""
    allowed = np.isfinite(log_weights)
    excess = log_weights[allowed] - log_weights[allowed].max()
    kept = np.exp(excess)
    effective = _effective(kept)
    power, wanted = 1.0, min(_FEWEST_EFFECTIVE, len(kept) / 2)
    while _effective(kept) < wanted:
        power *= 0.7
        kept = np.exp(power * excess)
    weights = np.zeros(len(allowed))
    weights[allowed] = kept / kept.sum()
    return weights, effective


def _effective(weights: Array) -> float:
    return float(weights.sum() ** 2 / np.square(weights).sum())
