"""A posterior against its data: the light curve, the PSD and the covariance."""

from typing import TYPE_CHECKING, Any

import numpy as np
import plotly.graph_objects as go

from qsoexplore.figures import style
from qsoexplore.figures.style import MODEL, axis, band, line
from qsoexplore.lightcurve import Array, LightCurve

if TYPE_CHECKING:
    from qsoexplore.inference import Posterior

MOST_EPOCHS_DRAWN = 3000
MOST_MATRIX_ROWS = 120
_DRAWS = 128


def light_curve(
    curve: LightCurve, posterior: "Posterior | None" = None, masked: LightCurve | None = None
) -> go.Figure:
    """The epochs, with any posterior's mean and 68% band, and any masked epochs as crosses."""
    shown = _thinned(len(curve), MOST_EPOCHS_DRAWN)
    name = "Epochs" if len(shown) == len(curve) else f"{len(shown):,} of the {len(curve):,} epochs"
    hover = "MJD %{x:.2f}<br>%{y:.3f} mag<extra></extra>"
    data = [
        style.points(curve.time[shown], curve.mag[shown], curve.err[shown], name=name, hovertemplate=hover)
    ]
    if masked:
        marker = {"color": style.WRONG, "symbol": "x-thin-open", "size": 7}
        data.append(style.points(masked.time, masked.mag, name="Masked", marker=marker, hovertemplate=hover))
    reach = _usual_errors(curve)
    every = np.r_[curve.mag - reach, curve.mag + reach, masked.mag if masked else []]
    start, end = _padded(np.r_[curve.time, masked.time if masked else []], 0.02)
    if posterior:
        times = np.union1d(np.linspace(start, end, 400), curve.time[_thinned(len(curve), 300)])
        predicted = {name: column.to_numpy() for name, column in posterior.predict(times).items()}
        data[:0] = [
            band(times, predicted["low"], predicted["high"], name="68% band"),
            line(times, predicted["mean"], MODEL, width=1.5, name="Model", hoverinfo="skip"),
        ]
    return style.figure(
        data,
        xaxis=axis("Time (MJD)", range=[start, end], tickformat="~f"),
        yaxis=axis(
            f"{style.escape(curve.band)} (mag)" if curve.band else "Magnitude",
            range=_padded(every, 0.12)[::-1],
        ),
        showlegend=bool(masked) or len(shown) < len(curve),
        legend={"traceorder": "reversed"},
    )


def psd(posterior: "Posterior") -> go.Figure:
    """The PSD's median and 90% band, its asymptotes and rates, the noise, and the unconstrained range."""
    from qsoexplore.inference.diagnostics import frequency_range, noise_level

    curve, model = posterior.curve, posterior.model
    slowest, fastest = frequency_range(curve)
    low_rate, high_rate = np.median(model.rate_range(posterior.samples), axis=1)
    omega_c, p_c = 10 ** posterior.summary().loc[["log_omega_c", "log_p_c"], "median"].to_numpy()
    left, right = min(slowest / 100, 5e-6), max(fastest * 20, 150.0)
    omega, median, low, high = posterior.psd(np.geomspace(left, right, 100)).to_numpy().T
    noise = noise_level(curve)
    variance = np.log10(max(np.var(curve.mag), np.mean(_usual_errors(curve) ** 2)))
    y_range = [min(np.log10(noise) - 2.5, variance - 4), max(variance + 4, np.log10(max(high[0], noise)) + 1)]

    asymptote_x = np.array([left, omega_c * 8, np.nan, omega_c / 3, right])
    asymptote_y = p_c * np.r_[1, 1, (omega_c / asymptote_x[2:]) ** 2]
    marker = {"color": style.PAPER, "size": 8, "line": {"color": style.INK, "width": 2}}
    data = [
        band(omega, low, high, name="90% band"),
        line(omega, median, MODEL, name="Median", hovertemplate="ω %{x:.2g}<br>P %{y:.2g}<extra></extra>"),
        line(
            asymptote_x,
            asymptote_y,
            style.INK,
            width=1,
            dash="4px,3px",
            name="Asymptotes",
            hoverinfo="skip",
        ),
        line([left, right], [noise, noise], style.GREEN, width=1.5, dash="2px,2px", name="Noise"),
        style.points([omega_c], [p_c], marker=marker, name="(ω<sub>c</sub>, P<sub>c</sub>)"),
    ]
    rates = {"ω<sub>L</sub>": low_rate, "ω<sub>H</sub>": high_rate}
    if np.isclose(low_rate, high_rate):
        rates = {"1/τ": low_rate}
    blind = {"type": "rect", "fillcolor": style.translucent(style.GREY, 0.14), "line": {"width": 0}}
    rule = {"type": "line", "line": {"color": style.MUTED, "width": 1, "dash": "2px,2px"}}
    shapes = [_upright(blind, left, slowest), _upright(blind, fastest, right)]
    shapes += [_upright(rule, rate, rate) for rate in rates.values()]
    notes = [
        {"text": text, "x": np.log10(rate), "xanchor": side, "y": 0, "yref": "paper", "yanchor": "bottom"}
        for (text, rate), side in zip(rates.items(), ("right", "left"), strict=False)
    ]
    notes += [
        {"text": "noise", "x": np.log10(left), "y": np.log10(noise), "xanchor": "left", "yanchor": "bottom"},
        {"text": "(ω<sub>c</sub>, P<sub>c</sub>)", "x": np.log10(omega_c), "y": np.log10(p_c)}
        | {"xanchor": "left", "yanchor": "bottom", "xshift": 4},
    ]
    return style.figure(
        data,
        showlegend=False,
        xaxis=axis("ω (rad/day)", type="log", range=np.log10([left, right]).tolist(), dtick=1),
        yaxis=axis("P (mag² day)", type="log", range=y_range),
        shapes=shapes,
        annotations=notes,
    )


