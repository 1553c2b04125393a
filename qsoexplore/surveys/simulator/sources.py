"""What the quasar and star simulators return."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from qsoexplore.lightcurve import Array
from qsoexplore.surveys.simulator.observing import R_BAND, WAVELENGTHS


class Source(NamedTuple):
    mag: float  # typical r
    colours: Array  # u−g, g−r, r−i, i−z
    change: Array  # (N,) magnitudes in r, about the typical value
    blueness: float  # the change in other bands goes as wavelength^(−blueness)
    catalogue: dict[str, float]

    def magnitudes(self) -> Array:
        """The true magnitudes in each band: (5, N)."""
        offsets = -np.cumsum([0, *self.colours])
        scales = (WAVELENGTHS / WAVELENGTHS[R_BAND]) ** -self.blueness
        return (self.mag + offsets - offsets[R_BAND])[:, None] + scales[:, None] * self.change


class Kind(NamedTuple):
    name: str
    label: str
    share: float
    draw: Callable[[np.random.Generator, Array], Source]  # given the times
