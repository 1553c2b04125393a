"""A plotly widget that shares one copy of plotly.js and sends only the arrays that changed."""

import json
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import anywidget
import numpy as np
import plotly.graph_objects as go
import traitlets

from qsoexplore.dashboard import PLOTLY_JS, STATIC
from qsoexplore.figures import style


@dataclass(frozen=True)
class Point:
    """A clicked or lassoed point: its trace's number, its index there, and its `customdata` if any."""

    trace: int
    index: int
    data: Any = None
    x: Any = None
    y: Any = None


class Plot(anywidget.AnyWidget):
    """Build it once and call `show` as often as you like. It fills its card, or is `height` em tall.

    `name` names downloaded images and finds the plot in browser tests.
    """

    _esm = (STATIC / "plot.js").read_text(encoding="utf-8")
    name = traitlets.Unicode().tag(sync=True)
    dark = traitlets.Dict(style.DARK).tag(sync=True)

    def __init__(self, name: str, height: float | None = None) -> None:
        size = {"height": f"{height}em", "flex": "none"} if height else {}
        super().__init__(name=name, layout=size, _dom_classes=("qx-plot",))
        self.figure: go.Figure | None = None
        self.note = ""
        self._view = ""
        self._sent: set[str] | None = None  # the arrays that the browser holds; None until it connects
        self._handlers: dict[str, list[Callable]] = {"click": [], "select": []}
        self.on_msg(self._receive)

    def show(self, figure: go.Figure, view: object = "") -> None:
        """Draw `figure`. The user's zoom and camera are kept for as long as `view` stays the same."""
        self.figure, self.note, self._view = figure, "", str(view)
        self._push()

    def message(self, text: str) -> None:
        """Show a line of text in place of a figure."""
        self.figure, self.note = None, text
        self._push()

    def wait(self) -> None:
        """Fade the figure until the next `show`, because it is out of date."""
        if self._sent is not None:
            self.send({"type": "wait"})

    def on_click(self, callback: Callable[[Point], object]) -> None:
        self._handlers["click"].append(callback)

    def on_select(self, callback: Callable[[list[Point]], object]) -> None:
        """Call back with a lasso's points. Set the figure's `dragmode` to "lasso" to offer one."""
        self._handlers["select"].append(callback)

    def _push(self) -> None:
        if self._sent is None:
            return
        arrays: dict[str, np.ndarray] = {}
        content: dict[str, Any] = {"type": "draw", "note": self.note}
        if self.figure is not None:
            content["data"] = pack([trace.to_plotly_json() for trace in self.figure.data], arrays)
            layout = {**self.figure.layout.to_plotly_json(), "uirevision": f"view {self._view}"}
            content["layout"] = pack(layout, arrays)
        fresh = [key for key in arrays if key not in self._sent]
        self._sent = set(arrays)
        self.send({**content, "fresh": fresh, "kept": list(arrays)}, [_encode(arrays[key]) for key in fresh])

    def _receive(self, _widget: object, content: dict, _buffers: list) -> None:
        match content["type"]:
            case "library":
                self.send({"type": "library"}, [PLOTLY_JS.read_bytes()])
            case "ready":
                self._sent = set()
                self._push()
            case "click" | "select" as event:
                points = [Point(**point) for point in content["points"]]
                for callback in self._handlers[event]:
                    callback(points if event == "select" else points[0])


def pack(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    """`value` as JSON, with each array moved into `arrays` under a checksum of its bytes."""
    if isinstance(value, dict):
        return {key: pack(item, arrays) for key, item in value.items() if item is not None}
    if isinstance(value, list | tuple):
        return [pack(item, arrays) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not np.isfinite(value):
        return None
    if not hasattr(value, "__array__"):
        return value
    array = np.asarray(value)
    if array.dtype.kind == "O":
        return pack(array.tolist(), arrays)
    kind = "text" if array.dtype.kind == "U" else array.dtype.name
    if kind not in ("text", "uint8", "int32", "float32", "float64"):
        kind, array = "float64", array.astype(float)
    content = array.tobytes()
    key = f"{array.dtype.str}{len(content):x}-{zlib.crc32(content):x}-{zlib.adler32(content):x}"
    arrays[key] = array
    return {"$array": key, "kind": kind, "shape": array.shape}


def _encode(array: np.ndarray) -> bytes:
    return json.dumps(array.tolist()).encode() if array.dtype.kind == "U" else array.tobytes()
