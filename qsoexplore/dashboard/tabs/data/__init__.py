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
    tab = kit.grid(
        ["file read read", "file curve verdict", "surveys surveys verdict"],
        "minmax(20em, 23em) minmax(18em, 1.25fr) minmax(23em, 1fr)",
        "minmax(13em, 1fr) minmax(15em, 1.35fr) auto",
        file=picker(state, upload),
        read=cards.rows_card(upload),
        curve=cards.curve_card(state, upload),
        verdict=verdict_card(state, judge),
        surveys=surveys_card(state),
    )
    tab.upload, tab.judge = upload, judge  # to drive the tab from Python
    return tab
