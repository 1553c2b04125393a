"""Objects diagnosed and drawn ahead of time, for one survey, band and judge."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from qsoexplore.analysis.population import Selection
from qsoexplore.analysis.review.case import Case, Finding
from qsoexplore.analysis.review.desk import Desk
from qsoexplore.analysis.review.store import ReviewStore
from qsoexplore.dashboard.jobs import Run
from qsoexplore.dashboard.state import State, compile_if_needed
from qsoexplore.errors import UserError
from qsoexplore.figures.review import context, curves
from qsoexplore.selection import classifiers

KEPT = 8
RETRAINED = ", with your verdicts"  # ends the title of a classifier that has learnt from them


@dataclass(frozen=True, eq=False)
class Sheet:
    case: Case
    figures: dict[str, go.Figure | None]


class Sheets:
    """A snapshot of the state that worker threads may use. Make a new one when the state changes."""

    def __init__(self, state: State, earlier: "Sheets | None") -> None:
        assert state.population
        self.survey, self.band, self.population = state.survey, state.band, state.population
        unjudged = pd.Series(np.nan, self.population.fits.index)
        self.selection = state.selection or Selection(self.population, "the plane", unjudged, "")
        self.reasons: dict[str, Finding] = {}
        self._plane, self._ratio, self._white = state.plane, state.ratio, state.white
        self._scores = state.classifier
        self._sheets: dict[tuple, Sheet] = {}
        # A classifier keeps its fitted models while only the ratio changes.
        self._trained: dict[Any, Any] = (
            earlier._trained if earlier and earlier._scores is self._scores else {}
        )

    @cached_property
    def desk(self) -> Desk:
        """Slow the first time that a classifier judges, so only for worker threads."""
        title = self._scores.title if self._scores else ""
        name = classifier_names().get(title.removesuffix(RETRAINED))
        if name and name not in self._trained:
            from qsoexplore.analysis.evaluation import train

            labels = ReviewStore(self.survey).labels() if title.endswith(RETRAINED) else None
            self._trained[name] = train(self.survey, name, self.band, labels=labels)
        # Scores that came from elsewhere cannot be redone for a masked curve, so the plane explains instead.
        selection = (
            self.selection if name or not self._plane else Selection.by_plane(self.population, self._plane)
        )
        return Desk(self.survey, self.band, selection, self._plane, self._ratio, self._trained.get(name))

    def case(self, object_id: str) -> Case:
        try:
            case = self.desk.case(object_id, white=self._white)
        except UserError as error:
            self.reasons[object_id] = Finding("not fitted", str(error))
            raise
        self.reasons[object_id] = case.findings[0]
        return case

    def ready(self, object_id: str) -> Sheet | None:
        return self._sheets.get(self._key(object_id))

    def make(self, object_id: str, run: Run) -> Sheet:
        if (sheet := self.ready(object_id)) is None:
            compile_if_needed(run)
            case = self.case(object_id)
            figures = {
                "curves": curves.all_bands(case),
                "plane": context.against_plane(case, self._fits),
                "periodogram": curves.periodogram(case.evidence),
                "folded": curves.folded(case.evidence),
                "colours": context.colour_colour(case, self._objects),
            }
            sheet = Sheet(case, figures)
        recent = dict(list(self._sheets.items())[-KEPT:])
        self._sheets = {**recent, (object_id, *sheet.case.evidence.masked): sheet}
        self.reasons[object_id] = sheet.case.findings[0]
        return sheet

    def _key(self, object_id: str) -> tuple:
        return object_id, *ReviewStore(self.survey).masked(self.survey.lightcurve(object_id, self.band))

    @cached_property
    def _fits(self) -> pd.DataFrame:
        return context.backdrop(self.population.fits, self.population.labels)

    @cached_property
    def _objects(self) -> pd.DataFrame:
        return context.backdrop(self.survey.objects, self.survey.objects["label"])


@cache
def classifier_names() -> dict[str, str]:
    """Each classifier's name by its title."""
    return {classifiers.by_name(name).title: name for name in classifiers.names()}
