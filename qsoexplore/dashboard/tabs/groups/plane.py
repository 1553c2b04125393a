"""The hyperplane's controls: the ratio sets the best plane, and the coefficients move it from there."""

from functools import partial

from qsoexplore.dashboard import kit
from qsoexplore.dashboard.state import REAL_SURVEYS, SPACES, State
from qsoexplore.figures import style
from qsoexplore.selection.hyperplane import published_planes
from qsoexplore.selection.rates import RATIO_RANGE


class PlaneCard(kit.Card):
    def __init__(self, state: State) -> None:
        self.state, self._published = state, published_planes()
        self.ratio = kit.on_change(
            state, kit.Dial("ratio", "QSO/star", *RATIO_RANGE, log=True), self._set_ratio
        )
        self.dials = {}
        for name in dict.fromkeys([*SPACES["four"], *SPACES["three"], "offset"]):
            dial = kit.Dial(name, "× " * (name != "offset") + style.term(name), -1, 1)
            self.dials[name] = kit.on_change(state, dial, partial(self._move, name))
        self.reset = kit.button(
            state, "Reset", lambda: state.update(moved_plane=None), "Back to the best plane"
        )
        presets = {0.0: "Published plane…"} | {
            ratio: f"Takata et al., ratio {ratio:g}" for ratio in self._published
        }
        self.preset = kit.on_change(state, kit.menu("", presets), self._use_published)
        self.release = kit.button(state, "Use the plane", lambda: state.update(classifier=None))
        space = kit.bind(state, kit.switch("", {"four": "4 parameters", "three": "3"}), "space")
        space.tooltips = ("Takata et al.'s Inf4", "Inf3cr, which can be drawn in the cloud")
        super().__init__(
            "Hyperplane",
            "",
            self.ratio,
            kit.Text("A quasar where these terms sum below zero", "label"),
            *self.dials.values(),
            kit.row(self.reset, self.preset, self.release),
            tools=[space],
        )
        state.watch(self._refresh, "plane", "ratio", "space", "classifier", "plane_error", tab="groups")

    def _set_ratio(self, ratio: float) -> None:
        try:
            self.state.update(ratio=ratio)
        finally:
            kit.put(self.ratio, value=self.state.ratio)

    def _move(self, name: str, value: float) -> None:
        if self.state.plane and name in self.state.plane.terms():
            self.state.update(moved_plane=self.state.plane.moved(**{name: value}))

    def _use_published(self, ratio: float) -> None:
        self.state.update(ratio=ratio or self.state.ratio, moved_plane=self._published.get(ratio))

    def _refresh(self) -> None:
        state, plane = self.state, self.state.plane
        kit.put(self.ratio, value=state.ratio)
        published = next((ratio for ratio, known in self._published.items() if known == plane), 0.0)
        kit.put(self.preset, value=published)
        terms = plane.terms() if plane else dict.fromkeys([*SPACES[state.space], "offset"], 0.0)
        for name, dial in self.dials.items():
            kit.show(dial, name in terms)
            if name in terms:
                low, high = dial.limits
                keep = state.moved_plane and not published and low <= terms[name] <= high
                limits = (low, high) if keep else _limits(name, terms)
                kit.put(dial, limits=limits, value=terms[name], disabled=plane is None)
        self.reset.disabled = state.moved_plane is None
        kit.show(self.release, state.classifier)
        self.caption.text = self._caption(bool(published))

    def _caption(self, published: bool) -> str:
        state = self.state
        if state.classifier:
            return (
                f"The verdicts now come from {state.classifier.title}; move a term to go back to the plane."
            )
        if published and (state.survey.name not in REAL_SURVEYS or state.band != "r"):
            return "This plane was made for Stripe 82's r band. A plane does not travel between surveys."
        if state.moved_plane:
            return (
                "From Table 3 of Takata et al. (2018)." if published else "Moved by hand from the best plane."
            )
        return state.plane_error or f"The linear SVM for a sky whose QSO/star ratio is {state.ratio:g}."


def _limits(name: str, terms: dict[str, float]) -> tuple[float, float]:
    """A range around a term that is wide enough to carry the plane through the cloud."""
    largest = max(abs(value) for key, value in terms.items() if key != "offset") or 1.0
    reach = float(f"{largest * (4 if name == 'offset' else 2):.1g}")
    return terms[name] - reach, terms[name] + reach
