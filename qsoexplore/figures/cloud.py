"""A population in (α, log ω_c, log P_c), and its distances from a plane."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from qsoexplore.analysis.population import Population, Selection
from qsoexplore.figures import style
from qsoexplore.figures.style import CLASS_COLOURS, CLASS_NAMES, Trace, axis
from qsoexplore.lightcurve import Array
from qsoexplore.selection.groups import assign_groups, density
from qsoexplore.selection.hyperplane import INF3CR, Hyperplane

MOST_POINTS = 20_000  # beyond this, a browser redraws too slowly to follow a slider
SURFACE_SHARE = 0.68
_VIEW = {
    "camera": {"eye": {"x": 1.98, "y": 0.83, "z": 0.4}, "center": {"x": 0, "y": -0.04, "z": -0.12}},
    "aspectmode": "manual",
    "aspectratio": {"x": 0.85, "y": 1.05, "z": 1.15},
}  # nearly along Stripe 82's best plane, which then hides little
_BINS = 70

Key = dict[str, str]  # a legend: name to colour


class Cloud:
    """Makes figures of one population, keeping what does not change between them.

    The first trace holds the points, whose objects are `ids`: all of them, or a fixed random sample.
    """

    def __init__(self, population: Population) -> None:
        self.population = population
        count = len(population.fits)
        self._drawn = np.sort(np.random.default_rng(0).permutation(count)[:MOST_POINTS])
        self.ids = population.fits.index[self._drawn]
        self._names = style.escape_all(self.ids)
        everyone = population.fits[list(INF3CR)].to_numpy(np.float32).T
        self._xyz = everyone[:, self._drawn].copy()
        self._box = np.array([everyone.min(axis=1) - 0.15, everyone.max(axis=1) + 0.15], float)
        self.groups = assign_groups(population.fits)
        self._surfaces = [
            _surface(population.fits[members], CLASS_COLOURS[label])
            for label, members in (("QSO", population.quasar), ("STAR", population.star))
        ]

    def figure(
        self,
        colouring: str | pd.Series = "label",
        selection: Selection | None = None,
        plane: Hyperplane | None = None,
        current: pd.Series | None = None,
        origin: pd.Series | None = None,
        surfaces: bool = True,
    ) -> go.Figure:
        """The cloud, coloured by "label", "prediction", "group" or a named number by object.

        `current` is marked, with an arrow from `origin`. Only a three-parameter plane can be drawn.
        """
        marker, key = self._colours(colouring, selection)
        size = float(np.clip(140 / np.sqrt(len(self.ids)), 1.8, 4))
        hover = "<br>".join(
            f"{style.label(name)} %{{{xyz}:.2f}}" for name, xyz in zip(INF3CR, "xyz", strict=True)
        )
        data = [
            _markers(self._xyz, {**marker, "size": size}, text=self._names, showlegend=False)
            | {"hovertemplate": f"<b>%{{text}}</b><br>{hover}<extra></extra>", "hoverinfo": "all"},
            *(
                _markers([[None]] * 3, {"color": colour, "size": 8}, name=name)
                for name, colour in key.items()
            ),
        ]
        box, notes = (
            self._box,
            self._group_names if isinstance(colouring, str) and colouring == "group" else [],
        )
        if current is not None:
            place = current[list(INF3CR)].to_numpy(float)
            box = np.array([np.minimum(box[0], place - 0.15), np.maximum(box[1], place + 0.15)])
            ring = {"color": style.INK, "size": 10, "symbol": "circle-open"}
            data.append(_markers(place[:, None], ring, name="Selected", showlegend=False))
            notes = [*notes, _flag(place, style.escape(current.name))]
            if origin is not None:
                data += _arrow(origin[list(INF3CR)].to_numpy(float), place, box[1] - box[0])
        if surfaces:
            data += filter(None, self._surfaces)
        if plane and plane.parameters == INF3CR and len(corners := plane.section(*box)):
            data += _polygon(corners)
        scene = {
            f"{xyz}axis": axis(style.label(name, unit=True), range=limits.tolist(), nticks=ticks)
            for xyz, name, limits, ticks in zip("xyz", INF3CR, box.T, (4, 7, 7), strict=True)
        }
        return style.figure(
            data,
            scene={**scene, **_VIEW, "annotations": notes},
            legend={"yanchor": "top", "itemclick": False, "itemdoubleclick": False},
            margin=dict.fromkeys("lrtb", 0),
        )

    def _colours(self, colouring: str | pd.Series, selection: Selection | None) -> tuple[dict[str, Any], Key]:
        if not isinstance(colouring, str):
            bar = style.colour_bar(style.escape(colouring.name), len=0.6)
            values = colouring.reindex(self.ids).to_numpy(np.float32, na_value=np.nan)
            return {"color": values, "colorscale": "Viridis", "colorbar": bar}, {}
        if colouring == "group":
            key = dict(zip(self.groups.cat.categories, style.SERIES, strict=False)) | {"No group": style.GREY}
            codes = self.groups.cat.codes.to_numpy() % len(key)
        elif colouring == "prediction" and selection:
            verdicts = [selection.intruders, selection.missed, selection.selected, selection.rejected]
            codes = np.select(verdicts, [3, 2, 0, 1], 4)
            key = {
                "Taken for quasar": style.BLUE,
                "Taken for star": style.ORANGE,
                "Missed quasar": style.WRONG,
            }
            key |= {"Star let in": style.INK, "No verdict": style.GREY}
        else:
            codes, key = self._label_codes, {CLASS_NAMES[name]: c for name, c in CLASS_COLOURS.items()}
        scale = [[place / max(len(key) - 1, 1), colour] for place, colour in enumerate(key.values())]
        marker = {"color": codes[self._drawn].astype(np.uint8), "cmin": 0, "cmax": max(len(key) - 1, 1)}
        counts = np.bincount(codes, minlength=len(key))
        present = {name: colour for (name, colour), count in zip(key.items(), counts, strict=True) if count}
        return marker | {"colorscale": scale if len(scale) > 1 else [*scale, [1, scale[0][1]]]}, present

    @cached_property
    def _label_codes(self) -> np.ndarray:
        return pd.Index(list(CLASS_COLOURS)).get_indexer(self.population.labels) % len(CLASS_COLOURS)

    @cached_property
    def _group_names(self) -> list[dict[str, Any]]:
        centres = self.population.fits[list(INF3CR)].groupby(self.groups, observed=True).median()
        plate = {"showarrow": False, "bgcolor": style.PAPER, "font": {"color": style.INK, "size": style.BODY}}
        return [{"x": x, "y": y, "z": z, "text": name, **plate} for name, x, y, z in centres.itertuples()]


def margins(selection: Selection, current: float | None = None) -> go.Figure:
    """Each class's distances from the plane, or of a classifier's odds; `current` is marked."""
    population, margin = selection.population, selection.margin.to_numpy()
    judged = np.isfinite(margin)
    known = margin[judged]
    low, high = np.quantile(known[:: 1 + len(known) // 10_000], [0.002, 0.998]) if len(known) else (-1, 1)
    low, high = min(low, current or 0, -1e-3), max(high, current or 0, 1e-3)
    width = (high - low) / _BINS
    edges = width * np.arange(np.floor(low / width) - 1, np.ceil(high / width) + 2)  # zero is an edge
    bins = ((known - edges[0]) / width).clip(0, len(edges) - 2).astype(int)  # the end bins take the tails
    others = ~(population.quasar | population.star)
    data, key = [], []
    for name, members, colour, place in [
        ("Other", others, style.GREY, 0.5),
        ("Stars", population.star, style.ORANGE, 0),
        ("Quasars", population.quasar, style.BLUE, 1),
    ]:
        counts = np.bincount(bins, members[judged], len(edges) - 1)
        if counts.any():
            outline = {"line": {"color": colour, "width": 1.3, "shape": "hv"}, "mode": "lines", "name": name}
            fill = {"fill": "tozeroy", "fillcolor": style.translucent(colour, 0.2), "hoverinfo": "skip"}
            data.append({"x": edges, "y": np.r_[counts, 0].clip(0.1), **outline, **fill})
            key.append(_heading(name, colour, place))
    rule = {"type": "line", "y0": 0, "y1": 1, "yref": "paper"}
    shapes = [{**rule, "x0": 0, "x1": 0, "line": {"color": style.INK, "width": 1.5}}]
    if current is not None:
        dotted = {"color": style.MODEL, "width": 2, "dash": "2px,2px"}
        shapes.append({**rule, "x0": current, "x1": current, "line": dotted})
    tallest = max((trace["y"].max() for trace in data), default=1)
    return style.figure(
        data,
        xaxis=axis(selection.unit.replace("distance", "Distance")),
        yaxis=axis(
            "Objects", type="log", range=[-0.2, np.log10(tallest) + 0.2], dtick=1, exponentformat="none"
        ),
        shapes=shapes,
        annotations=key,
        showlegend=False,
        margin={"t": 22},
    )


def _heading(text: str, colour: str, place: float) -> dict[str, Any]:
    """A word above the plot, in place of a legend that would take most of a small card."""
    where = {"x": place, "y": 1, "xref": "paper", "yref": "paper", "yanchor": "bottom"}
    return {"text": text, "font": {"color": colour, "size": style.SMALL, "weight": 600}, **where}


def _markers(xyz: Any, marker: dict[str, Any], **more: Any) -> Trace:
    coordinates = dict(zip("xyz", xyz, strict=True))
    return {
        "type": "scatter3d",
        "mode": "markers",
        "marker": marker,
        "hoverinfo": "skip",
        **coordinates,
        **more,
    }


def _flag(place: Array, text: str) -> dict[str, Any]:
    """A name on a pointer, which stays visible even inside the cloud."""
    pointer = {
        "showarrow": True,
        "ax": 46,
        "ay": -46,
        "arrowhead": 6,
        "arrowwidth": 1.5,
        "arrowcolor": style.INK,
    }
    plate = {"bgcolor": style.INK, "borderpad": 3, "font": {"color": style.PAPER, "size": style.BODY}}
    return {**dict(zip("xyz", place, strict=True)), "text": text, **pointer, **plate}


def _surface(fits: pd.DataFrame, colour: str) -> Trace | None:
    if (field := density(fits, cells=20)) is None:
        return None
    level = field.level(SURFACE_SHARE)
    return {
        "type": "isosurface",
        **dict(zip(("x", "y", "z", "value"), np.array(field.points(), np.float32), strict=True)),
        "isomin": level,
        "isomax": 2 * field.values.max(),
        "surface": {"count": 2},
        "caps": {xyz: {"show": False} for xyz in "xyz"},
        "colorscale": [[0, colour], [1, colour]],
        "opacity": 0.13,
        "showscale": False,
        "hoverinfo": "skip",
    }


def _polygon(corners: Array) -> list[Trace]:
    """The plane and its outline, which is all that shows when it is seen edge-on."""
    fan = np.arange(1, len(corners) - 1)
    sheet = {
        "type": "mesh3d",
        "name": "Plane",
        **dict(zip("xyz", corners.T, strict=True)),
        **{"i": fan * 0, "j": fan, "k": fan + 1},
        "color": style.MODEL,
        "opacity": 0.22,
        "lighting": {"ambient": 1, "diffuse": 0, "specular": 0},
        "hoverinfo": "skip",
    }
    outline = {"mode": "lines", "line": {"color": style.MODEL, "width": 3}, "showlegend": False}
    return [_markers(np.r_[corners, corners[:1]].T, {}, **outline), sheet]


def _arrow(start: Array, end: Array, spans: Array) -> list[Trace]:
    """A shaft with barbs, shaped in the cube's own proportions so that they look right on screen.

    There is a second head halfway, since the tip is often buried in the cloud.
    """
    direction = (end - start) / spans
    length = np.linalg.norm(direction)
    if length < 1e-6:
        return []
    across = np.linalg.svd(direction[None])[2][1:]
    barbs = min(0.06, 0.3 * length) * (np.r_[across, -across] * 0.45 - direction / length) * spans
    heads = (point for tip in ((start + end) / 2, end) for barb in barbs for point in (tip, tip + barb, tip))
    path = np.array([start, *heads])
    shaft = {"mode": "lines", "line": {"color": style.MODEL, "width": 7}, "name": "Refit"}
    return [_markers(path.T, {}, **shaft)]
