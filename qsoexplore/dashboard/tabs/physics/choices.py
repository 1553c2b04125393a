"""The sample that the tab's views share, and the strip of controls that picks it."""

from collections.abc import Callable
from typing import Any

import ipywidgets as w
import pandas as pd

from qsoexplore.analysis import physics
from qsoexplore.dashboard import kit
from qsoexplore.dashboard.jobs import Run
from qsoexplore.dashboard.state import State, compile_if_needed
from qsoexplore.dashboard.watched import Watched
from qsoexplore.errors import UserError
from qsoexplore.figures import variables
from qsoexplore.lightcurve import LightCurve
from qsoexplore.physics.sample import SUBSAMPLES, Sample

FIRST_LOOK = 300  # objects measured without being asked
MAX_REDSHIFT = 7.0
ONE_OBJECT_VIEWS = ("biases", "spectrum")


class Choices(Watched):
    """The tab's own state. Here `tab` is the view on show, so that hidden views cost nothing."""

    tab = "regression"
    estimator = "process"
    subsample = "paper"
    redshifts = (0.0, MAX_REDSHIFT)
    everyone: Sample | None = None  # None while loading, or see problem
    unmeasured = 0
    problem = ""
    curve: LightCurve = None  # type: ignore[assignment]  # the current object's
    redshift: float | None = None  # likewise: the catalogue's, or as typed
    catalogued = False

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self.loading = state.job("Measuring variability")
        self.loading.watch(self._on_stop)
        state.watch(self._follow_object, "curve", tab="physics")
        state.watch(self._follow_survey, "survey", "band", tab="physics")
        self.watch(self.load, "estimator")

    def update(self, **values: Any) -> None:
        self._set(**values)

    def complain(self, text: str) -> None:
        self.state.complain(text)

    def load(self, complete: bool = False) -> None:
        """Read the features in the background, measuring a first look at them, or all that are missing."""
        survey, band, estimator = self.state.survey, self.state.band, self.estimator

        def work(run: Run) -> dict[str, Any]:
            compile_if_needed(run)
            ids = None if complete else physics.first_look(survey, band, FIRST_LOOK)
            everyone = physics.quasars(survey, band, estimator=estimator, ids=ids, progress=run)
            subsample = self.subsample if self.subsample in everyone.members else "paper"
            left = len(physics.catalogue(survey)) - len(everyone)
            return {"everyone": everyone, "unmeasured": left, "subsample": subsample, "problem": ""}

        self.loading.start(
            work, lambda found: self._set(**found), lambda why: self._set(everyone=None, problem=why)
        )

    @property
    def waiting(self) -> str:
        """Why there is no sample yet."""
        return self.problem or "Measuring the survey's variability…"

    def sample(self, subsample: str | None = None) -> Sample:
        if self.everyone is None:
            raise UserError(self.waiting)
        return self.everyone.select(subsample or self.subsample, self.redshifts)

    def watch_sample(self, view: str, redraw: Callable[[], object]) -> None:
        self.watch(redraw, "everyone", "problem", "subsample", "redshifts", tab=view)

    def offer_variables(self, menu: w.Dropdown, default: str) -> None:
        if self.everyone is not None:
            _offer(
                menu, {name: variables.words(name) for name in [*self.everyone.variables, default]}, default
            )

    def offer_subsamples(self, menu: w.Dropdown, default: str) -> None:
        names = SUBSAMPLES if self.everyone is None else self.everyone.members
        _offer(menu, {name: SUBSAMPLES.get(name, name) for name in names}, default)

    def _follow_survey(self) -> None:
        self._set(everyone=None, unmeasured=0, problem="")
        self.load()

    def _follow_object(self) -> None:
        redshift = self.state.survey.objects.get("redshift", pd.Series()).get(self.state.object_id)
        known = pd.notna(redshift) and redshift > 0
        self._set(curve=self.state.curve, redshift=float(redshift) if known else None, catalogued=bool(known))

    def _on_stop(self) -> None:
        if self.loading.status == "cancelled" and self.everyone is None:
            self._set(problem="Measuring was cancelled; press “Measure all” to go on.")


def _offer(menu: w.Dropdown, options: dict[str, str], default: str) -> None:
    value = menu.value if menu.value in options else default
    kit.put(menu, options=[(text, name) for name, text in options.items()], value=value)


class SampleBar(w.Box):
    def __init__(self, state: State, choices: Choices, views: w.Widget) -> None:
        self.choices = choices
        self.estimator = kit.menu("Fit", {"process": "Gaussian process", "pairwise": "Pairwise (paper)"})
        self.subsample = kit.menu("Sample", SUBSAMPLES)
        self.redshifts = w.FloatRangeSlider(
            description="z",
            value=choices.redshifts,
            max=MAX_REDSHIFT,
            readout_format=".1f",
            continuous_update=False,
        )
        for name in ("estimator", "subsample", "redshifts"):
            kit.bind(choices, getattr(self, name), name)  # type: ignore[arg-type]
        self.count = kit.Text(kind="muted")
        self.more = kit.button(state, "Measure all", lambda: choices.load(complete=True), kind="primary")
        self.export = kit.Export(state, "CSV", lambda: choices.sample().table(), "physics-sample.csv")
        controls = [self.estimator, self.subsample, self.redshifts, kit.spacer(), self.count, self.more]
        self.progress = kit.row(kit.JobBar(choices.loading))
        super().__init__([views, *controls, self.export, self.progress])
        kit.classed(self, "row", "toolbar")
        choices.watch(self._refresh, "everyone", "problem", "subsample", "redshifts", "tab")
        choices.watch(self._offer_more, "unmeasured", "tab")
        choices.loading.watch(self._offer_more)

    def _offer_more(self) -> None:
        """A failure is left to the views that need the sample."""
        status, left = self.choices.loading.status, self.choices.unmeasured
        wanted = self.choices.tab not in ONE_OBJECT_VIEWS and (left or status == "cancelled")
        kit.show(self.progress, status == "pending")
        kit.show(self.more, wanted and status != "pending")
        self.more.description = f"Measure {left:,} more" if left else "Measure all"

    def _refresh(self) -> None:
        choices = self.choices
        choices.offer_subsamples(self.subsample, choices.subsample)
        for control in (self.subsample, self.redshifts, self.count, self.export):
            kit.show(control, choices.tab not in ONE_OBJECT_VIEWS)
        kit.show(self.estimator, choices.tab != "spectrum")
        self.count.text = ""
        if choices.everyone is not None:
            kind = "simulated" if choices.state.survey.info.simulated else "objects"
            self.count.text = f"{len(choices.sample()):,} {kind}"