def covariance(posterior: "Posterior") -> go.Figure:
    """The data's binned covariance, beside the model's and what the model predicts for those same bins."""
    from qsoexplore.inference.diagnostics import binned_covariance

    model, draws = posterior.model, posterior.draws(_DRAWS)

    def typical(lags: Array) -> Array:
        return np.median(model.covariance(lags, draws[::4]), axis=0)

    binned = binned_covariance(posterior.curve, typical)
    lag, measured, error, expected = binned[["lag", "covariance", "error", "expected"]].to_numpy().T
    lags = np.geomspace(lag[0] / 1.5, lag[-1] * 1.5, 60)
    data = [
        line(lags, typical(lags), MODEL, width=1.5, dash="3px,3px", name="Model"),
        line(lag, expected, MODEL, name="Less mean"),
        style.points(lag, measured, error, name="Data"),
    ]
    return style.figure(
        data,
        xaxis=axis("Lag (days)", type="log", dtick=1),
        yaxis=axis("C (mag²)", zeroline=True, zerolinecolor=style.FAINT, nticks=5),
        showlegend=False,
    )


def covariance_matrix(posterior: "Posterior") -> go.Figure:
    """The covariance between every two epochs, errors included, at the best parameters."""
    curve = posterior.curve
    epochs = _thinned(len(curve), MOST_MATRIX_ROWS)
    time = curve.time[epochs]
    matrix = posterior.model.covariance(time[:, None] - time, posterior.best) + np.diag(
        curve.err[epochs] ** 2
    )
    if "log_white" in posterior.model.parameters:
        matrix += np.eye(len(time)) * 100 ** posterior.best[posterior.model.parameters.index("log_white")]
    heatmap = {
        "type": "heatmap",
        "x": epochs + 1,
        "y": epochs + 1,
        "z": matrix.astype(np.float32),
        "colorscale": style.SEQUENTIAL,
        "colorbar": {
            "thickness": 8,
            "outlinewidth": 0,
            "nticks": 4,
            "xpad": 4,
            "title": {"text": "mag²", "side": "right", "font": {"size": style.BODY, "color": style.MUTED}},
        }
        | {"tickfont": {"size": style.SMALL, "color": style.MUTED}},
        "hovertemplate": "Epochs %{x} and %{y}<br>%{z:.3g} mag²<extra></extra>",
    }
    plain = {"showgrid": False, "constrain": "domain"}
    return style.figure(
        [heatmap],
        xaxis=axis("Epoch", **plain),
        yaxis=axis("Epoch", autorange="reversed", scaleanchor="x", **plain),
    )


def _usual_errors(curve: LightCurve) -> Array:
    """The errors, capped so that one useless epoch does not set an axis's range."""
    return np.minimum(curve.err, 3 * np.median(curve.err))


def _upright(shape: dict[str, Any], start: float, end: float) -> dict[str, Any]:
    return {**shape, "x0": start, "x1": end, "y0": 0, "y1": 1, "yref": "paper", "layer": "below"}


def _thinned(count: int, most: int) -> np.ndarray:
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def _padded(values: Array, share: float) -> list[float]:
    margin = share * np.ptp(values) or 1.0
    return [values.min() - margin, values.max() + margin]
