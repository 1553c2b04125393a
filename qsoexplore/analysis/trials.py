"""Running an experiment's trials on all cores. Finished trials are kept, so a run resumes or extends."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from threadpoolctl import threadpool_limits

from qsoexplore import paths
from qsoexplore.errors import UserError
from qsoexplore.lightcurve import Array
from qsoexplore.progress import Progress, silent
from qsoexplore.selection.trials import Experiment, Trials
from qsoexplore.surveys import files
from qsoexplore.surveys.pools import cores

VERSION = 3  # raise it whenever a learner's or a split's results would change
MAX_TRIALS = 10_000


def check_trials(count: int) -> int:
    """`count`, once it is known to be a usable number of trials."""
    if not 2 <= count <= MAX_TRIALS:
        raise UserError(f"The number of trials must be from 2 to {MAX_TRIALS:,}, not {count:,}.")
    return count


def run_trials(
    experiment: Experiment,
    count: int,
    *,
    task: str = "Running trials",
    workers: int | None = None,
    progress: Progress = silent,
) -> Trials:
    """The first `count` trials. They depend on the seed, but not on `workers` or on interruptions."""
    path = _place(experiment)
    outcomes = _read(path)
    stored = len(outcomes)
    if stored < check_trials(count):
        progress(task, stored, count)
        pool = ThreadPoolExecutor(workers or cores())  # the learners release the interpreter's lock
        try:
            with threadpool_limits(1):
                for outcome in pool.map(experiment.outcome, range(stored, count)):
                    outcomes.append(outcome.astype(np.float32))
                    progress(task, len(outcomes), count)
        finally:
            pool.shutdown(cancel_futures=True)
            if len(outcomes) > stored:
                with files.replacing(path) as draft:
                    pq.write_table(pa.table({"outcome": outcomes}), draft, compression="zstd")
    return Trials(experiment, np.array(outcomes[:count]))


def _place(experiment: Experiment) -> Path:
    """A file named by everything that the outcomes depend on."""
    content = np.column_stack([experiment.features.to_numpy(float), experiment.quasar])
    settings = [VERSION, experiment.learner, repr(experiment.protocol), experiment.seed, content.shape]
    key = files.digest([settings, hashlib.sha256(content.tobytes()).hexdigest()])
    return paths.home() / "trials" / f"{experiment.learner}-{key}.parquet"


def _read(path: Path) -> list[Array]:
    with suppress(OSError, pa.ArrowException):
        return pd.read_parquet(path)["outcome"].tolist()
    return []
