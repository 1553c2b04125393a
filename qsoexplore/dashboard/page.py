"""The invisible widget that stands for the browser's page: its styles, address and keyboard."""

from collections.abc import Callable

import anywidget
import traitlets

from qsoexplore.dashboard import STATIC, links
from qsoexplore.dashboard.state import State
from qsoexplore.figures import style

_COLOURS = (
    "INK",
    "MUTED",
    "FAINT",
    "GRID",
    "PAPER",
    "PAGE",
    "BLUE",
    "ORANGE",
    "GREEN",
    "RED",
    "VIOLET",
    "GREY",
)


def _read(*names: str) -> str:
    return "\n".join((STATIC / name).read_text(encoding="utf-8") for name in names)


def _stylesheet() -> str:
    """The figures' palette as CSS variables, then the rules that use them."""
    light = {f"--qx-{name.lower()}": getattr(style, name) for name in _COLOURS}
    dark = {name: style.DARK.get(colour, colour) for name, colour in light.items()}
    palettes = {".qx-app": light | {"--qx-font": style.FONT}, ".qx-app.qx-dark": dark}
    rules = [
        f"{selector} {{ {''.join(f'{name}: {value}; ' for name, value in values.items())}}}"
        for selector, values in palettes.items()
    ]
    return "\n".join([*rules, _read("theme.css", "controls.css")])


class Page(anywidget.AnyWidget):
    _esm = _read("patience.js", "page.js")
    _css = _stylesheet()
    query = traitlets.Unicode().tag(sync=True)
    look = traitlets.Dict().tag(sync=True)
    shortcuts = traitlets.Dict().tag(sync=True)

    def __init__(self, state: State, on_open: Callable[[str], object]) -> None:
        """`on_open(query)` is called when a browser has drawn the page."""
        super().__init__(_dom_classes=("qx-page",))
        self._state, self._on_open = state, on_open
        state.watch(self._refresh, *links.WATCHED, "theme", "projector", "shortcuts")
        self.on_msg(state.guard(self._receive))

    def _refresh(self) -> None:
        state = self._state
        with self.hold_sync():
            self.query = links.query_of(state)
            self.look = {"dark": state.theme == "dark", "projector": state.projector}
            self.shortcuts = {key: shortcut.help for key, shortcut in state.active_shortcuts.items()}

    def _receive(self, _widget: object, content: dict, _buffers: list) -> None:
        if content["type"] == "open":
            self._state.update(theme="dark" if content["dark"] else "light")
            self._on_open(content["query"])
            self.send({"type": "opened"})
        elif shortcut := self._state.active_shortcuts.get(content["key"]):
            shortcut.action()
