"""Sánchez-Sáez et al.'s pairwise fit of the structure function, whose limits are too narrow."""

from collections.abc import Mapping
from typing import Any

from qsoexplore.features import FeatureGroup, with_limits
from qsoexplore.lightcurve import LightCurve


def measure(curve: LightCurve, properties: Mapping[str, Any]) -> dict[str, float]:
    from qsoexplore.physics.structure_function import fit_pairwise

    return fit_pairwise(curve, properties.get("redshift", 0)).row("pairwise_")


FEATURES = FeatureGroup(
    "pairwise", 2, measure, columns=with_limits("pairwise_log_sf_amplitude", "pairwise_sf_gamma")
)
