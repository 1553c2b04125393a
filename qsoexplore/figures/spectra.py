"""A spectrum, and the fit of each broad line with its components."""

import numpy as np
import plotly.graph_objects as go

from qsoexplore.figures import style
from qsoexplore.figures.panels import side_by_side
from qsoexplore.physics.spectra.lines import LINES
from qsoexplore.physics.spectra.profile import Profile
from qsoexplore.physics.spectra.results import SpectrumFit
from qsoexplore.physics.spectra.spectrum import smooth

WAVELENGTH, FLUX = "Rest wavelength (Å)", "F<sub>λ</sub> (10⁻¹⁷ erg/s/cm²/Å)"
_PARTS = {
    "broad": ("Broad line", style.BLUE),
    "narrow": ("Narrow lines", style.GREEN),
    "iron": ("Fe II", style.ORANGE),
    "other": ("Other lines", style.PINK),
}


def overview(fit: SpectrumFit) -> go.Figure:
    """The whole dereddened spectrum in the rest frame, with the host and the fitted regions."""
    traces, axes = _overview(fit)
    return style.figure(traces, **axes)


def line_fits(fit: SpectrumFit) -> go.Figure:
    """One panel for each fitted line, after the host is subtracted."""
    traces, axes = _line_panels(fit, first=1)
    return style.figure(traces, **axes)


def whole_fit(fit: SpectrumFit) -> go.Figure:
    """The overview above the line fits."""
    (top, top_axes), (bottom, bottom_axes) = _overview(fit), _line_panels(fit, first=2)
    for axes, domain in ((top_axes, [0.56, 1] if bottom else [0, 1]), (bottom_axes, [0, 0.46])):
        for name in filter(lambda name: name.startswith("yaxis"), axes):
            axes[name]["domain"] = domain
    return style.figure(top + bottom, **top_axes, **bottom_axes)


def _overview(fit: SpectrumFit) -> tuple[list[style.Trace], dict]:
    wavelength, flux = fit.rest.wavelength, smooth(fit.rest.flux, 4)
    traces = [style.line(wavelength, flux, style.MUTED, width=1, name="Spectrum (smoothed)")]
    host = fit.host.flux if fit.host else np.zeros_like(flux)
    if host.any():
        traces.append(style.line(wavelength, host, style.RED, width=1, name="Host"))
    for n, profile in enumerate(line.profile for line in fit.lines if line.profile):
        total = sum(profile.parts.values()) + np.interp(profile.wavelength, wavelength, host)
        traces.append(
            style.line(profile.wavelength, total, style.MODEL, width=1.5, name="Fit", showlegend=not n)
        )
    names = [
        {"x": line.centre, "y": 1, "yref": "y domain", "yanchor": "top", "text": line.title}
        for line in LINES
        if wavelength[0] < line.centre < wavelength[-1]
    ]
    return traces, {
        "xaxis": style.axis(WAVELENGTH, range=list(wavelength[[0, -1]])),
        "yaxis": style.axis(FLUX, range=[0, 1.25 * np.percentile(flux, 99.7)]),
        "annotations": names,
    }


def _line_panels(fit: SpectrumFit, first: int) -> tuple[list[style.Trace], dict]:
    fitted = [(line.line.title, line.profile) for line in fit.lines if line.profile]
    panels = []
    for n, (title, profile) in enumerate(fitted):
        continuum = profile.parts["continuum"]
        low, high = continuum.min(), (continuum + profile.parts["broad"]).max()
        room = 0.35 * (high - low) + 2 * np.std(np.diff(profile.flux[:30]))
        flux_axis = style.axis("" if n else FLUX, range=[low - room / 2, high + room])
        panels.append((_components(profile), style.axis(f"{title}: rest wavelength (Å)"), flux_axis))
    return side_by_side(panels, first)


def _components(profile: Profile) -> list[style.Trace]:
    x, continuum, left_out = profile.wavelength, profile.parts["continuum"], ~profile.used
    traces = [
        style.line(x, profile.flux, style.FAINT, width=1, name="Data"),
        style.line(x, continuum, style.MUTED, width=1, dash="dash", name="Power law"),
    ]
    for role, (name, colour) in _PARTS.items():
        if role in profile.parts:
            traces.append(style.line(x, continuum + profile.parts[role], colour, width=1.3, name=name))
    traces.append(style.line(x, sum(profile.parts.values()), style.MODEL, width=1.8, name="Total"))
    if left_out.any():
        traces.append(style.points(x[left_out], profile.flux[left_out], colour=style.WRONG, name="Left out"))
    return traces
