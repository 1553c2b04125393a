"""Simulations with known answers, written without the code that they check."""

import numpy as np
import pandas as pd

from qsoexplore.lightcurve import LightCurve
from qsoexplore.physics.spectra.spectrum import Spectrum

C = 299_792.458
MEMBERS = {"h_alpha": [6564.61], "h_beta": [4862.68], "mg_ii": [2796.35, 2803.53], "c_iv": [1548.2, 1550.77]}
NARROW = {4862.68: 0.3, 4960.3: 1, 5008.24: 3, 6549.85: 0.3, 6564.61: 1.2, 6585.28: 0.9, 6718.29: 0.3}


def cadence(time, err):
    return LightCurve(time, np.zeros(len(time)), np.full(len(time), err))


def power_law_curve(cadence, amplitude, gamma, rng, redshift=0):
    """Fractional Brownian motion with a curve's times and errors, zero a day before the first epoch."""
    time, err = cadence.time, cadence.err
    years = (time - time[0] + 1) / 365.25 / (1 + redshift)
    power = years ** (2 * gamma)
    covariance = amplitude**2 / 2 * (power[:, None] + power - np.abs(years[:, None] - years) ** (2 * gamma))
    root = np.linalg.cholesky(covariance + np.diag(err**2))
    return LightCurve(time, 19 + root @ rng.normal(size=len(time)), err)


def regression_data(count, seed):
    """y = 1 + 2a − b with scatter 0.5, a skewed predictor, and errors near the predictors' own spread."""
    rng = np.random.default_rng(seed)
    a = rng.gamma(4, 0.5, count)
    b = 0.5 * a + rng.normal(0, 0.9, count)
    true = np.column_stack([a, b, 1 + 2 * a - b + rng.normal(0, 0.5, count)])
    errors = rng.uniform(0.3, 0.9, true.shape)
    return pd.DataFrame(rng.normal(true, errors), columns=["a", "b", "y"]), errors


def continuum(rest):
    """Rest-frame flux in 1e-17 erg/s/cm²/Å."""
    return 60 * (rest / 3000) ** -1.5


def true_fwhm(core):
    velocity = np.linspace(0, 20_000, 20_001)
    return 2 * velocity[np.argmax(_profile(velocity, core) < 0.5)]


def quasar_spectrum(redshift, *, core=3500, height=1.0, signal_to_noise=25, templates=None, host=0, seed=0):
    """Lines of a core and a wider base. `templates` adds Fe II, and `host` starlight's share at 5100 Å."""
    observed = 10 ** np.arange(np.log10(3600), np.log10(10_300), 1e-4)
    rest = observed / (1 + redshift)
    lines = sum(
        height / len(members) * _profile(C * np.log(rest / centre), core)
        for members in MEMBERS.values()
        for centre in members
    )
    lines = lines + sum(peak * _gaussian(C * np.log(rest / at), 400) for at, peak in NARROW.items())
    flux = continuum(rest) * (1 + lines)
    if templates:
        for iron, at in ((templates.iron_uv, 2800), (templates.iron_optical, 5100)):
            flux += 0.15 * continuum(at) * iron.broadened(rest, core) / iron.flux.max()
        star = templates.giant.broadened(np.r_[5100, rest], 400)
        flux += host / (1 - host) * continuum(5100) * star[1:] / np.interp(5100, rest, star[1:]).clip(1e-3)
    error = continuum(rest) / signal_to_noise
    flux = np.random.default_rng(seed).normal(flux, error)
    return Spectrum.of(observed, flux / (1 + redshift), error / (1 + redshift), "simulated")


def _gaussian(velocity, fwhm):
    return 2.0 ** (-4 * (velocity / fwhm) ** 2)


def _profile(velocity, core):
    return 0.7 * _gaussian(velocity, core) + 0.3 * _gaussian(velocity, 2.5 * core)
