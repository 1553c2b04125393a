"""The Data tab: bring a light curve, see how it was read and what it may be, and fetch surveys."""

import ipywidgets as w

from qsoexplore.dashboard import kit
from qsoexplore.dashboard.state import State
from qsoexplore.dashboard.tabs.data import cards
from qsoexplore.dashboard.tabs.data.picker import picker
from qsoexplore.dashboard.tabs.data.surveys import surveys_card
from qsoexplore.dashboard.tabs.data.upload import Upload
from qsoexplore.dashboard.tabs.data.verdict import Judge, verdict_card


def build(state: State) -> w.Widget:
    upload = Upload(state)
    judge = Judge(state)
    results = {
        "read": cards.rows_card(upload),
        "curve": cards.curve_card(state, upload),
        "verdict": verdict_card(state, judge),
    }
    tab = kit.grid(
        ["file read verdict", "file curve verdict", "surveys surveys verdict"],
        "minmax(20em, 23em) minmax(18em, 1.25fr) minmax(28em, 0.8fr)",
        "minmax(14em, 1fr) minmax(15em, 1.25fr) auto",
        file=picker(state, upload),
        **results,
        surveys=surveys_card(state),
    )

    def arrange() -> None:
        """Until there is something to show, the drop zone has the tab's width."""
        begun = upload.name or state.upload is not None
        (tab.remove_class if begun else tab.add_class)("qx-inviting")
        for card in results.values():
            kit.show(card, begun)

    upload.watch(arrange)
    state.watch(arrange, "upload")
    tab.upload, tab.judge = upload, judge  # to drive the tab from Python
    return tab
