"""The current object: its diagnosis, the reviewer's form, and the evidence."""

from collections.abc import Callable
from functools import partial
from html import escape

import ipywidgets as w

from qsoexplore.analysis.review.store import VERDICTS, ReviewStore
from qsoexplore.dashboard import kit
from qsoexplore.dashboard.tabs.review import opinions
from qsoexplore.dashboard.tabs.review.parts import Clickable, Form, tile
from qsoexplore.dashboard.tabs.review.session import TAB, Session
from qsoexplore.figures.fit import light_curve
from qsoexplore.figures.review import words

_VERDICT_KEYS = {"QSO": "q", "STAR": "s", "GALAXY": "g", "UNSURE": "u"}
_ABSENT = {"plane": "This survey has no plane yet.", "colours": "The catalogue has no colours for it."}
_FITTED = "All bands", f"Click an epoch to mask it. {words.CURVES}"
_UNFITTED = "Light curve", "The epochs alone, without a fit."


def build(session: Session) -> w.Widget:
    state = session.state
    plots = {
        name: kit.Plot(f"review-{name}") for name in ("curves", "plane", "periodogram", "folded", "colours")
    }

    def toggle(point: kit.Point) -> None:
        if point.data is not None:  # a curve too short to fit has no epochs to mask
            session.toggle_epoch(int(point.data))

    plots["curves"].on_click(state.guard(toggle))
    mask = _action(session, "Mask suspects", "m", "Mask the suspect epochs", session.mask_suspects)
    undo = _action(session, "Undo", "z", "Undo the last change to the mask", session.undo_mask)
    in_space = kit.button(
        state, "3-D", partial(state.update, tab="groups"), "See it in the 3-D view", "quiet"
    )
    curves = kit.Card("", "", plots["curves"], tools=[mask, undo])
    folded = kit.Card("Folded", "", plots["folded"])
    neighbours = Clickable("neighbours", state.select)

    def refresh() -> None:
        sheet = session.sheet
        mask.disabled = not (sheet and sheet.case.evidence.suspects.epochs)
        for name, plot in plots.items():
            if sheet and (figure := sheet.figures[name]):
                plot.show(figure, view=(state.name, state.band))
            elif session.problem and name == "curves":
                plot.show(light_curve(state.curve, None), view=(state.name, "unfitted"))
            elif sheet or session.problem:
                plot.message(_ABSENT[name] if sheet else "")
            else:
                plot.wait()
        curves.title.text, curves.caption.text = _UNFITTED if session.problem else _FITTED
        folded.caption.text = words.folding(sheet.case) if sheet else " "
        neighbours.html = "".join(
            tile(state.survey.lightcurve(name, state.band), label, words.class_name(label))
            for name, label in (sheet.case.neighbours["label"].items() if sheet else ())
        )

    session.watch(refresh, "sheet", "problem")
    return kit.grid(
        ["head head head head", "curves curves curves plane", "periodogram folded colours neighbours"],
        "1fr 1fr 1fr minmax(19em, 1.15fr)",
        "auto minmax(15em, 1.4fr) minmax(11.5em, 1fr)",
        head=kit.column(_diagnosis(session), _form(session), kind="card"),
        curves=curves,
        plane=kit.Card("Against the plane", words.PLANE, plots["plane"], tools=[in_space]),
        periodogram=kit.Card("Periodogram", words.PERIODOGRAM, plots["periodogram"]),
        folded=folded,
        colours=kit.Card("Colours", words.COLOURS, plots["colours"]),
        neighbours=kit.Card("Nearest labelled", "The most alike in the fitted parameters.", neighbours),
    )


def _diagnosis(session: Session) -> w.Widget:
    headline, links = kit.classed(w.HTML(), "diagnosis"), kit.classed(w.HTML(), "links")

    def refresh() -> None:
        if not session.sheet:
            headline.value = f"<b>{escape(session.problem) or '…'}</b><span></span>"
            links.value = ""
            return
        case = session.sheet.case
        first, *others = (escape(finding.text) for finding in case.findings)
        others += ["The fit did not converge"] * (not case.evidence.posterior.converged)
        also = " · ".join(others)
        headline.value = f'<b aria-live="polite">{first}</b><span title="{also}">{also}</span>'
        links.value = words.links(case)

    session.watch(refresh, "sheet", "problem")
    return kit.column(kit.row(headline, links, kind="headline"), opinions.build(session), kind="findings")


def _form(session: Session) -> w.Widget:
    state = session.state
    stores: dict[str, ReviewStore] = {}  # so that a note typed as the survey changes goes to the right one

    def edit(change: dict) -> None:
        store, object_id, text = stores[change["survey"]], change["object_id"], change["text"]
        actions: dict[str, Callable] = {
            "note": partial(store.set_note, replacing=change.get("replacing", "")),
            "tag": store.add_tags,
            "untag": store.remove_tag,
        }
        session.edit(partial(actions[change["type"]], object_id, text))

    def click(verdict: str) -> None:
        """A lit button withdraws. The store is not asked: another page may have given that verdict since."""
        session.decide(None if buttons[verdict].button_style else verdict)

    form = Form(state.guard(edit))
    buttons: dict[str, w.Button] = {}
    for verdict, name in VERDICTS.items():
        key, meaning = _VERDICT_KEYS[verdict], f"Verdict: {name.lower()}, then the next object"
        buttons[verdict] = kit.button(
            state, name, partial(click, verdict), f"{meaning} ({key})", f"key-{key}"
        )
        state.shortcut(key, meaning, partial(session.decide, verdict), TAB)
    state.shortcut("x", "Withdraw the verdict", partial(session.decide, None), TAB)
    for key, field in (("a", "tag"), ("n", "note")):
        state.shortcut(key, f"Write a {field}", lambda: None, TAB)  # listed for help; the form takes it

    def refresh() -> None:
        store = stores[state.survey.name] = session.store
        entry = store.entry(state.object_id or "")
        for verdict, button in buttons.items():
            button.button_style, button.disabled = "primary" * (verdict == entry.verdict), not state.object_id
        about = {"survey": state.survey.name, "object_id": state.object_id, "edits": session.edits}
        form.entry = {**about, "tags": entry.tags, "note": entry.note, "suggestions": store.tags()[:50]}

    state.watch(refresh, "full_curve", tab=TAB)
    session.watch(refresh, "edits")
    back = _action(session, "Previous", "k", "Back in the queue", partial(session.move, -1))
    on = _action(session, "Skip", "j", "Next in the queue", partial(session.move, 1))
    return kit.row(*buttons.values(), form, back, on, kind="verdicts")


def _action(session: Session, label: str, key: str, meaning: str, action: Callable[[], None]) -> w.Button:
    session.state.shortcut(key, meaning, action, TAB)
    return kit.button(session.state, label, action, f"{meaning} ({key})", f"key-{key}")
