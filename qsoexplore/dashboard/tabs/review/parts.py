"""The two widgets that the kit lacks: markup with clickable parts, and the form for tags and a note."""

from collections.abc import Callable
from html import escape

import anywidget
import traitlets

from qsoexplore.dashboard.plot import STATIC
from qsoexplore.figures.review.svg import thumbnail
from qsoexplore.lightcurve import LightCurve


class Clickable(anywidget.AnyWidget):
    """Shows `html`, in which users' text must be escaped. `on_click` gets the clicked `data-key`."""

    _esm = (STATIC / "clickable.js").read_text(encoding="utf-8")
    _css = (STATIC / "review.css").read_text(encoding="utf-8")
    html = traitlets.Unicode().tag(sync=True)
    selected = traitlets.Unicode(None, allow_none=True).tag(sync=True)

    def __init__(self, kind: str, on_click: Callable[[str], object]) -> None:
        super().__init__(_dom_classes=(f"qx-{kind}",))
        self.on_msg(lambda _widget, content, _buffers: on_click(content["key"]))


class Form(anywidget.AnyWidget):
    """Shows an object's tags and note. Each edit names the survey and object that it was typed for."""

    _esm = (STATIC / "review-form.js").read_text(encoding="utf-8")
    entry = traitlets.Dict().tag(sync=True)

    def __init__(self, on_edit: Callable[[dict], object]) -> None:
        super().__init__(_dom_classes=("qx-form",))
        self.on_msg(lambda _widget, content, _buffers: on_edit(content))


def tile(curve: LightCurve, label: object, *lines: str) -> str:
    """A button with the curve's thumbnail in its class's colour, its ID, and some lines of plain text."""
    kind = label if isinstance(label, str) else ""
    text = "".join(f"<span>{escape(line)}</span>" for line in lines)
    name = escape(curve.name)
    return (
        f'<button data-key="{name}" data-kind="{escape(kind)}">{thumbnail(curve)}<b>{name}</b>{text}</button>'
    )
