"""The posterior in coordinates where it is nearly a blob, which the tuned sampler works in."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from qsoexplore import gp
from qsoexplore.lightcurve import Array, LightCurve
from qsoexplore.models.base import LN10, Model


class Draws(NamedTuple):
    """Parameter vectors (n, k), their ln L, and the ln posterior density of the points they came from."""

    thetas: Array
    log_likelihood: Array
    log_density: Array


class Target:
    """Maps points (k, n) to parameters and evaluates them.

    The first coordinate is the log of the rms change over a lag that the curve samples well. The data
    pin that down whatever the other parameters are, whereas the model's own amplitude trades against
    them along a thin, bent ridge. The other coordinates are unit normal under a flat prior.
    """

    def __init__(self, curve: LightCurve, model: Model, tolerance: float = gp.TOLERANCE) -> None:
        self.curve, self.model = curve, model
        self._solver = gp.Solver(curve, tolerance)
        self._lag = float(np.sqrt(np.median(curve.gaps) * curve.baseline))
        self.amplitude_span = float(np.ptp(model.bounds(curve)[0]))
        self._log_scale = np.log(self.amplitude_span) + 0.5 * np.log(2 * np.pi) * (len(model.parameters) - 1)

    def evaluate(self, points: Array) -> Draws:
        cube = np.zeros_like(points)
        ndtr(points[1:], out=cube[1:])
        thetas = self.model.from_unit_cube(cube.T, self.curve)
        thetas[:, 0] = 0
        terms = self.model.terms(thetas, len(self.curve))
        # The clip keeps wild draws finite; they are outside every prior.
        thetas[:, 0] = np.clip(points[0] - 0.5 * np.log10(terms.swing(self._lag)), -20, 20)
        log_likelihood = self._solver.log_likelihood(
            terms._replace(drive=terms.drive * np.exp(2 * LN10 * thetas[:, 0]))
        )
        log_prior = self.model.batch_log_prior(thetas, self.curve) - 0.5 * np.square(points[1:]).sum(axis=0)
        return Draws(thetas, log_likelihood, log_likelihood + log_prior - self._log_scale)
