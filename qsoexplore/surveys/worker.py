"""The code that runs in a worker, local or remote. Curves arrive with the job, so it opens no file."""

import os
import signal
import threading
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from qsoexplore.errors import UserError
from qsoexplore.lightcurve import Array, LightCurve
from qsoexplore.surveys.tasks import Task

UNEXPECTED = "Unexpected "


class Job(NamedTuple):
    object_id: str
    band: str
    properties: Mapping[str, Any]
    time: Array
    mag: Array
    err: Array
    dropped: int


def run_block(task: Task, jobs: list[Job]) -> tuple[list[dict[str, Any]], float]:
    """A row for each job, and the seconds that they took."""
    started = time.perf_counter()
    rows = [{**_run(task, job), "object_id": job.object_id} for job in jobs]
    return rows, time.perf_counter() - started


def _run(task: Task, job: Job) -> Mapping[str, Any]:
    """A failure that the curve would always cause is recorded; others, such as MemoryError, are raised."""
    if not len(job.time):
        return {"reason": f"No valid epochs in band {job.band}."}
    curve = LightCurve(job.time, job.mag, job.err, name=job.object_id, band=job.band, dropped=job.dropped)
    try:
        return task.compute(curve, job.properties)
    except UserError as error:
        return {"reason": str(error)}
    except (ArithmeticError, ValueError) as error:
        return {"reason": f"{UNEXPECTED}{type(error).__name__}: {error}"}


def start_local_worker(parent: int) -> None:
    """Leave Ctrl-C to the parent, and exit if the parent is killed."""

    def exit_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # elsewhere the parent's ID never changes, and the idle timeout ends the worker
        threading.Thread(target=exit_with_parent, daemon=True).start()
