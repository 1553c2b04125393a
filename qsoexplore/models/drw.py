"""The damped random walk: one OU process."""

import numpy as np

from qsoexplore import gp
from qsoexplore.errors import UserError
from qsoexplore.lightcurve import Array, LightCurve
from qsoexplore.models.base import LN10, Model, Seed

_LOG_SIGMA, _LOG_TAU = (-3.0, 1.0), (-2.0, 5.0)


class DRW(Model):
    """Covariance σ²·exp(−|Δt|/τ), with σ in mag and τ in days.

    The "log-uniform" prior is flat in log σ and log τ. The "javelin" prior is that of the JAVELIN
    package: it adds −ln σ − ln τ to the log density and keeps τ between the median gap and the baseline.
    """

    parameters = ("log_sigma", "log_tau")

    def __init__(self, prior: str = "log-uniform") -> None:
        if prior not in ("log-uniform", "javelin"):
            raise UserError(f"The DRW prior is 'log-uniform' or 'javelin', not {prior!r}.")
        self.prior = prior
        self.name, self.title = (
            ("drw-javelin", "DRW (JAVELIN prior)") if prior == "javelin" else ("drw", "DRW")
        )

    def terms(self, thetas: Array, epochs: int) -> gp.Terms:
        log_sigma, log_tau = thetas.T
        zeros = np.zeros((1, len(thetas)))
        return gp.Terms(-LN10 * log_tau[None], zeros, 2 * np.exp(LN10 * (2 * log_sigma - log_tau)), zeros[0])

    def bounds(self, curve: LightCurve) -> Array:
        if self.prior != "javelin":
            return np.array([_LOG_SIGMA, _LOG_TAU])
        gaps = curve.gaps
        if len(gaps) < 2:
            raise UserError("The JAVELIN prior needs at least three distinct times.")
        return np.array([_LOG_SIGMA, np.log10([np.median(gaps), curve.baseline])])

    def batch_log_prior(self, thetas: Array, curve: LightCurve) -> Array:
        flat = super().batch_log_prior(thetas, curve)
        if self.prior != "javelin":
            return flat
        low, high = self.bounds(curve).T
        return flat + np.log(LN10 * (high - low) / (10**-low - 10**-high)).sum() - LN10 * thetas.sum(axis=1)

    def sample_prior(self, count: int, curve: LightCurve, seed: Seed = None) -> Array:
        if self.prior != "javelin":
            return super().sample_prior(count, curve, seed)
        low, high = self.bounds(curve).T  # 1/σ and 1/τ are uniform
        return -np.log10(np.random.default_rng(seed).uniform(10**-high, 10**-low, (count, 2)))


MODELS = [DRW(), DRW("javelin")]
