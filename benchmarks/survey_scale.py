"""Memory and time of survey runs against the number of objects, and two workers against one.

python -m benchmarks.survey_scale [--sizes 6751 67507 675070] [--model drw] [--workers 2]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import numpy as np
import psutil

import qsoexplore as qx
from qsoexplore.inference import warm_up

MB = 1e6
COMMAND = [sys.executable, "-c", "from qsoexplore.cli.main import main; raise SystemExit(main())"]


def watch(*arguments: object) -> tuple[float, float, float]:
    """Run a qsoexplore command: its seconds, and the peak resident MB of its process and of any worker."""
    started = time.perf_counter()
    process = psutil.Popen([*COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL)
    own = worker = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            own = max(own, process.memory_info().rss)
            worker = max([worker, *(child.memory_info().rss for child in process.children())])
        time.sleep(0.1)
    if process.returncode:
        raise SystemExit(f"qsoexplore {' '.join(map(str, arguments))} failed.")
    return time.perf_counter() - started, own / MB, worker / MB


def read_milliseconds(name: str) -> float:
    """The median time to open the survey and read one curve, for objects spread over it."""
    seconds = []
    for object_id in qx.Survey.open(name).objects.sample(50, random_state=0).index:
        started = time.perf_counter()
        qx.Survey.open(name).lightcurve(object_id)
        seconds.append(time.perf_counter() - started)
    return 1000 * float(np.median(seconds))


def scaling(sizes: list[int], model: str, workers: int) -> None:
    print(f"Simulated r-band surveys, {model}, {workers} workers\n")
    print("| Objects | Simulating | Reading a curve | Fitting | An object | Main process | A worker |")
    print("|---|---|---|---|---|---|---|")
    for size in sizes:
        name = f"size-{size}"
        made, made_memory, _ = watch("simulate", name, "--objects", size, "--bands", "r", "--overwrite")
        reading = read_milliseconds(name)
        seconds, own, worker = watch("fit", name, "--model", model, "--workers", workers)
        print(
            f"| {size:,} | {made:.0f} s, {made_memory:.0f} MB | {reading:.1f} ms | {seconds:.0f} s "
            f"| {1000 * seconds / size:.2f} ms | {own:.0f} MB | {worker:.0f} MB |",
            flush=True,
        )


def speed_up(size: int) -> None:
    seconds = []
    for workers in (1, 2):
        watch("simulate", f"workers-{workers}", "--objects", size, "--bands", "r")
        seconds.append(watch("fit", f"workers-{workers}", "--workers", workers)[0])
    one, two = seconds
    print(
        f"\n{size:,} infinite-ou fits with start-up: one worker {one:.1f} s, two {two:.1f} s, {one / two:.2f}×"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[6_751, 67_507, 675_070])
    parser.add_argument("--model", default="drw")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--speed-up-size", type=int, default=5000, help="0 leaves out that comparison")
    options = parser.parse_args()
    warm_up.warm_up()
    with tempfile.TemporaryDirectory() as home:
        os.environ["QSOEXPLORE_HOME"] = home
        scaling(options.sizes, options.model, options.workers)
        if options.speed_up_size:
            speed_up(options.speed_up_size)


if __name__ == "__main__":
    main()
