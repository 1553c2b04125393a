"""A page of panels whose results are computed one after another by a single background job."""

from collections.abc import Callable, Iterable
from typing import Any

import ipywidgets as w

from qsoexplore.dashboard import kit
from qsoexplore.dashboard.jobs import Run
from qsoexplore.dashboard.state import State
from qsoexplore.errors import UserError

TWO_ROWS = "minmax(16em, 1fr) minmax(16em, 1fr)"
SAMPLE_SIZES = {200: "200 a class", 1000: "1,000 a class", 0: "All"}


class Panel(kit.Card):
    """A plot of `draw(work(study))`. `work` runs in the background; `draw` may return None and fill `table`.

    A panel with a `cost`, a sentence on what it takes, waits for its Run button.
    """

    def __init__(
        self,
        name: str,
        title: str,
        caption: str,
        work: Callable[[Any], Any],
        draw: Callable[[Any], Any],
        *,
        cost: str = "",
        tools: Iterable[w.Widget] = (),
        table: kit.Table | None = None,
    ) -> None:
        self.work, self.draw, self.cost, self.table = work, draw, cost, table
        self.result: Any = None
        self.settled = self.asked = False
        self.plot, self.run = kit.Plot(name), w.Button(description="Run", tooltip=f"Run: {title}")
        super().__init__(title, caption, self.plot, *filter(None, [table]), tools=[*tools, self.run])
        self.clear()

    def clear(self) -> None:
        self.result, self.settled = None, False
        self.say("")

    def say(self, text: str) -> None:
        self.plot.message(text)
        self._show_table(False)

    def finish(self, result: Any) -> None:
        """Take the work's result, or the UserError that it raised."""
        self.settled, self.asked = True, False
        kit.show(self.run, False)
        if isinstance(result, UserError):
            self.say(str(result))
        else:
            self.result = result
            self.redraw()

    def redraw(self) -> None:
        if self.result is None:
            return
        try:
            figure = self.draw(self.result)
        except UserError as error:
            return self.say(str(error))
        if figure is not None:
            self.plot.show(figure, view=id(figure))
        self._show_table(figure is None)

    def _show_table(self, shown: bool) -> None:
        if self.table:
            kit.show(self.table, shown)
            kit.show(self.plot, not shown)


class Page(w.Box):
    """Subclasses call `arrange` once, and say in `study` what their panels work on."""

    def __init__(self, state: State, title: str) -> None:
        self.state, self.job = state, state.job(title)
        self.panels: list[Panel] = []
        self._opened = False
        super().__init__()
        kit.classed(self, "column")

    def study(self) -> Callable[[Run], Any]:
        """Capture the controls' values now, for a function that makes the study in the background."""
        raise NotImplementedError

    def arrange(
        self, controls: Iterable[w.Widget], areas: list[str], columns: str, **cards: kit.Card
    ) -> None:
        self.panels = [card for card in cards.values() if isinstance(card, Panel)]
        for panel in self.panels:
            panel.run.on_click(self.state.guard(lambda _button, panel=panel: self.ask(panel)))
        toolbar = kit.row(*controls, kit.spacer(), kit.JobBar(self.job), kind="toolbar")
        self.children = (toolbar, kit.grid(areas, columns, TWO_ROWS, **cards))
        self.job.watch(self._offer)

    def setting(self, control: w.Widget) -> Any:
        """Returns `control`, whose changes now put every result out of date."""

        def changed(_value: object) -> None:
            self.forget()
            self.start()

        return kit.on_change(self.state, control, changed)

    def selects_objects(self, *panels: Panel) -> None:
        for panel in panels:
            panel.plot.on_click(lambda point: self.state.select(point.data))

    def start(self) -> None:
        """Start the panels that need no asking. On a survey that is not fitted yet, they all wait."""
        population = self.state.population
        if not self._opened and population is not None and not population.missing:
            self._opened = True
            self.ask(*(panel for panel in self.panels if not panel.cost))
        self._offer()

    def forget(self) -> None:
        self._opened = False
        self.job.cancel()
        for panel in self.panels:
            panel.clear()

    def ask(self, *panels: Panel) -> None:
        """Compute these panels afresh, along with any that are still due."""
        for panel in panels:
            panel.clear()
            panel.asked = True
        due, make_study = [panel for panel in self.panels if panel.asked], self.study()

        def work(run: Run) -> None:
            study = make_study(run)
            for panel in due:
                run.check()
                try:
                    run.post(panel.finish, panel.work(study))
                except UserError as error:
                    run.post(panel.finish, error)

        self.job.start(work, failed=lambda _message: None)  # the job's bar shows the message

    def _offer(self) -> None:
        for panel in self.panels:
            panel.asked &= self.job.status == "pending"
            kit.show(panel.run, not (panel.asked or panel.settled))
            note = (
                "Working…" if panel.asked else panel.cost or "Run fits what this needs and keeps the results."
            )
            if not panel.settled and note != panel.plot.note:
                panel.say(note)
