"""The selected object's structure function."""

import ipywidgets as w
import numpy as np

from qsoexplore.analysis.physics import StructureFunctions, structure_functions
from qsoexplore.dashboard import kit
from qsoexplore.dashboard.jobs import Run
from qsoexplore.dashboard.state import State, compile_if_needed
from qsoexplore.dashboard.tabs.physics.choices import MAX_REDSHIFT, Choices
from qsoexplore.figures import physics as figures
from qsoexplore.physics.power_law import PowerLaw

CAPTIONS = {
    "process": "The power law and its 68% band, beside the OU models; larger dots hold more pairs of epochs.",
    "pairwise": "The paper's fit to lags of 10 to 365 days, without its limits, which are too narrow.",
}


class StructureCard(kit.Card):
    def __init__(self, state: State, choices: Choices, view: str) -> None:
        self.state, self.choices = state, choices
        self.plot, self.stats = kit.Plot(f"structure-function-{view}"), kit.Stats()
        self.job = state.job("Fitting the structure function")
        self.redshift = w.BoundedFloatText(description="Set z", max=MAX_REDSHIFT, step=0.1)
        kit.on_change(state, self.redshift, lambda typed: choices.update(redshift=typed or None))
        super().__init__("Structure function", "", self.stats, self.plot, tools=[kit.spacer(), self.redshift])
        choices.watch(self._refit, "curve", "redshift", "estimator", tab=view)

    def _refit(self) -> None:
        curve, redshift, estimator = self.choices.curve, self.choices.redshift, self.choices.estimator
        models = ("infinite-ou", "drw", self.state.model.name)
        self.title.text = f"Structure function of {self.state.name}"
        self.caption.text = CAPTIONS[estimator]
        kit.put(self.redshift, value=redshift or 0)
        kit.show(self.redshift, not self.choices.catalogued)
        self.plot.wait()

        def work(run: Run) -> StructureFunctions:
            compile_if_needed(run)
            return structure_functions(curve, redshift, estimator=estimator, models=models)

        self.job.start(work, self._show, self._fail)

    def _show(self, found: StructureFunctions) -> None:
        self.plot.show(figures.structure_function(found), view=self.state.name)
        self.stats.show(
            {
                **_estimates(found.power_law, limits=found.estimator == "process"),
                "Redshift": "unknown" if found.redshift is None else f"{found.redshift:.2f}",
                f"Variable (P = {found.variability.p_var:.2f})": "yes"
                if found.variability.variable
                else "no",
            }
        )

    def _fail(self, why: str) -> None:
        self.stats.show({})
        self.plot.message(why)


def _estimates(fit: PowerLaw, limits: bool) -> dict[str, str]:
    points = {"A (mag at 1 yr)": (10**fit.log_amplitude, ".3f"), "γ": (fit.gamma, ".2f")}
    return {
        name: f"{values[1]:{spec}}" + (f" ± {np.ptp(values) / 2:{spec}}" if limits else "")
        for name, (values, spec) in points.items()
    }
