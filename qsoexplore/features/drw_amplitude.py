"""σ_DRW, a damped random walk's short-term amplitude in mag per root rest-frame day, with 68% limits."""

from collections.abc import Mapping
from typing import Any

from qsoexplore.features import FeatureGroup, with_limits
from qsoexplore.features.variability import as_in_paper
from qsoexplore.lightcurve import LightCurve


def measure(curve: LightCurve, properties: Mapping[str, Any]) -> dict[str, float]:
    from qsoexplore.physics.variability import log_sigma_drw

    low, median, high = log_sigma_drw(as_in_paper(curve, properties)).tolist()
    return dict(zip(FEATURES.columns, (median, low, high), strict=True))


FEATURES = FeatureGroup("drw_amplitude", 1, measure, columns=with_limits("log_sigma_drw"))
