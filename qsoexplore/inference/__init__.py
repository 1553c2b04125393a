"""Posterior sampling with emcee."""

from qsoexplore.inference import diagnostics, warm_up
from qsoexplore.inference.posterior import MIN_EFFECTIVE, Posterior
from qsoexplore.inference.run import MIN_EPOCHS, ConvergenceWarning, Step, fit, sample

# Stored with every fit. Raise it whenever the same curve, model and seed would give other numbers.
VERSION = 2

__all__ = [
    "MIN_EFFECTIVE",
    "MIN_EPOCHS",
    "VERSION",
    "ConvergenceWarning",
    "Posterior",
    "Step",
    "diagnostics",
    "fit",
    "sample",
    "warm_up",
]
