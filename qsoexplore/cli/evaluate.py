"""`qsoexplore evaluate`: how well a classifier tells a survey's quasars from its stars."""

from typing import Annotated, Any

import typer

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

ClassifierOption = Annotated[
    str,
    typer.Option(
        "--classifier", metavar="NAME", help="default, takata or yang; a wrong name lists the rest."
    ),
]
RatioOption = Annotated[
    float, typer.Option("--ratio", help="Quasars per star among the objects to classify.")
]


def evaluate(
    survey: SurveyArgument,
    classifier: ClassifierOption = "default",
    band: BandOption = None,
    ratio: RatioOption = 1.0,
    repeats: Annotated[int, typer.Option("--repeats", help="Five-fold splits to average over.")] = 5,
    seed: SeedOption = 0,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure a classifier's out-of-fold rates on a survey's labelled objects."""
    from qsoexplore.analysis import evaluation
    from qsoexplore.surveys.survey import Survey

    with progress_bar() as progress:
        options: dict[str, Any] = {"seed": seed, "workers": workers, "progress": progress}
        result = evaluation.evaluate(
            Survey.open(survey), classifier, band, ratio=ratio, repeats=repeats, **options
        )
    if as_json:
        print_json(result)
    else:
        _describe(result)


def _describe(result: dict[str, Any]) -> None:
    simulated = " (simulated)" if result["simulated"] else ""
    bands = result["bands_used"]
    source = f", band{'s' * (len(bands) > 1)} {' '.join(bands)}" if bands else ""
    say(f"{result['classifier']} on {result['survey']}{simulated}{source}")
    say(f"{result['quasars']:,} quasars and {result['stars']:,} stars, five-fold × {result['repeats']}")
    if result["unscored"]:
        say(f"Left out, as they could not be measured: {result['unscored']:,} labelled objects")
    say(f"\nBalanced error  {result['balanced_error']:7.2%} ± {result['balanced_error_se']:.2%}")
    say(f"\nAt a QSO/star ratio of {result['ratio']:g}:")
    for title, key in ("QSO recall", "qso_recall"), ("Star recall", "star_recall"), ("Purity", "purity"):
        say(f"{title:16}{result[key]:7.2%}".replace("nan%", "   –"))
    if result["caveat"]:
        say(f"\n{result['caveat']}")


COMMAND = ("evaluate", evaluate)
