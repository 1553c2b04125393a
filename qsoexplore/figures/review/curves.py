"""A reviewed object's light curves: in time, as a periodogram, and folded."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from qsoexplore.analysis.review.case import Case
from qsoexplore.analysis.review.evidence import Evidence
from qsoexplore.analysis.review.suspects import threshold
from qsoexplore.figures import style
from qsoexplore.lightcurve import Array, LightCurve

MOST_POINTS = 2000
_FIT_POINTS = 240


def all_bands(case: Case) -> go.Figure:
    """Every band, shifted to the fitted one, over its residuals. `customdata` is the epoch's index."""
    evidence = case.evidence
    curve, band = evidence.curve, style.escape(evidence.curve.band)
    times = np.union1d(
        np.linspace(curve.time[0], curve.time[-1], _FIT_POINTS), curve.time[thinned(curve, 200)]
    )
    fitted = evidence.posterior.predict(times)
    traces = [
        style.band(
            times,
            fitted["low"].to_numpy(),
            fitted["high"].to_numpy(),
            showlegend=False,
            fillcolor=style.translucent(style.MODEL, 0.13),
        )
    ]
    for other in case.other_bands:
        shown, shift = thinned(other, MOST_POINTS // 4), np.median(curve.mag) - np.median(other.mag)
        marker = {"color": style.BAND_COLOURS.get(other.band, style.GREY), "size": 4, "opacity": 0.7}
        more: dict[str, Any] = {"marker": marker, "name": style.escape(other.band), "hoverinfo": "skip"}
        traces.append(style.points(other.time[shown], other.mag[shown] + shift, **more))

    suspects = np.array(evidence.suspects.epochs, int)
    plain = np.setdiff1d(thinned(curve), np.r_[suspects, evidence.masked])
    limit = threshold(len(curve))
    reach = 1.2 * max(limit, np.abs(np.delete(evidence.residuals, evidence.masked)).max())
    for name, epochs, marker in (
        (band, plain, {"color": style.INK, "size": 5}),
        ("suspect", suspects, {"color": style.WRONG, "size": 10, "symbol": "diamond"}),
        ("masked", evidence.masked, {"color": style.MUTED, "size": 9, "symbol": "x"}),
    ):
        action = "unmask" if name == "masked" else "mask"
        residuals = evidence.residuals[epochs]
        more = {
            "marker": marker,
            "name": name,
            "customdata": epochs.astype(np.int32),
            "text": np.char.mod("%+.1fσ", residuals),
            "hovertemplate": f"MJD %{{x:.3f}}, %{{text}}<br>Click to {action}<extra></extra>",
            "showlegend": bool(len(epochs)),
        }
        traces.append(style.points(curve.time[epochs], curve.mag[epochs], curve.err[epochs], **more))
        below = {**more, "yaxis": "y2", "showlegend": False}
        traces.append(
            style.points(curve.time[epochs], np.clip(residuals, -0.9 * reach, 0.9 * reach), **below)
        )

    ends = curve.time[[0, -1]] + 0.015 * curve.baseline * np.array([-1, 1])
    for level in (-limit, limit):
        guide = {"yaxis": "y2", "showlegend": False, "hoverinfo": "skip"}
        traces.insert(0, style.line(ends, np.full(2, level), style.FAINT, width=1, dash="dot", **guide))
    tick = int(0.8 * reach)
    thinning = f" (showing {len(plain):,} of {len(curve):,} epochs)" if len(curve) > MOST_POINTS else ""
    return style.figure(
        traces,
        xaxis=style.axis(f"MJD (days){thinning}", range=ends.tolist(), anchor="y2", tickformat="d"),
        yaxis=style.axis(f"{band} (mag)", domain=[0.3, 1], range=_faint_to_bright(curve.mag)),
        yaxis2=style.axis("Off (σ)", domain=[0, 0.25], range=[reach, -reach], tickvals=[-tick, tick]),
    )


def periodogram(evidence: Evidence) -> go.Figure:
    periods, power = evidence.spectrum
    top = max(1.15 * power.max(), 0.1)
    best = np.full(2, evidence.period.days)
    return style.figure(
        [
            style.line(best, np.array([0, top]), style.MODEL, width=1.5, dash="dot", hoverinfo="skip"),
            style.line(periods, power, style.MUTED, width=1, hovertemplate="%{x:.4g} d<extra></extra>"),
        ],
        xaxis=style.axis("Period (days)", type="log", tickvals=[0.01, 1, 100, 10_000], tickformat="~g"),
        yaxis=style.axis("Power", range=[0, top]),
        showlegend=False,
    )


def folded(evidence: Evidence) -> go.Figure:
    curve, days = evidence.posterior.curve, evidence.period.days
    curve = curve.select(thinned(curve))
    phase = (curve.time - curve.time[curve.mag.argmin()]) / days % 1
    colour = style.INK if evidence.periodic else style.GREY
    twice = np.r_[phase, phase + 1], np.tile(curve.mag, 2)
    return style.figure(
        [style.points(*twice, colour=colour, hoverinfo="skip")],
        xaxis=style.axis(f"Phase at {days:.5g} d", range=[0, 2], dtick=1),
        yaxis=style.axis(f"{style.escape(curve.band)} (mag)", range=_faint_to_bright(curve.mag)),
        showlegend=False,
    )


def thinned(curve: LightCurve, most: int = MOST_POINTS) -> np.ndarray:
    """Indices of at most about `most` evenly spread epochs, with the brightest and the faintest."""
    spread = np.arange(0, len(curve), -(-len(curve) // most))
    return np.union1d(spread, [curve.mag.argmin(), curve.mag.argmax()])


def _faint_to_bright(mag: Array) -> list[float]:
    padding = 0.12 * np.ptp(mag) + 0.01
    return [mag.max() + padding, mag.min() - padding]
