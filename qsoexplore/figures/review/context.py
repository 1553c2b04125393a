"""A reviewed object among the survey's: against the plane, by colour, and in a projection to lasso from."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from qsoexplore.analysis.population import Selection
from qsoexplore.analysis.review.case import Case, position
from qsoexplore.figures import style

COLOURS = {"ug": "u − g (mag)", "gr": "g − r (mag)", "ri": "r − i (mag)", "iz": "i − z (mag)"}
_BACKDROP = 350  # objects of each class
_DRAWS = 300
_WEBGL_ABOVE = 3000


def backdrop(table: pd.DataFrame, labels: pd.Series) -> pd.DataFrame:
    """A fixed sample of each class's rows of `table`, with their `label`, to draw behind one object."""
    shuffled = table.assign(label=labels).dropna(subset="label").sample(frac=1, random_state=0)
    return shuffled.groupby("label", observed=True).head(_BACKDROP)


def against_plane(case: Case, fits: pd.DataFrame) -> go.Figure | None:
    """The posterior with the plane edge-on, over a `backdrop` of fits. An arrow shows what masking did."""
    if (plane := case.plane) is None:
        return None

    def place(table: pd.DataFrame) -> np.ndarray:
        return np.array([-plane.distance(table), table["log_zeta"]], np.float32)

    samples = case.evidence.posterior.samples
    cloud = place(samples.iloc[np.linspace(0, len(samples) - 1, _DRAWS).astype(int)])
    before, now = place(pd.DataFrame(map(position, (case.evidence.original, case.evidence.posterior)))).T
    reach = 1.1 * max(
        np.quantile(np.abs(np.r_[place(fits)[0], cloud[0]]), 0.98), *np.abs([before[0], now[0]])
    )
    heights = np.r_[np.quantile(np.r_[fits["log_zeta"], cloud[1]], [0.01, 0.99]), before[1], now[1]]
    low, top = heights.min() - 0.3, heights.max() + 0.2 * np.ptp(heights) + 0.3
    marker = {"color": style.MODEL, "size": 4, "opacity": 0.45}
    traces = [
        *_classes(fits, *place(fits)),
        style.line(np.zeros(2), np.array([low, top]), style.INK, width=1.5),
        style.points(*cloud, marker=marker),
        _this_object(*now),
    ]
    notes = [
        {"text": f"{1 - case.share:.0%} star", "x": -reach, "xanchor": "left", "font": _bold(style.ORANGE)},
        {"text": f"{case.share:.0%} quasar", "x": reach, "xanchor": "right", "font": _bold(style.BLUE)},
    ]
    annotations = [{**note, "y": top - 0.07 * (top - low)} for note in notes]
    if case.evidence.posterior is not case.evidence.original:
        arrow = {"showarrow": True, "arrowcolor": style.WRONG, "arrowwidth": 2, "arrowhead": 2, "standoff": 6}
        ends = {"x": now[0], "y": now[1], "ax": before[0], "ay": before[1], "axref": "x", "ayref": "y"}
        annotations.append({"text": "", **arrow, **ends})
    return style.figure(
        traces,
        xaxis=style.axis("Distance from the plane", range=[-reach, reach]),
        yaxis=style.axis(axis_title("log_zeta"), range=[low, top]),
        annotations=annotations,
        showlegend=False,
        hovermode=False,
    )


def colour_colour(case: Case, objects: pd.DataFrame) -> go.Figure | None:
    """The object's first two known colours over a `backdrop` of the catalogue; None if it has fewer."""
    own = pd.to_numeric(case.properties.reindex(list(COLOURS)), "coerce").dropna()
    if len(own) < 2:
        return None
    values = objects[own.index[:2]].apply(pd.to_numeric, errors="coerce").to_numpy(float).T
    axes = {}
    for axis, name, column in zip(("xaxis", "yaxis"), own.index, values, strict=False):
        usual = np.nanquantile(np.r_[column, own[name]], [0.01, 0.99])
        axes[axis] = style.axis(
            COLOURS[name], range=[min(usual[0], own[name]) - 0.2, max(usual[1], own[name]) + 0.2]
        )
    traces = [*_classes(objects, *values), _this_object(*own.iloc[:2])]
    return style.figure(traces, **axes, showlegend=False, hovermode=False)


def projection(selection: Selection, x: pd.Series, y: pd.Series) -> go.Figure:
    """Every fitted object, to lasso. `x` and `y` are in the population's order; `customdata` has IDs."""
    labels = selection.population.labels.astype(object).fillna("unlabelled").to_numpy()
    groups = [
        (style.CLASS_NAMES[label], colour, (labels == label) & ~selection.wrong)
        for label, colour in style.CLASS_COLOURS.items()
    ]
    ids = x.index.to_numpy(str)
    traces = [
        style.points(
            *(values.to_numpy(np.float32)[members] for values in (x, y)),
            type="scattergl" if len(x) > _WEBGL_ABOVE else "scatter",
            name=name,
            marker={"color": colour, "size": 6 if colour == style.WRONG else 4, "opacity": 0.7},
            customdata=ids[members],
            text=style.escape_all(ids[members]),
            hovertemplate="%{text}<extra></extra>",
        )
        for name, colour, members in (*groups, ("Misclassified", style.WRONG, selection.wrong))
        if members.any()
    ]
    xaxis, yaxis = (style.axis(axis_title(str(values.name))) for values in (x, y))
    return style.figure(traces, xaxis=xaxis, yaxis=yaxis, dragmode="lasso")


def axis_title(column: str) -> str:
    return {**COLOURS, "margin": "Margin"}.get(column) or style.label(column, unit=True)


def _classes(table: pd.DataFrame, x: np.ndarray, y: np.ndarray) -> list[style.Trace]:
    return [
        style.points(x[members], y[members], marker={"color": colour, "size": 3, "opacity": 0.4})
        for label, colour in style.CLASS_COLOURS.items()
        if (members := table["label"].isin([label]).to_numpy()).any()
    ]


def _this_object(x: float, y: float) -> style.Trace:
    marker = {"color": style.INK, "size": 11, "line": {"color": style.PAPER, "width": 2}}
    return style.points(np.array([x]), np.array([y]), marker=marker)


def _bold(colour: str) -> dict:
    return {"color": colour, "size": style.BODY, "weight": 600}
