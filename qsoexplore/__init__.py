"""Fit, explore and select quasars by their variability."""

from importlib import import_module
from typing import Any

# Each name is imported on first use, so that `import qsoexplore` costs nothing.
_HOMES = {
    "DRW": "models.drw",
    "Explorer": "dashboard.explorer",
    "InfiniteOU": "models.infinite_ou",
    "LightCurve": "lightcurve",
    "MixedOU": "models.mixed_ou",
    "Posterior": "inference",
    "Survey": "surveys.survey",
    "UserError": "errors",
    "WithWhiteNoise": "models",
    "fit": "inference",
    "read_lightcurve": "surveys.readers",
    "sample": "inference",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
