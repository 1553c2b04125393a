"""A resumable run of one task over many curves. Only this process reads curves and writes results."""

import random
import time
import warnings
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Future, wait
from functools import partial
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from qsoexplore.errors import UserError
from qsoexplore.surveys.pools import Pool, cores, dask_pool, local_pool
from qsoexplore.surveys.results import Results, Row
from qsoexplore.surveys.tasks import Task, WrongVersion
from qsoexplore.surveys.worker import UNEXPECTED, Job, run_block

BLOCK_SECONDS = 0.4  # of work in one block
SAVE_SECONDS = 2.0  # between parts: about the most that a kill can cost
SMALL_JOB_SECONDS = 4.0  # with less work than this, starting workers would not pay
MAX_RESTARTS = 3


class Run:
    """`load(ids)` reads a block's jobs; `report(left)` is told how many objects remain, and may raise."""

    def __init__(
        self,
        task: Task,
        ids: list[str],
        load: Callable[[list[str]], list[Job]],
        max_block: int,
        results: Results,
        report: Callable[[int], None],
    ) -> None:
        self._task, self._load, self._results, self._report = task, load, results, report
        self._max_block = max_block
        self._queue = deque(sorted(ids))
        self._left = set(ids)
        self._seen: set[Path] = set()
        self._unsaved: list[Row] = []
        self._saved_at = time.monotonic()
        self._timings: deque[tuple[int, float]] = deque(maxlen=8)  # curves and seconds of the latest blocks
        self._unexpected: list[Row] = []

    def finish(self, workers: int | None, scheduler: Any) -> None:
        try:
            self._report(len(self._left))
            if scheduler is None:
                self._on_this_machine(workers or cores())
            else:
                self._on_cluster(scheduler)
        except WrongVersion as error:
            raise UserError(str(error)) from None
        finally:
            self._save()
        if self._unexpected:
            first = self._unexpected[0]
            warnings.warn(
                f"{self._task.name} failed on {len(self._unexpected)} curves, first on object "
                f"{first['object_id']}. {first['reason']}",
                stacklevel=2,
            )

    def _on_this_machine(self, workers: int) -> None:
        """Begin in this process, which compiles what is needed once and shows whether workers would pay."""
        with threadpool_limits(1):
            while workers == 1 or not self._is_large():
                if not (block := self._next_block(1)):
                    return
                self._accept(*run_block(self._task, self._load(block)))
                self._checkpoint()
        deaths = 0
        while self._left:
            before = len(self._left)
            try:
                with local_pool(min(workers, len(self._left))) as pool:
                    self._on_pool(pool)
            except BrokenExecutor as error:
                deaths = 1 if len(self._left) < before else deaths + 1
                if deaths >= MAX_RESTARTS:
                    raise _keep_dying() from error

    def _on_cluster(self, scheduler: Any) -> None:
        try:
            with dask_pool(scheduler) as pool:
                self._on_pool(pool)
        except BrokenExecutor as error:
            raise _keep_dying() from error
        except (OSError, CancelledError) as error:
            raise UserError(
                "The connection to the Dask scheduler was lost; restart it and run this again to resume."
            ) from error

    def _on_pool(self, pool: Pool) -> None:
        running: dict[Future, list[str]] = {}
        workers, counted_at = 0, -SAVE_SECONDS
        try:
            while self._left:
                if time.monotonic() - counted_at >= SAVE_SECONDS:
                    workers, counted_at = pool.workers(), time.monotonic()
                    if not workers:
                        warnings.warn("The scheduler has no workers; waiting for one to join.", stacklevel=2)
                while len(running) < 2 * workers and (block := self._next_block(workers)):
                    running[pool.submit(partial(run_block, self._task, self._load(block)))] = block
                if not running:
                    time.sleep(BLOCK_SECONDS)
                for future in wait(running, BLOCK_SECONDS, FIRST_COMPLETED).done:
                    del running[future]
                    self._accept(*future.result())
                self._checkpoint()
        finally:
            self._queue = deque(sorted(self._left))

    def _seconds_per_curve(self) -> float:
        curves, seconds = map(sum, zip(*self._timings, strict=True))
        return max(seconds / curves, 1e-6)

    def _is_large(self) -> bool:
        """The first block also pays for imports, so it decides only if it is very slow."""
        if not self._timings:
            return False
        curves, seconds = self._timings[-1]
        if len(self._timings) == 1 and seconds < SMALL_JOB_SECONDS:
            return False
        return len(self._left) > 1 and len(self._left) * seconds / curves > SMALL_JOB_SECONDS

    def _next_block(self, workers: int) -> list[str]:
        """Blocks grow from one curve to BLOCK_SECONDS of work, and shrink so that workers end together."""
        size = 1
        if self._timings:
            largest = max(curves for curves, _ in self._timings)
            by_time = int(BLOCK_SECONDS / self._seconds_per_curve())
            size = max(min(by_time, 4 * largest, self._max_block, -(-len(self._queue) // workers)), 1)
        block: list[str] = []
        while self._queue and len(block) < size:
            if (object_id := self._queue.popleft()) in self._left:
                block.append(object_id)
        return block

    def _accept(self, rows: list[Row], seconds: float) -> None:
        self._timings.append((len(rows), seconds))
        self._unsaved += rows
        self._left.difference_update(row["object_id"] for row in rows)
        self._unexpected += [row for row in rows if str(row.get("reason")).startswith(UNEXPECTED)]

    def _checkpoint(self) -> None:
        if time.monotonic() - self._saved_at >= SAVE_SECONDS:
            self._save()
            self._share()
        self._report(len(self._left))

    def _save(self) -> None:
        rows, self._unsaved = self._unsaved, []
        if rows:
            self._results.add(rows)
        self._saved_at = time.monotonic()

    def _share(self) -> None:
        """Skip what another run has stored, and move elsewhere in the queue to keep out of its way."""
        if theirs := self._left.intersection(self._results.news(self._seen)):
            self._left.difference_update(theirs)
            self._queue.rotate(random.randint(0, len(self._queue)))


def _keep_dying() -> UserError:
    return UserError(
        "Worker processes keep dying, most likely for lack of memory. Finished results are stored; run this "
        "again with fewer workers to resume."
    )
