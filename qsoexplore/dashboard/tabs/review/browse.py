"""Three ways to look over many objects: the sortable queue, the gallery, and the projection to lasso from."""

import re

import ipywidgets as w
import numpy as np
import pandas as pd

from qsoexplore.analysis.population import PARAMETERS
from qsoexplore.analysis.review.store import VERDICTS
from qsoexplore.dashboard import kit
from qsoexplore.dashboard.tabs.review.parts import Clickable, tile
from qsoexplore.dashboard.tabs.review.session import ONE_CLASS, QUEUES, TAB, Session
from qsoexplore.figures.review import context, words

GALLERY_PAGE = 30


def queue_card(session: Session) -> tuple[w.Widget, kit.Table]:
    state = session.state
    table = kit.Table("review-queue", state.select, empty="Nothing is in this queue.")
    kit.classed(table, "tight")
    session.order = lambda: table.rows.index
    tip = "Find the reason for every object in the queue"
    diagnose = kit.button(state, "Diagnose all", session.diagnose_all, tip)
    card = kit.Card("", "", table, kit.JobBar(session.reasons_job), tools=[diagnose])
    listed: pd.DataFrame | None = None

    def follow() -> None:
        place, table.selected = session.place(), state.object_id
        count = len(session.queue)
        card.title.text = f"{count:,} in the queue" if place is None else f"{place + 1:,} of {count:,}"

    def refresh() -> None:
        nonlocal listed
        queue, sheets = session.queue, session.sheets
        reasons = {name: finding.kind for name, finding in dict(sheets.reasons).items()} if sheets else {}
        verdicts = session.store.table()["verdict"].reindex(queue.index)
        columns = {
            "Label": queue["label"].astype(object).map(words.class_name),
            "Margin": queue["margin"].astype(float),
            "Reason": pd.Series(reasons, dtype=object).reindex(queue.index),
            "Yours": verdicts.map(VERDICTS),
        }
        if session.queue_name in ONE_CLASS:
            del columns["Label"]
        rows = pd.DataFrame(columns).rename_axis("ID")
        if queue is listed:  # were it sorted again as reasons arrive, the keys would skip objects
            table.revise(rows)
        else:
            table.show(rows, {"Margin": "+.2f"})
        listed = queue
        follow()
        unit = (
            f" Margin is the {sheets.selection.unit}, positive for a quasar."
            if state.selection and sheets
            else ""
        )
        card.caption.text = f"{verdicts.count():,} decided.{unit}"

    session.watch(refresh, "queue", "edits", "reasons")
    state.watch(follow, "object_id", tab=TAB)
    table.observe(lambda _change: follow() if table.selected else None, "content")
    return card, table


def gallery(session: Session, table: kit.Table) -> w.Widget:
    """The page of the queue that holds the current object."""
    state = session.state

    def open_object(object_id: str) -> None:
        state.select(object_id)
        session.show("object")

    def turn(pages: int) -> None:
        order, first = session.order(), ((session.place() or 0) // GALLERY_PAGE + pages) * GALLERY_PAGE
        if 0 <= first < len(order):
            state.update(object_id=order[first])

    tiles = Clickable("gallery", open_object)
    tools = [
        kit.button(state, "Previous page", lambda: turn(-1)),
        kit.button(state, "Next page", lambda: turn(1)),
    ]
    caption = "Each curve is scaled to its own range, brighter upwards; click one to open it."
    card = kit.Card("", caption, tiles, tools=tools)

    def refresh(*_change: object) -> None:
        if session.view != "gallery" or not session.sheets:
            return
        first = (session.place() or 0) // GALLERY_PAGE * GALLERY_PAGE
        page, labels = table.rows.iloc[first : first + GALLERY_PAGE].fillna(""), state.survey.objects["label"]
        curves = dict(state.survey.lightcurves(state.band, page.index))
        tiles.selected = state.object_id
        tiles.html = "".join(
            tile(curves[name], labels[name], f"Δ {np.ptp(curves[name].mag):.2f} mag", row.Reason, row.Yours)
            for name, row in page.iterrows()
            if name in curves
        )
        span = f": {first + 1:,} to {first + len(page):,}" if len(page) else ": none"
        card.title.text = QUEUES[session.queue_name] + span

    session.watch(refresh, "view")
    table.observe(state.guard(refresh), ["content", "selected"])
    return card


def lasso(session: Session) -> w.Widget:
    state, plot = session.state, kit.Plot("review-lasso")
    menus = [kit.on_change(state, kit.menu(name, {}), lambda _value: refresh()) for name in ("Across", "Up")]

    def refresh() -> None:
        if session.view != "lasso":
            return
        if not session.sheets or session.sheets.population.fits.empty:
            return plot.message("No object has been fitted yet.")
        selection, objects = session.sheets.selection, state.survey.objects
        table = selection.population.fits[PARAMETERS].join(
            objects.filter(context.COLOURS).select_dtypes("number")
        )
        if state.selection:
            table["margin"] = selection.margin
        for menu, default in zip(menus, ("log_omega_c", "log_p_c"), strict=True):
            value = menu.value if menu.value in table else default
            kit.put(
                menu,
                options=[(re.sub("<.*?>", "", context.axis_title(name)), name) for name in table],
                value=value,
            )
        x, y = (table[menu.value] for menu in menus)
        plot.show(context.projection(selection, x, y), view=(state.survey.name, x.name, y.name))

    def take(points: list[kit.Point]) -> None:
        if points:
            session.choose_queue("lasso", (point.data for point in points))

    plot.on_select(state.guard(take))
    plot.on_click(lambda point: state.select(point.data))
    session.watch(refresh, "view", "sheets")
    caption = "Draw round some objects to make them the queue; click a class in the legend to leave it out."
    return kit.Card("Every fitted object", caption, plot, tools=menus)
