"""The shape of a guided lesson, which the lesson bar plays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Step:
    """What the lesson bar says, and `apply(state)`, which sets the scene once the demo's fits are loaded."""

    text: str
    apply: Callable[[Any], object]


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: Sequence[Step]
