"""The dashboard's shell: the header, the tabs and the state that they share."""

import os
import time
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any

import ipywidgets as w

from qsoexplore.dashboard import SURVEY_VARIABLE, bars, chooser, kit, links
from qsoexplore.dashboard.filling import Filling
from qsoexplore.dashboard.page import Page
from qsoexplore.dashboard.state import REAL_SURVEYS, TABS, State, default_survey
from qsoexplore.surveys.files import MANIFEST
from qsoexplore.surveys.survey import Survey

_BRAND = """<svg viewBox="0 0 24 24" aria-hidden="true"><circle cx="12" cy="12" r="12"/>
<path d="M4 14l3-2 2 4 3-9 2 6 2-3 4 2"/></svg><b>qso</b>explore"""


class Explorer(w.Box):
    """The dashboard, as a widget for Voila or JupyterLab. Drive it from Python through `state.update`.

    `survey` is a Survey, a name or a folder; by default Stripe 82 if it is installed, else the demo.
    """

    def __init__(self, survey: Survey | str | os.PathLike[str] | None = None) -> None:
        self._asked_for = survey if survey is not None else os.environ.get(SURVEY_VARIABLE)
        survey = self._asked_for or default_survey()
        self.state = state = State(survey if isinstance(survey, Survey) else Survey.open(survey))
        self.filling = Filling(state)
        self.tabs: dict[str, w.Widget] = {}
        self._first_survey, self._started, self._opened = state.survey, time.time(), False
        self._page = Page(state, self._open)
        self._import_job = state.job("Opening the tab")
        self._waiting = kit.JobBar(self._import_job)
        self._body = kit.column(self._waiting, kind="body")
        strips = [bars.notice_bar(state), bars.work_bar(state, self.filling), bars.lesson_bar(state)]
        super().__init__([self._page, self._header(), chooser.build(state), *strips, self._body])
        kit.classed(self, "app")
        self._add_tab(state.tab, _tab_module(state.tab))
        state.watch(self._show_tab, "tab")
        self._unseen: set[tuple[w.Widget, str]] = set()
        for widget in [self, *descendants(self)]:
            for part in (widget, widget.layout):
                part.observe(self._remember, part.keys)

    def _header(self) -> w.Widget:
        state = self.state
        tabs = kit.bind(state, kit.switch("", {name: name.title() for name in TABS}), "tab")
        for number, name in enumerate(TABS, 1):
            state.shortcut(str(number), f"{name.title()} tab", partial(state.update, tab=name))

        survey = kit.on_change(state, kit.menu("Survey", {}), self._choose_survey)
        simulated = kit.Text("Simulated data", "badge")
        fetch = kit.button(state, "Fetch Stripe 82", self.filling.fetch, "Download and fit real quasars")

        def offer() -> None:
            names = list(dict.fromkeys([*Survey.installed(), self._first_survey.name, state.survey.name]))
            kit.put(survey, options=names, value=state.survey.name, tooltip=state.survey.info.credit)
            kit.show(simulated, state.survey.info.simulated)
            kit.show(fetch, set(names).isdisjoint(REAL_SURVEYS) and self.filling.job.status != "pending")

        state.watch(offer, "survey", "tab")
        self.filling.job.watch(offer)

        def toggle_theme() -> None:
            state.update(theme="light" if state.theme == "dark" else "dark")

        def toggle_projector() -> None:
            state.update(projector=not state.projector)

        def list_keys() -> None:
            self._page.send({"type": "help"})

        tools = []
        for label, key, meaning, action in [
            ("Theme", "t", "Light or dark theme", toggle_theme),
            ("Projector", "p", "Large type for a projector", toggle_projector),
            ("Keys", "?", "List the keyboard shortcuts", list_keys),
        ]:
            tools.append(kit.button(state, label, action, f"{meaning} ({key})", "quiet"))
            state.shortcut(key, meaning, action)
        state.shortcut("/", "Find an object", partial(self._page.send, {"type": "search"}))
        brand = kit.classed(w.HTML(_BRAND), "brand")
        return kit.row(
            brand, kit.classed(tabs, "tabs"), kit.spacer(), simulated, survey, fetch, *tools, kind="header"
        )

    def _choose_survey(self, name: str) -> None:
        self.state.update(survey=self._first_survey if name == self._first_survey.name else name)

    def _show_tab(self) -> None:
        name = self.state.tab
        for other, tab in self.tabs.items():
            kit.show(tab, other == name)
        if name in self.tabs:
            self._import_job.cancel()
        else:
            self._import_job.start(lambda _run: _tab_module_in_turn(name), partial(self._add_tab, name))

    def _add_tab(self, name: str, module: ModuleType) -> None:
        self.tabs[name] = kit.column(module.build(self.state), kind=f"tab-{name}")
        self._body.children += (kit.classed(self.tabs[name], "tab"),)
        kit.show(self.tabs[name], name == self.state.tab)

    def _open(self, query: str) -> None:
        if not self._opened:
            self._opened = True
            for widget, trait in self._unseen:
                widget.send_state(trait)
            if os.environ.get("VOILA_PREHEAT") == "True":
                self.state.guard(self._catch_up)()
            links.restore(self.state, query)

    def _catch_up(self) -> None:
        """This kernel was a spare, and surveys, fits or masks may have been stored while it waited."""
        state, survey = self.state, self._first_survey
        newest = survey.folder if self._asked_for else Survey.locate(default_survey()) or survey.folder
        if newest.resolve() != survey.folder or (newest / MANIFEST).stat().st_mtime > self._started:
            self._first_survey = Survey.open(newest)
            state.update(survey=self._first_survey)
        elif state.population and state.population.missing:
            state.reload_population()
        state.update(mask=state.saved_mask())

    def _remember(self, change: Any) -> None:
        """Voila drops changes that are made while a page is connecting, so those are sent again."""
        if not self._opened:
            self._unseen.add((change.owner, change.name))


def _tab_module(name: str) -> ModuleType:
    return import_module(f"qsoexplore.dashboard.tabs.{name}")


def _tab_module_in_turn(name: str) -> ModuleType:
    import_module("qsoexplore.inference")  # two threads importing scipy at once can see it half made
    return _tab_module(name)


def descendants(widget: w.Widget) -> Iterator[w.Widget]:
    for child in getattr(widget, "children", ()):
        yield child
        yield from descendants(child)
