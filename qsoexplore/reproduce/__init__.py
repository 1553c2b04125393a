"""Published results beside ours. Each module here defines one `PAPER`."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from qsoexplore import plugins
from qsoexplore.errors import UserError
from qsoexplore.progress import Progress, silent


@dataclass(frozen=True)
class Row:
    """One figure of a paper, in the paper's units. `source` says where it is printed, such as "Table 2"."""

    source: str
    quantity: str
    paper: float | None
    ours: float | None
    extra: Mapping[str, float | None] = field(default_factory=dict)  # further columns, such as "ours_error"

    def record(self) -> dict[str, Any]:
        """Plain values for JSON, with None for what is not known."""
        figures = {"paper": self.paper, "ours": self.ours, **self.extra}
        known = {key: None if x is None or not math.isfinite(x) else float(x) for key, x in figures.items()}
        return {"source": self.source, "quantity": self.quantity, **known}


@dataclass(frozen=True)
class Reproduction:
    """The figures, and sentences that a reader needs in order to compare them fairly."""

    rows: Sequence[Row]
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Options:
    """What is left unset is up to the paper's module. `full` lifts its subsamples."""

    survey: str | None = None
    trials: int | None = None
    full: bool = False
    ratios: Sequence[float] = ()
    seed: int = 0
    workers: int | None = None
    progress: Progress = silent


@dataclass(frozen=True)
class Paper:
    name: str
    title: str
    run: Callable[[Options], Reproduction]


def papers() -> dict[str, Paper]:
    return {paper.name: paper for paper in plugins.collect(__name__, "PAPER")}


def by_name(name: str) -> Paper:
    known = papers()
    if name.lower() not in known:
        raise UserError(f"There is no paper {name!r} to reproduce; choose from {', '.join(known)}.")
    return known[name.lower()]
