"""One viewer's review: the queue, the object on show, and what the keys and buttons do. It has no widgets."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

import pandas as pd

from qsoexplore.analysis.review import queues
from qsoexplore.analysis.review.store import ReviewStore
from qsoexplore.dashboard.jobs import Run
from qsoexplore.dashboard.state import State
from qsoexplore.dashboard.tabs.review.sheets import Sheet, Sheets
from qsoexplore.dashboard.watched import Watched
from qsoexplore.errors import UserError
from qsoexplore.lightcurve import LightCurve

TAB = "review"
QUEUES = {**queues.QUEUES, "reviewed": "Reviewed so far", "lasso": "Lasso selection"}
ONE_CLASS = ("missed", "intruders", "candidates")  # queues that need no column of labels
AHEAD = 2  # objects prepared before they are asked for


class Session(Watched):
    queue_name = "missed"
    lassoed: tuple[str, ...] = ()
    view = "object"  # or "gallery" or "lasso"
    sheets: Sheets | None = None  # None until the survey's fits are loaded
    queue = pd.DataFrame(columns=["label", "margin", "epochs"])
    sheet: Sheet | None = None  # None while it is being made, or see `problem`
    problem = ""
    edits = 0  # counts changes to the store
    reasons = 0  # counts changes to `sheets.reasons`

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self.order: Callable[[], pd.Index] = lambda: self.queue.index  # the table replaces this, as it sorts
        self.sheet_job, self.reasons_job = state.job("Diagnosing"), state.job("Diagnosing the queue")
        self._drawn: LightCurve | None = None
        self.watch(lambda: setattr(self, "_drawn", state.full_curve) if self.sheet else None, "sheet")
        state.watch(lambda: self._set(lassoed=()), "survey")
        state.watch(self._follow_judge, "population", "selection", "plane", "ratio", "white", tab=TAB)
        state.watch(self._open, "full_curve", "mask", tab=TAB)

    def complain(self, text: str) -> None:
        self.state.complain(text)

    @property
    def store(self) -> ReviewStore:
        return ReviewStore(self.state.survey)

    @property
    def object_id(self) -> str:
        if self.state.object_id is None:
            raise UserError("Only a survey's objects can be reviewed; pick one from the queue.")
        return self.state.object_id

    def show(self, view: str) -> None:
        self._set(view=view)

    def choose_queue(self, name: str, lassoed: Iterable[str] | None = None) -> None:
        """Switch queue, and go to its first object that has no verdict yet."""
        self._set(queue_name=name, lassoed=self.lassoed if lassoed is None else tuple(lassoed))
        self._fill_queue()
        if len(order := self.order()):
            waiting = order.difference(self.store.table()["verdict"].dropna().index, sort=False)
            self.state.update(object_id=(waiting if len(waiting) else order)[0])
        if name == "lasso" and not self.lassoed:
            self.show("lasso")

    def place(self) -> int | None:
        """The current object's place in the queue, from 0."""
        (place,) = self.order().get_indexer([self.state.object_id])
        return None if place < 0 else int(place)

    def move(self, places: int) -> None:
        """Step through the queue; from outside it, take it up at the first object without a verdict."""
        order, place = self.order(), self.place()
        if not len(order):
            self.state.move(places)
        elif place is None:
            self.choose_queue(self.queue_name)
        elif 0 <= place + places < len(order):
            self.state.update(object_id=order[place + places])

    def decide(self, verdict: str | None) -> None:
        """Save a verdict and go on to the next object. Withdrawing one (None) stays put."""
        order, place = self.order(), self.place()
        self.edit(partial(self.store.set_verdict, self.object_id, verdict))
        if verdict and place is not None and place + 1 < len(order):
            self.state.update(object_id=order[place + 1])

    def edit(self, change: Callable[[], object]) -> None:
        """Make a change to the store, and show the store as it then is, other viewers' changes included."""
        change()
        if self.state.object_id is not None:
            self.state.update(mask=self.store.masked(self.state.full_curve))
        self._set(edits=self.edits + 1)

    def toggle_epoch(self, epoch: int) -> None:
        """A click counts while the fit reruns, but not while the plot still shows another object."""
        if self._drawn is self.state.full_curve:
            self.edit(partial(self.store.mask, self.state.full_curve, [epoch], epoch not in self.state.mask))

    def mask_suspects(self) -> None:
        if self.sheet:
            self.edit(
                partial(self.store.mask, self.state.full_curve, self.sheet.case.evidence.suspects.epochs)
            )

    def undo_mask(self) -> None:
        self.edit(
            partial(self.store.undo_mask, self.store.survey.lightcurve(self.object_id, self.state.band))
        )

    def diagnose_all(self) -> None:
        """Fill in the reason for each object of the queue, in the background."""
        if sheets := self.sheets:
            self.reasons_job.start(partial(self._diagnose, sheets, list(self.order())))

    def _diagnose(self, sheets: Sheets, ids: list[str], run: Run) -> None:
        for done, object_id in enumerate(ids):
            run("Diagnosing", done, len(ids))
            if object_id not in sheets.reasons:
                with suppress(UserError):
                    sheets.case(object_id)
            if done % 8 == 7 or done == len(ids) - 1:
                run.post(self._count_reasons)

    def _count_reasons(self) -> None:
        self._set(reasons=self.reasons + 1)

    def _follow_judge(self) -> None:
        self.reasons_job.cancel()
        self._set(sheets=Sheets(self.state, self.sheets) if self.state.population else None)
        self._fill_queue()
        self._open()

    def _fill_queue(self) -> None:
        if self.sheets is None:
            return self._set(queue=Session.queue)
        selection = self.sheets.selection
        if self.queue_name in queues.QUEUES:
            return self._set(queue=queues.queue(selection, self.queue_name))
        if self.queue_name == "lasso":
            return self._set(queue=queues.chosen(selection, self.lassoed))
        masked = pd.Index([curve.name for curve, _ in self.store.masks()], dtype=str)
        reviewed = self.store.table().index.union(masked, sort=False)
        self._set(queue=queues.chosen(selection, reviewed.intersection(self.state.survey.objects.index)))

    def _open(self) -> None:
        state, sheets = self.state, self.sheets
        if sheets is None or state.object_id is None:
            self.sheet_job.cancel()
            upload = "An uploaded curve cannot be reviewed; pick an object from the queue."
            return self._set(sheet=None, problem="" if state.object_id else upload)
        place, order = self.place(), self.order()
        ahead = order[:AHEAD] if place is None else order[place + 1 : place + 1 + AHEAD]
        self._set(sheet=sheets.ready(state.object_id), problem="")
        self.sheet_job.start(partial(self._prepare, sheets, state.object_id, list(ahead)))

    def _prepare(self, sheets: Sheets, object_id: str, ahead: list[str], run: Run) -> None:
        try:
            sheet = sheets.make(object_id, run)
        except UserError as error:
            run.post(partial(self._set, problem=str(error)))
        else:
            run.post(partial(self._set, sheet=sheet))
        for upcoming in ahead:
            run.check()
            with suppress(UserError):
                sheets.make(upcoming, run)
        run.post(self._count_reasons)
