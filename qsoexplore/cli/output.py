"""Options shared by the commands, and printing: results to standard output, all else to standard error."""

import json
import math
import re
import sys
import time
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated, Any

import typer

from qsoexplore.progress import Progress

if TYPE_CHECKING:
    import pandas as pd

SurveyArgument = Annotated[str, typer.Argument(metavar="SURVEY", help="A survey's name or folder.")]
BandOption = Annotated[str | None, typer.Option("--band", help="The band; by default a survey's r band.")]
ModelOption = Annotated[
    str, typer.Option("--model", help="infinite-ou, mixed-ou-M (M from 2 to 128), drw or drw-javelin.")
]
SeedOption = Annotated[
    int, typer.Option("--seed", min=0, max=2**32 - 1, help="The same seed gives the same result.")
]
WorkersOption = Annotated[
    int | None, typer.Option("--workers", min=1, help="Processes to use; by default one a core.")
]
SchedulerOption = Annotated[
    str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the results as JSON.")]

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_LOG_SECONDS = 5  # between progress lines, when standard error is not a terminal
_PACE_MARKS = 30  # a second or more apart


def plain(text: object) -> str:
    """`text` without the control characters by which a name in a file could drive the terminal."""
    return _CONTROL_CHARACTERS.sub(" ", str(text))


def say(text: object = "") -> None:
    """Print a result."""
    print(plain(text))


def note(text: object) -> None:
    """Print a remark that is not part of the result."""
    print(plain(text), file=sys.stderr, flush=True)


def print_json(result: Any) -> None:
    """Print strict JSON. NaN and infinity become null, a DataFrame a list of rows with any named index."""
    print(json.dumps(_jsonable(result), indent=2, default=str))


def _jsonable(value: Any) -> Any:
    if hasattr(value, "columns"):
        value = value.reset_index(drop=not any(value.index.names)).to_dict("records")
    elif hasattr(value, "to_dict"):
        value = value.to_dict()
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_jsonable(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_table(table: "pd.DataFrame", title: str = "", *, number_format: str = ".4g") -> None:
    """Print a table, with its index unless that only counts rows."""
    import pandas as pd

    def cell(value: Any) -> Any:
        if pd.isna(value) is True:
            return None
        return format(value, number_format) if isinstance(value, float) else value

    if not isinstance(table.index, pd.RangeIndex):
        table = table.reset_index(names=[name or " " * n for n, name in enumerate(table.index.names, 1)])
    if title:
        say(title)
    numeric = [name for name, column in table.items() if pd.api.types.is_numeric_dtype(column)]
    print_rows(table.columns, (map(cell, row) for row in table.itertuples(index=False)), right=numeric)


def print_rows(columns: Iterable[str], rows: Iterable[Iterable[Any]], right: Collection[str] = ()) -> None:
    """Print cells as they are, with a dash for None. The columns in `right` are aligned to the right."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    shown = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in columns:
        shown.add_column(Text(plain(name)), justify="right" if name in right else "left", overflow="fold")
    for row in rows:
        shown.add_row(*(Text("–" if cell is None else plain(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 1000).print(shown)


class _Pace:
    """One task's recent rate, which neither resumed work nor a slow start distorts."""

    def __init__(self, done: int) -> None:
        self.first = done
        self._marks = deque([(time.monotonic(), done)], maxlen=_PACE_MARKS)

    def describe(self, done: int, total: int) -> str:
        count = f"{done:,}/{total:,}" if total else f"{done:,}" if done else ""
        if done <= self.first:
            return count
        now = time.monotonic()
        if now - self._marks[-1][0] >= 1 and done > self._marks[-1][1]:
            self._marks.append((now, done))
        then, before = self._marks[0]
        rate = max(done - before, 1) / max(now - then, 1e-6)
        left = f", {timedelta(seconds=round((total - done) / rate))} left" if total > done else ""
        return f"{count}, {rate:,.{1 if rate >= 1 else 3}f}/s{left}"


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A progress callback showing rate and time left: a bar on a terminal, occasional lines in a log."""
    from rich.console import Console
    from rich.progress import BarColumn, TextColumn
    from rich.progress import Progress as Bar

    on_terminal = sys.stderr.isatty()
    bar = Bar(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.fields[pace]}"),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    row = bar.add_task("", pace="", visible=False)
    current, previous, pace, next_line = None, 0, _Pace(0), 0.0

    def report(task: str, done: int, total: int) -> None:
        nonlocal current, previous, pace, next_line
        if task != current or done < previous:
            current, pace, next_line = task, _Pace(done), 0.0
        text = pace.describe(done, total)
        if on_terminal:
            bar.update(row, description=plain(task), completed=done, total=total, pace=text, visible=True)
        elif time.monotonic() >= next_line or previous < done == total:
            note(f"{task}: {text}" if text else task)
            next_line = time.monotonic() + _LOG_SECONDS
        previous = done

    if on_terminal:
        with bar:
            yield report
    else:
        yield report
