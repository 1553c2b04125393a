"""Reports, and reviews out and in as CSV."""

import re
from collections.abc import Callable

import ipywidgets as w

from qsoexplore.analysis.review.exchange import TEXT_COLUMNS, import_reviews, review_table
from qsoexplore.dashboard import kit
from qsoexplore.dashboard.tabs.review.session import QUEUES, Session
from qsoexplore.errors import UserError
from qsoexplore.figures.review.report import report
from qsoexplore.surveys.readers.files import parse_table


def controls(session: Session) -> list[w.Widget]:
    state = session.state

    def write(ids: list[str], title: str) -> str:
        if session.sheets is None:
            raise UserError("The survey's fits are still loading; try again in a moment.")
        return report(session.sheets.desk, ids, f"{title} in {state.survey.name}")

    def named(part: Callable[[], str], suffix: str) -> Callable[[], str]:
        return lambda: re.sub(r"[^\w.-]+", "_", f"{state.survey.name}-{part()}") + suffix

    def read_in(files: tuple) -> None:
        if files:
            kit.put(upload, value=())
            table = parse_table(files[0].name, bytes(files[0].content), text_columns=TEXT_COLUMNS)
            session.edit(lambda: state.tell(str(import_reviews(session.store, table))))

    upload = w.FileUpload(description="Import CSV", accept=".csv,.tsv,.txt", tooltip="Add exported reviews")
    return [
        kit.Export(
            state,
            "Object report",
            lambda: write([session.object_id], f"Object {session.object_id}"),
            named(lambda: state.name, ".html"),
        ),
        kit.Export(
            state,
            "Queue report",
            lambda: write(list(session.order()), QUEUES[session.queue_name]),
            named(lambda: session.queue_name, ".html"),
        ),
        kit.Export(
            state, "Export CSV", lambda: review_table(session.store), named(lambda: "reviews", ".csv")
        ),
        kit.on_change(state, kit.classed(upload, "import-reviews"), read_in),
    ]
