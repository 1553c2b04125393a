"""Background work whose results reach the page one at a time, and never after they are out of date."""

import asyncio
import logging
import queue
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from qsoexplore.errors import UserError
from qsoexplore.progress import Cancelled

PROGRESS_INTERVAL = 0.15  # seconds between progress updates on the page


def explain(error: Exception) -> str:
    """One line for the page. A fault of ours also goes to the log, with its traceback."""
    if isinstance(error, UserError):
        return str(error)
    logging.getLogger("qsoexplore").error("Unexpected error in the dashboard", exc_info=error)
    return f"Something went wrong ({type(error).__name__}: {error})."


class Jobs:
    """Carries calls from worker threads to the thread that handles the page's events."""

    def __init__(self, on_error: Callable[[str], None]) -> None:
        self.on_error = on_error
        self.all: list[Job] = []
        self._calls: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._loop: asyncio.AbstractEventLoop | None = None

    def add(self, title: str) -> "Job":
        self.all.append(Job(title, self))
        return self.all[-1]

    def wait(self, until: Callable[[], object] | None = None, timeout: float = 300) -> None:
        """Deliver results until no job is pending, or until `until()` holds. For scripts and tests."""
        deadline = time.monotonic() + timeout
        while not (until() if until else all(job.status != "pending" for job in self.all)):
            if time.monotonic() > deadline:
                raise TimeoutError([job.title for job in self.all if job.status == "pending"])
            with suppress(queue.Empty):
                self._calls.get(timeout=0.05)()

    def _follow_this_thread(self) -> None:
        with suppress(RuntimeError):  # no event loop: `wait` delivers instead
            self._loop = asyncio.get_running_loop()

    def post(self, call: Callable[[], None]) -> None:
        """Have `call()` run on the page's thread."""
        self._calls.put(call)
        if self._loop and not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._deliver)

    def _deliver(self) -> None:
        with suppress(queue.Empty):
            self._calls.get_nowait()()


@dataclass
class Run:
    """What a job's work is given: a `Progress` callback that raises `Cancelled` once it is not wanted.

    `status` is "pending", "done", "cancelled", "failed" or "superseded".
    """

    job: "Job"
    status: str = "pending"
    task: str = ""
    reported: float = 0.0

    def __call__(self, task: str, done: int, total: int) -> None:
        self.check()
        if task != self.task or time.monotonic() - self.reported > PROGRESS_INTERVAL:
            self.task, self.reported = task, time.monotonic()
            self.post(self.job._advance, (task, done, total))

    def check(self) -> None:
        if self.status != "pending":
            raise Cancelled

    def post(self, callback: Callable[..., object], *values: Any) -> None:
        """Hand a partial result to `callback` on the page's thread, unless this run has ended by then."""
        self.job._jobs.post(partial(self._call, callback, values))

    def _call(self, callback: Callable[..., object], values: tuple) -> None:
        if self.status == "pending":
            try:
                callback(*values)
            except Exception as error:
                self.job._jobs.on_error(explain(error))


class Job:
    """A slot for one piece of background work at a time. Starting it again supersedes what it was doing."""

    def __init__(self, title: str, jobs: Jobs) -> None:
        self.title = title
        self.progress = (title, 0, 0)
        self.error = ""
        self._jobs = jobs
        self.run = Run(self, "idle")
        self._watchers: list[Callable[[], None]] = []
        self._worker = ThreadPoolExecutor(1, thread_name_prefix=title)

    @property
    def status(self) -> str:
        return self.run.status

    def watch(self, callback: Callable[[], None]) -> None:
        """Call `callback()` whenever the status or progress changes."""
        self._watchers.append(callback)

    def start(
        self,
        work: Callable[[Run], Any],
        done: Callable[[Any], object] | None = None,
        failed: Callable[[str], object] | None = None,
    ) -> Run:
        """Run `work(progress)` in a thread, then `done(result)` or `failed(message)` on the page's thread.

        `work` must touch neither widgets nor the state. Without `failed`, an error is shown as a notice.
        """
        if self.status == "pending":
            self.run.status = "superseded"
        run = self.run = Run(self)
        self.error = ""
        self._advance((self.title, 0, 0))

        def perform() -> None:
            try:
                run.check()
                run.post(self._finish, "done", done, work(run))
            except Cancelled:
                run.post(self.cancel)
            except Exception as error:
                run.post(self._finish, "failed", failed or self._jobs.on_error, explain(error))

        self._jobs._follow_this_thread()
        self._worker.submit(perform)
        return run

    def cancel(self) -> None:
        if self.status == "pending":
            self._finish("cancelled", None, None)

    def _finish(self, status: str, callback: Callable[[Any], object] | None, value: Any) -> None:
        self.run.status = status
        self.error = value if status == "failed" else ""
        self._advance(self.progress)
        if callback:
            callback(value)

    def _advance(self, progress: tuple[str, int, int]) -> None:
        self.progress = progress
        for callback in self._watchers:
            callback()
