"""Checks the times, lags and frequencies that users pass to a model."""

from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike

from qsoexplore.errors import UserError
from qsoexplore.lightcurve import Array


def numbers_in(unit: str, values: ArrayLike, what: str) -> Array:
    """`values` as floats. Dates and other units are refused, since NumPy would silently strip them."""
    array, given = np.asarray(values), getattr(values, "unit", None)
    if array.dtype.kind not in "mM" and (not str(given or "") or given == unit):
        with suppress(TypeError, ValueError):
            return array.astype(float)
    raise UserError(f"{what} must be numbers in {unit}; convert dates and other units first.")
