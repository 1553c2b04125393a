"""The validated light curve that every other layer works on."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from qsoexplore.errors import UserError

Array = NDArray[np.float64]

MAX_EPOCHS = 2_000_000
# Catalogues mark a missing magnitude with values such as −99.99, −80 and 30 to 100.
MAGNITUDE_RANGE = (-30.0, 30.0)


def valid_epochs(time: Array, mag: Array, err: Array) -> NDArray[np.bool_]:
    """Which epochs have a finite time, a possible magnitude and a finite, positive error."""
    brightest, faintest = MAGNITUDE_RANGE
    return np.isfinite(time) & (mag > brightest) & (mag < faintest) & np.isfinite(err) & (err > 0)


@dataclass(frozen=True, init=False, eq=False, repr=False)
class LightCurve:
    """One object's photometry in one band, sorted by time, in read-only (N,) arrays.

    `time` is MJD in days; `mag` and its 1σ `err` are magnitudes. Invalid or masked epochs are
    dropped and added to the count in `dropped`. astropy times and units are converted.
    """

    time: Array
    mag: Array
    err: Array
    name: str
    band: str
    dropped: int

    def __init__(
        self,
        time: ArrayLike,
        mag: ArrayLike,
        err: ArrayLike,
        *,
        name: str = "",
        band: str = "",
        dropped: int = 0,
    ) -> None:
        columns = {"time": _column(time, "time"), "mag": _column(mag, "mag"), "err": _column(err, "err")}
        lengths = [len(column) for column in columns.values()]
        if len(set(lengths)) > 1:
            raise UserError(f"time, mag and err must have the same length, but have lengths {lengths}.")
        if lengths[0] > MAX_EPOCHS:
            raise UserError(f"The curve has {lengths[0]:,} epochs, over the limit of {MAX_EPOCHS:,}; bin it.")
        kept = np.flatnonzero(valid_epochs(**columns))
        if lengths[0] and not len(kept):
            raise UserError(
                f"None of the {lengths[0]} epochs is valid: each needs a finite time, a positive error and a "
                f"magnitude (not a flux) between {MAGNITUDE_RANGE[0]:g} and {MAGNITUDE_RANGE[1]:g}."
            )
        kept = kept[np.argsort(columns["time"][kept], kind="stable")]
        for key, column in columns.items():
            columns[key] = column[kept]
            columns[key].flags.writeable = False
        vars(self).update(columns, name=name, band=band, dropped=dropped + lengths[0] - len(kept))

    def __len__(self) -> int:
        return len(self.time)

    def __repr__(self) -> str:
        return (
            f"LightCurve(name={self.name!r}, band={self.band!r}, {len(self)} epochs over "
            f"{self.baseline:.0f} d, {self.dropped} dropped)"
        )

    @property
    def baseline(self) -> float:
        """Days from the first epoch to the last."""
        return float(self.time[-1] - self.time[0]) if len(self) else 0.0

    @property
    def gaps(self) -> Array:
        """Days between consecutive distinct times."""
        gaps = np.diff(self.time)
        return gaps[gaps > 0]

    def select(self, keep: ArrayLike) -> "LightCurve":
        """A new curve of the epochs picked by a boolean mask or by indices."""
        keep = np.asarray(keep)
        return LightCurve(
            self.time[keep],
            self.mag[keep],
            self.err[keep],
            name=self.name,
            band=self.band,
            dropped=self.dropped,
        )


def _column(values: Any, name: str) -> Array:
    if name == "time" and hasattr(values, "jd1"):  # an astropy Time
        values = values.mjd
    elif hasattr(values, "to") and str(values.unit or ""):  # an astropy Quantity or Column with a unit
        values = values.value * _scale(values.unit, name)
    array = np.asanyarray(values)
    if array.dtype.kind in "mM":
        raise UserError(f"{name} holds dates; pass MJD, or give the table to read_lightcurve.")
    try:
        column = np.asarray(np.ma.filled(array.astype(float), np.nan))
    except (TypeError, ValueError) as error:
        raise UserError(f"{name} must hold numbers: {error}.") from error
    if column.ndim != 1:
        raise UserError(f"{name} must have one value an epoch, but has shape {column.shape}.")
    return column


def _scale(unit: Any, name: str) -> float:
    wanted = "day" if name == "time" else "mag"
    try:
        return getattr(unit, "function_unit", unit).to(wanted)  # so that ABmag counts as mag
    except ValueError:
        raise UserError(f"{name} is in {unit}, not {wanted}; give the table to read_lightcurve.") from None
