"""The parts that tabs are made of. All text given to them stays text; static/theme.css has the looks."""

from collections.abc import Callable, Iterable, Mapping
from html import escape
from typing import Any

import anywidget
import ipywidgets as w
import pandas as pd
import traitlets

from qsoexplore.dashboard import STATIC
from qsoexplore.dashboard.jobs import Job
from qsoexplore.dashboard.plot import Plot, Point
from qsoexplore.dashboard.state import State
from qsoexplore.dashboard.table import Table

__all__ = ["Plot", "Point", "Table"]


def classed(widget: Any, *classes: str) -> Any:
    """`widget` with the CSS class qx-NAME for each name."""
    for name in filter(None, classes):
        widget.add_class(f"qx-{name}")
    return widget


def show(widget: w.Widget, visible: object) -> None:
    widget.layout.display = None if visible else "none"


def row(*children: w.Widget, kind: str = "") -> w.Box:
    """Controls side by side, wrapping if need be. `kind="toolbar"` makes it a tab's top strip."""
    return classed(w.Box(children), "row", kind)


def column(*children: w.Widget, kind: str = "") -> w.Box:
    return classed(w.Box(children), "column", kind)


def spacer() -> w.Box:
    """Pushes the rest of a row to the right."""
    return classed(w.Box(), "spacer")


def grid(areas: Iterable[str], columns: str, rows: str, **children: w.Widget) -> w.Box:
    """A CSS grid that fills the tab: `grid(["a a", "b c"], "2fr 1fr", "minmax(16em, 1fr) 9em", a=...)`."""
    for area, child in children.items():
        child.layout.grid_area = area
    layout = {
        "grid_template_areas": " ".join(f'"{line}"' for line in areas),
        "grid_template_columns": columns,
        "grid_template_rows": rows,
    }
    return classed(w.Box(list(children.values()), layout=layout), "grid")


class Text(w.HTML):
    """Plain text: set `.text`. `kind` is "", "muted", "label", "heading", "warning" or "error"."""

    text = traitlets.Unicode()

    def __init__(self, text: str = "", kind: str = "") -> None:
        super().__init__(text=text, value=escape(text))
        classed(self, "text", kind)

    @traitlets.observe("text")
    def _escape(self, _change: object) -> None:
        self.value = escape(self.text)


class Stats(w.HTML):
    """A row of large figures with small names: `stats.show({"Purity": "98.1%"})`."""

    def show(self, figures: Mapping[str, str]) -> None:
        tiles = (f"<div><b>{escape(text)}</b>{escape(name)}</div>" for name, text in figures.items())
        self.value = f'<div class="qx-stats">{"".join(tiles)}</div>'


class Card(w.Box):
    """A titled panel with a one-sentence caption. Set `.title.text` and `.caption.text` to change them."""

    def __init__(self, title: str, caption: str, *children: w.Widget, tools: Iterable[w.Widget] = ()) -> None:
        self.title, self.caption = Text(title, "heading"), Text(caption, "caption")
        super().__init__([row(self.title, *tools, kind="card-head"), *children, self.caption])
        classed(self, "card")


def button(state: State, label: str, action: Callable[[], object], tip: str = "", kind: str = "") -> w.Button:
    """A button whose errors are shown on the page. `kind` is "", "primary" or "quiet"."""
    made = w.Button(description=label, tooltip=tip)
    made.on_click(lambda _button: state.guard(action)())
    return classed(made, kind)


def on_change(state: State, widget: w.Widget, action: Callable[[Any], object]) -> Any:
    """Call `action(value)` when the user changes `widget`, but not when `put` does. Returns the widget."""

    def changed(change: Any) -> None:
        if not getattr(widget, "_quiet", False):
            state.guard(action)(change.new)

    widget.observe(changed, "value")
    return widget


