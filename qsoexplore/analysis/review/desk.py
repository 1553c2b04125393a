"""A survey, its reviews, and the plane or classifier whose verdicts are being reviewed."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd

from qsoexplore.analysis.population import MODEL, Population, Scores, Selection
from qsoexplore.analysis.review import queues
from qsoexplore.analysis.review.case import Case, Margins, plane_margin, position, quasar_share
from qsoexplore.analysis.review.diagnosis import diagnose
from qsoexplore.analysis.review.evidence import Evidence, examine
from qsoexplore.analysis.review.neighbours import Neighbours
from qsoexplore.analysis.review.store import ReviewStore
from qsoexplore.analysis.review.suspects import without
from qsoexplore.errors import UserError
from qsoexplore.inference import fit
from qsoexplore.lightcurve import LightCurve
from qsoexplore.progress import Progress, silent
from qsoexplore.selection.hyperplane import Hyperplane, fit_hyperplane
from qsoexplore.surveys.survey import Survey

if TYPE_CHECKING:
    from qsoexplore.analysis.evaluation import Trained


@dataclass(frozen=True, eq=False)
class Desk:
    """Make one with `Desk.open`. `selection` has the verdicts of `trained`, or else of `plane`."""

    survey: Survey
    band: str
    selection: Selection
    plane: Hyperplane | None
    ratio: float = 1.0
    trained: "Trained | None" = field(default=None, repr=False)

    @classmethod
    def open(
        cls,
        survey: Survey | str,
        band: str | None = None,
        *,
        ratio: float = 1.0,
        classifier: str | None = None,
        retrain: bool = False,
        progress: Progress = silent,
    ) -> "Desk":
        """Review the best plane, or a classifier, at `ratio` quasars per star. Missing fits are computed.

        Both learn from the catalogue alone. `retrain` adds the verdicts, and for the plane also the masks.
        """
        survey = survey if isinstance(survey, Survey) else Survey.open(survey)
        band = band or survey.default_band
        survey.fits(MODEL, band, progress=progress)
        population = Population.load(survey, band)
        taught = reviewed(population, ReviewStore(survey), band, progress) if retrain else population
        plane = fit_hyperplane(taught.fits, taught.labels, ratio)
        if classifier is None:
            return cls(survey, band, Selection.by_plane(population, plane), plane, ratio)
        from qsoexplore.analysis.evaluation import train

        labels = ReviewStore(survey).labels() if retrain else None
        trained = train(survey, classifier, band, labels=labels, progress=progress)
        scores = Scores(trained.classifier.title, trained.scores["log_odds"])
        return cls(survey, band, Selection.by_scores(population, scores, ratio), plane, ratio, trained)

    @cached_property
    def store(self) -> ReviewStore:
        return ReviewStore(self.survey)

    def queue(self, name: str = "missed") -> pd.DataFrame:
        """The label, margin and epochs of each object in one of `queues.QUEUES`."""
        return queues.queue(self.selection, name)

    def case(self, object_id: str, *, white: bool = False) -> Case:
        """Fit and diagnose an object without its masked epochs; with `white`, allowing for extra scatter."""
        curves = [self.survey.lightcurve(object_id, band) for band in self.survey.bands]
        curve = curves.pop(self.survey.bands.index(self.band))
        others = [other for other in curves if len(other)]
        evidence = examine(curve, self.store.masked(curve), white)
        margins = self._margins(evidence)
        share = quasar_share(evidence.posterior, self.plane) if self.plane else math.nan
        driver = _driver(self.trained, evidence, margins.current) if self.trained else ""
        return Case(
            properties=self.survey.objects.loc[curve.name],
            other_bands=others,
            evidence=evidence,
            judge=self.selection.title,
            margins=margins,
            plane=self.plane,
            share=share,
            findings=list(diagnose(evidence, margins, math.nan if self.trained else share, others, driver)),
            neighbours=self._neighbours.nearest(position(evidence.posterior), excluding=curve.name),
            simulated=self.survey.info.simulated,
        )

    @cached_property
    def _neighbours(self) -> Neighbours:
        return Neighbours(self.selection.population)

    def _margins(self, evidence: Evidence) -> Margins:
        fits = (evidence.original, evidence.posterior, evidence.suspects.cleaned)
        if self.trained is None:
            plane = self.plane
            return Margins(
                *(plane_margin(fit, plane) if plane else math.nan for fit in (*fits, evidence.noisy))
            )
        by_length = {len(fit.curve): fit.curve for fit in fits}
        odds = {length: self._log_odds(curve, evidence.curve) for length, curve in by_length.items()}
        original, current, cleaned = (odds[len(fit.curve)] for fit in fits)
        return Margins(original, current, cleaned, math.nan)

    def _log_odds(self, curve: LightCurve, whole: LightCurve) -> float:
        assert self.trained
        if len(curve) == len(whole):
            return float(self.trained.scores["log_odds"][whole.name]) + math.log(self.ratio)
        return self.trained.verdict(whole.name, curve).log_odds + math.log(self.ratio)


def _driver(trained: "Trained", evidence: Evidence, margin: float) -> str:
    kept = evidence.posterior.curve
    pushes = trained.verdict(kept.name, kept if len(evidence.masked) else None).drivers
    strongest = str(pushes.idxmax() if margin > 0 else pushes.idxmin())
    return trained.classifier.meanings.get(strongest, strongest)


def reviewed(
    population: Population, store: ReviewStore, band: str, progress: Progress = silent
) -> Population:
    """A copy of `population` with verdicts in place of labels, and masked curves fitted again."""
    fits = population.fits.copy()
    masks = [
        (curve, masked) for curve, masked in store.masks() if curve.band == band and curve.name in fits.index
    ]
    for done, (curve, masked) in enumerate(masks):
        progress("Refitting masked curves", done, len(masks))
        try:
            row = fit(without(curve, masked), MODEL, warn=False).row()
        except UserError:  # masked until too short
            fits = fits.drop(curve.name)
        else:
            fits.loc[curve.name, list(row)] = list(row.values())
    return Population(fits, store.labels().reindex(fits.index), population.missing)
