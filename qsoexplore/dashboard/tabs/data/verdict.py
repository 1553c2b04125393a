"""Is the upload a quasar? The survey's plane says so only for a curve sampled like the survey's own."""

from collections.abc import Callable
from functools import partial

import ipywidgets as w
import pandas as pd

from qsoexplore.analysis.lookalikes import EACH_CLASS, Lookalikes, Verdict, simulate_lookalikes
from qsoexplore.analysis.placement import Comparison, usual_sampling
from qsoexplore.dashboard import kit
from qsoexplore.dashboard.jobs import Run
from qsoexplore.dashboard.state import State, compile_if_needed
from qsoexplore.figures.upload import lookalike_distances
from qsoexplore.lightcurve import LightCurve

MEASURES = {
    "epochs": ("Epochs", ",.0f"),
    "cadence": ("Cadence (d)", ".3g"),
    "baseline": ("Baseline (d)", ",.0f"),
    "noise": ("Noise (mag)", ".2g"),
}
_ADVICE = "A plane fails on curves sampled unlike its own; cadence and noise are the median gap and error."


class Judge:
    """Keeps the state's `trust_plane` and `upload_verdict` right, whichever tab is on show."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.check_job, self.simulation_job = (
            state.job("Comparing it with the survey"),
            state.job("Simulating"),
        )
        self.comparison: Comparison | None = None
        self.lookalikes: Lookalikes | None = None
        self.verdict: Verdict | None = None
        self.changed: Callable[[], None] = lambda: None
        state.watch(self._compare, "upload", "survey", "band")
        state.watch(self._rule, "ratio")

    def simulate(self) -> None:
        self.simulation_job.start(partial(_simulate, self.state.curve), self._simulated)

    def _compare(self) -> None:
        self.check_job.cancel()
        self.simulation_job.cancel()
        self.comparison = self.lookalikes = self.verdict = None
        curve, survey, band = self.state.upload, self.state.survey, self.state.band
        if curve is not None:
            self.check_job.start(
                lambda _run: Comparison.of(curve, usual_sampling(survey, band)), self._compared
            )
        self.changed()

    def _compared(self, comparison: Comparison) -> None:
        self.comparison = comparison
        self.state.update(trust_plane=not comparison.unlike)
        self.changed()

    def _simulated(self, lookalikes: Lookalikes) -> None:
        self.lookalikes = lookalikes
        self._rule()

    def _rule(self) -> None:
        if self.lookalikes:
            self.verdict = self.lookalikes.verdict(self.state.ratio)
            self.state.update(upload_verdict=f"Simulations: {_kind(self.verdict.margin)}")
            self.changed()


def _simulate(curve: LightCurve, run: Run) -> Lookalikes:
    compile_if_needed(run)
    return simulate_lookalikes(curve, progress=run)


def _kind(margin: float) -> str:
    return "quasar" if margin > 0 else "star"


def verdict_card(state: State, judge: Judge) -> w.Widget:
    headline, reason = kit.classed(kit.Text(), "verdict"), kit.Text()
    measures = kit.classed(kit.Table("upload-sampling"), "whole")
    tip = f"Fit {2 * EACH_CLASS} simulated objects that have this curve's times and errors"
    simulate = kit.button(state, "Judge it by simulations", judge.simulate, tip, "primary")
    outcome, rates, plot = kit.classed(kit.Text(), "verdict"), kit.Text(), kit.Plot("upload-simulations")
    parts = (
        headline,
        reason,
        measures,
        kit.row(simulate),
        kit.JobBar(judge.simulation_job),
        outcome,
        rates,
        plot,
    )
    card = kit.Card("Quasar or star?", "", *parts)

    def refresh() -> None:
        headline.text, reason.text = _survey_verdict(state, judge.comparison)
        kit.show(measures, judge.comparison)
        if judge.comparison:
            measures.show(_measures(judge.comparison))
        waiting = judge.simulation_job.status == "pending"
        kit.show(simulate, judge.comparison and not (judge.verdict or waiting or state.fit_error))
        kit.show(plot, judge.verdict)
        outcome.text = rates.text = ""
        card.caption.text = _ADVICE
        if judge.verdict and judge.lookalikes:
            outcome.text = f"By simulations: {_kind(judge.verdict.margin)}"
            rates.text = _describe(judge.lookalikes, judge.verdict, state)
            card.caption.text = "Simulated objects are tidier than real ones, so real error rates are higher."
            plot.show(
                lookalike_distances(judge.verdict.margins, judge.lookalikes.labels, judge.verdict.margin)
            )

    judge.changed = refresh
    judge.simulation_job.watch(refresh)
    state.watch(refresh, "placement", "plane", "trust_plane", "fit_error", tab="data")
    return card


def _survey_verdict(state: State, comparison: Comparison | None) -> tuple[str, str]:
    if state.upload is None:
        return "", "Upload a curve to compare it with this survey's quasars and stars."
    if state.fit_error:
        return "No verdict", state.fit_error
    survey = f"the simulated survey {state.survey.name}" if state.survey.info.simulated else state.survey.name
    if comparison and (unlike := comparison.unlike):
        words = [{"epochs": "number of epochs"}.get(measure, measure) for measure in unlike]
        listed = " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
        return (
            "No verdict from this survey's plane",
            f"In its {listed}, this curve is unlike those of {survey}.",
        )
    if state.plane_error:
        return "No verdict from this survey's plane", state.plane_error
    if state.margin is None:
        return "", "Fitting it and comparing it with the survey…"
    basis = f"It is sampled like the curves of {survey}, whose {state.band}-band plane is set for a QSO/star"
    return (
        f"By the plane: {_kind(state.margin)}",
        f"{basis} ratio of {state.ratio:.3g}. {state.survey.info.caveat}",
    )


def _measures(comparison: Comparison) -> pd.DataFrame:
    rows = []
    for measure, row in comparison.table.iterrows():
        name, spec = MEASURES[str(measure)]
        alike = "unlike" if measure in comparison.unlike else "alike"
        rows.append((name, f"{row['value']:{spec}}", f"{row['low']:{spec}} to {row['high']:{spec}}", alike))
    return pd.DataFrame(rows, columns=["Sampling", "This curve", "Usual", "Match"])


def _describe(lookalikes: Lookalikes, verdict: Verdict, state: State) -> str:
    epochs = len(lookalikes.curve)
    shortened = f" (binned and thinned to {epochs} epochs)" * (epochs < len(state.curve))
    return (
        f"The plane was trained on {len(lookalikes.labels)} simulated objects with this curve's times and "
        f"errors{shortened}, for a QSO/star ratio of {state.ratio:.3g}. Out of fold it finds "
        f"{verdict.rates.qso_recall:.0%} of their quasars and {verdict.rates.star_recall:.0%} of their stars."
    )
