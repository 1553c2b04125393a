"""Fetching Stripe 82 and fitting what a survey lacks, with the population growing as fits arrive."""

import time
from functools import partial

from qsoexplore.analysis.population import MODEL, Population
from qsoexplore.dashboard.jobs import Run
from qsoexplore.dashboard.state import State, compile_if_needed, load_population
from qsoexplore.progress import Cancelled
from qsoexplore.surveys.survey import Survey

DATASET = "stripe82-sample"
FIRST_OF_EACH_CLASS = 40  # fitted before the rest, so that a plane appears within seconds
REFRESH_SECONDS = 3.0


class Filling:
    def __init__(self, state: State) -> None:
        self.state = state
        self.job = state.job("Starting")
        self.job.watch(self._on_stop)

    def fetch(self) -> None:
        """Download the real survey, open it and fit it. On failure the current survey stays."""
        self.state.update(notice=None)
        self.job.start(_fetch, self._open, partial(self._fail, "Stripe 82 could not be fetched."))

    def fit(self) -> None:
        self.state.update(notice=None)
        survey, band = self.state.survey, self.state.band
        self.job.start(partial(self._fit, survey, band), failed=partial(self._fail, "The fits stopped."))

    def _open(self, survey: Survey) -> None:
        self.state.update(survey=survey)
        self.fit()

    def _fit(self, survey: Survey, band: str, run: Run) -> None:
        compile_if_needed(run)
        refreshed = time.monotonic()

        def refresh() -> None:
            nonlocal refreshed
            run.post(self._arrive, survey.folder, band, load_population(survey, band, run))
            refreshed = time.monotonic()

        def progress(task: str, done: int, total: int) -> None:
            run(task, done, total)
            if time.monotonic() - refreshed > REFRESH_SECONDS:
                refresh()

        first = survey.objects.groupby("label", observed=True).head(FIRST_OF_EACH_CLASS).index
        try:
            survey.fits(MODEL, band, ids=first, progress=progress)
            refresh()
            survey.fits(MODEL, band, progress=progress)
        except Cancelled:  # the last fits were stored only now, after the page had reloaded
            self.state.jobs.post(self.state.reload_population)
            raise

    def _arrive(self, folder: object, band: str, population: Population) -> None:
        if (self.state.survey.folder, self.state.band) == (folder, band):
            self.state.update(population=population)

    def _on_stop(self) -> None:
        if self.job.status != "pending":
            self.state.reload_population()

    def _fail(self, what: str, why: str) -> None:
        self.state.complain(f"{what} {why}")


def _fetch(run: Run) -> Survey:
    from qsoexplore.surveys import datasets

    return Survey.open(datasets.fetch(DATASET, progress=run))
