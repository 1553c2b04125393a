"""Reports, and reviews out and in as CSV."""

import re
from collections.abc import Callable

import ipywidgets as w

from qsoexplore.analysis.review.exchange import TEXT_COLUMNS, import_reviews, review_table
from qsoexplore.dashboard import kit
from qsoexplore.dashboard.tabs.review.session import QUEUES, Session
from qsoexplore.errors import UserError
from qsoexplore.figures.review.report import report
from qsoexplore.progress import Progress, silent
from qsoexplore.surveys.readers.files import parse_table
from qsoexplore.surveys.readers.limits import MAX_UPLOAD_BYTES


def controls(session: Session) -> list[w.Widget]:
    state = session.state

    def write(ids: list[str], title: str, progress: Progress = silent) -> str:
        if session.sheets is None:
            raise UserError("The survey's fits are still loading; try again in a moment.")
        return report(session.sheets.desk, ids, f"{title} in {state.survey.name}", progress)

    def object_report() -> str:
        return write([session.object_id], f"Object {session.object_id}")

    def queue_report() -> str:
        return write(list(session.order()), QUEUES[session.queue_name], whole.job.run)

    def named(part: Callable[[], str], suffix: str) -> Callable[[], str]:
        return lambda: re.sub(r"[^\w.-]+", "_", f"{state.survey.name}-{part()}") + suffix

    def read_in(files: tuple) -> None:
        if files:
            kit.put(upload, value=())
            name, content = files[0].name, bytes(files[0].content)
            table = parse_table(name, content, text_columns=TEXT_COLUMNS, limit=MAX_UPLOAD_BYTES)
            session.edit(lambda: state.tell(str(import_reviews(session.store, table))))
            if session.queue_name == "reviewed":
                session.choose_queue("reviewed")

    whole: kit.Export = kit.Export(
        state, "Queue report", queue_report, named(lambda: session.queue_name, ".html")
    )
    upload = w.FileUpload(description="Import CSV", accept=".csv,.tsv,.txt", tooltip="Add exported reviews")
    return [
        kit.JobBar(whole.job),
        kit.Export(state, "Object report", object_report, named(lambda: state.name, ".html")),
        whole,
        kit.Export(
            state, "Export CSV", lambda: review_table(session.store), named(lambda: "reviews", ".csv")
        ),
        kit.on_change(state, kit.classed(upload, "import-reviews"), read_in),
    ]
