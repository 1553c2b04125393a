"""A verdict on one curve from simulated quasars and stars, observed at its own times with its own errors."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from qsoexplore.errors import UserError
from qsoexplore.inference import MIN_EPOCHS, fit
from qsoexplore.lightcurve import LightCurve
from qsoexplore.progress import Progress, silent
from qsoexplore.selection.hyperplane import fit_hyperplane, out_of_fold_rates
from qsoexplore.selection.labels import QSO, STAR
from qsoexplore.selection.rates import Rates
from qsoexplore.surveys.readers.photometry import nightly
from qsoexplore.surveys.simulator import quasars, stars

EACH_CLASS = 100
MOST_EPOCHS = 150  # a longer curve is binned by night, and then thinned, to keep the wait to seconds
ERROR_EXCESS = (1.0, 2.0)  # real noise is often larger than the stated errors, by a factor in this range


@dataclass(frozen=True, eq=False)
class Verdict:
    """Distances from the simulations' plane, positive for a quasar, and that plane's out-of-fold rates."""

    margin: float
    margins: pd.Series
    rates: Rates


@dataclass(frozen=True, eq=False)
class Lookalikes:
    """Infinite-OU `fits` and `labels` of simulated objects, and the fit `point` of the `curve` itself."""

    curve: LightCurve
    point: pd.Series
    fits: pd.DataFrame
    labels: pd.Series

    def verdict(self, ratio: float = 1.0) -> Verdict:
        plane = fit_hyperplane(self.fits, self.labels, ratio)
        margin = -float(plane.distance(self.point.to_frame().T).iloc[0])
        return Verdict(margin, -plane.distance(self.fits), out_of_fold_rates(self.fits, self.labels, ratio))


def simulate_lookalikes(
    curve: LightCurve, *, each_class: int = EACH_CLASS, seed: int = 0, progress: Progress = silent
) -> Lookalikes:
    """Draw and fit `each_class` quasars and as many stars, of the demo's kinds and in its proportions."""
    rng = np.random.default_rng(seed)
    curve = _shortened(curve, rng)
    if len(curve) < MIN_EPOCHS:
        raise UserError(f"Simulations need at least {MIN_EPOCHS} epochs, and this curve has {len(curve)}.")
    labels, rows = pd.Series([QSO, STAR] * each_class), []
    for done, label in enumerate(labels):
        progress("Fitting simulated objects", done, len(labels))
        kinds = quasars.KINDS if label == QSO else stars.KINDS
        shares = np.array([kind.share for kind in kinds])
        change = kinds[rng.choice(len(kinds), p=shares / shares.sum())].draw(rng, curve.time).change
        noise = rng.normal(0, curve.err * rng.uniform(*ERROR_EXCESS))
        rows.append(_point(LightCurve(curve.time, change + noise, curve.err), seed))
    return Lookalikes(curve, _point(curve, seed), pd.DataFrame(rows), labels)


def _point(curve: LightCurve, seed: int) -> pd.Series:
    return fit(curve, seed=seed, warn=False).samples.median()


def _shortened(curve: LightCurve, rng: np.random.Generator) -> LightCurve:
    if len(curve) <= MOST_EPOCHS:
        return curve
    epochs = pd.DataFrame({"mjd": curve.time, "mag": curve.mag, "err": curve.err})
    nights = nightly(epochs.assign(object_id="", band=""))
    kept = nights if len(nights) >= MOST_EPOCHS // 5 else epochs
    kept = kept.sample(min(len(kept), MOST_EPOCHS), random_state=rng)
    return LightCurve(kept["mjd"], kept["mag"], kept["err"], name=curve.name, band=curve.band)
