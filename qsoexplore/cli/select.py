"""`qsoexplore select`: write a survey's quasar candidates."""

from pathlib import Path
from typing import Annotated, Any

import typer

from qsoexplore.cli.evaluate import ClassifierOption, RatioOption
from qsoexplore.cli.output import (
    BandOption,
    JsonOption,
    SeedOption,
    SurveyArgument,
    WorkersOption,
    print_json,
    progress_bar,
    say,
)
from qsoexplore.errors import UserError


def select(
    survey: SurveyArgument,
    ratio: RatioOption,
    out: Annotated[Path, typer.Option("--out", metavar="FILE", help="A .csv, .parquet, .fits or .vot file.")],
    classifier: ClassifierOption = "default",
    band: BandOption = None,
    min_probability: Annotated[
        float, typer.Option("--min-probability", help="The least probability listed; 0 lists every object.")
    ] = 0.5,
    train_on: Annotated[
        str | None, typer.Option("--train-on", metavar="SURVEY", help="Learn from another survey's labels.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace FILE if it exists.")] = False,
    seed: SeedOption = 0,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write quasar candidates, with positions, probabilities and the expected purity."""
    from qsoexplore.analysis.candidates import candidates, check_cut, summary
    from qsoexplore.analysis.evaluation import train
    from qsoexplore.selection.labels import MIN_PER_CLASS, is_quasar
    from qsoexplore.selection.rates import check_ratio
    from qsoexplore.surveys.export import check_destination, write_table
    from qsoexplore.surveys.survey import Survey

    check_ratio(ratio)
    check_cut(min_probability)
    out = check_destination(out, overwrite=overwrite)
    target = Survey.open(survey)
    band = band and target.check_band(band)
    teacher = target if train_on is None else Survey.open(train_on)
    quasar = is_quasar(target.objects["label"])
    if train_on is None and min(quasar.sum(), (~quasar).sum()) < MIN_PER_CLASS:
        raise UserError(
            f"{target.name} has {quasar.sum():,} QSO and {(~quasar).sum():,} STAR labels, and learning takes "
            f"{MIN_PER_CLASS} of each; import it with --objects and a table of labels, or name a similar "
            "labelled survey with --train-on."
        )
    with progress_bar() as progress:
        options: dict[str, Any] = {"workers": workers, "progress": progress}
        trained = train(teacher, classifier, band if band in teacher.bands else None, seed=seed, **options)
        listed = candidates(
            trained, ratio, survey=target, band=band, min_probability=min_probability, **options
        )
    write_table(listed, out, overwrite=overwrite)
    result = {"out": str(out), **summary(listed)}
    if as_json:
        print_json(result)
    else:
        _describe(result, foreign=teacher.folder != target.folder)


def _describe(result: dict[str, Any], foreign: bool) -> None:
    say(f"Wrote {result['candidates']:,} candidates of {result['scored']:,} objects to {result['out']}")
    if result["candidates"]:
        say("By label: " + ", ".join(f"{count:,} {label}" for label, count in result["labels"].items()))
        purity = result["expected_purity"]
        shown = "unknown, as the survey has too few labels" if purity is None else f"{purity:.1%}"
        say(f"Expected purity at a QSO/star ratio of {result['ratio']:g}: {shown}")
    if result["unscored"]:
        say(f"Left out, as they could not be measured: {result['unscored']:,} objects")
    if foreign:
        say(
            f"Trained on {result['trained_on']} in {result['trained_band']} and applied to {result['band']}: "
            "the probabilities hold only as far as the surveys are alike."
        )
    if result["simulated"]:
        say("This rests on simulated data.")
    if result["caveat"]:
        say(result["caveat"])


COMMAND = ("select", select)
