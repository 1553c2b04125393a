"""What the Fit tab says and exports."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from qsoexplore.dashboard.state import State
from qsoexplore.figures import style
from qsoexplore.models import UNITS
from qsoexplore.surveys.survey import Survey

if TYPE_CHECKING:
    from qsoexplore.inference import Posterior, Step


def estimates(step: "Step") -> str:
    """The table of estimates and convergence, as HTML."""
    posterior, kept = step.posterior(), step.phase == "sampling"
    rows = [
        f"<tr><td>{style.label(name)}</td><td class='qx-number'><b>{_signed(median)}</b></td>"
        f"<td class='qx-number'>{_signed(low)} to {_signed(high)}</td><td class='qx-muted'>{UNITS[name]}</td>"
        f"<td class='qx-number'>{f'{ess:,.0f}' if kept else '–'}</td></tr>"
        for name, median, low, high, ess in posterior.summary()[["median", "low", "high", "ess"]].itertuples()
    ]
    head = "<th></th><th class='qx-number'>Median</th><th class='qx-number'>16 to 84%</th><th></th>"
    head += "<th class='qx-number' title='Effective sample size'>ESS</th>"
    goodness = "&nbsp;"
    if step.done:
        measures = {"max ln L": posterior.max_log_likelihood, "AICc": posterior.aicc, "BIC": posterior.bic}
        goodness = " · ".join(f"{name} <b>{_signed(value, 1)}</b>" for name, value in measures.items())
    return f"<table><tr>{head}</tr>{''.join(rows)}<tr><td colspan='5'>{goodness}</td></tr></table>"


def status(step: "Step", final: "Step") -> str:
    """Where the run is, and what its samples are worth, as HTML."""
    posterior = step.posterior()
    if step.done:
        chip = ("GALAXY", "Converged") if posterior.converged else ("wrong", "Not converged")
    else:
        chip = ("QSO" if step.phase == "sampling" else "STAR", step.phase.capitalize())
    text = f"Step {step.index + 1} of {final.index + 1} · {posterior.acceptance:.0%} accepted · "
    if step.phase == "sampling":
        count, worth = posterior.chain[..., 0].size, min(posterior.ess.values())
        text += f"{count:,} samples, <b>{worth:,.0f}</b> effective"
    else:
        text += "no samples kept yet"
    return f"<span class='qx-chip' data-kind='{chip[0]}'>{chip[1]}</span><span>{text}</span>"


def time_scale_note(posterior: "Posterior") -> str:
    """Whether the baseline is long enough for the slowest time scale, its upper limit included."""
    from qsoexplore.inference.posterior import BASELINE_IN_TIME_SCALES

    multiple, least = (posterior.curve.baseline / days for days in posterior.slowest_time_scale())
    name = "τ" if "log_tau" in posterior.model.parameters else "the slowest time scale"
    if not posterior.baseline_too_short:
        return f"The baseline is {multiple:,.0f} times {name}, which is long enough."
    if multiple >= BASELINE_IN_TIME_SCALES:
        multiple, name = least, f"the upper limit of {name}"
    needed = f"constraining it takes {BASELINE_IN_TIME_SCALES} times"
    return f"The baseline is only {multiple:.2g} times {name}; {needed}."


def chain_table(step: "Step") -> pd.DataFrame:
    """Every walker at every step so far, with whether the sample is kept."""
    steps, walkers, count = step.chain.shape
    index = pd.MultiIndex.from_product([range(1, steps + 1), range(walkers)], names=["step", "walker"])
    table = pd.DataFrame(step.chain.reshape(-1, count), index, list(step.model.parameters)).reset_index()
    return table.assign(kept=table["step"] > step.discard)


def snippet(state: State) -> str:
    """Python that gives the finished fit on show, sample for sample."""
    curve, lines = state.full_curve, ["import qsoexplore as qx", ""]
    if state.upload is None:
        survey = state.survey
        where = survey.name if Survey.locate(survey.name) == survey.folder else str(survey.folder)
        lines += [
            f"survey = qx.Survey.open({where!r})",
            f"curve = survey.lightcurve({state.object_id!r}, band={state.band!r})",
        ]
    else:
        columns = (f"    {name}={getattr(curve, name).tolist()}," for name in ("time", "mag", "err"))
        lines += ["curve = qx.LightCurve(", *columns, ")"]
    if state.mask:
        lines += [
            f"masked = {list(state.mask)}",
            "curve = curve.select([epoch not in masked for epoch in range(len(curve))])",
        ]
    sampler = f", sampler={state.sampler!r}" if state.sampler != State.sampler else ""
    lines += [
        f"posterior = qx.fit(curve, {state.model.name!r}, seed=0{sampler})",
        "print(posterior.summary())",
    ]
    return "\n".join(lines) + "\n"


def _signed(value: float, digits: int = 2) -> str:
    return f"{value:z.{digits}f}".replace("-", "−") if np.isfinite(value) else "–"
