"""The classifiers on offer. A new one is one file here that sets `CLASSIFIERS = [Classifier(...)]`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from qsoexplore import plugins
from qsoexplore.errors import UserError

DEFAULT = "default"


@dataclass(frozen=True)
class Measured:
    """Columns measured on light curves by the model or feature group called `name`.

    They come from the band being classified, unless the survey has some of `bands`: then they come
    from each of those, and are named COLUMN_BAND.
    """

    name: str
    columns: tuple[str, ...]
    bands: tuple[str, ...] = ()


class Fits(Measured):
    """Columns of `survey.fits`."""


class Features(Measured):
    """Columns of `survey.features`."""


@dataclass(frozen=True)
class Catalogue:
    """Columns of `survey.objects`."""

    columns: tuple[str, ...]


Input = Fits | Features | Catalogue


@dataclass(frozen=True)
class Classifier:
    """What a selection method needs, and how it learns.

    `estimator(seed)` makes an unfitted scikit-learn classifier. It is given an (objects, columns) array,
    in the order of `inputs`, with NaN where an object lacks some of them, and y = 1 for a quasar.
    Its output need not be calibrated. Raise `version` whenever its scores would change.
    `meanings` words the columns for people.
    """

    name: str
    title: str
    inputs: tuple[Input, ...]
    estimator: Callable[[int], Any]
    version: int = 1
    meanings: Mapping[str, str] = field(default_factory=dict, compare=False)


@cache
def _registry() -> dict[str, Classifier]:
    found = [each for listed in plugins.collect(__name__, "CLASSIFIERS") for each in listed]
    return {each.name: each for each in sorted(found, key=lambda each: each.name != DEFAULT)}


def names() -> list[str]:
    """Every classifier's name, the default first."""
    return list(_registry())


def by_name(name: str) -> Classifier:
    try:
        return _registry()[name.strip().lower()]
    except KeyError:
        raise UserError(f"There is no classifier {name!r}; choose from {', '.join(names())}.") from None
