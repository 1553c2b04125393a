"""The strip under the tabs: which object, band and model, and what is known of the object."""

from functools import partial
from html import escape

import ipywidgets as w
import pandas as pd

from qsoexplore import models
from qsoexplore.analysis.lookup import find
from qsoexplore.dashboard import kit
from qsoexplore.dashboard.state import FILTERS, State
from qsoexplore.figures.style import CLASS_NAMES
from qsoexplore.selection.labels import QSO, STAR

_MOVES = [
    ("←", "ArrowLeft", "Previous object", -1),
    ("→", "ArrowRight", "Next object", 1),
    ("Random", "r", "Random object", None),
]


def build(state: State) -> w.Widget:
    search = kit.classed(w.Text(placeholder="ID or RA, Dec", continuous_update=False), "search")

    def look_up(text: str) -> None:
        if text.strip():
            object_id, separation = find(state.survey.objects, text)
            kit.put(search, value="")
            state.update(object_id=object_id, notice=None)
            if separation is not None:
                state.tell(f"{object_id} is the nearest object, {separation:.1f}″ from that position.")

    kit.on_change(state, search, look_up)
    moves = []
    for label, key, meaning, places in _MOVES:
        moves.append(kit.button(state, label, partial(state.move, places), meaning))
        state.shortcut(key, meaning, partial(state.move, places))
    among = kit.bind(state, kit.menu("among", FILTERS), "filter")

    identity = kit.classed(w.HTML(), "identity")
    names = ("curve", "selection", "placement", "trust_plane", "upload_verdict")
    state.watch(lambda: setattr(identity, "value", describe(state)), *names)

    band = kit.on_change(state, kit.menu("Band", {}), lambda band: state.update(band=band))
    model = kit.on_change(state, kit.menu("Model", {}), lambda name: state.update(model_name=name))
    white = w.Checkbox(description="+ white noise", indent=False, tooltip="Fit scatter beyond the errors too")

    def offer() -> None:
        if state.upload is None:
            kit.put(band, options=state.survey.bands, value=state.band, disabled=False)
        else:
            own = state.upload.band or "unknown"
            kit.put(band, options=[own], value=own, disabled=True)
        names = dict.fromkeys([*models.names(), state.model_name])
        kit.put(model, options=[(models.by_name(name).title, name) for name in names], value=state.model_name)

    state.watch(offer, "survey", "band", "upload", "model_name")
    return kit.row(
        search, *moves, among, identity, band, model, kit.bind(state, white, "white"), kind="chooser"
    )


def describe(state: State) -> str:
    """The current object's name, label, a few facts and its verdict, as HTML."""
    facts, label = [], None
    if state.upload is None:
        row = state.survey.objects.loc[state.object_id]
        label = row["label"] if row["label"] in CLASS_NAMES else "unlabelled"
        if pd.notna(row.get("type")) and str(row["type"]).lower() != CLASS_NAMES[label].lower():
            facts.append(str(row["type"]))
        if pd.notna(row.get("redshift")):
            facts.append(f"z = {row['redshift']:.2f}")
    facts.append(f"{len(state.curve):,} epochs" + (f", {len(state.mask)} masked" if state.mask else ""))
    parts = [f"<b>{escape(state.name)}</b>", _chip(CLASS_NAMES[label] if label else "Uploaded", label or "")]
    if (margin := state.margin) is not None:
        verdict = QSO if margin > 0 else STAR
        kind = "wrong" if label in (QSO, STAR) and label != verdict else ""
        judge = "Classifier" if state.classifier and label else "Plane"
        parts.append(_chip(f"{judge}: {CLASS_NAMES[verdict].lower()}", kind))
    elif state.upload is not None:
        parts.append(_chip(state.upload_verdict or "No verdict", ""))
    return "".join(parts) + f"<span>{escape(' · '.join(facts))}</span>"


def _chip(text: str, kind: str) -> str:
    return f'<span class="qx-chip" data-kind="{kind}">{escape(text)}</span>'
