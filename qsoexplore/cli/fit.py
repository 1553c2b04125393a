"""`qsoexplore fit`: fit one light curve, or every object of a survey."""

import os
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from qsoexplore.cli.output import (
    BandOption,
    JsonOption,
    ModelOption,
    SchedulerOption,
    SeedOption,
    WorkersOption,
    note,
    print_json,
    print_table,
    progress_bar,
    say,
)
from qsoexplore.cli.reading import with_read_options
from qsoexplore.errors import UserError

if TYPE_CHECKING:
    import pandas as pd

    from qsoexplore.inference import Posterior
    from qsoexplore.lightcurve import LightCurve
    from qsoexplore.models import Model
    from qsoexplore.surveys.survey import Survey

QUIET_SECONDS = 2  # a single fit shows its progress only once it has taken this long
_LISTED_REASONS = 5


class Report(NamedTuple):
    table: "pd.DataFrame"  # for --out
    record: dict[str, Any]  # for --json
    lines: list[Any]  # text and tables to print


@with_read_options()
def fit(
    target: Annotated[
        str, typer.Argument(metavar="FILE_OR_SURVEY", help="A light curve, or a survey's name or folder.")
    ],
    model_name: ModelOption = "infinite-ou",
    white_noise: Annotated[
        bool, typer.Option("--white-noise", help="Also fit scatter beyond the quoted errors.")
    ] = False,
    band: BandOption = None,
    seed: SeedOption = 0,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    out: Annotated[
        Path | None,
        typer.Option(
            "--out",
            metavar="FILE",
            help="Save one curve's samples or a survey's table, as .csv, .parquet, .fits or .vot.",
        ),
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file given to --out.")] = False,
    as_json: JsonOption = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Fit one light curve, or a whole survey.

    A survey's fits are stored as they are made, so the same command resumes a run that was stopped.
    Add --object-id to fit only one of its objects.
    """
    from qsoexplore import inference, models
    from qsoexplore.surveys.export import check_destination, write_table

    model = models.by_name(model_name)
    if white_noise and not isinstance(model, models.WithWhiteNoise):
        model = models.WithWhiteNoise(model)
    if out:
        out = check_destination(out, overwrite=overwrite)

    if os.path.isfile(file := os.path.expanduser(target)):  # noqa: PTH111, PTH113
        if out and out.exists() and out.samefile(file):
            raise UserError(f"{out} is the light curve itself; give --out another name.")
        report = _fit_file(target, model, band, seed, reading)
    else:
        survey, object_id = _open_survey(target), reading.pop("object_id", None)
        if reading:
            flag = "--" + next(iter(reading)).replace("_", "-")
            raise UserError(f"{flag} says how to read a file; for a survey, give it to `qsoexplore import`.")
        if object_id is None:
            report = _fit_survey(survey, model, band, seed, workers, scheduler)
        else:
            report = _fit_curve(survey.lightcurve(object_id, band), model, seed)
        report.record.update(survey=survey.name, simulated=survey.info.simulated)
        if survey.info.title != survey.name:
            report.lines.insert(0, f"{survey.name}: {survey.info.title}")

    settings = {"model": model.name, "seed": seed, "fitter_version": inference.VERSION}
    if out:
        report.table.attrs = settings | {"band": report.record["band"]}
        note(f"Wrote {len(report.table):,} rows to {write_table(report.table, out, overwrite=overwrite)}")
    if as_json:
        return print_json(settings | report.record)
    for line in report.lines:
        if isinstance(line, str):
            say(line)
        else:
            print_table(line, number_format=".3f")


def _open_survey(target: str) -> "Survey":
    from qsoexplore.surveys.survey import Survey

    if Survey.locate(target) is not None:
        return Survey.open(target)
    if os.path.isdir(target):  # noqa: PTH112
        raise UserError(
            f"The folder {target} is not a survey; make one from its files with `qsoexplore import`."
        )
    surveys = ", ".join(Survey.installed())
    raise UserError(f"There is no file or survey {target!r}; check the path, or choose from {surveys}.")


def _fit_file(path: str, model: "Model", band: str | None, seed: int, reading: dict[str, Any]) -> Report:
    from qsoexplore.surveys.readers import ReadOptions, read

    found = read(path, ReadOptions(band=band, **reading))
    report, account = _fit_curve(found.curve, model, seed), found.account
    read_as = {"source": account.source, "rows": account.rows, "dropped": account.dropped}
    report.record.update(file=path, read=read_as)
    report.lines[:0] = account.lines()
    return report


def _fit_survey(
    survey: "Survey", model: "Model", band: str | None, seed: int, workers: int | None, scheduler: str | None
) -> Report:
    try:
        with progress_bar() as progress:
            fits = survey.fits(
                model, band, seed=seed, workers=workers, scheduler=scheduler, progress=progress
            )
    except KeyboardInterrupt:
        note("Stopped. The finished fits are stored, and the same command resumes.")
        raise
    return _describe_run(fits, model, band or survey.default_band)


def _fit_curve(curve: "LightCurve", model: "Model", seed: int) -> Report:
    from qsoexplore.inference import sample
    from qsoexplore.surveys.tasks import compile_solver

    steps = sample(curve, model, seed=seed)
    with progress_bar() as progress:
        compile_solver(progress)
        started = time.monotonic()
        for step in steps:
            if time.monotonic() - started > QUIET_SECONDS:
                progress("Sampler steps", step.index + 1, 0)
    return _describe_fit(step.posterior())


def _describe_fit(posterior: "Posterior") -> Report:
    from qsoexplore.inference import MIN_EFFECTIVE
    from qsoexplore.models import UNITS

    curve, summary, row = posterior.curve, posterior.summary(), posterior.row()
    (typical, longest), is_short = posterior.slowest_time_scale(), posterior.baseline_too_short
    caution = (
        f"{_baseline_rule(posterior.model)}. Here it is about {_days(typical)}, or up to "
        f"{_days(longest)}, and the baseline is {_days(curve.baseline)}"
        f"{', so do not rely on it' if is_short else ''}."
    )
    measures = ("converged", "ess", "max_log_likelihood", "aic", "aicc", "bic", "log_evidence")
    record = {
        "object_id": curve.name,
        "band": curve.band,
        "epochs": len(curve),
        "dropped": curve.dropped,
        "baseline": curve.baseline,
        "parameters": summary.to_dict("index"),
        **{name: row[name] for name in measures},
        "baseline_too_short": is_short,
        "caution": caution,
    }
    subject = " ".join(filter(None, [curve.name, curve.band and f"in {curve.band}"]))
    state = "Converged" if posterior.converged else f"NOT CONVERGED ({MIN_EFFECTIVE} are needed)"
    shown = summary.rename(columns={"low": "16%", "high": "84%"}).assign(
        ess=summary["ess"].astype(int), unit=[UNITS[name] for name in summary.index]
    )
    lines = [
        f"{posterior.model.title} fit of {subject}: {len(curve):,} epochs over {_days(curve.baseline)}",
        "",
        shown,
        "",
        f"{state}: at least {int(row['ess']):,} effective samples.",
        f"Maximum ln L {row['max_log_likelihood']:.2f}, AIC {row['aic']:.2f}, AICc {row['aicc']:.2f}, "
        f"BIC {row['bic']:.2f}",
        "Logs are base 10, and times are in the observer's frame.",
        caution,
    ]
    return Report(posterior.samples, record, lines)


def _describe_run(fits: "pd.DataFrame", model: "Model", band: str) -> Report:
    estimates = fits[[*model.parameters, "log_omega_c", "log_p_c"]]
    spread = estimates.quantile([0.5, 0.16, 0.84]).set_axis(["median", "low", "high"]).T
    fitted, converged = int(fits["ess"].count()), int(fits["converged"].sum())
    reasons = fits["reason"].dropna()
    caution = f"{_baseline_rule(model)}."
    record = {
        "band": band,
        "objects": len(fits),
        "fitted": fitted,
        "converged": converged,
        "failed": len(fits) - fitted,
        "population": spread.to_dict("index"),
        "reasons": reasons,
        "caution": caution,
    }
    lines: list[Any] = [
        f"{model.title} in {band}: fitted {fitted:,} of {len(fits):,} objects; {converged:,} converged"
    ]
    lines += [f"  {object_id}: {reason}" for object_id, reason in reasons.head(_LISTED_REASONS).items()]
    if len(reasons) > _LISTED_REASONS:
        lines.append(f"  and {len(reasons) - _LISTED_REASONS:,} more; --out or --json gives every reason")
    shown = spread.rename(columns={"low": "16%", "high": "84%"}).rename_axis("over the objects")
    return Report(fits, record, [*lines, "", shown, "", caution])


def _days(days: float) -> str:
    return f"{days:,.0f} days" if days >= 100 else f"{days:.3g} days"


def _baseline_rule(model: "Model") -> str:
    slowest = "τ" if "log_tau" in model.parameters else "1/ω_L"
    return f"The time scale {slowest} is unconstrained unless the baseline is about ten times longer"


COMMAND = ("fit", fit)
