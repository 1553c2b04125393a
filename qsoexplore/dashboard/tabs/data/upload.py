"""An uploaded file and the user's answers about it, without widgets. Only its bytes are ever read."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from qsoexplore.dashboard.state import State
from qsoexplore.errors import UserError
from qsoexplore.surveys.readers import Question, Reading, ReadOptions, read
from qsoexplore.surveys.readers.files import parse_table
from qsoexplore.surveys.readers.limits import MAX_UPLOAD_BYTES
from qsoexplore.surveys.readers.table import Table


@dataclass(frozen=True)
class Attempt:
    """How far a file got: a reading, or a problem (perhaps a Question) with the table if it had one."""

    table: Table | None = None
    reading: Reading | None = None
    problem: UserError | None = None


class Upload:
    def __init__(self, state: State) -> None:
        self.state, self.job = state, state.job("Reading the file")
        self.name, self.options, self.attempt = "", ReadOptions(), Attempt()
        self.choices: dict[str, dict[str, str]] = {}  # by option, from the questions so far
        self._content = b""
        self._watchers: list[Callable[[], None]] = []

    @property
    def question(self) -> Question | None:
        return self.attempt.problem if isinstance(self.attempt.problem, Question) else None

    def watch(self, callback: Callable[[], None]) -> None:
        self._watchers.append(callback)
        callback()

    def open(self, name: str, content: bytes) -> None:
        self.name, self._content, self.options, self.choices = name, content, ReadOptions(), {}
        self._show(Attempt())
        self._read(None)

    def answer(self, option: str, value: Any) -> None:
        """Set one of the ReadOptions, and read the file again."""
        # Other columns mean other bands and objects.
        changes = {option: value}
        if stale := {"band_column": "band", "id_column": "object_id"}.get(option):
            changes[stale] = None
            self.choices.pop(stale, None)
        self.options = replace(self.options, **changes)
        self._read(None if option == "id_column" else self.attempt.table)

    def make_current(self) -> None:
        if self.attempt.reading:
            self.state.update(upload=self.attempt.reading.curve)

    def _read(self, table: Table | None) -> None:
        self.job.start(partial(_attempt, self.name, self._content, table, self.options), self._show)

    def _show(self, attempt: Attempt) -> None:
        self.attempt = attempt
        if self.question:
            self.choices[self.question.option] = self.question.choices
        if attempt.reading:
            self.make_current()
        elif self.state.upload is not None:  # it came from other answers or another file
            self.state.update(upload=None)
        for callback in self._watchers:
            callback()


def _attempt(name: str, content: bytes, table: Table | None, options: ReadOptions, _run: object) -> Attempt:
    try:
        ids = [options.id_column or "id"]
        table = table or parse_table(name, content, text_columns=ids, limit=MAX_UPLOAD_BYTES)
        return Attempt(table, read(table, options))
    except UserError as error:
        return Attempt(table, problem=error)
