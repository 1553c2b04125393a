"""The file's first rows with what was made of them, and its curve with the fit."""

from functools import partial

import ipywidgets as w
import pandas as pd

from qsoexplore.dashboard import kit
from qsoexplore.dashboard.state import State
from qsoexplore.dashboard.tabs.data.upload import Upload
from qsoexplore.figures.fit import light_curve

PREVIEW_ROWS, PREVIEW_COLUMNS, PREVIEW_CHARACTERS = 20, 60, 24
SLOW_EPOCHS = 20_000


def rows_card(upload: Upload) -> w.Widget:
    account = kit.classed(kit.Text(), "lines")
    preview = kit.Table("upload-preview", empty="Your file's first rows will be shown here.")
    card = kit.Card("What was read", "The file's first rows, before any cut or conversion.", account, preview)

    def refresh() -> None:
        table, reading = upload.attempt.table, upload.attempt.reading
        account.text = "\n".join(reading.account.lines()) if reading else ""
        rows = table.frame.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS] if table else pd.DataFrame()
        preview.show(rows.astype(object).map(_abridged, na_action="ignore"))

    upload.watch(refresh)
    return card


def _abridged(cell: object) -> str:
    text = str(cell)
    return text if len(text) <= PREVIEW_CHARACTERS else text[: PREVIEW_CHARACTERS - 1] + "…"


def curve_card(state: State, upload: Upload) -> w.Widget:
    plot = kit.Plot("upload-curve")
    back = kit.button(state, "Return to it", upload.make_current, "Make your curve the current object again")
    links = [
        kit.button(state, "See the fit", partial(state.update, tab="fit")),
        kit.button(state, "See it in 3-D", partial(state.update, tab="groups")),
    ]
    card = kit.Card("Curve and fit", "", plot, tools=[back, *links])

    def refresh() -> None:
        reading = upload.attempt.reading
        current = reading is not None and state.upload is reading.curve
        kit.show(back, reading and not current)
        for link in links:
            kit.show(link, current)
        card.caption.text = "The epochs that were kept, with the model's mean and 68% band."
        if reading is None:
            return plot.message("Answer the question on the left." if upload.question else "No curve yet.")
        if current and state.fit_error:
            card.caption.text = state.fit_error
        elif current and not state.posterior:
            slow = " It is a long curve: binning it by night is much quicker." * (
                len(reading.curve) > SLOW_EPOCHS
            )
            card.caption.text = f"Fitting…{slow}"
        plot.show(light_curve(reading.curve, state.posterior if current else None), view=id(reading))

    upload.watch(refresh)
    state.watch(refresh, "upload", "posterior", "fit_error", tab="data")
    return card
