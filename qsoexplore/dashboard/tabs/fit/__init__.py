"""The Fit tab: the current object's posterior, and the MCMC run that finds it."""

import re
from typing import TYPE_CHECKING, Any

import ipywidgets as w

from qsoexplore.dashboard import kit
from qsoexplore.dashboard.state import SAMPLERS, State
from qsoexplore.dashboard.tabs.fit import texts
from qsoexplore.dashboard.tabs.fit.playback import Playback
from qsoexplore.errors import UserError
from qsoexplore.figures import chain, fit
from qsoexplore.lightcurve import LightCurve

if TYPE_CHECKING:
    from qsoexplore.inference import Step

_CARDS = {
    "curve": ("Light curve", "The epochs, and the model's mean and 68% band, which widens in the gaps."),
    "psd": (
        "Power spectrum",
        "The median, 90% band and dashed asymptotes; the data cannot constrain the grey.",
    ),
    "traces": ("Walkers", f"The paths of {chain.WALKERS_TRACED} walkers; shaded steps are discarded."),
    "corner": ("Posterior", "68% and 95% regions of each pair of parameters, in the table's units."),
    "covariance": (
        "Covariance",
        "Binned data, the model (dashed), and the model less the curve's mean.",
    ),
    "matrix": ("Covariance matrix", "Epochs close in time vary together."),
    "memory": ("Autocorrelation", "The slower it falls, the less each sample is worth."),
}
_AREAS = [
    "curve curve psd psd",
    "traces corner covariance estimates",
    "traces corner matrix memory",
]
_SLOW_FRAMES = 5  # in a replay, the small plots are redrawn once in this many frames


class FitTab(w.Box):
    def __init__(self, state: State) -> None:
        self.state = state
        self.plots = {name: kit.Plot(name) for name in _CARDS}
        self.table, self.status = kit.classed(w.HTML(), "table", "whole"), kit.classed(w.HTML(), "status")
        self._frames, self._view = 0, ""
        self._masked: LightCurve | None = None
        cards = {name: kit.Card(*_CARDS[name], plot) for name, plot in self.plots.items()}
        save = kit.Export(state, "CSV", self._summary, lambda: self._filename("estimates"))
        self.estimates = kit.Card("Estimates", "", self.table, tools=[save])
        state.watch(self._clear, "curve", "model", "sampler", "fit_error", tab="fit")
        self.playback = Playback(state, self._render, self._show)
        grid = kit.grid(
            _AREAS,
            "minmax(0, 3fr) minmax(0, 4.1fr) minmax(0, 3fr) minmax(25em, 3.3fr)",
            "minmax(17em, 1fr) minmax(min-content, 0.8fr) minmax(14em, 0.75fr)",
            estimates=self.estimates,
            **cards,
        )
        super().__init__([self._toolbar(), grid])
        kit.classed(self, "column")

    def _toolbar(self) -> w.Widget:
        state, playback = self.state, self.playback
        play = kit.classed(
            kit.button(state, "", playback.toggle, "Watch the MCMC run (space)", "primary"), "play"
        )
        state.watch(lambda: setattr(play, "description", "Pause" if state.playing else "Play"), "playing")
        state.shortcut(" ", "Play or pause the MCMC", playback.toggle, tab="fit")
        buttons = []
        for label, key, meaning, action in [
            ("Step", ".", "Take one step", playback.advance),
            ("Reset", "0", "Go back to the first step", playback.reset),
            ("End", "e", "Skip to the finished fit", playback.finish),
        ]:
            buttons.append(kit.button(state, label, action, f"{meaning} ({key})"))
            state.shortcut(key, meaning, action, tab="fit")
        speed = kit.Dial("speed", "Speed", 1, 300, log=True)
        sampler = kit.switch("Sampler", SAMPLERS)
        sampler.tooltips = (
            "Our default: it starts near the answer",
            "emcee's stretch move, from a scattered start",
        )
        return kit.row(
            play,
            *buttons,
            kit.bind(state, speed, "speed"),
            kit.bind(state, sampler, "sampler"),
            self.status,
            kit.Export(
                state, "Chain CSV", lambda: texts.chain_table(self._step()), lambda: self._filename("chain")
            ),
            kit.Export(state, "Copy as Python", lambda: texts.snippet(state)),
            kind="toolbar",
        )

    def _clear(self) -> None:
        """Show the new curve at once, and nothing of the old fit."""
        state = self.state
        self._view = f"{state.survey.name} {state.name} {state.band} {state.model.name} {state.sampler}"
        self._masked = state.full_curve.select(list(state.mask)) if state.mask else None
        for name, plot in self.plots.items():
            if name == "curve" and len(state.curve):
                plot.show(fit.light_curve(state.curve, None, self._masked), self._view)
            elif state.fit_error or plot.figure is None:
                plot.message(state.fit_error if name in ("curve", "psd") else "")
            else:
                plot.wait()
        self.table.value = self.estimates.caption.text = ""
        self.status.value = "No fit" if state.fit_error else "Fitting…"

    def _render(self, step: "Step", final: "Step") -> dict[str, Any]:
        posterior, masked = step.posterior(), self._masked
        frame = {
            "status": texts.status(step, final),
            "table": texts.estimates(step),
            "note": texts.time_scale_note(final.posterior()),
            "traces": chain.traces(step),
            "corner": chain.corner(step, final.posterior()),
            "curve": fit.light_curve(step.curve, posterior, masked),
            "psd": fit.psd(posterior),
        }
        self._frames += 1
        if step.done or not step.index or not self.state.playing or self._frames % _SLOW_FRAMES == 0:
            frame |= {"covariance": fit.covariance(posterior), "matrix": fit.covariance_matrix(posterior)}
            frame["memory"] = chain.autocorrelation(posterior) if len(posterior.chain) > 2 else None
        return frame

    def _show(self, frame: dict[str, Any]) -> None:
        self.status.value, self.table.value = frame["status"], frame["table"]
        self.estimates.caption.text = frame["note"]
        for name, plot in self.plots.items():
            if frame.get(name) is not None:
                plot.show(frame[name], self._view)
            elif name in frame:
                plot.message("It needs a few kept steps.")

    def _step(self) -> "Step":
        if self.playback.step is None:
            raise UserError("There is no fit to save yet.")
        return self.playback.step

    def _summary(self) -> Any:
        return self._step().posterior().summary().rename_axis("parameter")

    def _filename(self, what: str) -> str:
        return re.sub(r"[^\w.+-]", "_", f"{what}-{self.state.name}-{self.state.model.name}.csv")


def build(state: State) -> w.Widget:
    return FitTab(state)
