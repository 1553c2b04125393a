"""`qsoexplore simulate`: make a simulated survey of any size."""

from typing import Annotated

import typer

from qsoexplore.cli.output import JsonOption, SeedOption, print_json, progress_bar, say


def simulate(
    name: Annotated[str, typer.Argument(help="The new survey's name.")],
    objects: Annotated[int, typer.Option(help="How many quasars and stars.")] = 2000,
    bands: Annotated[str, typer.Option(help="Letters from ugriz.")] = "ugriz",
    seed: SeedOption = 0,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a survey of this name.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Make a simulated survey like the demo, of any size."""
    from qsoexplore.surveys.simulator import simulate_survey

    with progress_bar() as progress:
        survey = simulate_survey(
            name, objects, bands=bands, seed=seed, overwrite=overwrite, progress=progress
        )
    if as_json:
        print_json(
            {"survey": survey.name, "folder": survey.folder, "objects": len(survey), "epochs": survey.epochs}
        )
    else:
        say(f"Simulated {len(survey):,} objects with {survey.epochs:,} epochs in {survey.folder}")


COMMAND = ("simulate", simulate)
