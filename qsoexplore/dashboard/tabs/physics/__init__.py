"""The Physics tab: variability against black-hole physics, in five views of one sample."""

import ipywidgets as w

from qsoexplore.dashboard import kit
from qsoexplore.dashboard.state import State
from qsoexplore.dashboard.tabs.physics.biases import Biases
from qsoexplore.dashboard.tabs.physics.choices import Choices, SampleBar
from qsoexplore.dashboard.tabs.physics.compare import Compare
from qsoexplore.dashboard.tabs.physics.correlations import Correlations
from qsoexplore.dashboard.tabs.physics.regression import Relation
from qsoexplore.dashboard.tabs.physics.spectrum import SpectrumView

VIEWS = {
    "regression": ("Regression", Relation),
    "correlations": ("Correlations", Correlations),
    "compare": ("Sub-samples", Compare),
    "biases": ("Biases", Biases),
    "spectrum": ("Spectrum", SpectrumView),
}


class PhysicsTab(w.Box):
    """`views` holds those that have been opened; each is built on first use."""

    def __init__(self, state: State) -> None:
        self.choices = Choices(state)
        self.views: dict[str, w.Widget] = {}
        self.switch = kit.switch("", {key: title for key, (title, _) in VIEWS.items()})
        kit.on_change(state, self.switch, lambda view: self.choices.update(tab=view))
        self.bar = SampleBar(state, self.choices, self.switch)
        super().__init__([self.bar])
        kit.classed(self, "column")
        self._state = state
        self.choices.watch(self._open, "tab")

    def _open(self) -> None:
        current = self.choices.tab
        if current not in self.views:
            self.views[current] = VIEWS[current][1](self._state, self.choices)
            self.children = (self.bar, *self.views.values())
        for key, view in self.views.items():
            kit.show(view, key == current)


def build(state: State) -> w.Widget:
    return PhysicsTab(state)
