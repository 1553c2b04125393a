"""How long jobs report progress and are cancelled."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called as `progress(task, done, total)`, with total 0 when unknown. It cancels the job by raising."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the job that called it."""


def silent(task: str, done: int, total: int) -> None:
    """The default progress callback."""
