"""What a survey run computes for each curve. Worker processes import this, so it stays light."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from qsoexplore.features import FeatureGroup, with_limits
from qsoexplore.lightcurve import LightCurve
from qsoexplore.progress import Progress

if TYPE_CHECKING:
    from qsoexplore.models.base import Model


@dataclass(frozen=True)
class Task:
    """A calculation on one curve whose results a survey can store.

    `compute(curve, properties)` returns a flat dict that depends only on its arguments and on `settings`,
    and raises UserError for a curve that it cannot use. Put a version in `settings`, and raise it whenever
    the results would change. `properties` is as for a FeatureGroup, with `fits` made from `seed`; without
    `uses_catalogue` it has no catalogue values, and the results outlive a change of the catalogue.
    """

    name: str
    settings: Mapping[str, Any]
    compute: Callable[[LightCurve, Mapping[str, Any]], Mapping[str, Any]]
    uses_catalogue: bool = True
    fits: tuple[str, ...] = ()
    seed: int = 0
    columns: tuple[str, ...] = ()  # these come first, and are present even if every row fails
    prepare: Callable[[Progress], None] | None = None  # called once before a run on this machine


def fit_task(model: "Model", seed: int) -> Task:
    from qsoexplore.inference import VERSION

    columns = list(with_limits(*model.parameters, "log_omega_c", "log_p_c"))
    columns += ["ess", "converged", "max_log_likelihood", "aic", "aicc", "bic", "log_evidence", "epochs"]
    settings = {"model": model.name, "class": type(model).__qualname__, "seed": seed, "version": VERSION}
    compute = partial(_fit_row, model, seed, VERSION)
    return Task(
        model.name, settings, compute, uses_catalogue=False, columns=tuple(columns), prepare=compile_solver
    )


def compile_solver(progress: Progress) -> None:
    """If the one-off compile is due, say so and do it."""
    from qsoexplore.inference import warm_up

    if not warm_up.is_compiled():
        progress("Compiling the solver, needed only once", 0, 0)
        warm_up.warm_up()


def _fit_row(
    model: "Model", seed: int, version: int, curve: LightCurve, properties: Mapping[str, Any]
) -> dict[str, Any]:
    from qsoexplore import inference

    if version != inference.VERSION:
        raise WrongVersion("A worker has another version of qsoexplore; install the same one everywhere.")
    row: dict[str, Any] = inference.fit(curve, model, seed=seed, warn=False).row()
    if not row["converged"]:
        row["reason"] = f"Did not converge: only {row['ess']:.0f} effective samples."
    return row


def feature_task(group: FeatureGroup, seed: int) -> Task:
    settings = {"version": group.version}
    return Task(
        f"features-{group.name}",
        settings,
        partial(_feature_row, group),
        fits=group.fits,
        seed=seed,
        columns=group.columns,
    )


def _feature_row(group: FeatureGroup, curve: LightCurve, properties: Mapping[str, Any]) -> dict[str, float]:
    return {name: float(value) for name, value in group.compute(curve, properties).items()}


class WrongVersion(RuntimeError):
    """Stops a run, where a UserError would only fail one curve."""
