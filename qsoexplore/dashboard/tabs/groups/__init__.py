"""The Groups tab: the population in 3-D, the plane that cuts it, and how well that does."""

import ipywidgets as w

from qsoexplore.dashboard import kit
from qsoexplore.dashboard.state import State
from qsoexplore.dashboard.tabs.groups.cloud import CloudCard
from qsoexplore.dashboard.tabs.groups.plane import PlaneCard
from qsoexplore.dashboard.tabs.groups.results import RatesCard, margins_card, mistakes_card


def build(state: State) -> w.Widget:
    return kit.grid(
        ["cloud plane rates", "cloud margins mistakes"],
        "minmax(0, 1fr) minmax(24em, 0.5fr) minmax(24em, 0.46fr)",
        "min-content minmax(15em, 1fr)",
        cloud=CloudCard(state),
        plane=PlaneCard(state),
        rates=RatesCard(state),
        margins=margins_card(state),
        mistakes=mistakes_card(state),
    )
