"""Pictures that need no script: thumbnails, and the review's flat figures redrawn for a report."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from qsoexplore.figures import style
from qsoexplore.figures.review.curves import thinned
from qsoexplore.lightcurve import Array, LightCurve

_LEFT, _RIGHT, _TOP, _BOTTOM = 54, 10, 20, 36  # margins in pixels
_THUMBNAIL_POINTS = 150


def thumbnail(curve: LightCurve) -> str:
    """A curve in the text's colour, stretched to fill its box; under 2 kB."""
    dots = ""
    if len(curve):
        shown = thinned(curve, _THUMBNAIL_POINTS)
        x, y = ((values - values.min()) / (np.ptp(values) or 1) for values in (curve.time, curve.mag))
        dots = _dots(4 + 192 * x[shown], 6 + 88 * y[shown])
    return (
        '<svg viewBox="0 0 200 100" preserveAspectRatio="none" stroke-width="3" aria-hidden="true">'
        f'<path d="{dots}" stroke="currentColor" stroke-linecap="round" '
        'vector-effect="non-scaling-stroke"/></svg>'
    )


@dataclass(frozen=True)
class _Scale:
    """From an axis's values to pixels. The limits of a log axis are logs, as in plotly."""

    limits: tuple[float, float]
    pixels: tuple[float, float]
    log: bool
    title: str

    @classmethod
    def of(cls, axis: dict[str, Any], data: Iterable[ArrayLike], start: float, end: float) -> "_Scale":
        log, values = axis.get("type") == "log", np.concatenate(list(data))
        limits = axis.get("range") or (np.log10 if log else np.array)([values.min(), values.max()])
        first, last = start + (end - start) * np.array(axis.get("domain", (0, 1)))
        return cls((limits[0], limits[1]), (first, last), log, axis["title"]["text"])

    def __call__(self, values: ArrayLike) -> Array:
        values = np.log10(values) if self.log else np.asarray(values)
        share = (values - self.limits[0]) / (self.limits[1] - self.limits[0])
        return self.pixels[0] + np.where(abs(share - 0.5) < 0.501, share, np.nan) * np.diff(self.pixels)[0]

    def clipped(self, values: ArrayLike) -> Array:
        return self(values if self.log else np.clip(values, min(self.limits), max(self.limits)))

    def ticks(self) -> list[tuple[float, str]]:
        low, high = sorted(self.limits)
        least = (high - low) / max(abs(np.diff(self.pixels)[0]) / 45, 3)
        steps = 10 ** np.floor(np.log10(least)) * np.array([1, 2, 5, 10])
        step = 1 if self.log else steps[steps >= least][0]
        values = step * np.arange(np.ceil(low / step), high / step + 1e-9) + 0.0
        return [(float(self(value)), f"{value:g}") for value in (10**values if self.log else values)]


def drawn(figure: go.Figure, width: int, height: int) -> str:
    """The markers, lines, bands and notes of a figure with one x axis. Its text is already escaped."""
    layout, traces = figure.layout.to_plotly_json(), [trace.to_plotly_json() for trace in figure.data]
    across = _Scale.of(layout["xaxis"], (trace["x"] for trace in traces), _LEFT, width - _RIGHT)
    floor = height - _BOTTOM
    parts = [_text(x, floor + 15, label) for x, label in across.ticks()]
    parts.append(_text(np.mean(across.pixels), height - 4, across.title))
    for name in dict.fromkeys(trace.get("yaxis", "y") for trace in traces):
        own = [trace for trace in traces if trace.get("yaxis", "y") == name]
        up = _Scale.of(layout[name.replace("y", "yaxis")], (trace["y"] for trace in own), floor, _TOP)
        for y, label in up.ticks():
            parts += [_path(_line(across.pixels, (y, y)), style.GRID), _text(_LEFT - 5, y + 4, label, "end")]
        parts.append(_path(f"M{_LEFT} {up.pixels[1]:.0f}V{up.pixels[0]:.0f}H{width - _RIGHT}", style.FAINT))
        parts.append(f'<g transform="rotate(-90)">{_text(-np.mean(up.pixels), 11, up.title)}</g>')
        parts += [_trace(trace, across, up) for trace in own]
        parts += [_annotation(note, across, up) for note in layout.get("annotations", ())]
    named = [trace for trace in traces if trace.get("name") and trace.get("showlegend", True)]
    key = (f'<tspan fill="{trace["marker"]["color"]}">●</tspan> {trace["name"]}' for trace in named)
    parts.append(_text(_LEFT, 12, "\u2003".join(key), "start"))
    return f'<svg viewBox="0 0 {width} {height}" role="img" font-size="{style.SMALL}">{"".join(parts)}</svg>'


def _trace(trace: dict[str, Any], across: _Scale, up: _Scale) -> str:
    x, y = across(trace["x"]), np.asarray(trace["y"])
    if trace["mode"] == "lines":
        line, fill = trace["line"], trace.get("fillcolor", "none")
        dashes = ' stroke-dasharray="2 4"' * (line["dash"] == "dot")
        return _path(_line(x, up.clipped(y)), line["color"], line["width"], fill, dashes)
    bars = ""
    if error := trace.get("error_y"):
        ends = zip(x, up.clipped(y - error["array"]), up.clipped(y + error["array"]), strict=True)
        bars = _path("".join(f"M{at:.0f} {low:.0f}V{high:.0f}" for at, low, high in ends), error["color"])
    marker = trace["marker"]
    looks = f' stroke-linecap="round" opacity="{marker.get("opacity", 1)}"'
    return bars + _path(_dots(x, up(y)), marker["color"], marker["size"], more=looks)


def _annotation(note: dict[str, Any], across: _Scale, up: _Scale) -> str:
    if note.get("showarrow"):
        return _path(
            _line(across([note["ax"], note["x"]]), up([note["ay"], note["y"]])), note["arrowcolor"], 2
        )
    x, anchor = across(note["x"]), {"left": "start", "right": "end"}[note["xanchor"]]
    return _text(
        x + (6 if anchor == "start" else 0), up(note["y"]), note["text"], anchor, note["font"]["color"]
    )


def _dots(x: Array, y: Array) -> str:
    return "".join(f"M{a:.0f} {b:.0f}h0" for a, b in zip(x, y, strict=True) if np.isfinite(a + b))


def _line(x: Iterable[float], y: Iterable[float]) -> str:
    return "M" + " ".join(f"{a:.1f} {b:.1f}" for a, b in zip(x, y, strict=True) if np.isfinite(a + b))


def _path(outline: str, colour: str, width: float = 1, fill: str = "none", more: str = "") -> str:
    return f'<path d="{outline}" stroke="{colour}" stroke-width="{width}" fill="{fill}"{more}/>'


def _text(x: Any, y: Any, text: str, anchor: str = "middle", colour: str = style.MUTED) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{text}</text>'
