"""One palette, one type scale and the helpers that every figure is made with.

Figures are written in the light colours. The dashboard swaps them through `DARK` in the browser.
"""

import html
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike, NDArray

from qsoexplore.models import LABELS, UNITS

Trace = dict[str, Any]

INK, MUTED, FAINT, GRID = "#1b2333", "#5b667a", "#aab3c2", "#e7eaf0"
PAPER, PAGE = "#ffffff", "#f2f4f8"
# Okabe and Ito's hues, which stay distinct under colour blindness.
BLUE, ORANGE, GREEN, RED = "#1f6fd0", "#e08e00", "#009e73", "#d1341f"
PINK, SKY, VIOLET, GREY = "#cc6fa8", "#4fb0e6", "#6a4fc9", "#98a1b0"
DARK = {
    INK: "#e6eaf2",
    MUTED: "#9ba6ba",
    FAINT: "#566176",
    GRID: "#283041",
    PAPER: "#171d2a",
    PAGE: "#0e121b",
    BLUE: "#5b9df5",
    RED: "#ff6b57",
    VIOLET: "#a592f7",
    GREY: "#727c8e",
}

MODEL = VIOLET  # a fitted model, wherever it is drawn over data
WRONG = RED  # misclassified objects, suspect epochs
SERIES = (BLUE, ORANGE, GREEN, PINK, SKY, VIOLET, RED, GREY)
CLASS_COLOURS = {"QSO": BLUE, "STAR": ORANGE, "GALAXY": GREEN, "unlabelled": GREY}
CLASS_NAMES = {"QSO": "Quasar", "STAR": "Star", "GALAXY": "Galaxy", "unlabelled": "Unlabelled"}
BAND_COLOURS = {"u": SKY, "g": GREEN, "r": RED, "i": ORANGE, "z": PINK, "y": GREY}
SEQUENTIAL = [[0, PAPER], [1, VIOLET]]
DIVERGING = [[0, ORANGE], [0.5, GRID], [1, BLUE]]

FONT = "Inter, system-ui, -apple-system, 'Segoe UI', Roboto, sans-serif"
SMALL, BODY, LARGE = 11, 12, 14

_AXIS = {
    "gridcolor": GRID,
    "linecolor": FAINT,
    "tickcolor": FAINT,
    "showline": True,
    "zeroline": False,
    "ticks": "outside",
    "ticklen": 3,
    "automargin": True,
    "exponentformat": "power",
    "tickfont": {"size": SMALL, "color": MUTED},
    "title": {"font": {"size": BODY, "color": MUTED}, "standoff": 6},
}
_SCENE_AXIS = {
    "gridcolor": FAINT,
    "showbackground": True,
    "backgroundcolor": PAGE,
    "zeroline": False,
    "showspikes": False,
    "tickfont": {"size": SMALL, "color": MUTED},
    "title": {"font": {"size": BODY, "color": INK}},
}
TEMPLATE = {
    "layout": {
        "font": {"family": FONT, "size": BODY, "color": INK},
        "paper_bgcolor": PAPER,
        "plot_bgcolor": PAPER,
        "colorway": list(SERIES),
        "margin": {"l": 54, "r": 10, "t": 8, "b": 42},
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": PAPER, "bordercolor": FAINT, "font": {"color": INK, "size": BODY}},
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1,
            "yanchor": "bottom",
            "bgcolor": "rgba(0,0,0,0)",
            "font": {"size": SMALL, "color": MUTED},
        },
        "annotationdefaults": {"showarrow": False, "font": {"size": SMALL, "color": MUTED}},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "scene": {f"{axis}axis": _SCENE_AXIS for axis in "xyz"},
    }
}


def figure(data: Iterable[Trace], **layout: Any) -> go.Figure:
    """A figure in our style from plain trace dicts (nested keys, as in plotly.js).

    It takes 2 ms where plotly's validating constructors take 50, which is what makes live plots possible.
    """
    made = go.Figure({"data": list(data), "layout": {"template": TEMPLATE, **layout}}, _validate=False)
    for part in (made, made.layout, *made.data):
        part._validate = True  # so that a user's `update_layout(title=...)` works as usual
    return made


def axis(title: str = "", **settings: Any) -> dict[str, Any]:
    return {"title": {"text": title}, **settings}


def label(parameter: str, unit: bool = False) -> str:
    """A model parameter's symbol as HTML, such as log ω<sub>c</sub> (rad/day)."""
    symbol = re.sub(r"_(\w+)", r"<sub>\1</sub>", LABELS[parameter])
    return f"{symbol} ({UNITS[parameter]})" if unit and UNITS[parameter] else symbol


def term(name: str) -> str:
    """The name of one of a plane's terms, as HTML."""
    return name if name == "offset" else label(name)


def colour_bar(title: str, **settings: Any) -> dict[str, Any]:
    return {
        "title": {"text": title, "side": "right", "font": {"size": BODY, "color": MUTED}},
        "tickfont": {"size": SMALL, "color": MUTED},
        "thickness": 10,
        "outlinewidth": 0,
        **settings,
    }


def line(
    x: ArrayLike, y: ArrayLike, colour: str, *, width: float = 2, dash: str = "solid", **more: Any
) -> Trace:
    return {"x": x, "y": y, "mode": "lines", "line": {"color": colour, "width": width, "dash": dash}, **more}


def band(x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str = MODEL, **more: Any) -> Trace:
    """A translucent band between two curves."""
    outline = np.concatenate([x, np.asarray(x)[::-1]]), np.concatenate([low, np.asarray(high)[::-1]])
    fill = {"fill": "toself", "fillcolor": translucent(colour, 0.22), "hoverinfo": "skip"}
    return line(*outline, colour, width=0, **{**fill, **more})


def points(x: ArrayLike, y: ArrayLike, err: ArrayLike | None = None, colour: str = INK, **more: Any) -> Trace:
    """Measurements, with vertical error bars if `err` is given."""
    trace = {"x": x, "y": y, "mode": "markers", "marker": {"color": colour, "size": 4.5}}
    if err is not None:
        bars = {"array": err, "color": FAINT if colour == INK else translucent(colour, 0.5)}
        trace["error_y"] = {**bars, "thickness": 1, "width": 0}
    return {**trace, **more}


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def escape(text: object) -> str:
    """A user's text made safe for plotly's labels, hover templates and legends, which read HTML."""
    return html.escape(str(text), quote=False).replace("%{", "&#37;{").replace("$", "&#36;")


def escape_all(texts: Iterable[object]) -> NDArray[np.str_]:
    return np.array([escape(text) for text in texts], dtype=str)
