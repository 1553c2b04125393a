"""The one-off compile of the solver, so that an interface can announce it and get it over with."""

import numpy as np

from qsoexplore.gp import compiling, kalman, quadrature
from qsoexplore.inference import student
from qsoexplore.inference.run import fit
from qsoexplore.lightcurve import LightCurve


def is_compiled() -> bool:
    """Whether the slowest functions to compile are in memory or in numba's cache on disk."""
    return all(map(compiling.is_cached, (kalman.log_likelihood, quadrature._recurrences, student._update)))


def warm_up() -> None:
    """Compile, or load from disk, all that a fit and its plots use. The caller tells the user."""
    compiling.announced = True
    time = np.arange(8.0)
    curve = LightCurve(time, np.sin(time), np.ones(8))
    fit(curve).residuals()
    fit(curve, "drw")
