"""What follows each move of the plane: the rates, the histogram and the misclassified objects."""

import math

import ipywidgets as w
import numpy as np
import pandas as pd

from qsoexplore.dashboard import kit
from qsoexplore.dashboard.state import SPACES, State
from qsoexplore.errors import UserError
from qsoexplore.figures.cloud import margins
from qsoexplore.figures.style import CLASS_NAMES
from qsoexplore.selection.hyperplane import out_of_fold_rates
from qsoexplore.selection.rates import Rates


class RatesCard(kit.Card):
    def __init__(self, state: State) -> None:
        self.state, self.stats, self.confusion = state, kit.Stats(), w.HTML()
        self._caveat, self._job = kit.Text(kind="warning"), state.job("Cross-validating")
        save = kit.Export(state, "CSV", self._table, "rates.csv")
        super().__init__("Rates", "", self.stats, self.confusion, self._caveat, tools=[save])
        state.watch(self._refresh, "selection", "ratio", "survey", tab="groups")

    def _refresh(self) -> None:
        state, ratio = self.state, self.state.ratio
        rates = state.selection.rates if state.selection else Rates(0, 0, 0, 0)
        names = ("QSO recall", "Star recall", "Success", "Purity")
        self.stats.show(dict(zip(names, map(_percent, rates.row(ratio).values()), strict=True)))
        self.confusion.value = _confusion(rates)
        self._caveat.text = state.survey.info.caveat
        weighting = f"Success and purity are for a ratio of {ratio:g}."
        self._job.cancel()
        if state.classifier:
            self.caption.text = f"{weighting} The verdicts are out of fold."
            return
        self.caption.text = f"{weighting} These are in-sample rates."
        if (population := state.population) and state.plane and not state.moved_plane:
            parameters = SPACES[state.space]

            def add(fair: Rates) -> None:
                recalls = f"{_percent(fair.qso_recall)} and {_percent(fair.star_recall)}"
                self.caption.text = f"{weighting} In sample; out of fold the recalls are {recalls}."

            self._job.start(
                lambda _: out_of_fold_rates(population.fits, population.labels, ratio, parameters), add
            )

    def _table(self) -> pd.DataFrame:
        state = self.state
        if state.selection is None:
            raise UserError("There are no rates to save until there is a plane.")
        rates, terms = (
            state.selection.rates,
            state.plane.terms() if state.plane and not state.classifier else {},
        )
        about = {"survey": state.survey.name, "band": state.band, "ratio": state.ratio}
        about["out_of_fold"] = state.classifier is not None
        return pd.DataFrame([about | terms | vars(rates) | rates.row(state.ratio)])


def margins_card(state: State) -> kit.Card:
    plot = kit.Plot("margins")

    def draw() -> None:
        if state.selection:
            plot.show(margins(state.selection, state.margin))
        else:
            plot.message(state.plane_error)

    state.watch(draw, "selection", "plane_error", "curve", "placement", "trust_plane", tab="groups")
    return kit.Card(
        "Distances",
        "Right of the solid line is taken for a quasar; the dotted one is the chosen object.",
        plot,
    )


def mistakes_card(state: State) -> kit.Card:
    table = kit.Table("misclassified", state.select, empty="No labelled object is misclassified.")
    save = kit.Export(state, "CSV", lambda: table.rows, "misclassified.csv")
    card = kit.Card("", "The worst come first; click one to choose it.", table, tools=[save])

    def fill() -> None:
        rows = pd.DataFrame({"Label": [], "Margin": []})
        if selection := state.selection:
            margin, wrong = selection.margin.to_numpy(), np.flatnonzero(selection.wrong)
            wrong = wrong[np.argsort(-np.abs(margin[wrong]))]
            labels = selection.population.labels.iloc[wrong]
            rows = labels.to_frame("Label").assign(Margin=margin[wrong])
        table.show(rows.rename_axis("Object"), {"Label": CLASS_NAMES, "Margin": "+.2f"})
        card.title.text = f"Misclassified: {len(rows):,}" if selection else "Misclassified"
        kit.show(table, selection)

    state.watch(fill, "selection", tab="groups")
    state.watch(lambda: setattr(table, "selected", state.object_id), "object_id", tab="groups")
    return card


def _percent(share: float) -> str:
    """Only a perfect rate reads 100%."""
    return "–" if math.isnan(share) else "100%" if share == 1 else f"{min(share, 0.999):.1%}"


def _confusion(rates: Rates) -> str:
    return (
        "<table class='qx-confusion'><tr><th></th><th>Taken for quasar</th><th>Taken for star</th></tr>"
        f"<tr><th>Quasars</th><td data-kind='QSO'>{rates.quasars_found:,}</td>"
        f"<td data-kind='wrong'>{rates.quasars_missed:,}</td></tr>"
        f"<tr><th>Stars</th><td data-kind='wrong'>{rates.stars_selected:,}</td>"
        f"<td data-kind='STAR'>{rates.stars_rejected:,}</td></tr></table>"
    )
