"""Figures of Yang et al.'s analyses, from the results of `analysis.yang.YangStudy`."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from qsoexplore.figures import style
from qsoexplore.figures.selection.common import (
    FEATURE_KINDS,
    RATE_COLOURS,
    RATE_NAMES,
    feature_label,
    percent_axis,
)
from qsoexplore.selection.trials import ENSEMBLES


def ensemble_rates(table: pd.DataFrame) -> go.Figure:
    """Table 2: each ensemble on each feature set."""
    return _rates(table.replace({"ensemble": ENSEMBLES}), ["features", "ensemble"])


def added_features(table: pd.DataFrame) -> go.Figure:
    """Figure 7."""
    table = table.assign(added=table["added"].map(feature_label))
    return _rates(table, ["added"], "Feature added", joined=True)


def single_bands(table: pd.DataFrame) -> go.Figure:
    """Figure 8."""
    return _rates(table.assign(band=table["band"].map(style.escape)), ["band"], "Band")


def shortened_rates(table: pd.DataFrame) -> go.Figure:
    """Table 3 or 4."""
    if table["features"].nunique() == 1:
        return _rates(table, ["data"], joined=True)
    return _rates(table.sort_values("features", ascending=False, kind="stable"), ["features", "data"])


def roc_curve(curve: pd.DataFrame) -> go.Figure:
    """Figure 2, from `Trials.roc`. The first view is the corner where the curve turns."""
    threshold = curve["distance"].idxmin()
    best = curve.loc[threshold]
    hover = {
        "customdata": curve.index.to_numpy(),
        "hovertemplate": "threshold %{customdata}: %{y}, %{x}<extra></extra>",
    }
    cross: dict[str, Any] = {
        "marker": {"color": style.INK, "symbol": "x", "size": 10},
        "name": f"Best threshold, {threshold:.2f}",
    }
    reach = min(1, max(0.05, 6 * best["distance"]))
    return style.figure(
        [
            style.line(
                curve["stars_selected"].to_numpy(),
                curve["qso_recall"].to_numpy(),
                style.BLUE,
                name="Random forest",
                **hover,
            ),
            style.points([best["stars_selected"]], [best["qso_recall"]], **cross),
        ],
        xaxis=percent_axis("Stars selected", range=[-0.02 * reach, reach]),
        yaxis=percent_axis("Quasar recall", range=[1 - reach, 1 + 0.03 * reach]),
    )


def importance_bars(importances: pd.DataFrame) -> go.Figure:
    """Figure 6."""
    kinds = importances.index.map(lambda name: next((k for k in FEATURE_KINDS if name.startswith(k)), ""))
    looks = zip(
        [*FEATURE_KINDS, ""],
        ("DRW τ", "DRW σ", "Amplitude", "Colour"),
        (style.VIOLET, style.GREEN, style.SKY, style.PINK),
        strict=True,
    )
    traces = [
        {"type": "bar", "x": list(map(feature_label, rows.index)), "y": rows["mean"].to_numpy(), "name": name}
        | {"marker": {"color": colour}, "error_y": _error_bars(rows["std"], style.MUTED)}
        for kind, name, colour in looks
        if len(rows := importances[kinds == kind])
    ]
    order = list(map(feature_label, importances.index))
    axes = {"xaxis": style.axis(categoryarray=order, dtick=1), "yaxis": percent_axis("Gini importance")}
    return style.figure(traces, **axes, barmode="overlay")


def tree_diagram(nodes: pd.DataFrame) -> go.Figure:
    """Figure 1, from `RandomForest.describe_tree`. A branch is as thick as its share of the objects."""
    across: dict[int, float] = {}
    ends = sorted(nodes.index[nodes["feature"].isna()], key=bin)  # binary numbers sort from left to right
    for number in sorted(nodes.index, reverse=True):
        across[number] = (
            ends.index(number) if number in ends else (across[2 * number] + across[2 * number + 1]) / 2
        )
    traces, labels = [], []
    for number, node in zip(nodes.index, nodes.itertuples(), strict=True):
        depth, quasar = int(number).bit_length(), node.quasar_share > 0.5
        colour = style.CLASS_COLOURS["QSO" if quasar else "STAR"]
        if number > 1:
            branch = [across[number // 2], across[number]], [depth - 1, depth]
            traces.append(
                style.line(
                    *branch, style.translucent(colour, 0.55), width=1 + 16 * node.share, hoverinfo="skip"
                )
            )
        if number in ends:
            share, kind = (node.quasar_share, "quasars") if quasar else (1 - node.quasar_share, "stars")
            text = f"<b>{share:.0%}</b><br>{kind}"
        else:
            limit = 10**node.threshold if node.feature.startswith("log_") else node.threshold
            unit = "days" if node.feature.startswith("log_tau") else "mag"
            text = f"{feature_label(node.feature)} ≤ {limit:.3g} {unit}"
        box = {
            "bgcolor": style.PAPER,
            "bordercolor": colour if number in ends else style.FAINT,
            "borderpad": 3,
        }
        hover = f"{node.share:.1%} of the objects; {node.quasar_share:.1%} are quasars"
        labels.append(
            {
                "x": across[number],
                "y": depth,
                "text": text,
                "hovertext": hover,
                "font": {"color": style.INK},
                **box,
            }
        )
    return style.figure(
        traces,
        annotations=labels,
        xaxis={"visible": False, "range": [-0.6, len(ends) - 0.4]},
        yaxis={"visible": False, "range": [depth + 0.45, 0.7]},
        margin={"l": 4, "r": 4, "t": 4, "b": 4},
        showlegend=False,
    )


def completeness_curves(table: pd.DataFrame, band: str) -> go.Figure:
    """Figures 4 and 5, from `completeness_by_magnitude`."""
    looks = {
        "completeness": ("Completeness", style.INK, 2.5, "solid"),
        "raw_completeness": ("Uncorrected", style.GREY, 2, "dash"),
        **{
            rate: (RATE_NAMES[rate], RATE_COLOURS[rate], 1.2, "solid")
            for rate in ("qso_recall", "star_recall")
        },
    }
    traces = [
        style.line(
            table.index.to_numpy(), table[column].to_numpy(), colour, width=width, dash=dash, name=name
        )
        for column, (name, colour, width, dash) in looks.items()
    ]
    limit = style.axis(f"Limiting {style.escape(band)} magnitude (mag)", hoverformat=".2f")
    whole = table.iloc[-1]
    count = f"Of {whole['unlabelled']:,.0f} unlabelled objects, {whole['selected']:,.0f} are selected"
    if pd.notna(whole["corrected"]):
        count += f"<br>and about {whole['corrected']:,.0f} really are quasars"
    note = {"text": count, "align": "right", "x": 1, "y": 0.02, "xref": "paper", "yref": "paper"}
    return style.figure(
        traces, xaxis=limit, yaxis=percent_axis("Share"), annotations=[note], hovermode="x unified"
    )


def _rates(table: pd.DataFrame, keys: list[str], title: str = "", joined: bool = False) -> go.Figure:
    """Mean recalls and purity, with their errors, for each value of one key or of two nested keys."""
    rates = ("qso_recall", "star_recall", "qso_precision")
    table, traces = table[table["rate"].isin(rates)], []
    # Left to itself, plotly would stretch the axis of grouped points down to zero.
    low, high = (table["mean"] - table["error"]).min(), (table["mean"] + table["error"]).max()
    margin = 0.05 * (high - low) + 0.001
    for rate in rates:
        rows, colour = table[table["rate"] == rate], RATE_COLOURS[rate]
        x = [rows[key].tolist() for key in keys]
        if len(keys) > 1:
            x = [[name.capitalize() for name in x[0]], [name.replace(" ", "<br>") for name in x[1]]]
        look = {
            "mode": "lines+markers" if joined else "markers",
            "marker": {"color": colour, "size": 6.5},
            "line": {"width": 1.2},
        }
        values = {
            "x": x if len(keys) > 1 else x[0],
            "y": rows["mean"].to_numpy(),
            "error_y": _error_bars(rows["error"], colour),
        }
        traces.append({"name": RATE_NAMES[rate], "offsetgroup": rate, **values, **look})
    kind = (
        {"type": "multicategory", "dividercolor": style.FAINT, "tickangle": 0}
        if len(keys) > 1
        else {"type": "category", "dtick": 1}
    )
    return style.figure(
        traces,
        xaxis=style.axis(title, showgrid=False, **kind),
        yaxis=percent_axis("Rate", range=[low - margin, high + margin]),
        scattermode="overlay" if joined else "group",
        scattergap=0.55,
    )


def _error_bars(errors: pd.Series, colour: str) -> dict[str, Any]:
    return {"array": errors.to_numpy(), "color": colour, "thickness": 1, "width": 0}
