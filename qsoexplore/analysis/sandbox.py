"""A simulated curve whose truth is known, to see what a model means and what a fit can recover."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from qsoexplore import models
from qsoexplore.errors import UserError
from qsoexplore.inference import Posterior, fit
from qsoexplore.lightcurve import Array, LightCurve
from qsoexplore.progress import Progress, silent

YEAR = 365.25
CADENCES = {"even": "Even", "random": "Random", "seasons": "Seasons"}
BASELINES = (0.3, 1, 3, 10, 30, 100)  # in units of the true time scale
PRIORS = {"drw": "Flat in log τ", "drw-javelin": "JAVELIN's prior"}
REPEATS = 11

_MEAN = 19.0
_SEASON = 0.3  # the part of a year in which the object can be seen
_TRUTH_POINTS = 1200


@dataclass(frozen=True)
class Experiment:
    """`processes` OU processes (0 for infinitely many), observed `epochs` times with `noise` mag of error.

    One process is a DRW of rate ω_L, and ignores α and ω_H.
    """

    processes: int = 0
    log_zeta: float = -0.9
    alpha: float = 1.2
    log_omega_low: float = -2.6
    log_omega_high: float = 0.4
    cadence: str = "random"
    epochs: int = 300
    years: float = 10.0
    noise: float = 0.02
    seed: int = 0

    def __post_init__(self) -> None:
        if self.cadence not in CADENCES:
            raise UserError(f"The cadence is one of {', '.join(CADENCES)}, not {self.cadence!r}.")

    @property
    def model(self) -> models.Model:
        return models.by_name({0: "infinite-ou", 1: "drw"}.get(self.processes, f"mixed-ou-{self.processes}"))

    @property
    def theta(self) -> Array:
        if self.processes == 1:
            return np.array([self.log_zeta - (self.log_omega_low + np.log10(2)) / 2, -self.log_omega_low])
        return np.array([self.log_zeta, self.alpha, self.log_omega_low, self.log_omega_high])

    @property
    def time_scale(self) -> float:
        """1/ω_c in days, which for one process is τ."""
        return 1 / float(self.model.feature_point(self.theta)[0])

    @cached_property
    def simulated(self) -> tuple[LightCurve, Array, Array]:
        """The observed curve, and the true one's times and magnitudes. A seed fixes the random kicks."""
        rng, span = np.random.default_rng(self.seed), self.years * YEAR
        places = np.linspace(0, 1, self.epochs) if self.cadence == "even" else rng.random(self.epochs)
        time = span * places
        if self.cadence == "seasons" and self.years > 1:
            time -= (1 - _SEASON) * (time % YEAR)
        grid = np.linspace(0, span, _TRUTH_POINTS)
        errors = self.noise * rng.standard_normal(self.epochs)
        true = self.model.simulate(np.r_[time, grid], self.theta, mean=0, seed=rng)
        true += _MEAN - true.mean()
        curve = LightCurve(time, true[: self.epochs] + errors, np.full(self.epochs, self.noise))
        return curve, grid, true[self.epochs :]


def fit_rivals(experiment: Experiment, progress: Progress = silent) -> list[Posterior]:
    """The DRW, a finite mixture (the true one, or else of four processes) and infinite OU."""
    size = experiment.processes if experiment.processes > 1 else 4
    names, posteriors = ("drw", f"mixed-ou-{size}", "infinite-ou"), []
    for done, name in enumerate(names):
        progress("Fitting", done, len(names))
        posteriors.append(fit(experiment.simulated[0], name, warn=False))
    return posteriors


def recovery(experiment: Experiment, posteriors: list[Posterior]) -> pd.DataFrame:
    """truth, median, low and high for each parameter of the true model."""
    fitted = next(posterior for posterior in posteriors if posterior.model == experiment.model)
    summary = fitted.summary().loc[list(experiment.model.parameters)]
    return summary.assign(truth=experiment.theta)[["truth", "median", "low", "high"]]


def baseline_bias(experiment: Experiment, progress: Progress = silent) -> pd.DataFrame:
    """DRW fits to new curves: prior, baseline (in true time scales) and tau (the median, in days)."""
    runs = [(baseline, repeat) for baseline in BASELINES for repeat in range(REPEATS)]
    rows = []
    for done, (baseline, _) in enumerate(runs):
        progress("Fitting new curves", done, len(runs))
        years = baseline * experiment.time_scale / YEAR
        curve = replace(experiment, years=years, seed=experiment.seed + 1 + done).simulated[0]
        rows += [(prior, baseline, 10 ** fit(curve, prior, warn=False).median[1]) for prior in PRIORS]
    return pd.DataFrame(rows, columns=["prior", "baseline", "tau"])
