"""The plain measures of a curve that Yang et al.'s features and Takata et al.'s good sample need."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from qsoexplore.features import FeatureGroup
from qsoexplore.lightcurve import LightCurve

PRECISE_ERROR = 0.05  # mag


def photometry(curve: LightCurve, properties: Mapping[str, Any] | None = None) -> dict[str, float]:
    """The range and median in mag, and the number of epochs with errors under PRECISE_ERROR."""
    return {
        "peak_to_peak": float(np.ptp(curve.mag)),
        "median_mag": float(np.median(curve.mag)),
        "precise_epochs": float(np.sum(curve.err < PRECISE_ERROR)),
    }


FEATURES = FeatureGroup("photometry", 1, photometry)
