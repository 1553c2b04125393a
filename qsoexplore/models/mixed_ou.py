"""Kelly et al.'s (2011) finite mixture of OU processes."""

import numpy as np

from qsoexplore.errors import UserError
from qsoexplore.lightcurve import Array
from qsoexplore.models.mixture import Mixture

_SIZES = range(2, 129)


class MixedOU(Mixture):
    """`size` OU processes (2 to 128) with rates evenly spaced in log from ω_L to ω_H."""

    def __init__(self, size: int = 32) -> None:
        if size not in _SIZES:
            raise UserError(f"A mixed OU model has {_SIZES[0]} to {_SIZES[-1]} processes, not {size!r}.")
        self.size = int(size)
        self.name, self.title = f"mixed-ou-{self.size}", f"Mixed OU (M = {self.size})"
        self.listed = self.size.bit_count() == 1

    def grid(self, epochs: int) -> tuple[Array, Array]:
        return np.arange(self.size)[:, None] / (self.size - 1), np.zeros((self.size, 1))


MODELS = [MixedOU(size) for size in _SIZES]
