"""Yang et al.'s (2021) three tree ensembles, on variability, colours or both."""

from functools import partial
from typing import Any

from qsoexplore.selection.classifiers import Catalogue, Classifier, Features, Fits, Input
from qsoexplore.selection.trials import ENSEMBLES

DRW = Fits("drw-javelin", ("log_tau", "log_sigma"), bands=tuple("ugriz"))
AMPLITUDES = Features("photometry", ("trimmed_range",), bands=tuple("gri"))
COLOURS = Catalogue(("ug", "gr", "ri", "iz"))

FEATURE_SETS: dict[str, tuple[Input, ...]] = {
    "variability": (DRW, AMPLITUDES),
    "colours": (COLOURS,),
    "all": (DRW, AMPLITUDES, COLOURS),
}
SET_TITLES = {"variability": "variability", "colours": "colours", "all": "variability and colours"}

_WORDS = {"log_tau": "DRW time scale τ", "log_sigma": "DRW scatter σ", "trimmed_range": "amplitude"}
_MEANINGS = (
    _WORDS
    | {f"{column}_{band}": f"{words} in {band}" for column, words in _WORDS.items() for band in DRW.bands}
    | {colour: f"colour {'−'.join(colour)}" for colour in COLOURS.columns}
)


def _ensemble(name: str, seed: int) -> Any:
    from qsoexplore.selection.estimators import ensemble

    return ensemble(name, seed)


CLASSIFIERS = [
    Classifier(
        "-".join(word for word in ("yang", name, features) if word not in ("random-forest", "variability")),
        f"Yang et al.: {title} on {SET_TITLES[features]}",
        inputs,
        partial(_ensemble, name),
        version=2,
        meanings=_MEANINGS,
    )
    for name, title in ENSEMBLES.items()
    for features, inputs in FEATURE_SETS.items()
]
