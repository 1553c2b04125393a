"""Names and traces that the selection figures share."""

from typing import Any

import pandas as pd

from qsoexplore.figures import style
from qsoexplore.selection.classifiers.yang import COLOURS

RATE_NAMES = {
    "qso_recall": "Quasar recall",
    "star_recall": "Star recall",
    "qso_precision": "Purity",
    "accuracy": "Accuracy",
}
RATE_COLOURS = {
    "qso_recall": style.CLASS_COLOURS["QSO"],
    "star_recall": style.CLASS_COLOURS["STAR"],
    "qso_precision": style.GREEN,
    "accuracy": style.VIOLET,
}
FEATURE_KINDS = {"log_tau_": "τ", "log_sigma_": "σ", "trimmed_range_": "Amp"}

_WEBGL_POINTS = 3000


def percent_axis(title: str, **settings: Any) -> dict[str, Any]:
    return style.axis(title, **{"tickformat": ".3~%", "hoverformat": ".2%", **settings})


def feature_label(column: str) -> str:
    """A short name, in plotly's markup, for a column of Yang et al.'s features."""
    for prefix, symbol in FEATURE_KINDS.items():
        if column.startswith(prefix):
            return f"{symbol}<sub>{style.escape(column.removeprefix(prefix))}</sub>"
    return "−".join(column) if column in COLOURS.columns else style.escape(column)


def object_points(x: pd.Series, y: pd.Series, name: str, marker: dict[str, Any], **more: Any) -> style.Trace:
    """One point an object, with its ID as `customdata` and in the hover label."""
    return {
        "type": "scattergl" if len(x) > _WEBGL_POINTS else "scatter",
        "x": x.to_numpy(),
        "y": y.to_numpy(),
        "name": name,
        "mode": "markers",
        "marker": {"size": 4, "opacity": 0.6, **marker},
        "customdata": x.index.to_numpy(str),
        "text": style.escape_all(x.index),
        "hoverinfo": "text",
        **more,
    }


def rule(**place: float) -> dict[str, Any]:
    """A layout shape: a dotted line across the plot at `x=` or at `y=`."""
    ((along, value),) = place.items()
    across = "y" if along == "x" else "x"
    ends = {f"{along}0": value, f"{along}1": value, f"{across}0": 0, f"{across}1": 1, f"{across}ref": "paper"}
    return {"type": "line", "line": {"color": style.MUTED, "width": 1, "dash": "dot"}, **ends}
