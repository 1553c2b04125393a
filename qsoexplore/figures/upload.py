"""Where a user's curve lies among simulated objects that were observed like it."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from qsoexplore.figures import style


def lookalike_distances(margins: pd.Series, labels: pd.Series, margin: float) -> go.Figure:
    """Each class's distances from the plane, positive for a quasar, with the curve's own `margin` marked."""
    edges = np.histogram_bin_edges(np.r_[margins, margin, 0], 30)
    data = [
        {
            "type": "bar",
            "x": (edges[1:] + edges[:-1]) / 2,
            "y": np.histogram(margins[labels == label], edges)[0],
            "name": f"{style.CLASS_NAMES[label]}s",
            "marker": {"color": style.CLASS_COLOURS[label], "opacity": 0.7},
        }
        for label in ("STAR", "QSO")
    ]
    top = 1.1 * max(trace["y"].max() for trace in data)  # type: ignore[attr-defined]
    data += [
        style.line([0, 0], [0, top], style.FAINT, width=1, dash="dash", showlegend=False, hoverinfo="skip"),
        style.line([margin] * 2, [0, top], style.INK, name="Your curve", hoverinfo="x+name"),
    ]
    return style.figure(
        data,
        barmode="overlay",
        bargap=0.08,
        xaxis=style.axis("Distance from the plane (quasars to the right)"),
        yaxis=style.axis("Simulated objects", range=[0, top]),
    )
