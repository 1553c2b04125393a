"""`qsoexplore import`: make a survey from the user's files."""

from dataclasses import fields
from typing import Annotated, Any

import typer

from qsoexplore.cli.output import JsonOption, print_json, progress_bar, say
from qsoexplore.cli.reading import with_read_options


@with_read_options(without=("object_id",))
def import_(
    paths: Annotated[
        list[str], typer.Argument(metavar="PATH...", help="Long tables, single curves, folders or archives.")
    ],
    name: Annotated[str, typer.Option("--name", help="The new survey's name.")],
    objects: Annotated[
        str | None, typer.Option("--objects", metavar="TABLE", help="Labels, redshifts and positions.")
    ] = None,
    match: Annotated[
        str | None,
        typer.Option(
            "--match", metavar="HOW", help="Join the objects by id or position; by default IDs go first."
        ),
    ] = None,
    radius: Annotated[
        float, typer.Option("--radius", metavar="ARCSEC", help="For matching by position.")
    ] = 1.5,
    band: Annotated[
        str | None,
        typer.Option("--band", help="Take only this band, or name the band of files that give none."),
    ] = None,
    skip_unreadable: Annotated[
        bool, typer.Option("--skip-unreadable", help="Leave out files that cannot be read, and list them.")
    ] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a survey of that name.")] = False,
    as_json: JsonOption = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Make a survey from your own light curves."""
    from qsoexplore.surveys.importing import import_survey
    from qsoexplore.surveys.readers import ReadOptions

    with progress_bar() as progress:
        survey, report = import_survey(
            paths,
            name,
            objects=objects,
            options=ReadOptions(band=band, **reading),
            match=match,
            radius=radius,
            skip_unreadable=skip_unreadable,
            overwrite=overwrite,
            progress=progress,
        )
    labels = survey.objects["label"].fillna("unlabelled").value_counts().to_dict()
    if as_json:
        made = {"name": survey.name, "objects": len(survey), "epochs": survey.epochs, "bands": survey.bands}
        return print_json(
            made | {"labels": labels} | {f.name: getattr(report, f.name) for f in fields(report)}
        )
    for line in report.lines():
        say(line)
    bands = ", ".join(survey.bands)
    classes = ", ".join(f"{count:,} {label}" for label, count in labels.items())
    count = f"{len(survey):,} object{'s' * (len(survey) > 1)}"
    say(f"Made {survey.name}: {count} ({classes}), {survey.epochs:,} epochs in {bands}")
    if objects is None:
        say("Labels and redshifts come from --objects, which can be a long table of the curves itself.")
    say(f"Next: qsoexplore app {survey.name}")


COMMAND = ("import", import_)
