"""Kelly's regression on the sample, beside the selected object's structure function."""

import ipywidgets as w

from qsoexplore.dashboard import kit
from qsoexplore.dashboard.state import State
from qsoexplore.dashboard.tabs.physics.choices import Choices
from qsoexplore.dashboard.tabs.physics.structure import StructureCard
from qsoexplore.figures import physics as figures
from qsoexplore.figures import variables
from qsoexplore.physics.regression import Regression
from qsoexplore.physics.sample import ASSUMED_ERRORS

DEFAULT_RESPONSE, DEFAULT_PREDICTORS = "log_sf_amplitude", ("log_1pz", "log_eddington_ratio")


class Relation(w.Box):
    def __init__(self, state: State, choices: Choices) -> None:
        self.state, self.choices = state, choices
        self.fit: Regression | None = None
        self.job = state.job("Sampling the regression")
        responses = {DEFAULT_RESPONSE: variables.words(DEFAULT_RESPONSE)}
        self.response = kit.on_change(state, kit.menu("Response", responses), lambda _: self._refit())
        self.predictors: dict[str, w.Checkbox] = {}
        self.assumed: dict[str, w.BoundedFloatText] = {}
        self._ticks, self._errors = kit.row(kind="ticks"), kit.row(kind="assumed")
        self._errors_title = kit.Text("Assumed 1σ errors", "label")
        self.plot = kit.Plot("partial-residuals")
        self.plot.on_click(lambda point: state.select(point.data))
        self.table, self.note = kit.Table("coefficients"), kit.Text(kind="muted")
        self.structure = StructureCard(state, choices, "regression")
        grid = kit.grid(
            ["model residuals residuals", "model coefficients structure"],
            "20em minmax(23em, 0.7fr) minmax(0, 1.3fr)",
            "minmax(15em, 1fr) minmax(17em, 1.1fr)",
            residuals=kit.Card(
                "Partial residuals",
                "Each panel shows one predictor's effect with the others' removed, and its 68% band; "
                "click a point to select that object.",
                self.plot,
                tools=[kit.spacer(), kit.JobBar(self.job)],
            ),
            model=kit.Card(
                "Model",
                "Errors are assumed where the catalogue has none; larger ones steepen a predictor's slope.",
                kit.row(self.response),
                kit.Text("Predictors", "label"),
                self._ticks,
                self._errors_title,
                self._errors,
            ),
            coefficients=kit.Card(
                "Coefficients",
                "Kelly's Bayesian regression, with errors on every variable.",
                self.table,
                self.note,
            ),
            structure=self.structure,
        )
        super().__init__([grid])
        kit.classed(self, "column")
        choices.watch_sample("regression", self._refit)
        choices.watch(self._draw, "curve", tab="regression")

    def _refit(self) -> None:
        self.choices.offer_variables(self.response, DEFAULT_RESPONSE)
        response, offered = self.response.value, [name for _, name in self.response.options]
        for name in offered:
            if name not in self.predictors:
                text = variables.words(name, unit=False)
                tick = w.Checkbox(name in DEFAULT_PREDICTORS, description=text, indent=False)
                self.predictors[name] = kit.on_change(self.state, tick, lambda _: self._refit())
        offered.remove(response)
        self._ticks.children = [self.predictors[name] for name in offered]
        predictors = [name for name in offered if self.predictors[name].value]
        self._forget()
        if self.plot.figure is None:
            self.plot.message("")
        self.plot.wait()
        if self.choices.everyone is None:
            self.job.cancel()
            self._ticks.children = []
            return self._fail(self.choices.waiting)
        sample = self.choices.sample()
        assumed = self._ask_errors(sample.assumed_for([*predictors, response]))
        self.job.start(
            lambda run: sample.regress(response, predictors, assumed=assumed, progress=run),
            self._show,
            self._fail,
        )

    def _ask_errors(self, names: list[str]) -> dict[str, float]:
        for name in names:
            if name not in self.assumed:
                field = w.BoundedFloatText(
                    ASSUMED_ERRORS.get(name, 0),
                    max=10,
                    step=0.05,
                    description=variables.words(name, unit=False),
                )
                self.assumed[name] = kit.on_change(self.state, field, lambda _: self._refit())
        self._errors.children = [self.assumed[name] for name in names]
        kit.show(self._errors_title, names)
        return {name: self.assumed[name].value for name in names}

    def _show(self, fit: Regression) -> None:
        self.fit = fit
        names = {"intercept": "Intercept", "scatter": "Intrinsic scatter"}
        table = fit.summary().rename(index=lambda name: names.get(name) or variables.words(name, unit=False))
        table = table[["median", "error"]].set_axis(["Value", "± (68%)"], axis=1).rename_axis("Term")
        self.table.show(table, dict.fromkeys(table, ".3f"))
        doubt = "" if fit.converged else " The sampler did not converge, so the limits are rough."
        self.note.text = f"{len(fit.data):,} objects have every variable.{doubt}"
        self._draw()

    def _forget(self) -> None:
        self.fit, self.note.text = None, ""
        self.table.show(self.table.rows.iloc[:0])

    def _fail(self, why: str) -> None:
        self.plot.message(variables.spelled_out(why))

    def _draw(self) -> None:
        if self.fit:
            self.plot.show(figures.partial_residuals(self.fit, self.state.object_id), view=id(self.fit))
