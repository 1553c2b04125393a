"""From a classifier's raw output to odds, probabilities and purity.

`log_odds` is the natural log of the odds of a quasar where quasars and stars are equally common.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, logit

from qsoexplore.lightcurve import Array
from qsoexplore.selection.labels import Mask
from qsoexplore.selection.rates import check_ratio

SUREST_VOTE = 0.998  # a unanimous forest is sure, not certain


def raw_score(estimator: Any, values: Array) -> Array:
    """A fitted estimator's output for (n, columns) values, on a scale that runs like log odds: (n,)."""
    if hasattr(estimator, "decision_function"):
        return estimator.decision_function(values)
    return logit(np.clip(estimator.predict_proba(values)[:, 1], 1 - SUREST_VOTE, SUREST_VOTE))


class Calibration(NamedTuple):
    """The straight line from raw scores to log odds (Platt 1999)."""

    slope: float
    offset: float

    @classmethod
    def fit(cls, raw: Array, quasar: Mask) -> "Calibration":
        """From the scores of objects that the estimator was not trained on."""
        from scipy.optimize import minimize

        weight = _class_weights(quasar, 1.0)
        # Laplace's rule: n objects of a class cannot show that it errs less than once in n + 2.
        target = np.where(quasar, 1 - 1 / (quasar.sum() + 2), 1 / ((~quasar).sum() + 2))
        design = np.column_stack([raw, np.ones(len(raw))])

        def loss(line: Array) -> tuple[float, Array]:
            odds = design @ line
            return weight @ (np.logaddexp(0, odds) - target * odds), (
                weight * (expit(odds) - target)
            ) @ design

        found = minimize(loss, [0.0, 0.0], jac=True, bounds=[(0, None), (None, None)], tol=1e-12)
        return cls(*found.x.tolist())

    def __call__(self, raw: Array) -> Array:
        return self.slope * raw + self.offset


def probability(log_odds: Any, ratio: float = 1.0) -> Any:
    """The probability of a quasar among objects with `ratio` quasars per star. A Series stays a Series."""
    return expit(log_odds + np.log(check_ratio(ratio)))


def expected_purity(cuts: Array, log_odds: Array, quasar: Mask, ratio: float) -> Array:
    """The share of quasars at or above each cut in log odds, among objects with `ratio` quasars per star.

    Labelled objects, scored out of fold and weighted to the ratio, give two estimates: the share of them
    that are quasars, and their mean probability. The first is too hopeful where no labelled star happens to
    pass, the second where the calibration is, so this takes the lower.
    """
    order = np.argsort(-log_odds, kind="stable")
    weight = _class_weights(quasar, ratio)[order]
    counted, predicted = quasar[order], probability(log_odds[order], ratio)
    purity = np.minimum(np.cumsum(weight * counted), np.cumsum(weight * predicted)) / np.cumsum(weight)
    # The first few objects are too few to show that a stricter cut is less pure than a looser one.
    purity = np.maximum.accumulate(purity[::-1])[::-1]
    return purity[np.maximum(np.searchsorted(-log_odds[order], -cuts, side="right") - 1, 0)]


def _class_weights(quasar: Mask, ratio: float) -> Array:
    return np.where(quasar, ratio / quasar.sum(), 1 / (~quasar).sum())
