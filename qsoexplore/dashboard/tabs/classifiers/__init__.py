"""The Classifiers tab: a candidate list, and each analysis of the two selection papers."""

from collections.abc import Callable

import ipywidgets as w

from qsoexplore.dashboard import kit
from qsoexplore.dashboard.state import State
from qsoexplore.dashboard.tabs.classifiers import candidates, takata, yang
from qsoexplore.dashboard.tabs.classifiers.page import Page

PAGES: dict[str, Callable[[State], Page]] = {
    "Candidates": candidates.CandidatesPage,
    "Takata: trials": takata.TrialsPage,
    "Takata: models": takata.ModelsPage,
    "Yang: ensembles": yang.EnsemblesPage,
    "Yang: less data": yang.LessDataPage,
}


class ClassifiersTab(w.Box):
    """Each page is built when it is first chosen, and works only while it is on show."""

    def __init__(self, state: State) -> None:
        self._state = state
        self.pages: dict[str, Page] = {}
        self.choice = kit.on_change(
            state, kit.switch("", {name: name for name in PAGES}), lambda _name: self._open()
        )
        self._caveat = kit.Text(kind="warning")
        self._toolbar = kit.row(self.choice, self._caveat, kind="toolbar")
        super().__init__([self._toolbar])
        kit.classed(self, "column", "classifiers")
        state.watch(self._stop, "survey", "band")
        state.watch(self._open, "survey", "band", "population", tab="classifiers")

    def _stop(self) -> None:
        for page in self.pages.values():
            page.forget()

    def _open(self) -> None:
        name, self._caveat.text = self.choice.value, self._state.survey.info.caveat
        if name not in self.pages:
            self.pages[name] = PAGES[name](self._state)
            self.children = (self._toolbar, *self.pages.values())
        for each, page in self.pages.items():
            kit.show(page, each == name)
        self.pages[name].start()


def build(state: State) -> w.Widget:
    return ClassifiersTab(state)
