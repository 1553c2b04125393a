"""What the structure-function fits make of simulated curves on a given cadence."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from qsoexplore.errors import UserError
from qsoexplore.lightcurve import LightCurve
from qsoexplore.models.drw import DRW
from qsoexplore.physics.power_law import YEAR, PowerLaw
from qsoexplore.physics.structure_function import fit_pairwise, fit_power_law
from qsoexplore.physics.variability import rest_frame
from qsoexplore.progress import Progress, silent

ESTIMATORS: dict[str, Callable[[LightCurve, float], PowerLaw]] = {
    "process": fit_power_law,
    "pairwise": fit_pairwise,
}
TAU, SIGMA = 300.0, 0.2  # days and mag; the paper calls σ "SF_inf"
MAX_DRW_GAMMA = 0.75  # the paper's limit on what a DRW can give
EXPERIMENTS = {
    "baseline": (0.25, 0.5, 0.75, 1.0),  # shares of the epochs, counted back from the last
    "amplitude": (0.05, 0.1, 0.2, 0.4),
    "redshift": (0.0, 1.0, 2.0, 3.0),
}


def check_estimator(name: str) -> None:
    if name not in ESTIMATORS:
        raise UserError(f"There is no estimator {name!r}; choose from {', '.join(ESTIMATORS)}.")


def recover(
    cadence: LightCurve,
    *,
    redshift: float = 0.0,
    sigma: float = SIGMA,
    tau: float = TAU,
    trials: int = 100,
    estimator: str = "process",
    seed: int = 0,
) -> pd.DataFrame:
    """`amplitude` and `gamma` fitted to DRWs with the curve's times and errors; τ = 0 is white noise."""
    check_estimator(estimator)
    rng = np.random.default_rng(seed)
    if tau:
        mags = DRW().simulate(
            rest_frame(cadence, redshift).time, np.log10([sigma, tau]), cadence.err, seed=rng, size=trials
        )
    else:
        mags = rng.normal(0, np.hypot(sigma, cadence.err), (trials, len(cadence)))
    fits = [ESTIMATORS[estimator](LightCurve(cadence.time, mag, cadence.err), redshift) for mag in mags]
    return pd.DataFrame([{"amplitude": 10 ** fit.log_amplitude[1], "gamma": fit.gamma[1]} for fit in fits])


def experiment(
    curve: LightCurve,
    against: str,
    *,
    redshift: float = 0.0,
    trials: int = 100,
    estimator: str = "process",
    seed: int = 0,
    progress: Progress = silent,
) -> pd.DataFrame:
    """Recovered A and γ as one of EXPERIMENTS varies, on an observed curve's own cadence.

    One row for each `process` (DRW or white noise) and `value`: the median, _low and _high (16% and 84%) of
    amplitude and gamma, and true_amplitude, the process's rms change over a year.
    Baselines are rest-frame days.
    """
    if against not in EXPERIMENTS:
        raise UserError(f"There is no experiment {against!r}; choose from {', '.join(EXPERIMENTS)}.")
    rows = []
    cases = [(tau, value) for tau in (TAU, 0.0) for value in EXPERIMENTS[against]]
    for done, (tau, value) in enumerate(cases):
        progress("Simulating curves", done, len(cases))
        cadence, z = curve, value if against == "redshift" else redshift
        sigma = value if against == "amplitude" else SIGMA
        if against == "baseline":
            cadence = cadence.select(np.arange(len(cadence)) >= (1 - value) * len(cadence))
            value = cadence.baseline / (1 + z)
        try:
            found = recover(
                cadence, redshift=z, sigma=sigma, tau=tau, trials=trials, estimator=estimator, seed=seed
            )
        except UserError:
            if against != "baseline" or len(cadence) == len(curve):
                raise
            continue  # too little of the curve is left
        truth = sigma * np.sqrt(2 * (1 - np.exp(-YEAR / tau) if tau else 1))
        row = {"process": "DRW" if tau else "white noise", "value": value, "true_amplitude": truth}
        for name, column in found.items():
            row |= zip((f"{name}_low", name, f"{name}_high"), column.quantile([0.16, 0.5, 0.84]), strict=True)
        rows.append(row)
    return pd.DataFrame(rows)


def paper_cadence(seed: int = 0) -> LightCurve:
    """A stand-in for the paper's longest simulation: 700 epochs in half-year seasons over 7,000 days."""
    slots = np.arange(0, 7000, 3.0)
    time = np.random.default_rng(seed).choice(slots[slots % YEAR < YEAR / 2], 700, replace=False)
    return LightCurve(time, np.zeros(700), np.full(700, 0.03))
