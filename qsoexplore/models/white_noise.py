"""An extra white-noise term for any model."""

import numpy as np
from numpy.typing import ArrayLike

from qsoexplore import gp
from qsoexplore.errors import UserError
from qsoexplore.lightcurve import Array, LightCurve
from qsoexplore.models.base import LN10, Model, Seed, like

SUFFIX = "+white"
_LOG_WHITE = (-3.0, 0.5)


class WithWhiteNoise(Model):
    """`model` plus scatter beyond the quoted errors, of rms 10^log_white mag, with a flat prior in the log.

    The scatter counts as measurement noise: the covariance, PSD and predicted curve leave it out.
    """

    def __init__(self, model: Model) -> None:
        if not isinstance(model, Model):
            raise UserError(f"White noise is added to a model such as qx.DRW(), not to {model!r}.")
        if isinstance(model, WithWhiteNoise):
            raise UserError(f"{model.title} already has a white-noise term.")
        self.model = model
        self.name, self.title = model.name + SUFFIX, f"{model.title} + white noise"
        self.parameters = (*model.parameters, "log_white")

    def terms(self, thetas: Array, epochs: int) -> gp.Terms:
        return self.model.terms(thetas[:, :-1], epochs)._replace(white=np.exp(2 * LN10 * thetas[:, -1]))

    def bounds(self, curve: LightCurve) -> Array:
        return np.vstack([self.model.bounds(curve), _LOG_WHITE])

    def from_unit_cube(self, cube: Array, curve: LightCurve) -> Array:
        thetas = super().from_unit_cube(cube, curve)
        thetas[:, :-1] = self.model.from_unit_cube(cube[:, :-1], curve)
        return thetas

    def batch_log_prior(self, thetas: Array, curve: LightCurve) -> Array:
        return super().batch_log_prior(thetas, curve) + self.model.batch_log_prior(thetas[:, :-1], curve)

    def sample_prior(self, count: int, curve: LightCurve, seed: Seed = None) -> Array:
        rng = np.random.default_rng(seed)
        return np.column_stack([self.model.sample_prior(count, curve, rng), rng.uniform(*_LOG_WHITE, count)])

    def rate_range(self, theta: ArrayLike) -> tuple[Array, Array]:
        return self.model.rate_range(like(theta, self._batch(theta)[:, :-1]))
