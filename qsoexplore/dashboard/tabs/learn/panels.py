"""The sandbox's controls, plots and tables."""

from functools import partial
from typing import Any

import ipywidgets as w

from qsoexplore.analysis.sandbox import CADENCES, REPEATS, recovery
from qsoexplore.dashboard import kit
from qsoexplore.dashboard.state import State
from qsoexplore.dashboard.tabs.learn.sandbox import Sandbox
from qsoexplore.figures import sandbox as figures
from qsoexplore.figures import style

_PROCESSES = {1: "1", 2: "2", 4: "4", 8: "8", 32: "32", 0: "∞"}
_RANGES = {
    "alpha": (-1, 3),
    "log_omega_low": (-4, 2),
    "log_omega_high": (-4, 2),
    "log_zeta": (-3, -0.3),
}
_OBSERVING = {
    "epochs": ("Epochs", 10, 1000),
    "years": ("Years", 0.1, 100),
    "noise": ("Noise (mag)", 0.003, 0.3),
}


def build(state: State, sandbox: Sandbox) -> w.Widget:
    plots = {name: kit.Plot(f"sandbox-{name}") for name in ("curve", "psd", "covariance", "bias")}
    new_curve = kit.button(state, "New curve", lambda: sandbox.change(seed=sandbox.experiment.seed + 1))
    close = kit.button(state, "Close", sandbox.drop_baselines, "Back to the covariance")
    cards = {
        "curve": kit.Card(
            "Simulated curve", "A fit sees only the epochs.", plots["curve"], tools=[new_curve]
        ),
        "psd": kit.Card("Power spectrum", "The truth is the sum of its OU processes.", plots["psd"]),
        "covariance": kit.Card(
            "Covariance", "How alike two epochs are, by the time between.", plots["covariance"]
        ),
        "fits": _results(sandbox),
        "bias": kit.Card(
            "τ against baseline",
            f"DRW fits to {REPEATS} new curves at each baseline, under two priors.",
            kit.JobBar(sandbox.bias_job),
            plots["bias"],
            tools=[close],
        ),
    }
    columns, rows = "21em minmax(0, 1.15fr) minmax(0, 1fr)", "minmax(min-content, 1fr) minmax(14em, 1.15fr)"
    grid = kit.grid([], columns, rows, controls=_controls(state, sandbox), **cards)

    def draw() -> None:
        for name, figure in (sandbox.drawings or {}).items():
            plots[name].show(figure)

    def draw_bias() -> None:
        if sandbox.bias is None:
            plots["bias"].message("")
        else:
            plots["bias"].show(figures.bias(sandbox.bias, sandbox.experiment.time_scale))

    def arrange() -> None:
        """The fits and the baselines take up room only once they have been asked for."""
        top = "fits" if sandbox.wants_fits else "curve"
        bottom = "bias" if sandbox.bias_of else "covariance"
        grid.layout.grid_template_areas = f'"controls curve {top}" "controls psd {bottom}"'
        for name, card in cards.items():
            kit.show(card, name in ("curve", "psd", top, bottom))

    sandbox.watch(draw, "drawings")
    sandbox.watch(draw_bias, "bias")
    sandbox.watch(arrange, "wants_fits", "bias_of")
    return grid


def _controls(state: State, sandbox: Sandbox) -> w.Widget:
    controls = {"processes": kit.switch("", _PROCESSES), "cadence": kit.switch("", CADENCES)}
    for name, limits in _RANGES.items():
        controls[name] = kit.Dial(f"sandbox-{name}", style.label(name), *limits)
    for name, (label, low, high) in _OBSERVING.items():
        controls[name] = kit.Dial(f"sandbox-{name}", label, low, high, log=True)

    def change(name: str, value: Any) -> None:
        if isinstance(dial := controls[name], kit.Dial):  # its box takes any number
            value = min(max(value, dial.limits[0]), dial.limits[1])
        sandbox.change(**{name: round(value) if name == "epochs" else value})
        refresh()

    def refresh() -> None:
        for name, control in controls.items():
            kit.put(control, value=getattr(sandbox.experiment, name))
        for name in ("alpha", "log_omega_high"):
            controls[name].disabled = sandbox.experiment.processes == 1

    for name, control in controls.items():
        kit.on_change(state, control, partial(change, name))
    sandbox.watch(refresh, "experiment")
    state.shortcut("f", "Fit the simulated curve", sandbox.fit, "learn")
    fit = kit.button(state, "Fit it", sandbox.fit, "Fit three models to the epochs (f)", "primary")
    tip = "See how long a curve must be to give its time scale"
    card = kit.Card(
        "Sandbox",
        "ωʟ and ωʜ (rad/day) are the slowest and fastest rates, α is the PSD's slope between them, and "
        "ζ (mag/√day) is the strength of the random kicks.",
        kit.Text("The truth: how many OU processes", "label"),
        controls["processes"],
        *(controls[name] for name in _RANGES),
        kit.Text("The observations", "label"),
        controls["cadence"],
        *(controls[name] for name in _OBSERVING),
        kit.row(fit, kit.button(state, "Try baselines", sandbox.try_baselines, tip)),
    )
    return kit.classed(card, "sandbox")


def _results(sandbox: Sandbox) -> w.Widget:
    tables = kit.classed(w.HTML(), "table", "whole")

    def refresh() -> None:
        tables.value = _rivals(sandbox) + _recovered(sandbox) if sandbox.posteriors else ""

    sandbox.watch(refresh, "posteriors")
    caption = "The lowest BIC is preferred; a 68% range should hold the truth two times in three."
    return kit.Card("Fit against truth", caption, kit.JobBar(sandbox.fit_job), tables)


def _rivals(sandbox: Sandbox) -> str:
    best = min(posterior.bic for posterior in sandbox.posteriors)
    rows = []
    for posterior, colour in zip(sandbox.posteriors, figures.FIT_COLOURS, strict=True):
        doubt = "" if posterior.converged else " (not converged)"
        name = f'<b style="color: {colour}">━</b> {posterior.model.title}{doubt}'
        rows.append(
            (name, f"{posterior.bic:.1f}", f"{posterior.bic - best:+.1f}" if posterior.bic > best else "best")
        )
    return _table(("Model", "BIC", "ΔBIC"), rows)


def _recovered(sandbox: Sandbox) -> str:
    rows = [
        (style.label(name), f"{truth:.2f}", f"{median:.2f}", f"{low:.2f} to {high:.2f}")
        for name, truth, median, low, high in recovery(
            sandbox.experiment, list(sandbox.posteriors)
        ).itertuples()
    ]
    return _table(("Parameter", "Truth", "Fit", "68% range"), rows)


def _table(head: tuple[str, ...], rows: list) -> str:
    def line(cells: tuple[str, ...], tag: str) -> str:
        numbers = "".join(f'<{tag} class="qx-number">{cell.replace("-", "−")}</{tag}>' for cell in cells[1:])
        return f"<tr><{tag}>{cells[0]}</{tag}>{numbers}</tr>"

    return f"<table>{line(head, 'th')}{''.join(line(cells, 'td') for cells in rows)}</table>"
