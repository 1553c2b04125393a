"""What each classifier makes of the current object, and the choice of which one the queue follows."""

from functools import partial
from html import escape

import ipywidgets as w
import numpy as np
import pandas as pd

from qsoexplore.analysis import evaluation
from qsoexplore.analysis.population import Scores
from qsoexplore.analysis.review.case import plane_margin
from qsoexplore.analysis.review.desk import reviewed
from qsoexplore.dashboard import kit
from qsoexplore.dashboard.jobs import Job, Run
from qsoexplore.dashboard.state import SPACES
from qsoexplore.dashboard.tabs.review.parts import Clickable
from qsoexplore.dashboard.tabs.review.session import TAB, Session
from qsoexplore.dashboard.tabs.review.sheets import RETRAINED, classifier_names
from qsoexplore.errors import UserError
from qsoexplore.figures.review.words import short_title, side
from qsoexplore.selection.hyperplane import Hyperplane, fit_hyperplane
from qsoexplore.surveys.survey import Survey

_PLANE = "The best plane"


def build(session: Session) -> w.Widget:
    """A chip for the plane and one for each classifier. One that has not been run offers to run."""
    state, job = session.state, session.state.job("Reading the classifiers' scores")
    known: dict[str, pd.Series] = {}

    def load(missing: str | None = None) -> None:
        def read(survey: Survey, band: str, run: Run) -> dict[str, pd.Series]:
            tables = {
                name: evaluation.stored_scores(survey, name, band) for name in classifier_names().values()
            }
            if missing:
                tables[missing] = evaluation.scores(survey, missing, band, progress=run)
            return {name: table["log_odds"] for name, table in tables.items() if table is not None}

        job.start(partial(read, state.survey, state.band), arrive)

    def arrive(scores: dict[str, pd.Series]) -> None:
        known.clear()
        known.update(scores)
        refresh()

    def refresh() -> None:
        case = session.sheet.case if session.sheet else None
        parts = []
        if case and case.plane:
            margin = plane_margin(case.evidence.posterior, case.plane)
            parts.append(_chip(f"Plane: {side(margin)}", margin, f"{margin:+.2f} from the plane"))
        for title, name in classifier_names().items() if case else ():
            short = title if _is_variant(name) else short_title(title)
            if name not in known:
                if _is_variant(name):
                    continue
                tip = escape(f"{title}: score the whole survey, which can take minutes")
                parts.append(f'<button data-key="{escape(name)}" title="{tip}">Run {escape(short)}</button>')
                continue
            chance = float(evaluation.probability(known[name].get(state.object_id, np.nan), state.ratio))
            text = f"{short}: {chance:.0%} quasar" if np.isfinite(chance) else f"{short}: no verdict"
            parts.append(_chip(text, chance - 0.5, f"{title}, out of fold and without masks"))
        chips.html = "".join(parts)

    chips = Clickable("opinions", state.guard(load))
    state.watch(lambda: arrive({}), "survey", "band")
    state.watch(lambda: None if job.status == "pending" else load(), "tab", "classifier", tab=TAB)
    state.watch(load, "survey", "band", tab=TAB)
    session.watch(refresh, "sheet")
    return kit.row(chips, kit.JobBar(job), kind="headline")


def judge_controls(session: Session, job: Job) -> list[w.Widget]:
    """The menu of judges, and the button that retrains the current one on the reviews."""
    state = session.state
    retrained: list[Hyperplane] = []

    def score(title: str, suffix: str = "", labels: pd.Series | None = None) -> None:
        work = partial(evaluation.scores, state.survey, classifier_names()[title], state.band, labels=labels)
        job.start(
            lambda run: Scores(title + suffix, work(progress=run)["log_odds"]),
            lambda scores: state.update(classifier=scores),
        )

    def choose(title: str) -> None:
        job.cancel()
        if title == _PLANE:
            state.update(classifier=None, moved_plane=None)
        elif title in classifier_names():
            score(title)

    def retrain() -> None:
        store, population, band = session.store, state.population, state.band
        ratio, parameters = state.ratio, SPACES[state.space]
        if population is None or not (store.table()["verdict"].count() or any(store.masks())):
            raise UserError(
                "There is nothing to learn from yet; give some verdicts or mask some epochs first."
            )
        if (
            state.classifier
            and (title := state.classifier.title.removesuffix(RETRAINED)) in classifier_names()
        ):
            return score(title, RETRAINED, store.labels())

        def work(run: Run) -> Hyperplane:
            taught = reviewed(population, store, band, run)
            return fit_hyperplane(taught.fits, taught.labels, ratio, parameters)

        job.start(work, use_plane)

    def use_plane(plane: Hyperplane) -> None:
        retrained[:] = [plane]
        state.update(moved_plane=plane)
        state.tell(
            "The plane has learnt from your verdicts and masks. Rates still count the catalogue's labels."
        )

    def offer() -> None:
        moved = "The plane, with your reviews" if state.moved_plane in retrained else "The plane, as moved"
        current = state.classifier.title if state.classifier else moved if state.moved_plane else _PLANE
        main = [title for title, name in classifier_names().items() if not _is_variant(name)]
        if job.status != "pending":
            kit.put(menu, options=list(dict.fromkeys([_PLANE, *main, current])), value=current)

    menu = kit.on_change(state, kit.menu("by", {}), choose)
    state.watch(job.cancel, "survey", "band")
    state.watch(offer, "classifier", "moved_plane")
    job.watch(offer)
    tip = "Train it again with your verdicts in place of the catalogue's labels"
    return [menu, kit.button(state, "Retrain", retrain, tip)]


def _is_variant(name: str) -> bool:
    """The papers' many variants, such as yang-adaboost, are offered in the Classifiers tab and not here."""
    return any(name.startswith(f"{main}-") for main in classifier_names().values())


def _chip(text: str, margin: float, tip: str) -> str:
    kind = "QSO" if margin > 0 else "STAR" if margin <= 0 else ""
    return f'<span class="qx-chip" data-kind="{kind}" title="{escape(tip)}">{escape(text)}</span>'
