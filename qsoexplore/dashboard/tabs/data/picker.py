"""The drop zone, and the controls that answer whatever the file leaves open."""

from functools import partial

import ipywidgets as w

from qsoexplore.dashboard import kit
from qsoexplore.dashboard.state import State
from qsoexplore.dashboard.tabs.data.dropzone import DropZone
from qsoexplore.dashboard.tabs.data.upload import Upload
from qsoexplore.errors import UserError
from qsoexplore.surveys.readers.options import NONE, QUANTITIES
from qsoexplore.surveys.readers.times import ORIGINS

MOST_CHOICES = 5000
MENUS = {
    "band": "Band",
    "object_id": "Object",
    "time_column": "Time column",
    "value_column": "Value column",
    "error_column": "Error column",
    "band_column": "Band column",
    "id_column": "ID column",
    "quantity": "Values are",
    "time_origin": "Times are",
}
NUMBERS = {"zero_point": "Zero point", "reference_mag": "Reference mag"}
CAPTION = (
    "ZTF, ATLAS, ASAS-SN, CRTS, Pan-STARRS, Gaia, Kepler, K2, TESS, Rubin, Stripe 82 or plain columns, "
    "as text, FITS, VOTable or Parquet. The file is not stored."
)


def picker(state: State, upload: Upload) -> w.Widget:
    def answer_number(option: str, text: str) -> None:
        try:
            value = float(text.replace(",", ".")) if text.strip() else None
        except ValueError:
            raise UserError(f"{NUMBERS[option]} must be a number of magnitudes, such as 19.5.") from None
        upload.answer(option, value)

    menus = {
        option: kit.on_change(state, kit.menu(label, {}), partial(_answer_choice, upload, option))
        for option, label in MENUS.items()
    }
    numbers = {
        option: kit.on_change(
            state,
            w.Text(description=label, placeholder="from the file", continuous_update=False),
            partial(answer_number, option),
        )
        for option, label in NUMBERS.items()
    }
    nightly = w.Checkbox(description="Bin by night", indent=False)
    kit.on_change(state, nightly, partial(upload.answer, "nightly"))
    controls = kit.column(*menus.values(), *numbers.values(), nightly, kind="answers")
    asked, error = kit.Text(kind="warning"), kit.Text(kind="error")

    def refresh() -> None:
        question, attempt = upload.question, upload.attempt
        asked.text = question.problem if question else ""
        error.text = str(attempt.problem or "") if not question else ""
        kit.show(controls, attempt.table)
        for option, menu in menus.items():
            choices = _choices(upload, option)
            blank = "Choose…" if question and question.option == option else "Automatic"
            value = getattr(upload.options, option)
            options = [(blank, ""), *((text, choice) for choice, text in choices.items())]
            kit.put(menu, options=options, value=value if value in choices else "")
            kit.show(menu, choices)
        for option, box in numbers.items():
            value = getattr(upload.options, option)
            kit.put(box, value="" if value is None else f"{value:g}")
            kit.show(
                box,
                option in upload.choices or (attempt.reading and "flux" in attempt.reading.account.columns),
            )
        for option, control in (menus | numbers).items():
            (control.add_class if question and question.option == option else control.remove_class)(
                "qx-asked"
            )
        kit.put(nightly, value=upload.options.nightly)

    upload.watch(refresh)
    drop = DropZone(state.guard(upload.open))
    return kit.Card("Your light curve", CAPTION, drop, kit.JobBar(upload.job), asked, error, controls)


def _answer_choice(upload: Upload, option: str, choice: str) -> None:
    upload.answer(option, choice or None)


def _choices(upload: Upload, option: str) -> dict[str, str]:
    """The text of each possible answer."""
    if option.endswith("_column"):
        columns = list(upload.attempt.table.frame.columns) if upload.attempt.table else []
        return {column: column for column in columns + [NONE] * (option in ("band_column", "id_column"))}
    if option == "quantity":
        return QUANTITIES
    if option == "time_origin":
        return {answer: meaning for answer, (meaning, *_) in ORIGINS.items()}
    listed = list(upload.choices.get(option, {}).items())[:MOST_CHOICES]
    return {choice: f"{choice} ({about})" for choice, about in listed}
