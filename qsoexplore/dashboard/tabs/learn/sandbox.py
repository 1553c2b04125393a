"""The sandbox's state: an experiment, and whatever has been fitted to it. It has no widgets."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from qsoexplore.analysis.sandbox import Experiment, baseline_bias, fit_rivals
from qsoexplore.dashboard.jobs import Run
from qsoexplore.dashboard.state import State, compile_if_needed
from qsoexplore.dashboard.watched import Watched
from qsoexplore.figures import sandbox as figures
from qsoexplore.inference import Posterior


class Sandbox(Watched):
    experiment = Experiment()
    posteriors: tuple[Posterior, ...] = ()
    wants_fits = False  # of this experiment; they may still be on their way
    bias: pd.DataFrame | None = None
    bias_of: Experiment | None = None  # likewise set as soon as the baselines are asked for
    drawings: dict[str, Any] | None = None

    def __init__(self, state: State) -> None:
        super().__init__()
        self.complain = state.complain  # type: ignore[method-assign]
        self.draw_job, self.fit_job = state.job("Simulating"), state.job("Fitting three models")
        self.bias_job = state.job("Fitting new curves")
        self._drawn: tuple | None = None
        self.watch(self._draw, "experiment", "posteriors")

    def change(self, **settings: Any) -> None:
        """Moving one of ω_L and ω_H past the other pushes it along."""
        changed = replace(self.experiment, **settings)
        if changed.log_omega_low > changed.log_omega_high:
            rate = settings.get("log_omega_low", changed.log_omega_high)
            changed = replace(changed, log_omega_low=rate, log_omega_high=rate)
        self.use(changed)

    def use(self, experiment: Experiment) -> None:
        if experiment == self.experiment:
            return
        self.fit_job.cancel()
        self._set(experiment=experiment, posteriors=(), wants_fits=False)
        if replace(experiment, years=0) != self.bias_of:  # which tries its own baselines
            self.drop_baselines()

    def fit(self) -> None:
        self._set(wants_fits=True)
        work = partial(_compiled, fit_rivals, self.experiment)
        self.fit_job.start(work, lambda posteriors: self._set(posteriors=tuple(posteriors)))

    def try_baselines(self) -> None:
        if self.bias is None and self.bias_job.status != "pending":
            self._set(bias_of=replace(self.experiment, years=0))
            work = partial(_compiled, baseline_bias, self.experiment)
            self.bias_job.start(work, lambda table: self._set(bias=table))

    def drop_baselines(self) -> None:
        self.bias_job.cancel()
        self._set(bias=None, bias_of=None)

    def _draw(self) -> None:
        """One drawing at a time, then the latest again, so that a drag shows frames as it goes."""
        wanted = (self.experiment, self.posteriors)
        if self.draw_job.status != "pending" and wanted != self._drawn:
            self._drawn = wanted
            self.draw_job.start(partial(_drawings, *wanted), self._arrive)

    def _arrive(self, drawings: dict[str, Any]) -> None:
        self._set(drawings=drawings)
        self._draw()


def _compiled(work: Any, experiment: Experiment, run: Run) -> Any:
    compile_if_needed(run)
    return work(experiment, run)


def _drawings(experiment: Experiment, posteriors: tuple[Posterior, ...], run: Run) -> dict[str, Any]:
    compile_if_needed(run)
    return {
        "curve": figures.simulated_curve(experiment),
        "psd": figures.spectrum(experiment, posteriors),
        "covariance": figures.covariance(experiment, posteriors),
    }
