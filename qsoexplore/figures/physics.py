"""Structure functions, their biases, and the population's relations."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from qsoexplore.analysis.physics import StructureFunctions
from qsoexplore.figures import style, variables
from qsoexplore.figures.panels import side_by_side
from qsoexplore.physics.regression import Regression

_AGAINST = {
    "baseline": "Rest-frame baseline (days)",
    "amplitude": "Simulated σ (mag)",
    "redshift": "Redshift",
}
_MOST_SVG_POINTS = 3000


def structure_function(found: StructureFunctions) -> go.Figure:
    """The power law over the binned structure function, beside the OU models'."""
    low, median, high = found.power_law.structure_function(found.lags)
    traces = [style.line(found.lags, median, style.MODEL, name="Power law")]
    if found.estimator == "process":  # the pairwise fit's limits would mislead
        traces.insert(0, style.band(found.lags, low, high, showlegend=False))
    for (name, values), colour in zip(
        found.models.items(), (style.GREEN, style.PINK, style.SKY), strict=False
    ):
        traces.append(style.line(found.lags, values, colour, width=1.5, dash="dash", name=name))
    bins = found.bins
    marker = {"color": style.INK, "size": 4 + 6 * np.sqrt(bins["pairs"] / bins["pairs"].max()).to_numpy()}
    hover = "%{x:.0f} d: %{y:.3f} mag, %{customdata} pairs<extra></extra>"
    traces.append(
        style.points(
            bins["lag"],
            bins["sf"],
            marker=marker,
            name="Binned",
            customdata=bins["pairs"],
            hovertemplate=hover,
        )
    )
    frame = "Observed" if found.redshift is None else "Rest-frame"
    return style.figure(
        traces,
        xaxis=style.axis(f"{frame} lag (days)", type="log", dtick=1, tickformat=",~g"),
        yaxis=style.axis(
            "Rms change (mag)",
            type="log",
            tickvals=[0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3],
            tickformat="~g",
        ),
    )


def bias(table: pd.DataFrame, against: str) -> go.Figure:
    """The result of `physics.bias.experiment`: recovered A and γ, with what was put in."""
    panels = []
    for name, title in (("amplitude", "A (mag)"), ("gamma", "γ")):
        traces = []
        for (process, rows), colour in zip(table.groupby("process"), (style.PINK, style.GREEN), strict=False):
            x = rows["value"].to_numpy()
            truth = (
                rows["true_amplitude"] if name == "amplitude" else np.full(len(x), 0.5 * (process == "DRW"))
            )
            traces += [
                style.band(x, rows[f"{name}_low"], rows[f"{name}_high"], colour),
                style.line(x, rows[name], colour, name=f"Simulated {process}", mode="lines+markers"),
                style.line(x, truth, colour, width=1.2, dash="dash", name="Put in"),
            ]
        panels.append((traces, style.axis(_AGAINST[against]), style.axis(title, rangemode="tozero")))
    traces, layout = side_by_side(panels)
    return style.figure(traces, **layout)


def partial_residuals(fit: Regression, selected: str | None = None) -> go.Figure:
    """The response against each predictor, with the others' effects taken out. Points carry their IDs."""
    ids, panels = fit.data.index.astype(str), []
    many = len(ids) > _MOST_SVG_POINTS
    cloud = {
        "type": "scattergl" if many else "scatter",
        "marker": {"color": style.BLUE, "opacity": 0.25 if many else 0.5, "size": 4 if many else 5},
        "customdata": ids.to_numpy(str),
        "text": style.escape_all(ids),
        "hovertemplate": "%{text}<extra></extra>",
    }
    ring = {"symbol": "circle-open", "size": 13, "color": style.INK, "line": {"width": 2}}
    for n, name in enumerate(fit.predictors):
        x, y = fit.data[name].to_numpy(), fit.partial_residuals(name).to_numpy()
        grid = np.linspace(x.min(), x.max(), 30)
        low, median, high = fit.partial_line(name, grid)
        above = {"type": cloud["type"], "hoverinfo": "skip"}
        traces = [
            style.points(x, y, **cloud),
            style.band(grid, low, high, **above),
            style.line(grid, median, style.MODEL, **above),
            style.points(x[ids == selected], y[ids == selected], marker=ring, **above),
        ]
        y_axis = style.axis("", matches="y") if n else style.axis(variables.title(fit.response))
        panels.append((traces, style.axis(variables.title(name)), y_axis))
    traces, layout = side_by_side(panels)
    return style.figure(traces, **layout)


def spearman_matrix(rho: pd.DataFrame, p_values: pd.DataFrame) -> go.Figure:
    names = [variables.title(name, unit=False) for name in rho.columns]
    lower = rho.where(np.tri(len(rho), k=-1, dtype=bool)).iloc[1:, :-1]
    cells = {
        "type": "heatmap",
        "x": names[:-1],
        "y": names[1:],
        "z": lower.to_numpy(),
        "text": lower.map(lambda value: f"{value:z.2f}".replace("-", "−"), "ignore").fillna("").to_numpy(),
        "customdata": p_values.iloc[1:, :-1].to_numpy(),
        "texttemplate": "%{text}",
        "hovertemplate": "%{y} and %{x}<br>ρ = %{z:.3f}, p = %{customdata:.2g}<extra></extra>",
        "hoverongaps": False,
        "colorscale": style.DIVERGING,
        "zmin": -1,
        "zmax": 1,
        "xgap": 2,
        "ygap": 2,
        "showscale": False,
    }
    bare = {"showgrid": False, "showline": False, "ticks": "", "dtick": 1}
    return style.figure([cells], xaxis=bare, yaxis={**bare, "autorange": "reversed"})


def amplitude_grid(means: pd.DataFrame, counts: pd.DataFrame) -> go.Figure:
    cells = {
        "type": "heatmap",
        "x": means.columns.to_numpy(),
        "y": means.index.to_numpy(),
        "z": means.to_numpy(),
        "text": counts.astype(str).where(means.notna(), "").to_numpy(),
        "texttemplate": "%{text}",
        "textfont": {"size": style.SMALL - 1},
        "hovertemplate": "Mean A %{z:.3f} mag, %{text} objects<extra></extra>",
        "hoverongaps": False,
        "colorscale": [[0, style.GRID], [1, style.VIOLET]],
        "xgap": 1,
        "ygap": 1,
        "colorbar": style.colour_bar("Mean A (mag)"),
    }
    return style.figure(
        [cells],
        xaxis=style.axis(variables.title("log_eddington_ratio"), showgrid=False),
        yaxis=style.axis("Redshift", showgrid=False),
    )


def distributions(samples: Mapping[str, pd.Series], variable: str) -> go.Figure:
    """The cumulative distributions of a variable in two samples, given by title."""
    traces = []
    for (title, values), colour in zip(samples.items(), (style.VIOLET, style.GREEN), strict=True):
        name, shares = f"{style.escape(title)} ({len(values):,})", np.arange(1, len(values) + 1) / len(values)
        traces.append(style.line(np.sort(values), shares, colour, name=name))
        traces[-1]["line"]["shape"] = "hv"
    return style.figure(
        traces,
        xaxis=style.axis(variables.title(variable)),
        yaxis=style.axis("Share of objects below", tickformat=".0%"),
    )
