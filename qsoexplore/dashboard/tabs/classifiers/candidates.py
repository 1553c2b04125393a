"""One classifier's out-of-fold rates, its reasons for the current object, and the list of candidates."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from qsoexplore.analysis.candidates import candidates
from qsoexplore.analysis.evaluation import Trained, Verdict, probability
from qsoexplore.analysis.population import Scores
from qsoexplore.dashboard import kit
from qsoexplore.dashboard.jobs import Run
from qsoexplore.dashboard.state import State
from qsoexplore.dashboard.tabs.classifiers.page import Page, Panel
from qsoexplore.errors import UserError
from qsoexplore.figures.selection import scores as figures
from qsoexplore.figures.style import CLASS_NAMES
from qsoexplore.selection import classifiers
from qsoexplore.selection.labels import is_quasar
from qsoexplore.selection.rates import RATIO_RANGE, Rates


class CandidatesPage(Page):
    def __init__(self, state: State) -> None:
        super().__init__(state, "Training")
        self._verdict: Verdict | None = None
        self._explained: Trained | None = None
        titles = {name: classifiers.by_name(name).title for name in classifiers.names()}
        self.classifier = self.setting(kit.menu("Classifier", titles))
        ratio = kit.Dial("selection-ratio", "QSO/star", *RATIO_RANGE, log=True)
        self.cut = kit.Dial("selection-cut", "Least probability", 0, 1)
        self.cut.value = 0.5
        for dial in (ratio, self.cut):
            dial.layout.width = "21em"
        self.stats = kit.Stats()
        self.table = kit.Table("candidates", state.select, "No object passes this cut.")
        self.verdict_job, self.reasons = state.job("Explaining"), kit.Plot("classifier-reasons")
        self.why = kit.Card(
            "Why",
            "Each feature pushes this object's score towards a quasar (blue) or a star (orange).",
            self.reasons,
        )
        self.scores = Panel(
            "classifier-scores",
            "How well it separates them",
            "Each object is scored by a model trained without it; right of the line, a quasar is likelier.",
            lambda train: train(),
            self._draw_scores,
            tools=[
                kit.button(
                    state,
                    "Show in 3-D",
                    self._judge_cloud,
                    "Let this classifier give the verdicts in every tab",
                )
            ],
        )
        self.scores.children = (self.scores.children[0], self.stats, *self.scores.children[1:])
        tradeoff = Panel(
            "classifier-tradeoff",
            "Purity against recall",
            "A stricter cut gives a purer list and misses more quasars; purity is for the chosen ratio.",
            lambda train: train(),
            self._draw_tradeoff,
        )
        self.listed = Panel(
            "classifier-list",
            "Candidates",
            "The likeliest first; the download adds the expected purity and the reasons for each.",
            lambda train: train(),
            self._fill_table,
            tools=[
                kit.Export(
                    state, "Download CSV", self._candidates, lambda: f"{state.survey.name}-candidates.csv"
                )
            ],
            table=self.table,
        )
        controls = [self.classifier, kit.bind(state, ratio, "ratio"), self.cut]
        cards = {"a": self.scores, "b": tradeoff, "c": self.listed, "d": self.why}
        self.arrange(controls, ["a b", "c d"], "3fr 2fr", **cards)
        kit.on_change(state, self.cut, self._move_cut)
        state.watch(self._redraw, "ratio", tab="classifiers")
        state.watch(self._explain, "curve", "trust_plane", tab="classifiers")

    def study(self) -> Callable[[Run], Callable[[], Trained]]:
        train = partial(Trained, self.state.survey, self.classifier.value, self.state.band)
        return lambda run: cache(partial(train, progress=run))

    def ask(self, *panels: Panel) -> None:
        """The panels share one result, so they are computed together."""
        super().ask(*self.panels)

    def forget(self) -> None:
        super().forget()
        self.stats.show({})
        self.listed.title.text = "Candidates"
        self._explain()

    @property
    def trained(self) -> Trained:
        if self.scores.result is None:
            raise UserError("The classifier is not trained yet; press Run, or wait for it to finish.")
        return self.scores.result

    def _move_cut(self, cut: float) -> None:
        kit.put(self.cut, value=min(max(cut, 0.0), 1.0))  # its box takes any number
        self._redraw()

    def _redraw(self) -> None:
        for panel in self.panels:
            panel.redraw()

    def _draw_scores(self, trained: Trained) -> Any:
        ratio = self.state.ratio
        rates = _rates_by_cut(trained, ratio, [self.cut.value])[self.cut.value]
        self.stats.show(
            {
                "Balanced error": f"{trained.rates().balanced_error:.1%}",
                "Quasar recall": f"{rates.qso_recall:.1%}",
                "Star recall": f"{rates.star_recall:.1%}",
                f"Purity at QSO/star {ratio:.3g}": f"{rates.purity(ratio):.1%}".replace("nan%", "–"),
            }
        )
        if trained is self._explained:
            self._name_verdict()
        else:
            self._explain()
        return figures.score_histogram(trained.scores, ratio)

    def _draw_tradeoff(self, trained: Trained) -> Any:
        ratio = self.state.ratio
        return figures.tradeoff(_rates_by_cut(trained, ratio, np.arange(1, 100) / 100), ratio, self.cut.value)

    def _fill_table(self, trained: Trained) -> None:
        chance = probability(trained.scores["log_odds"], self.state.ratio)
        chosen = chance[chance >= self.cut.value].sort_values(ascending=False, kind="stable")
        rows = trained.survey.objects.reindex(index=chosen.index, columns=["label", "ra", "dec"])
        unlabelled = rows["label"].isna().sum()
        self.listed.title.text = f"{len(rows):,} candidates, {unlabelled:,} of them unlabelled"
        rows = rows.set_axis(["Label", "RA (°)", "Dec (°)"], axis="columns").assign(Probability=chosen)
        rows = rows if "ra" in trained.survey.objects else rows.drop(columns=["RA (°)", "Dec (°)"])
        numbers = {"RA (°)": ".5f", "Dec (°)": ".5f", "Probability": ".4f"}
        self.table.show(rows.rename_axis("Object"), {"Label": CLASS_NAMES, **numbers})

    def _candidates(self) -> pd.DataFrame:
        return candidates(self.trained, self.state.ratio, min_probability=self.cut.value)

    def _judge_cloud(self) -> None:
        scores = Scores(self.trained.classifier.title, self.trained.scores["log_odds"])
        self.state.update(classifier=scores, colour_by="prediction", tab="groups")

    def _explain(self) -> None:
        state, trained = self.state, self.scores.result
        self._verdict, self._explained = None, trained
        self.table.selected = state.object_id
        self.verdict_job.cancel()
        self._name_verdict()
        if trained is None:
            return self.reasons.message("")
        if state.upload is not None and not state.trust_plane:
            return self.reasons.message(
                "This curve is not from the survey; the Data tab lets you ask for a verdict on it."
            )
        self.reasons.wait()
        judge = partial(
            trained.verdict, state.object_id, state.curve if state.mask or state.upload is not None else None
        )
        self.verdict_job.start(lambda _run: judge(), self._show_verdict, self.reasons.message)

    def _show_verdict(self, verdict: Verdict) -> None:
        self._verdict = verdict
        self._name_verdict()
        self.reasons.show(
            figures.driver_bars(verdict.drivers, verdict.values, self.trained.classifier.meanings),
            view=self.state.name,
        )

    def _name_verdict(self) -> None:
        chance = self._verdict.probability(self.state.ratio) if self._verdict else None
        self.why.title.text = (
            "Why" if chance is None else f"Why {self.state.name} has probability {chance:.3f}"
        )


def _rates_by_cut(trained: Trained, ratio: float, cuts: Any) -> dict[float, Rates]:
    scores = trained.scores.dropna(subset="log_odds")
    quasar = is_quasar(scores["label"])
    chance = probability(scores["log_odds"][quasar.index].to_numpy(), ratio)
    return {cut: Rates.of(quasar, chance >= cut) for cut in cuts}
