"""Holds the likelihood and the sampler to slow references: `python -m benchmarks.accuracy`."""

from itertools import islice

import numpy as np
from scipy.optimize import minimize

import qsoexplore as qx
from benchmarks.curves import pick
from tests import reference

MODEL = qx.InfiniteOU()
LEVELS = np.array([0.16, 0.5, 0.84])


def likelihood_error(curves):
    rng, errors = np.random.default_rng(0), []
    for curve in curves:
        posterior = qx.fit(curve, MODEL)
        thetas = np.vstack(
            [posterior.draws(20) + rng.normal(0, 0.2, (20, 4)), MODEL.sample_prior(400, curve, rng)]
        )
        values = MODEL.likelihood(curve)(thetas)
        near = np.flatnonzero((values > posterior.max_log_likelihood - 30) & (thetas[:, 2] <= thetas[:, 3]))
        errors += [values[i] - reference.model_log_likelihood(curve, MODEL, thetas[i]) for i in near]
    print(f"ln L at {len(errors)} points near the peak: largest error {np.abs(errors).max():.4f}")


def quantile_error(curves):
    """Errors are in probability: where our 16%, 50% and 84% points fall in the reference distribution."""
    errors, two_modes, evidence, shortfall, sizes = [], [], [], [], []
    for curve in curves:
        posterior = qx.fit(curve, MODEL)
        thetas, weights, log_evidence = reference.importance_sample(curve, MODEL, 500_000, seed=1)
        limits = posterior.summary().loc[list(MODEL.parameters), ["low", "median", "high"]].to_numpy()
        errors.append([weights @ (thetas[:, [i]] <= limits[i]) - LEVELS for i in range(4)])
        two_modes.append(has_two_modes(thetas[:, 3], weights))
        evidence.append(posterior.log_evidence - log_evidence)
        shortfall.append(peak(curve, thetas[np.argsort(weights)[-3:]]) - posterior.max_log_likelihood)
        sizes.append(1 / (weights @ weights))
    errors = np.abs(errors)
    print(f"reference runs: median {np.median(sizes):.0f} effective samples, fewest {min(sizes):.0f}")
    for title, chosen in (("all", errors), ("two-mode", errors[two_modes])):
        rms = np.sqrt(np.mean(chosen**2))
        print(
            f"quantiles of {len(chosen)} objects ({title}): rms error {rms:.4f}, largest {chosen.max():.4f}"
        )
    print(f"ln evidence: rms error {np.sqrt(np.mean(np.square(evidence))):.3f}")
    print(
        f"maximum ln L below Nelder-Mead's: median {np.median(shortfall):.3f}, largest {max(shortfall):.3f}"
    )


def has_two_modes(log_omega_high, weights):
    """Whether a bin of log ω_H has under half the mass of one on each side, each holding 3% or more."""
    mass = np.histogram(log_omega_high, 14, (-5, 2), weights=weights)[0]
    lower_peak = np.minimum(np.maximum.accumulate(mass), np.maximum.accumulate(mass[::-1])[::-1])
    return bool(((mass < lower_peak / 2) & (lower_peak > 0.03)).any())


def two_mode_quasars(count):
    """Chosen by a short reference run, so that our own sampler has no say in it."""

    def is_two_mode(curve):
        thetas, weights, _ = reference.importance_sample(curve, MODEL, 20_000, seed=0)
        return weights @ weights < 1 / 200 and has_two_modes(thetas[:, 3], weights)

    return list(islice(filter(is_two_mode, pick("stripe82-sample", 2000, "QSO", seed=1)), count))


def peak(curve, starts):
    likelihood = MODEL.likelihood(curve)

    def cost(theta):
        return -likelihood(theta) if theta[2] <= theta[3] else np.inf

    return max(
        -minimize(cost, start, method="Nelder-Mead", bounds=MODEL.bounds(curve)).fun for start in starts
    )


def effective_size(curves, seeds=24):
    """The variance of a mean over seeds should be the posterior's variance over the effective size."""
    ratios = []
    for curve in curves:
        runs = [qx.fit(curve, MODEL, seed=seed) for seed in range(seeds)]
        claimed = np.mean([run.samples.var() / run.summary()["ess"] for run in runs], axis=0)
        ratios.append(np.var([run.samples.mean() for run in runs], axis=0, ddof=1) / claimed)
    print(f"variance of {seeds} seeds over the claimed, by column: {np.mean(ratios, axis=0).round(2)}")


def coverage(curves, count=1000):
    rng, covered = np.random.default_rng(0), []
    while len(covered) < count:
        like = curves[rng.integers(len(curves))]
        truth = MODEL.sample_prior(1, like, rng)[0]
        mag = MODEL.simulate(like.time, truth, like.err, seed=rng)
        if 0.02 <= mag.std() <= 2:
            summary = qx.fit(qx.LightCurve(like.time, mag - mag.mean(), like.err), MODEL).summary()[:4]
            covered.append((summary["low"] <= truth) & (truth <= summary["high"]))
    print(
        f"68% intervals covering the truth, of {count} simulated curves: {np.mean(covered, axis=0).round(3)}"
    )


if __name__ == "__main__":
    quasars = pick("stripe82-sample", 45, "QSO")
    mixed = quasars + two_mode_quasars(15) + pick("stripe82-sample", 15, "STAR") + pick("crts", 25, "STAR")
    likelihood_error(mixed)
    quantile_error(mixed)
    effective_size(mixed[::4])
    coverage(quasars)
