"""The same likelihoods in celerite2 and tinygp. They fix the mean, which is less work than ours."""

import celerite2
import jax
import jax.numpy as jnp
import numpy as np
import tinygp
from tinygp.kernels import quasisep

jax.config.update("jax_enable_x64", True)

_NODES, _WIDTHS = np.polynomial.legendre.leggauss(16)


def sixteen_terms(theta, xp=np):
    """The variances and rates of the infinite OU model by 16-point quadrature."""
    log_zeta, alpha, low, high = theta
    rates = 10 ** (low + (high - low) * (_NODES + 1) / 2)
    weights = _WIDTHS * rates ** (2 - alpha)
    return 10 ** (2 * log_zeta) * weights / xp.sum(weights) / (2 * rates), rates


def one_term(theta, xp=np):
    return 10 ** (2 * theta[:1]), 10 ** -theta[1:]


class _RealTerms(celerite2.terms.Term):
    """All the terms as one, which is much quicker to build than a sum of RealTerm objects."""

    def __init__(self, variances, rates):
        self.coefficients = (variances, rates, *np.empty((4, 0)))

    def get_coefficients(self):
        return self.coefficients


def with_celerite2(curve, terms):
    """θ (k,) -> ln L."""
    data, noise = curve.mag - curve.mag.mean(), curve.err**2
    process = celerite2.GaussianProcess(None)

    def log_likelihood(theta):
        process.kernel = _RealTerms(*terms(theta))
        process.compute(curve.time, diag=noise, check_sorted=False, quiet=True)
        return process.log_likelihood(data)

    return log_likelihood


def with_tinygp(curve, terms):
    """θ (n, k) -> (n,) ln L, compiled and vectorised."""

    def log_likelihood(theta):
        kernels = [
            quasisep.Exp(1 / rate, jnp.sqrt(variance))
            for variance, rate in zip(*terms(theta, jnp), strict=True)
        ]
        process = tinygp.GaussianProcess(
            sum(kernels[1:], kernels[0]), curve.time, diag=curve.err**2, assume_sorted=True
        )
        return process.log_probability(curve.mag - curve.mag.mean())

    batched = jax.jit(jax.vmap(log_likelihood))
    return lambda thetas: np.asarray(batched(thetas))
