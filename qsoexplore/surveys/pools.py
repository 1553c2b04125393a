"""Places to run blocks of curves: this process, local worker processes, or a Dask cluster."""

import logging
import os
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager
from typing import Any, NamedTuple

from qsoexplore.errors import UserError
from qsoexplore.surveys.worker import start_local_worker

CONNECT_SECONDS = 10
_ONE_THREAD = {
    f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA", "NUMEXPR")
} | {"VECLIB_MAXIMUM_THREADS": "1"}


class Pool(NamedTuple):
    submit: Callable[..., Future]
    workers: Callable[[], int]


def cores() -> int:
    """The cores that this process may use, within any container's limit."""
    from joblib import cpu_count

    return cpu_count()


@contextmanager
def local_pool(workers: int) -> Iterator[Pool]:
    """loky starts interpreters without importing `__main__`, so scripts, notebooks and threads all work."""
    from joblib.externals.loky import ProcessPoolExecutor

    executor = ProcessPoolExecutor(
        workers, timeout=60, env=_ONE_THREAD, initializer=start_local_worker, initargs=(os.getpid(),)
    )
    try:
        yield Pool(executor.submit, lambda: workers)
    finally:
        executor.shutdown(kill_workers=True)


@contextmanager
def dask_pool(scheduler: Any) -> Iterator[Pool]:
    """`scheduler` is an address, or a `distributed.Client`, which is left open."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise UserError("A scheduler needs Dask: pip install 'qsoexplore[cluster]'.") from None

    client = scheduler
    if not isinstance(scheduler, Client):
        if not scheduler:
            raise UserError("The scheduler's address is empty; give one such as tcp://HOST:8786.")
        try:
            client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UserError(
                f"No Dask scheduler answers at {scheduler!r}; start one with `dask scheduler` and give the "
                "address that it prints, such as tcp://HOST:8786."
            ) from error
    executor = client.get_executor(pure=False)
    log = logging.getLogger("distributed.client")  # it would print a traceback for what the run handles
    was_disabled, log.disabled = log.disabled, True
    try:
        yield Pool(executor.submit, lambda: sum(client.nthreads().values()))
    except KilledWorker as error:
        raise BrokenExecutor from error
    finally:
        executor.shutdown(wait=False)
        if client is not scheduler:
            client.close()
        log.disabled = was_disabled
