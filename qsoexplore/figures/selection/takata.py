"""Figures of Takata et al.'s analyses, from the results of `analysis.takata.TakataStudy`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from qsoexplore.figures import style
from qsoexplore.figures.selection.common import RATE_COLOURS, RATE_NAMES, object_points, percent_axis, rule
from qsoexplore.selection.classifiers.takata import set_title
from qsoexplore.selection.trials import Trials
from qsoexplore.selection.variability_types import TYPES

SIGNIFICANT = 0.05


def _axis(parameter: str) -> dict[str, Any]:
    return style.axis(style.label(parameter, unit=True))


def rate_boxes(methods: Mapping[str, Trials]) -> go.Figure:
    """Figures 10 and 13: the spread of each feature set's rates over the trials."""
    names = np.concatenate([np.repeat(set_title(name), len(trials)) for name, trials in methods.items()])
    rates = pd.concat(trials.rates for trials in methods.values())
    traces, axes = [], {}
    for place, (rate, title) in enumerate(RATE_NAMES.items()):
        number = place + 1 if place else ""
        look = {
            "marker": {"color": RATE_COLOURS[rate], "size": 2.5},
            "line": {"width": 1.2},
            "hoverinfo": "x",
        }
        values = {"x": rates[rate].to_numpy(), "y": names, "xaxis": f"x{number}"}
        traces.append({"type": "box", "orientation": "h", "name": title, **values, **look})
        axes[f"xaxis{number}"] = percent_axis(
            title, domain=[place / 4 + 0.012, place / 4 + 0.238], tickangle=0, **_two_ticks(rates[rate])
        )
    return style.figure(traces, **axes, yaxis=style.axis(autorange="reversed", dtick=1), showlegend=False)


def _two_ticks(rates: pd.Series) -> dict[str, list]:
    """As many as a narrow panel holds in large type."""
    span = rates.max() - rates.min()
    places = [round(rates.min() + share * span, 2 if span > 0.04 else 3) for share in (0.2, 0.8)]
    return {"tickvals": places, "ticktext": [f"{100 * place:.3g}%" for place in places]}


def significance_matrix(tests: pd.DataFrame) -> go.Figure:
    """`compare_methods`: a row's lead over a column in percentage points, coloured where significant."""
    names = list(dict.fromkeys(name for pair in tests.index for name in pair))
    mirrored = tests.assign(difference=-tests["difference"]).swaplevel()
    grids = pd.concat([tests, mirrored]).unstack()
    lead, corrected, nemenyi = (
        grids[column].reindex(index=names, columns=names).to_numpy(float)
        for column in ("difference", "p_corrected", "p_nemenyi")
    )
    titles = [set_title(name) for name in names]
    heatmap = {
        "type": "heatmap",
        "x": titles,
        "y": titles,
        "z": np.sign(lead) * (corrected < SIGNIFICANT),
        "zmin": -1.6,
        "zmax": 1.6,
        "colorscale": [[0, style.PINK], [0.5, style.PAGE], [1, style.GREEN]],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "text": [["" if np.isnan(x) else f"{100 * x:+.1f}".replace("-", "−") for x in row] for row in lead],
        "texttemplate": "%{text}" if len(names) <= 10 else "",
        "textfont": {"color": style.INK},  # plotly then fits the size to the cells
        "customdata": np.dstack([corrected, nemenyi]).tolist(),
        "hoverongaps": False,
        "hovertemplate": "%{y} less %{x}: %{text} points<br>corrected t-test p = %{customdata[0]:.2g}"
        "<br>Nemenyi p = %{customdata[1]:.2g}<extra></extra>",
    }
    plain = {"showgrid": False, "showline": False, "ticks": "", "dtick": 1}
    across = plain | {
        "tickvals": titles,
        "ticktext": [title.replace("Butler & Bloom", "B&B") for title in titles],
    }
    return style.figure([heatmap], xaxis=across, yaxis=plain | {"autorange": "reversed"})


