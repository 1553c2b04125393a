"""The paper's bias experiments on the selected object's own cadence."""

import ipywidgets as w

from qsoexplore.dashboard import kit
from qsoexplore.dashboard.jobs import Run
from qsoexplore.dashboard.state import State, compile_if_needed
from qsoexplore.dashboard.tabs.physics.choices import Choices
from qsoexplore.dashboard.tabs.physics.structure import StructureCard
from qsoexplore.errors import UserError
from qsoexplore.figures import physics as figures
from qsoexplore.physics import bias

TRIALS = 30
CAPTIONS = {
    "baseline": f"Median and 68% range of {TRIALS} fits to simulations on this object's latest epochs.",
    "amplitude": f"The DRW has τ = {bias.TAU:g} days; σ is {bias.SIGMA} mag in the other two experiments.",
    "redshift": "A higher redshift shortens the same observations in the rest frame.",
}


class Biases(w.Box):
    def __init__(self, state: State, choices: Choices) -> None:
        self.choices, self.job = choices, state.job("Simulating curves")
        self.plots = {against: kit.Plot(f"bias-{against}") for against in bias.EXPERIMENTS}
        tools = {"baseline": [kit.spacer(), kit.JobBar(self.job)]}
        cards = {
            name: kit.Card(f"Recovered against {name}", CAPTIONS[name], plot, tools=tools.get(name, ()))
            for name, plot in self.plots.items()
        }
        grid = kit.grid(
            ["baseline amplitude", "redshift structure"],
            "minmax(0, 1fr) minmax(0, 1fr)",
            "minmax(16em, 1fr) minmax(18em, 1.15fr)",
            **cards,
            structure=StructureCard(state, choices, "biases"),
        )
        super().__init__([grid])
        kit.classed(self, "column")
        choices.watch(self._simulate, "curve", "redshift", "estimator", tab="biases")

    def _simulate(self) -> None:
        curve, redshift, estimator = self.choices.curve, self.choices.redshift or 0, self.choices.estimator

        def work(run: Run) -> None:
            compile_if_needed(run)
            for against, plot in self.plots.items():
                try:
                    table = bias.experiment(
                        curve, against, redshift=redshift, trials=TRIALS, estimator=estimator, progress=run
                    )
                    run.post(plot.show, figures.bias(table, against), id(curve))
                except UserError as error:
                    run.post(plot.message, str(error))

        for plot in self.plots.values():
            plot.wait()
        self.job.start(work)
