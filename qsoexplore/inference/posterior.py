"""The result of a fit."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from qsoexplore import gp
from qsoexplore.errors import UserError
from qsoexplore.inference.autocorrelation import autocorrelation, effective_size
from qsoexplore.inference.diagnostics import frequency_range, table
from qsoexplore.inference.peak import climb
from qsoexplore.lightcurve import Array, LightCurve
from qsoexplore.models import Model
from qsoexplore.models.numbers import numbers_in

if TYPE_CHECKING:
    from pandas import DataFrame

MIN_EFFECTIVE = 400
BASELINE_IN_TIME_SCALES = 10  # a shorter curve leaves the slowest time scale to the prior


@dataclass(frozen=True, eq=False, repr=False)
class Posterior:
    """Equal-weight draws of a model's parameters given a curve.

    `chain` is (steps, walkers, k), after burn-in. `log_evidence` is ln of the likelihood's mean over
    the prior; only the tuned sampler measures it.
    """

    curve: LightCurve
    model: Model
    chain: Array
    acceptance: float
    log_evidence: float = field(default=math.nan)

    def __repr__(self) -> str:
        state = "converged" if self.converged else "NOT CONVERGED"
        return f"<Posterior of {self.model.title}: {min(self.ess.values()):.0f} effective samples, {state}>"

    @property
    def samples(self) -> "DataFrame":
        """One row a draw: the parameters, log_omega_c and log_p_c."""
        return table({name: values.ravel() for name, values in self._traces.items()})

    def summary(self) -> "DataFrame":
        """For each column of `samples`: its median, 16% (low) and 84% (high) limits, and effective size."""
        low, median, high = self._quantiles
        columns = {"median": median, "low": low, "high": high, "ess": list(self.ess.values())}
        return table(columns, index=list(self._traces))

    def row(self) -> dict[str, float]:
        """The estimates and goodness of fit as one flat record."""
        record: dict[str, float] = {}
        for name, (low, median, high) in zip(self._traces, self._quantiles.T.tolist(), strict=True):
            record |= {name: median, f"{name}_low": low, f"{name}_high": high}
        scalars = ("converged", "max_log_likelihood", "aic", "aicc", "bic", "log_evidence")
        record |= {"ess": min(self.ess.values())} | {name: getattr(self, name) for name in scalars}
        return record | {"epochs": len(self.curve)}

    @property
    def median(self) -> Array:
        """Each parameter's median: (k,). With two modes this vector can lie between them; `best` cannot."""
        return self._quantiles[1, : len(self.model.parameters)].copy()

    @cached_property
    def ess(self) -> dict[str, float]:
        """The effective number of independent draws of each column of `samples`."""
        return {name: effective_size(values) for name, values in self._traces.items()}

    @property
    def converged(self) -> bool:
        return min(self.ess.values()) >= MIN_EFFECTIVE

    def slowest_time_scale(self) -> tuple[float, float]:
        """The median and the 84% limit of τ, or of 1/ω_L, in days."""
        median, high = np.quantile(1 / self.model.rate_range(self.samples)[0], [0.5, 0.84])
        return float(median), float(high)

    @property
    def baseline_too_short(self) -> bool:
        """Whether the curve is too short to constrain the slowest time scale, at its upper limit."""
        return self.curve.baseline < BASELINE_IN_TIME_SCALES * self.slowest_time_scale()[1]

    def autocorrelation(self) -> "DataFrame":
        """Each parameter's correlation with itself, indexed by the lag in steps."""
        return table(
            {name: autocorrelation(self._traces[name]) for name in self.model.parameters}
        ).rename_axis("lag")

    @property
    def best(self) -> Array:
        """The parameter vector of greatest likelihood within the prior's support: (k,)."""
        return self._peak[0].copy()

    @property
    def max_log_likelihood(self) -> float:
        return self._peak[1]

    @property
    def aic(self) -> float:
        return 2 * len(self.model.parameters) - 2 * self.max_log_likelihood

    @property
    def aicc(self) -> float:
        """AIC corrected for few epochs; NaN unless they outnumber the parameters by two."""
        k = len(self.model.parameters)
        spare = len(self.curve) - k - 1
        return self.aic + 2 * k * (k + 1) / spare if spare > 0 else math.nan

    @property
    def bic(self) -> float:
        return len(self.model.parameters) * math.log(len(self.curve)) - 2 * self.max_log_likelihood

    def predict(self, times: ArrayLike) -> "DataFrame":
        """The noiseless magnitude at `times` (MJD): time, mean, std and the 68% band from low to high.

        The band includes the uncertainty of the parameters and of the mean magnitude.
        """
        times = numbers_in("day", times, "Times (MJD)").ravel()
        if not np.isfinite(times).all():
            raise UserError("Every time to predict at must be a finite MJD.")
        mean, std = _marginal(*gp.Solver(self.curve).predict(self._some_terms, times))
        return table({"time": times, "mean": mean, "std": std, "low": mean - std, "high": mean + std})

    def residuals(self) -> Array:
        """Each epoch's distance from its prediction by all the others, in standard deviations: (N,).

        Positive is fainter than predicted. The parameters are those fitted to the whole curve.
        """
        mean, std = _marginal(*gp.Solver(self.curve).leave_one_out(self._some_terms))
        return mean / std

    def psd(self, omega: ArrayLike | None = None) -> "DataFrame":
        """The PSD in mag² day at `omega` (rad/day): omega, median and the 90% band from low to high."""
        if omega is None:
            slowest, fastest = frequency_range(self.curve)
            omega = np.geomspace(slowest / 100, fastest * 100, 120)
        omega = numbers_in("rad/day", omega, "Frequencies").ravel()
        low, median, high = np.quantile(self.model.psd(omega, self.draws(256)), [0.05, 0.5, 0.95], axis=0)
        return table({"omega": omega, "median": median, "low": low, "high": high})

    def draws(self, count: int) -> Array:
        """At most `count` parameter vectors, spread over the steps and the walkers: (count, k)."""
        steps, walkers, _ = self.chain.shape
        order = np.arange(min(count, steps * walkers))
        return self.chain[order * steps // len(order), order % walkers]

    @cached_property
    def _traces(self) -> dict[str, Array]:
        """Each column of `samples` as (steps, walkers)."""
        omega_c, p_c = self.model.feature_point(self.chain.reshape(-1, self.chain.shape[2]))
        traces = dict(zip(self.model.parameters, np.moveaxis(self.chain, 2, 0).copy(), strict=True))
        shape = self.chain.shape[:2]
        return traces | {
            "log_omega_c": np.log10(omega_c).reshape(shape),
            "log_p_c": np.log10(p_c).reshape(shape),
        }

    @cached_property
    def _quantiles(self) -> Array:
        ordered = np.sort([values.ravel() for values in self._traces.values()])
        return np.quantile(ordered, [0.16, 0.5, 0.84], axis=1)

    @cached_property
    def _peak(self) -> tuple[Array, float]:
        return climb(self.curve, self.model, self.draws(512))

    @cached_property
    def _some_terms(self) -> gp.Terms:
        return self.model.terms(self.draws(64), len(self.curve))


def _marginal(means: Array, variances: Array) -> tuple[Array, Array]:
    """The mean and standard deviation of an equal mixture of normals, along the first axis."""
    return means.mean(axis=0), np.sqrt(variances.mean(axis=0) + means.var(axis=0))
