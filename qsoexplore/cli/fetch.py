"""`qsoexplore fetch`: install published data."""

from typing import Annotated

import typer

from qsoexplore.cli.output import JsonOption, print_json, progress_bar, say


def fetch(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="stripe82-sample, stripe82, yang-features or templates.")
    ],
    source: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="FOLDER_OR_URL",
            help="A folder or mirror that holds the files; by default $QSOEXPLORE_MIRROR, or the publishers.",
        ),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Fetch it again if it is installed.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Download a published data set and install it."""
    from qsoexplore.surveys import datasets
    from qsoexplore.surveys.survey import Survey

    dataset = datasets.by_name(name)
    kept = dataset.installed and not overwrite
    with progress_bar() as progress:
        folder = datasets.fetch(name, source, progress, overwrite=overwrite)
    result = {"name": name, "folder": str(folder), "fetched": not kept, "credit": dataset.credit}
    contents = f"{len(dataset.files)} files"
    if dataset.is_survey:
        survey = Survey.open(folder)
        result |= {"objects": len(survey), "epochs": survey.epochs}
        contents = f"{len(survey):,} objects, {survey.epochs:,} epochs"
    if as_json:
        return print_json(result)
    say(f"{'Already installed' if kept else 'Installed'} {name} ({contents}) in {folder}")
    say(f"Credit: {dataset.credit}")
    if dataset.is_survey:
        say(f"Next: qsoexplore app {name}")


COMMAND = ("fetch", fetch)
