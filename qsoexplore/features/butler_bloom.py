"""Butler & Bloom's (2011) two statistics: how well a typical quasar's DRW fits, and how well it would
fit white noise of the same scatter."""

from collections.abc import Mapping
from typing import Any

import numba
import numpy as np

from qsoexplore.errors import UserError
from qsoexplore.features import FeatureGroup
from qsoexplore.lightcurve import Array, LightCurve

# log v and log τ at magnitude 19, each followed by its slope with magnitude. Other bands use r's.
_TYPICAL_QUASAR = {
    "u": (-3.90, 0.12, 2.73, -0.02),
    "g": (-4.10, 0.14, 2.92, -0.07),
    "r": (-4.34, 0.20, 3.12, -0.15),
    "i": (-4.23, 0.05, 2.83, 0.07),
    "z": (-4.44, 0.13, 3.06, -0.07),
}


def butler_bloom(curve: LightCurve, properties: Mapping[str, Any] | None = None) -> dict[str, float]:
    """log(χ²_qso/ν) and log(χ²_false/ν), at the curve's median magnitude."""
    if len(curve) < 3 or not np.ptp(curve.mag):
        raise UserError("Butler & Bloom's statistics need at least 3 epochs, not all of one magnitude.")
    a1, a2, a3, a4 = _TYPICAL_QUASAR.get(curve.band, _TYPICAL_QUASAR["r"])
    median = np.median(curve.mag)
    drive, tau = 10 ** (a1 + a2 * (median - 19)), 10 ** (a3 + a4 * (median - 19))
    decay = np.exp(-np.diff(curve.time, append=np.inf) / tau)
    chi2, trace = _chi2_and_trace(decay, curve.mag - median, curve.err**2, drive * tau / 2)
    freedom = len(curve) - 1
    return {
        "log_chi2_qso": float(np.log10(chi2 / freedom)),
        "log_chi2_false": float(np.log10(trace * curve.mag.var() / freedom)),
    }


@numba.njit(cache=True)
def _chi2_and_trace(decay: Array, mag: Array, noise: Array, variance: float) -> tuple[float, float]:
    """rᵀC⁻¹r about the best mean by a Kalman filter, and tr C⁻¹ by a pass back over its gains."""
    total, gain = np.empty(len(mag)), np.empty(len(mag))
    spread, state, unit_state = variance, 0.0, 0.0
    mag_mag = mag_unit = unit_unit = 0.0
    for i in range(len(mag)):
        total[i] = spread + noise[i]
        gain[i] = decay[i] * spread / total[i]
        surprise, unit_surprise = mag[i] - state, 1 - unit_state
        mag_mag += surprise**2 / total[i]
        mag_unit += surprise * unit_surprise / total[i]
        unit_unit += unit_surprise**2 / total[i]
        state = decay[i] * state + gain[i] * surprise
        unit_state = decay[i] * unit_state + gain[i] * unit_surprise
        spread = decay[i] * gain[i] * noise[i] + variance * (1 - decay[i] ** 2)
    trace = later = 0.0
    for i in range(len(mag) - 1, -1, -1):
        trace += 1 / total[i] + gain[i] ** 2 * later
        later = 1 / total[i] + (decay[i] - gain[i]) ** 2 * later
    return mag_mag - mag_unit**2 / unit_unit, trace


FEATURES = FeatureGroup("butler-bloom", 1, butler_bloom, columns=("log_chi2_qso", "log_chi2_false"))
