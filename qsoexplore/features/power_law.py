"""The power-law structure function as a Gaussian process: log A (mag at one year) and γ, with 68% limits."""

from collections.abc import Mapping
from typing import Any

from qsoexplore.features import FeatureGroup, with_limits
from qsoexplore.lightcurve import LightCurve


def measure(curve: LightCurve, properties: Mapping[str, Any]) -> dict[str, float]:
    from qsoexplore.physics.structure_function import fit_power_law

    return fit_power_law(curve, properties.get("redshift", 0)).row()


FEATURES = FeatureGroup("power_law", 2, measure, columns=with_limits("log_sf_amplitude", "sf_gamma"))
