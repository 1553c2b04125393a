"""Figures of one classifier's out-of-fold scores, from `analysis.evaluation`."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from qsoexplore.figures import style
from qsoexplore.figures.selection.common import RATE_COLOURS, RATE_NAMES, percent_axis, rule
from qsoexplore.selection.labels import QSO, STAR
from qsoexplore.selection.rates import Rates


def score_histogram(scores: pd.DataFrame, ratio: float) -> go.Figure:
    """The ln odds of each class at `ratio` quasars per star, on a log scale so that the mistakes show."""
    odds = scores["log_odds"].dropna() + np.log(ratio)
    kind = (
        scores["label"].where(scores["label"].isin(list(style.CLASS_NAMES)), "unlabelled").reindex(odds.index)
    )
    edges = np.histogram_bin_edges(odds, 50)
    traces = []
    for label in (QSO, STAR, "unlabelled"):
        if (kind == label).any():
            colour, counts = style.CLASS_COLOURS[label], np.histogram(odds[kind == label], edges)[0]
            outline = np.repeat(edges, 2), np.pad(np.repeat(counts, 2), 1).clip(0.5)
            fill = {"fill": "tozeroy", "fillcolor": style.translucent(colour, 0.18), "hoverinfo": "skip"}
            traces.append(style.line(*outline, colour, width=1.4, name=style.CLASS_NAMES[label], **fill))
    counts_axis = style.axis("Objects", type="log", dtick=1, minallowed=-0.2, exponentformat="none")
    return style.figure(
        traces, xaxis=style.axis("ln odds of a quasar"), yaxis=counts_axis, shapes=[rule(x=0)]
    )


def tradeoff(rates: dict[float, Rates], ratio: float, cut: float) -> go.Figure:
    """Recall and purity at `ratio` against the least probability kept, with `cut` marked."""
    curves = {
        "qso_recall": [each.qso_recall for each in rates.values()],
        "qso_precision": [each.purity(ratio) for each in rates.values()],
    }
    return style.figure(
        [
            style.line(list(rates), values, RATE_COLOURS[rate], name=RATE_NAMES[rate])
            for rate, values in curves.items()
        ],
        xaxis=style.axis("Least probability kept", range=[0, 1], hoverformat=".2f"),
        yaxis=percent_axis("Out-of-fold rate"),
        shapes=[rule(x=cut)],
        hovermode="x unified",
    )


def driver_bars(
    drivers: pd.Series, values: pd.Series, meanings: Mapping[str, str], shown: int = 8
) -> go.Figure:
    """The features that pushed a verdict most, in words; hovering gives their values."""
    pushes = drivers.iloc[:shown]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": pushes.to_numpy(),
        "y": [style.escape(meanings.get(name, name)) for name in pushes.index],
        "hovertext": [f"Value {values[name]:.3g}" for name in pushes.index],
        "marker": {"color": [style.CLASS_COLOURS[QSO if push > 0 else STAR] for push in pushes]},
        "hovertemplate": "%{hovertext}, push %{x:+.2f}<extra></extra>",
    }
    return style.figure(
        [bars],
        xaxis=style.axis("Push (ln odds)"),
        yaxis=style.axis(autorange="reversed", dtick=1),
        shapes=[rule(x=0)],
    )
