"""One object's evidence set against a plane or a classifier."""

from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from qsoexplore.analysis.review.evidence import Evidence
from qsoexplore.analysis.review.links import external_links
from qsoexplore.inference import Posterior
from qsoexplore.lightcurve import LightCurve
from qsoexplore.selection.hyperplane import Hyperplane


class Margins(NamedTuple):
    """Positive for a quasar: as the survey has the object, with its masks, and also without the suspects.

    `noisy` is with its masks and the white-noise term. It is NaN for a classifier, which has no such switch.
    """

    original: float
    current: float
    cleaned: float
    noisy: float


class Finding(NamedTuple):
    """A word or two to sort by, and the line to read."""

    kind: str
    text: str


@dataclass(frozen=True, eq=False)
class Case:
    """What a reviewer needs to know about one object. `judge` names what gave the `margins`.

    `share` is the part of the posterior on the quasars' side of `plane`. Both it and the margins are NaN in
    a survey with too few labels for a plane. `findings` has the likeliest reason for the verdict first.
    """

    properties: pd.Series
    other_bands: list[LightCurve]
    evidence: Evidence
    judge: str
    margins: Margins
    plane: Hyperplane | None
    share: float
    findings: list[Finding]
    neighbours: pd.DataFrame
    simulated: bool

    @property
    def object_id(self) -> str:
        return self.evidence.curve.name

    @property
    def diagnosis(self) -> str:
        return self.findings[0].text

    @property
    def links(self) -> dict[str, str]:
        """None for a simulated object, since something else is at its position on the sky."""
        ra, dec = pd.to_numeric(self.properties.reindex(["ra", "dec"]), "coerce").astype(float)
        return {} if self.simulated else external_links(ra, dec)


def quasar_share(posterior: Posterior, plane: Hyperplane) -> float:
    return float((plane.score(posterior.samples) < 0).mean())


def position(posterior: Posterior) -> pd.Series:
    """The medians that place a fit among the survey's."""
    return posterior.samples.median()


def plane_margin(posterior: Posterior, plane: Hyperplane) -> float:
    return -float(plane.distance(position(posterior).to_frame().T).iloc[0])
