"""The plain measures of a curve that Yang et al.'s features and Takata et al.'s good sample need."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from qsoexplore.features import FeatureGroup
from qsoexplore.lightcurve import LightCurve

PRECISE_ERROR = 0.05  # mag


def photometry(curve: LightCurve, properties: Mapping[str, Any] | None = None) -> dict[str, float]:
    """The amplitude and median in mag, and the number of epochs with errors under PRECISE_ERROR.

    The amplitude leaves out the brightest and the faintest epoch, as those in Yang et al.'s table do.
    """
    inner = np.sort(curve.mag)[1:-1] if len(curve) > 3 else curve.mag
    return {
        "trimmed_range": float(np.ptp(inner)),
        "median_mag": float(np.median(curve.mag)),
        "precise_epochs": float(np.sum(curve.err < PRECISE_ERROR)),
    }


FEATURES = FeatureGroup(
    "photometry", 2, photometry, columns=("trimmed_range", "median_mag", "precise_epochs")
)
