"""What the mixed and infinite OU models share: rates from ω_L to ω_H with weights c² ∝ ω^(2−α)."""

from abc import abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from qsoexplore import gp
from qsoexplore.lightcurve import Array, LightCurve
from qsoexplore.models.base import LN10, Model, like

_BOUNDS = np.array([[-5.0, 2.0], [-3.0, 3.0], [-5.0, 2.0], [-5.0, 2.0]])


class Mixture(Model):
    """The prior is flat in every parameter, with ω_L ≤ ω_H."""

    parameters = ("log_zeta", "alpha", "log_omega_low", "log_omega_high")

    @abstractmethod
    def grid(self, epochs: int) -> tuple[Array, Array]:
        """Each term's place from ln ω_L (0) to ln ω_H (1), and ln of the width it stands for: (K, 1) each."""

    def terms(self, thetas: Array, epochs: int) -> gp.Terms:
        log_zeta, alpha, low, high = thetas.T
        places, ln_widths = self.grid(epochs)
        ln_rates = places * (LN10 * (high - low))
        ln_weights = ln_rates * (2 - alpha)
        ln_rates += LN10 * low
        ln_weights += ln_widths
        return gp.Terms(ln_rates, ln_weights, np.exp(2 * LN10 * log_zeta), np.zeros(len(thetas)))

    def bounds(self, curve: LightCurve) -> Array:
        return _BOUNDS.copy()

    def from_unit_cube(self, cube: Array, curve: LightCurve) -> Array:
        # The larger of two uniform numbers is the root of one, and the smaller is uniform below it.
        ordered = cube.copy()
        ordered[:, 3] = np.sqrt(cube[:, 3])
        ordered[:, 2] *= ordered[:, 3]
        return super().from_unit_cube(ordered, curve)

    def batch_log_prior(self, thetas: Array, curve: LightCurve) -> Array:
        return np.where(thetas[:, 2] <= thetas[:, 3], super().batch_log_prior(thetas, curve), -np.inf)

    def rate_range(self, theta: ArrayLike) -> tuple[Array, Array]:
        _, _, low, high = self._batch(theta).T
        return like(theta, 10**low), like(theta, 10**high)
