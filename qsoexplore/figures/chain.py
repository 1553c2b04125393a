"""An MCMC run at one of its steps: the walkers' traces, the corner plot and the autocorrelation."""

from typing import TYPE_CHECKING, Any

import numpy as np
import plotly.graph_objects as go

from qsoexplore.figures import style
from qsoexplore.figures.style import MODEL, axis, line, translucent
from qsoexplore.lightcurve import Array
from qsoexplore.selection.groups import Density, density

if TYPE_CHECKING:
    from qsoexplore.inference import Posterior, Step

WALKERS_TRACED = 12
WALKERS_MARKED = 48
_MOST_STEPS_DRAWN = 300
_BARE = {"nticks": 5, "showgrid": False, "automargin": False}  # automatic margins would slow each frame


def traces(step: "Step") -> go.Figure:
    """Some walkers' paths, one of them picked out. Discarded steps are shaded."""
    names, chain = step.model.parameters, step.chain
    drawn = np.arange(0, len(chain), -(-len(chain) // _MOST_STEPS_DRAWN))
    gap = np.full((1, WALKERS_TRACED, len(names)), np.nan)
    paths = np.concatenate([chain[drawn, :WALKERS_TRACED], gap]).T.astype(np.float32)
    x = np.append(drawn + 1, np.nan).astype(np.float32)
    length = len(chain) if step.done else max(32, 2 ** (len(chain) - 1).bit_length())
    data, layout = [], {}
    for row, name in enumerate(names):
        on = {"yaxis": _id("y", row), "hoverinfo": "skip"}
        data += [
            line(
                np.tile(x, WALKERS_TRACED - 1), paths[row, 1:].ravel(), translucent(MODEL, 0.3), width=1, **on
            ),
            line(x, paths[row, 0], style.INK, width=1.2, **on),
        ]
        if not step.done:
            heads = chain[-1, :WALKERS_TRACED, row]
            data.append(style.points(np.full(len(heads), len(chain)), heads, colour=MODEL, **on))
        domain = _domain(len(names) - 1 - row, len(names), 0.045)
        layout[_id("yaxis", row)] = axis(style.label(name), domain=domain, **_BARE)
    discarded = {"type": "rect", "x0": 0, "x1": step.discard + 0.5, "y0": 0, "y1": 1, "yref": "paper"}
    discarded |= {"fillcolor": translucent(style.ORANGE, 0.13), "line": {"width": 0}, "layer": "below"}
    return style.figure(
        data,
        xaxis=axis("Step", anchor=_id("y", len(names) - 1), range=[0, length], **_BARE),
        shapes=[discarded],
        showlegend=False,
        **layout,
    )


def corner(step: "Step", final: "Posterior | None" = None) -> go.Figure:
    """The kept samples' 68% and 95% regions; in mid-run, also the walkers and their rejected proposals.

    The axes span the prior until sampling starts, and then `final`, so that they hold still.
    """
    posterior, names = step.posterior(), step.model.parameters
    samples, limits = posterior.samples, step.model.bounds(step.curve)
    if step.phase == "sampling":
        low, high = np.quantile((final or posterior).chain, [0.002, 0.998], axis=(0, 1))
        wide = np.c_[low - 0.1 * (high - low), high + 0.1 * (high - low)]
        limits = wide.clip(limits[:, :1], limits[:, 1:])
    walkers = step.walkers[:WALKERS_MARKED]
    accepted, proposals = step.accepted[:WALKERS_MARKED], step.proposals[:WALKERS_MARKED]
    marks = {
        "Rejected proposal": (
            proposals[~accepted],
            {"color": style.WRONG, "symbol": "x-thin-open", "size": 4},
        ),
        "Walker that stayed": (walkers[~accepted], {"color": style.GREY, "size": 4}),
        "Walker that moved": (walkers[accepted], {"color": style.INK, "size": 4}),
    }
    data: list[style.Trace] = []
    layout: dict[str, Any] = {}
    cells = [(row, column) for row in range(len(names)) for column in range(row + 1)]
    for cell, (row, column) in enumerate(cells):
        on = {"xaxis": _id("x", cell), "yaxis": _id("y", cell), "hoverinfo": "skip", "showlegend": False}
        if row == column:
            counts, edges = np.histogram(samples[names[row]], 24, tuple(limits[row]))
            outline = {"color": MODEL, "width": 1.2, "shape": "hv"}
            fill = {"line": outline, "fill": "tozeroy", "fillcolor": translucent(MODEL, 0.22)}
            data.append({**line(edges, np.r_[counts, counts[-1]], MODEL), **fill, **on})
        else:
            if step.phase == "sampling" and (regions := density(samples, (names[column], names[row]), 28)):
                data.append({**_contours(regions), **on})
            for name, (places, marker) in ({} if step.done else marks).items():
                points = style.points(places[:, column], places[:, row], marker=marker, name=name)
                data.append({**points, **on, "showlegend": cell == 1})
        layout[_id("xaxis", cell)] = _corner_axis(names[column], limits[column], row == len(names) - 1) | {
            "domain": _domain(column, len(names), 0.035),
            "anchor": on["yaxis"],
        }
        layout[_id("yaxis", cell)] = _corner_axis(names[row], limits[row], column == 0) | {
            "domain": _domain(len(names) - 1 - row, len(names), 0.035),
            "anchor": on["xaxis"],
        }
        if row == column:
            layout[_id("yaxis", cell)] |= {"visible": False, "range": None, "rangemode": "tozero"}
    legend = {"orientation": "v", "x": 1, "xanchor": "right", "yanchor": "top", "itemclick": False}
    return style.figure(data, legend=legend, dragmode=False, **layout)


def autocorrelation(posterior: "Posterior") -> go.Figure:
    """How long each parameter remembers where it was."""
    table = posterior.autocorrelation()
    table = table.iloc[: max(2, len(table) * 2 // 3)]
    data = [
        line(table.index.to_numpy(), column.to_numpy(), colour, width=1.5, name=style.label(str(name)))
        for (name, column), colour in zip(table.items(), style.SERIES, strict=False)
    ]
    return style.figure(
        data,
        xaxis=axis("Lag (steps)"),
        yaxis=axis("Correlation", range=[-0.25, 1.05], dtick=0.5, zeroline=True, zerolinecolor=style.FAINT),
        legend={"orientation": "v", "x": 1.02, "yanchor": "top"},
    )


def _contours(regions: Density) -> style.Trace:
    outer, inner = regions.level(0.95), regions.level(0.68)
    shades = [translucent(MODEL, opacity) for opacity in (0, 0.25, 0.55)]
    return {
        "type": "contour",
        "x": regions.axes[0],
        "y": regions.axes[1],
        "z": regions.values.T.astype(np.float32),
        "contours": {"start": outer, "end": inner * 1.001, "size": max(inner - outer, outer)},
        "colorscale": [[place / 2, shade] for place, shade in enumerate(shades)],
        "line": {"color": MODEL, "width": 0.7},
        "showscale": False,
    }


def _corner_axis(name: str, limits: Array, outer: bool) -> dict[str, Any]:
    shared = {"range": limits.tolist(), **_BARE, "nticks": 4, "tickangle": 0}
    if outer:
        return axis(style.label(name), **shared)
    return {**shared, "showticklabels": False, "ticks": ""}


def _domain(place: int, count: int, gap: float) -> list[float]:
    size = (1 + gap) / count
    return [place * size, min((place + 1) * size - gap, 1)]


def _id(prefix: str, index: int) -> str:
    return f"{prefix}{index + 1 if index else ''}"
