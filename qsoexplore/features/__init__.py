"""Numbers measured from one light curve. Each module that defines `FEATURES` adds a group of them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from qsoexplore import plugins
from qsoexplore.errors import UserError
from qsoexplore.lightcurve import LightCurve


@dataclass(frozen=True)
class FeatureGroup:
    """Features that are computed and stored together. Raise `version` whenever their values would change.

    `compute(curve, properties)` raises UserError for a curve that it cannot measure. `properties` holds the
    object's known catalogue values, and under each model name in `fits` that fit's `Posterior.row()`.
    A survey takes those rows from its stored fits; they are NaN where the fit failed.
    """

    name: str
    version: int
    compute: Callable[[LightCurve, Mapping[str, Any]], dict[str, float]]
    fits: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()  # present even if no curve can be measured

    def measure(
        self, curve: LightCurve, properties: Mapping[str, Any] | None = None, *, seed: int = 0
    ) -> dict[str, float]:
        """The features of a curve outside any survey, making the fits that `properties` lacks."""
        from qsoexplore import inference, models

        known = dict(properties or {})
        for name in self.fits:
            if name not in known:
                known[name] = inference.fit(curve, models.by_name(name), seed=seed).row()
        return self.compute(curve, known)


def with_limits(*names: str) -> tuple[str, ...]:
    """The columns of estimates, each followed by those of its 16% and 84% limits."""
    return tuple(name + part for name in names for part in ("", "_low", "_high"))


def feature_groups(wanted: Iterable[str | FeatureGroup] | str | None = None) -> list[FeatureGroup]:
    """The groups with the given names, or all of them."""
    known = {group.name: group for group in plugins.collect(__name__, "FEATURES")}
    if wanted is None:
        return list(known.values())
    try:
        wanted = [wanted] if isinstance(wanted, str) else wanted
        return [known[group] if isinstance(group, str) else group for group in wanted]
    except KeyError as error:
        raise UserError(f"There is no feature group {error}; choose from {', '.join(known)}.") from None