def success_map(fits: pd.DataFrame, objects: pd.DataFrame) -> go.Figure:
    """Figure 11, seen along α: each object of `Trials.objects` coloured by its success rate."""
    table = (
        objects.join(fits[["log_omega_c", "log_p_c"]]).dropna().sort_values("success_rate", ascending=False)
    )
    traces = []
    for quasar, label, symbol in ((True, "QSO", "circle"), (False, "STAR", "diamond")):
        rows = table[table["quasar"] == quasar]
        rate = rows["success_rate"].to_numpy()
        marker = {
            "color": rate,
            "coloraxis": "coloraxis",
            "symbol": symbol,
            "size": 7 - 3 * rate,
            "line": {"width": 0},
            "opacity": 0.8,
        }
        name, more = style.CLASS_NAMES[label], {"hovertemplate": "%{text}: %{marker.color:.0%}"}
        traces.append(
            object_points(rows["log_omega_c"], rows["log_p_c"], name, marker, showlegend=False, **more)
        )
        key = {"color": style.MUTED, "symbol": symbol, "size": 7}
        traces.append(style.points([np.nan], [np.nan], marker=key, name=name))
    bar = style.colour_bar("Success rate", tickformat=".0%")
    return style.figure(
        traces,
        xaxis=_axis("log_omega_c"),
        yaxis=_axis("log_p_c"),
        coloraxis={"cmin": 0, "cmax": 1, "colorscale": [[0, style.WRONG], [1, style.FAINT]], "colorbar": bar},
    )


def lag_histogram(stacked: pd.Series) -> go.Figure:
    """Figure 1a: the lags between all pairs of epochs, over all objects."""
    bars = {
        "type": "bar",
        "x": stacked.index.to_numpy(),
        "y": stacked.to_numpy(),
        "marker": {"color": style.SKY},
    }
    return style.figure(
        [bars], xaxis=style.axis("log lag (days)"), yaxis=percent_axis("Share of pairs"), bargap=0
    )


def bhattacharyya_histogram(coefficients: pd.Series) -> go.Figure:
    """Figure 1b: how like the stacked cadence each object's is."""
    counts, edges = np.histogram(coefficients.clip(upper=1), 50, (min(0.9, coefficients.min()), 1))
    bars = {"type": "bar", "x": (edges[1:] + edges[:-1]) / 2, "y": counts, "marker": {"color": style.SKY}}
    axes = {"xaxis": style.axis("Bhattacharyya coefficient"), "yaxis": style.axis("Objects")}
    return style.figure([bars], **axes, bargap=0, shapes=[rule(x=0.95)])


def type_plane(quasars: pd.DataFrame) -> go.Figure:
    """Figure 5b: quasars in the ω_L–ω_H plane, by type of variability."""
    span = [-5, quasars["log_omega_low"].max() + 0.2]
    traces = [style.line(span, span, style.MUTED, width=1, dash="dot", showlegend=False, hoverinfo="skip")]
    for kind, colour in zip(
        TYPES, (style.BLUE, style.SKY, style.GREEN, style.VIOLET, style.PINK), strict=True
    ):
        if len(rows := quasars[quasars["type"] == kind]):
            name = f"{kind} {len(rows) / len(quasars):.0%}"
            traces.append(
                object_points(rows["log_omega_low"], rows["log_omega_high"], name, {"color": colour})
            )
    return style.figure(traces, xaxis=_axis("log_omega_low"), yaxis=_axis("log_omega_high"))


def criteria_against_drw(gains: pd.DataFrame) -> go.Figure:
    """Figure 17: each quasar's ΔAIC and ΔBIC. The first view leaves out the lowest 2%; zoom out for them."""
    traces = [
        object_points(gains["log_rate_ratio"], gains[column], name, {"color": colour})
        for column, name, colour in (("delta_aic", "ΔAIC", style.VIOLET), ("delta_bic", "ΔBIC", style.GREEN))
    ]
    shown = [min(gains["delta_aic"].quantile(0.02), 0) - 2, gains["delta_bic"].quantile(0.998) + 2]
    return style.figure(
        traces,
        xaxis=style.axis("log(ω<sub>L</sub>/ω<sub>H</sub>)"),
        yaxis=style.axis("Infinite OU less DRW", range=shown),
        shapes=[rule(y=0)],
    )


def bic_by_size(gaps: pd.DataFrame) -> go.Figure:
    """Figure 4: mixed OU's BIC less infinite OU's, as the median and central 68% and 95% of the quasars."""
    sizes = gaps.columns.to_numpy(float)
    lowest, low, median, high, highest = gaps.quantile([0.025, 0.16, 0.5, 0.84, 0.975]).to_numpy()
    traces = [
        style.band(sizes, lowest, highest, name="95%", fillcolor=style.translucent(style.MODEL, 0.1)),
        style.band(sizes, low, high, name="68%"),
        style.line(sizes, median, style.MODEL, name=f"Median of {len(gaps):,}", mode="lines+markers"),
    ]
    return style.figure(
        traces,
        xaxis=style.axis("OU processes, M", type="log", tickvals=sizes),
        yaxis=style.axis("BIC less infinite OU's"),
        shapes=[rule(y=0)],
    )
