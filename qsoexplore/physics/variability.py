"""The paper's preparation of a curve, and its tests of whether the source varies."""

from dataclasses import dataclass

import numpy as np

from qsoexplore.errors import UserError
from qsoexplore.lightcurve import Array, LightCurve

BIN_DAYS = 3.0
MIN_EPOCHS, MIN_REST_DAYS = 40, 200.0  # of a well-sampled curve
MIN_P_VAR = 0.95


def bin_of(curve: LightCurve, days: float) -> np.ndarray:
    """Each epoch's bin, counted from 0. The edges fall half a day from the first epoch, between nights."""
    return np.unique((curve.time - curve.time[:1] + 0.5) // days, return_inverse=True)[1]


def binned(curve: LightCurve, days: float = BIN_DAYS) -> LightCurve:
    """Weighted means in bins of `days`."""
    member = bin_of(curve, days)
    weight = curve.err**-2
    total = np.bincount(member, weight)
    time, mag = (np.bincount(member, weight * column) / total for column in (curve.time, curve.mag))
    return LightCurve(time, mag, total**-0.5, name=curve.name, band=curve.band)


def rest_frame(curve: LightCurve, redshift: float) -> LightCurve:
    """The curve with its times divided by 1 + z."""
    if not -0.01 < redshift < 20:
        raise UserError(f"The redshift is {redshift:g}; give one from 0 to 20.")
    return LightCurve(curve.time / (1 + redshift), curve.mag, curve.err, name=curve.name, band=curve.band)


def prepared(curve: LightCurve, redshift: float = 0.0) -> LightCurve:
    """The curve as the paper measures it: binned by three observed days, then put in the rest frame."""
    return rest_frame(binned(curve), redshift)


def is_well_sampled(rest: LightCurve) -> bool:
    return len(rest) >= MIN_EPOCHS and rest.baseline >= MIN_REST_DAYS


def log_sigma_drw(rest: LightCurve) -> Array:
    """The 16%, 50% and 84% points of log σ_DRW = log(σ·√(2/τ)), in mag/√day."""
    from qsoexplore.inference import fit

    posterior = fit(rest, "drw")
    log_sigma, log_tau = posterior.draws(4000).T
    return np.quantile(log_sigma + (np.log10(2) - log_tau) / 2, [0.16, 0.5, 0.84])


@dataclass(frozen=True)
class Variability:
    """`excess_variance` is the variance beyond the errors, over the square of the mean magnitude."""

    p_var: float
    excess_variance: float
    excess_variance_err: float

    @classmethod
    def of(cls, curve: LightCurve) -> "Variability":
        from scipy.special import chdtr

        if len(curve) < 2:
            raise UserError("Testing for variability takes two epochs more than three days apart.")
        mean = curve.mag.mean()
        squares = (curve.mag - mean) ** 2
        excess = (squares - curve.err**2) / (mean**2 or np.nan)
        p_var = chdtr(len(curve) - 1, np.sum(squares / curve.err**2))
        return cls(float(p_var), float(excess.mean()), float(excess.std() / np.sqrt(len(curve))))

    @property
    def variable(self) -> bool:
        return self.p_var >= MIN_P_VAR and self.excess_variance > self.excess_variance_err