def put(widget: w.Widget, **traits: Any) -> None:
    """Set a control's traits, in the order given, without calling its `on_change` action."""
    widget._quiet = True
    try:
        with widget.hold_sync():
            for name, value in traits.items():
                setattr(widget, name, value)
    finally:
        widget._quiet = False


def bind(state: State, widget: w.Widget, name: str) -> Any:
    """Keep a control and one of the state's choices equal. Returns the widget."""
    state.watch(lambda: put(widget, value=getattr(state, name)), name)
    return on_change(state, widget, lambda value: state.update(**{name: value}))


def menu(label: str, options: Mapping[Any, str]) -> w.Dropdown:
    """A drop-down of {value: text}."""
    return w.Dropdown(description=label, options=[(text, value) for value, text in options.items()])


def switch(label: str, options: Mapping[Any, str]) -> w.ToggleButtons:
    """A few choices side by side, {value: text}. The text must be ours: ipywidgets reads it as HTML."""
    return w.ToggleButtons(description=label, options=[(text, value) for value, text in options.items()])


class Dial(anywidget.AnyWidget):
    """A slider with a number box, which may also take values beyond `limits`. `label` is our own HTML."""

    _esm = (STATIC / "dial.js").read_text(encoding="utf-8")
    name = traitlets.Unicode().tag(sync=True)
    label = traitlets.Unicode().tag(sync=True)
    limits = traitlets.Tuple().tag(sync=True)
    log = traitlets.Bool().tag(sync=True)
    value = traitlets.Float().tag(sync=True)
    disabled = traitlets.Bool().tag(sync=True)

    def __init__(self, name: str, label: str, low: float, high: float, log: bool = False) -> None:
        super().__init__(
            name=name, label=label, limits=(low, high), log=log, value=low, _dom_classes=("qx-dial",)
        )


class JobBar(w.Box):
    """A job's progress with a Cancel button, or its error; hidden otherwise."""

    def __init__(self, job: Job) -> None:
        self._job, self._status, self._cancel = job, w.HTML(), w.Button(description="Cancel")
        self._cancel.on_click(lambda _button: job.cancel())
        super().__init__([self._status, self._cancel])
        classed(self, "row", "job")
        job.watch(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        job = self._job
        task, done, total = job.progress
        show(self, job.status in ("pending", "failed"))
        show(self._cancel, job.status == "pending")
        if job.status == "failed":
            self._status.value = f'<span class="qx-error" role="alert">{escape(job.error)}</span>'
        else:
            amount = f'value="{done}" max="{total}"' if total else ""
            count = f": {done:,} of {total:,}" if total else "…"
            self._status.value = f"<progress {amount}></progress> {escape(task)}{count}"


class Export(anywidget.AnyWidget):
    """A button that downloads `make()` as `filename`, or copies it to the clipboard if there is no filename.

    `make` runs in the background and returns text, bytes or a table, which becomes spreadsheet-safe CSV.
    A long one can report progress to `job.run`.
    """

    _esm = (STATIC / "export.js").read_text(encoding="utf-8")
    label = traitlets.Unicode().tag(sync=True)

    def __init__(
        self,
        state: State,
        label: str,
        make: Callable[[], str | bytes | pd.DataFrame],
        filename: str | Callable[[], str] = "",
    ) -> None:
        super().__init__(label=label, _dom_classes=("qx-export",))
        self.job = job = state.job(label)

        def start(*_message: object) -> None:
            reply = {"filename": filename() if callable(filename) else filename}
            job.start(lambda _run: _as_bytes(make()), lambda content: self.send(reply, [content]))

        job.watch(lambda: self.send({}) if job.status in ("failed", "cancelled") else None)
        self.on_msg(state.guard(start))


def _as_bytes(content: str | bytes | pd.DataFrame) -> bytes:
    if isinstance(content, pd.DataFrame):
        from qsoexplore.surveys.export import csv_bytes

        return csv_bytes(content)
    return content.encode() if isinstance(content, str) else content
