"""`qsoexplore reproduce`: a paper's figures beside ours."""

import textwrap
from typing import Annotated

import typer

from qsoexplore.cli import output


def reproduce(
    paper: Annotated[str, typer.Argument(metavar="PAPER", help="takata, yang or sanchez-saez.")],
    survey: Annotated[
        str | None, typer.Option("--survey", help="A survey's name or folder; by default the paper's data.")
    ] = None,
    trials: Annotated[
        int | None, typer.Option("--trials", min=2, help="Random splits; by default takata 1,000, yang 10.")
    ] = None,
    ratios: Annotated[
        list[float] | None, typer.Option("--ratio", help="A QSO/star ratio for Takata's Table 3; repeatable.")
    ] = None,
    full: Annotated[
        bool, typer.Option("--full", help="Fit every object where the default is a subsample.")
    ] = False,
    seed: output.SeedOption = 0,
    workers: output.WorkersOption = None,
    as_json: output.JsonOption = False,
) -> None:
    """Print a paper's results beside ours."""
    import pandas as pd

    from qsoexplore.reproduce import Options, by_name

    chosen = by_name(paper)
    with output.progress_bar() as progress:
        result = chosen.run(Options(survey, trials, full, ratios or (), seed, workers, progress))
    records = [row.record() for row in result.rows]
    if as_json:
        output.print_json(records)
    else:
        output.say(chosen.title)
        for source, rows in pd.DataFrame(records).groupby("source", sort=False):
            figures = rows.set_index("quantity").drop(columns="source").astype(float)
            figures = figures.dropna(axis="columns", how="all").rename(
                columns=lambda name: name.replace("_", " ")
            )
            output.print_table(figures, f"\n{source}")
    for note in result.notes:
        (output.note if as_json else output.say)("\n" + textwrap.fill(note, 100, break_on_hyphens=False))


COMMAND = ("reproduce", reproduce)
