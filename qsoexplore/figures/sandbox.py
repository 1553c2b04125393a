"""The sandbox's truth, with any fits drawn over it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from qsoexplore.analysis.sandbox import BASELINES, PRIORS, Experiment
from qsoexplore.figures import style
from qsoexplore.inference import Posterior
from qsoexplore.inference.diagnostics import noise_level
from qsoexplore.models.mixed_ou import MixedOU

FIT_COLOURS = (style.PINK, style.GREEN, style.MODEL)  # DRW, finite mixture, infinite OU
_OMEGA = np.geomspace(1e-5, 1e2, 85)
_LAGS = np.geomspace(1e-2, 1e5, 85)
_MOST_COMPONENTS = 32
_DRAWS = 64


def simulated_curve(experiment: Experiment) -> go.Figure:
    curve, time, true = experiment.simulated
    centre = true.mean()
    reach = max(0.6, 1.1 * np.abs(np.r_[true, curve.mag] - centre).max())
    return style.figure(
        [
            style.line(time, true, style.FAINT, width=1, name="True curve"),
            style.points(curve.time, curve.mag, curve.err, name="Epochs"),
        ],
        xaxis=style.axis("Time (days)", range=[0, time[-1]], tickformat=",~f"),
        yaxis=style.axis("Magnitude", range=[centre + reach, centre - reach]),
        hovermode=False,
    )


def spectrum(experiment: Experiment, posteriors: Sequence[Posterior] = ()) -> go.Figure:
    """The true PSD over its OU components. The axes hold still, so that a change is seen as movement."""
    model, theta = experiment.model, experiment.theta
    # A continuum cannot be drawn; evenly spaced processes stand for it.
    rates, drives = (model if experiment.processes else MixedOU(_MOST_COMPONENTS)).components(theta)
    omega = np.r_[_OMEGA[::2], np.nan]
    parts = drives[:, None] / (2 * np.pi) / (rates[:, None] ** 2 + omega**2)
    noise = np.full(2, noise_level(experiment.simulated[0]))
    traces = [
        style.line(
            np.tile(omega, len(rates)), parts.ravel(), style.SKY, width=1, name="Processes", opacity=0.7
        ),
        style.line(_OMEGA[[0, -1]], noise, style.MUTED, width=1, dash="2px,3px", name="Noise"),
        style.line(_OMEGA, model.psd(_OMEGA, theta), style.INK, width=2.5, name="Truth"),
        *_fits(posteriors, "psd", _OMEGA),
    ]
    return style.figure(
        traces,
        xaxis=style.axis("ω (rad/day)", type="log", range=[-5, 2], dtick=1),
        yaxis=style.axis("P (mag² day)", type="log", range=[-7, 3], dtick=2),
        hovermode=False,
    )


def covariance(experiment: Experiment, posteriors: Sequence[Posterior] = ()) -> go.Figure:
    true = experiment.model.covariance(_LAGS, experiment.theta)
    fits = _fits(posteriors, "covariance", _LAGS)
    top = max(0.06, 1.1 * true[0], *(min(1.1 * trace["y"][0], 4 * true[0]) for trace in fits))
    return style.figure(
        [style.line(_LAGS, true, style.INK, width=2.5, name="Truth"), *fits],
        xaxis=style.axis("Lag (days)", type="log", dtick=2),
        yaxis=style.axis("Covariance (mag²)", range=[0, top]),
        showlegend=False,
        hovermode=False,
    )


def bias(table: pd.DataFrame, truth: float) -> go.Figure:
    """The result of `baseline_bias`: a dot for each fit, and a line through each prior's medians."""
    ends = np.array([min(BASELINES) / 1.5, max(BASELINES) * 1.5])
    traces = [style.line(ends, np.full(2, truth), style.INK, width=2, name="Truth", showlegend=False)]
    for (prior, title), colour, shift in zip(
        PRIORS.items(), (style.PINK, style.SKY), (0.94, 1.06), strict=True
    ):
        own = table[table["prior"] == prior]
        medians = own.groupby("baseline")["tau"].median()
        dots = own["baseline"].to_numpy() * shift, own["tau"].to_numpy()
        traces.append(style.points(*dots, colour=colour, opacity=0.55, showlegend=False))
        traces.append(style.line(medians.index.to_numpy() * shift, medians.to_numpy(), colour, name=title))
    return style.figure(
        traces,
        xaxis=style.axis("Baseline / true time scale", type="log", tickvals=list(BASELINES), tickformat="~g"),
        yaxis=style.axis("Fitted τ (days)", type="log", dtick=1, exponentformat="none"),
        annotations=[{"text": "Truth", "x": 1, "xref": "paper", "y": np.log10(truth), "yshift": 14}],
        hovermode=False,
    )


def _fits(posteriors: Sequence[Posterior], quantity: str, points: np.ndarray) -> list[style.Trace]:
    traces = []
    for posterior, colour in zip(posteriors, FIT_COLOURS, strict=False):
        median = np.median(getattr(posterior.model, quantity)(points, posterior.draws(_DRAWS)), axis=0)
        traces.append(style.line(points, median, colour, name=posterior.model.title, showlegend=False))
    return traces
