"""Slow, plain versions of the mathematics, which the fast code is held to."""

import mpmath
import numpy as np
from scipy.linalg import cho_factor, cho_solve


def takata_covariance(lag, theta):
    """Takata's eq. 16 in 60 digits. A nudge of 10⁻²⁰ steps off its 0/0 points."""
    with mpmath.workdps(60):
        zeta, alpha, low, high = _nudged(theta)
        front = (2 - alpha) * zeta**2 / (2 * (high ** (2 - alpha) - low ** (2 - alpha)))
        if lag == 0:
            return float(front * (high ** (1 - alpha) - low ** (1 - alpha)) / (1 - alpha))
        lag = mpmath.mpf(lag)
        gamma = mpmath.gammainc(1 - alpha, low * lag) - mpmath.gammainc(1 - alpha, high * lag)
        return float(front * lag ** (alpha - 1) * gamma)


def takata_psd(omega, theta):
    """Takata's eq. 21."""
    with mpmath.workdps(60):
        zeta, alpha, low, high = _nudged(theta)
        x = mpmath.mpf(omega)

        def integral(rate):
            return mpmath.hyp2f1(1, 1 - alpha / 2, 2 - alpha / 2, -((rate / x) ** 2)) * (rate / x) ** (
                2 - alpha
            )

        front = zeta**2 * x**-alpha / (2 * mpmath.pi * (high ** (2 - alpha) - low ** (2 - alpha)))
        return float(front * (integral(high) - integral(low)))


def takata_feature_point(theta):
    """Takata's eq. 28 and 29."""
    with mpmath.workdps(60):
        zeta, alpha, low, high = _nudged(theta)
        ratio = (
            (2 - alpha) / (high ** (2 - alpha) - low ** (2 - alpha)) * (high**-alpha - low**-alpha) / -alpha
        )
        return float(ratio**-0.5), float(zeta**2 / (2 * mpmath.pi) * ratio)


def _nudged(theta):
    log_zeta, alpha, low, high = map(mpmath.mpf, map(float, theta))
    return 10**log_zeta, alpha + mpmath.mpf("1e-20"), 10**low, 10 ** (high + mpmath.mpf("1e-20"))


def relative_covariance(model, theta, times, others):
    """The covariance matrix less the variance. A constant changes nothing once the mean is integrated out."""
    lags, inverse = np.unique(np.abs(np.subtract.outer(times, others)), return_inverse=True)
    return -0.5 * model.structure_function(lags, theta)[inverse] ** 2


def dense_log_likelihood(curve, covariance):
    """ln L with the mean integrated out, from the process's (N, N) covariance, by Cholesky."""
    matrix = covariance + np.diag(curve.err**2) + 2 * np.abs(covariance).max()
    factor, y, ones = cho_factor(matrix), curve.mag - curve.mag.mean(), np.ones(len(curve))
    cy, c1 = cho_solve(factor, y), cho_solve(factor, ones)
    ln_det = 2 * np.log(np.diag(factor[0])).sum()
    return -0.5 * (
        y @ cy
        - (ones @ cy) ** 2 / (ones @ c1)
        + ln_det
        + np.log(ones @ c1)
        + (len(y) - 1) * np.log(2 * np.pi)
    )


def model_log_likelihood(curve, model, theta):
    return dense_log_likelihood(curve, relative_covariance(model, theta, curve.time, curve.time))


def kriging(curve, model, theta, times):
    """The mean and variance of the noiseless magnitude at `times`, by ordinary kriging."""
    n = len(curve)
    system = np.ones((n + 1, n + 1))
    system[:n, :n], system[n, n] = (
        relative_covariance(model, theta, curve.time, curve.time) + np.diag(curve.err**2),
        0,
    )
    cross = np.vstack([relative_covariance(model, theta, curve.time, times), np.ones(len(times))])
    weights = np.linalg.solve(system, cross)
    return curve.mag @ weights[:n], -(weights * cross).sum(axis=0)


def importance_sample(curve, model, count, seed):
    """Weighted posterior draws with nothing learnt from the likelihood: (thetas, weights, ln evidence).

    All but the amplitude come from the flat prior. The amplitude does too for one draw in ten; for
    the rest it is uniform within 0.6 dex of the value that gives the curve's own scatter.
    """
    rng = np.random.default_rng(seed)
    thetas = model.from_unit_cube(rng.random((count, len(model.parameters))), curve)
    swing = model.terms(thetas, 0).swing(curve.baseline / 10)
    matching = thetas[:, 0] + np.log10(np.sqrt(2 / swing) * curve.mag.std())
    thetas[:, 0] = np.where(rng.random(count) < 0.9, matching + rng.uniform(-0.6, 0.6, count), thetas[:, 0])
    low, high = model.bounds(curve)[0]
    proposal = 0.1 + 0.9 * (high - low) / 1.2 * (np.abs(thetas[:, 0] - matching) <= 0.6)
    log_weights = model.likelihood(curve)(thetas) + model.log_prior(thetas, curve) - np.log(proposal)
    weights = np.exp(log_weights - log_weights.max())
    return thetas, weights / weights.sum(), log_weights.max() + np.log(weights.mean())
