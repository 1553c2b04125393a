"""Sánchez-Sáez et al.'s sampling cut and variability tests, in the rest frame if the redshift is known."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from qsoexplore.features import FeatureGroup
from qsoexplore.lightcurve import LightCurve
from qsoexplore.physics.variability import Variability, is_well_sampled, prepared


def as_in_paper(curve: LightCurve, properties: Mapping[str, Any]) -> LightCurve:
    """The binned curve in its rest frame, or in the observed frame if it has no redshift."""
    return prepared(curve, float(properties.get("redshift", 0)))


def measure(curve: LightCurve, properties: Mapping[str, Any]) -> dict[str, float]:
    rest = as_in_paper(curve, properties)
    found = Variability.of(rest)
    return {
        "rest_frame": float("redshift" in properties),
        "binned_epochs": float(len(rest)),
        "rest_baseline": rest.baseline,
        "mean_mag": float(rest.mag.mean()),
        "well_sampled": float(is_well_sampled(rest)),
        **asdict(found),
        "variable": float(found.variable),
    }


_SAMPLING = ("rest_frame", "binned_epochs", "rest_baseline", "mean_mag", "well_sampled")
_TESTS = ("p_var", "excess_variance", "excess_variance_err", "variable")
FEATURES = FeatureGroup("variability", 1, measure, columns=_SAMPLING + _TESTS)
