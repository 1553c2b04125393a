"""The two pages of Yang et al.'s analyses."""

from collections.abc import Callable
from functools import partial

from qsoexplore.analysis.yang import SHORT_PER_CLASS, YangStudy
from qsoexplore.dashboard import kit
from qsoexplore.dashboard.jobs import Run
from qsoexplore.dashboard.state import State
from qsoexplore.dashboard.tabs.classifiers.page import SAMPLE_SIZES, Page, Panel
from qsoexplore.figures.selection import yang as figures

_REFITS = "Run refits every band of each object's shortened curves, which takes a minute or more."


class _YangPage(Page):
    def __init__(self, state: State) -> None:
        super().__init__(state, "Yang et al.")
        sources = {False: "This survey", True: "The paper's table"}
        self.published = kit.on_change(state, kit.menu("Features of", sources), self._choose)
        self.count = self.setting(kit.menu("Trials", {10: "10", 100: "100"}))
        self.size = self.setting(kit.menu("Objects", SAMPLE_SIZES))
        self._source = kit.Text(kind="muted")
        self.controls = [self.published, self.count, self.size, self._source]

    def study(self) -> Callable[[Run], YangStudy]:
        survey = None if self.published.value else self.state.survey
        make = partial(YangStudy, survey, self.count.value, self.size.value or None)
        return lambda run: make(progress=run)

    def _choose(self, published: bool) -> None:
        """The paper's table needs no fits, so all of it is used."""
        self.forget()
        self._source.text = "Real Stripe 82 objects without repeats, whichever survey is open" * published
        kit.put(self.size, value=0 if published else SHORT_PER_CLASS)
        self.start()


class EnsemblesPage(_YangPage):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        roc = Panel(
            "yang-roc",
            "ROC curve",
            "The forest on all features, held out; the best threshold is nearest the top left corner.",
            lambda study: study.trials().roc(),
            figures.roc_curve,
        )
        importances = Panel(
            "yang-importances",
            "What the forest relies on",
            "Each feature's share of the fall in impurity, with its spread over the trials.",
            YangStudy.importances,
            figures.importance_bars,
        )
        tree = Panel(
            "yang-tree",
            "One tree, pruned",
            "Objects that pass a test go left, and a branch is as thick as its share of the training set.",
            YangStudy.pruned_tree,
            figures.tree_diagram,
        )
        rates = Panel(
            "yang-rates",
            "Three ensembles on variability, colours or both",
            "Means over the trials with their errors, each on a held-out set of one quasar per star.",
            YangStudy.ensembles,
            figures.ensemble_rates,
        )
        self.arrange(self.controls, ["a b", "c d"], "3fr 2fr", b=roc, d=importances, c=tree, a=rates)


class LessDataPage(_YangPage):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        bands = Panel(
            "yang-bands",
            "One band at a time",
            "The forest's rates at one quasar per star, with only that band's τ, σ and amplitude.",
            YangStudy.single_bands,
            figures.single_bands,
        )
        added = Panel(
            "yang-added",
            "Features added one at a time",
            "The forest's held-out rates, at one quasar per star, as features join in order of importance.",
            YangStudy.added_features,
            figures.added_features,
        )
        years = Panel(
            "yang-years",
            "One or two years",
            "Held-out rates with curves cut to the first well-observed year or two.",
            YangStudy.by_years,
            figures.shortened_rates,
            cost=_REFITS,
        )
        epochs = Panel(
            "yang-epochs",
            "A few epochs",
            "Held-out rates on variability alone, from random nights of that one year.",
            YangStudy.by_epochs,
            figures.shortened_rates,
            cost=_REFITS,
        )
        missing = Panel(
            "yang-completeness",
            "Quasars that the labels miss",
            "The labelled share of all quasars to each magnitude, corrected for the forest's mistakes.",
            lambda study: (study.completeness(), study.magnitude_band),
            lambda found: figures.completeness_curves(*found),
            cost="Run fits every band of every unlabelled object, and estimates how many are quasars.",
        )
        areas = ["b b a", "c d e"]
        self.arrange(self.controls, areas, "repeat(3, 1fr)", a=bands, b=added, c=years, d=epochs, e=missing)
