"""Memory and time of survey runs against objects and epochs, and two workers against one.

The surveys repeat the demo's simulated r-band curves under new IDs. The cheap model is a DRW fitted on a
grid, with a row as wide as a real fit's. Each run has a process of its own, and includes its start-up.
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress

import numpy as np
import pandas as pd
import psutil

import qsoexplore as qx
from qsoexplore.inference import warm_up
from qsoexplore.surveys.simulator import INFO
from qsoexplore.surveys.store import create_survey
from qsoexplore.surveys.tasks import Task

MB = 1e6
GRID = np.array(np.meshgrid(np.linspace(-2, 0, 5), np.linspace(0, 4, 5))).reshape(2, -1).T


def make(name: str, size: int) -> None:
    curves = [curve for _, curve in qx.Survey.open("demo").lightcurves("r")]
    number = np.repeat(np.arange(len(curves)), [len(curve) for curve in curves])
    mjd, mag, err = np.hstack([(curve.time, curve.mag, curve.err) for curve in curves])
    demo = pd.DataFrame({"band": "r", "mjd": mjd, "mag": mag, "err": err})
    copies = (
        demo.assign(object_id=number + start)[number + start < size] for start in range(0, size, len(curves))
    )
    create_survey(name, None, copies, INFO)


def grid_fit(curve: qx.LightCurve, properties: Mapping) -> dict[str, float]:
    return {f"point_{n}": value for n, value in enumerate(qx.DRW().likelihood(curve)(GRID).tolist())}


def fit(name: str, model: str, workers: int) -> None:
    survey = qx.Survey.open(name)
    if model == "cheap":
        survey.compute(Task("grid", {}, grid_fit, uses_catalogue=False), workers=workers)
    else:
        survey.fits(model, workers=workers)


def watch(function: str, *arguments: object) -> tuple[float, float, float]:
    """Call a function above: its seconds, and the peak resident MB of its process and of a worker."""
    started = time.perf_counter()
    code = f"from benchmarks import survey_scale; survey_scale.{function}{arguments!r}"
    process = psutil.Popen([sys.executable, "-c", code])
    own = worker = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            own = max(own, process.memory_info().rss)
            worker = max([worker, *(child.memory_info().rss for child in process.children())])
        time.sleep(0.1)
    if process.returncode:
        raise SystemExit(f"{code} failed.")
    return time.perf_counter() - started, own / MB, worker / MB


def read_milliseconds(name: str) -> float:
    """The median time to open the survey and read one curve, for objects spread over it."""
    seconds = []
    for object_id in qx.Survey.open(name).objects.sample(50, random_state=0).index:
        started = time.perf_counter()
        qx.Survey.open(name).lightcurve(object_id)
        seconds.append(time.perf_counter() - started)
    return 1000 * float(np.median(seconds))


def against_objects(model: str, sizes: list[int]) -> None:
    for size in sizes:
        name = f"{model}-{size}"
        stored, storing_memory, _ = watch("make", name, size)
        reading = read_milliseconds(name)
        seconds, own, worker = watch("fit", name, model, 2)
        print(
            f"| {model} | {size:,} | {stored:.0f} s, {storing_memory:.0f} MB | {reading:.1f} ms "
            f"| {seconds:.0f} s | {1000 * seconds / size:.2f} ms | {own:.0f} MB | {worker:.0f} MB |",
            flush=True,
        )


def against_epochs(lengths: list[int]) -> None:
    for epochs in lengths:
        mjd = np.sort(np.random.default_rng(0).uniform(55000, 58650, epochs))
        mag = qx.InfiniteOU().simulate(mjd, [-1.8, 1.5, -2.8, -0.5], err=0.02, mean=19, seed=0)
        rows = pd.DataFrame({"object_id": "long", "band": "r", "mjd": mjd, "mag": mag, "err": 0.02})
        survey = create_survey(f"epochs-{epochs}", None, [rows], INFO)
        seconds = []
        for seed in range(5):
            started = time.perf_counter()
            assert survey.fits("infinite-ou", seed=seed)["converged"].all()
            seconds.append(time.perf_counter() - started)
        print(f"{epochs:,} epochs, five seeds: median {np.median(seconds):.2f} s, slowest {max(seconds):.2f}")


def against_workers(size: int) -> None:
    seconds = []
    for workers in (1, 2):
        make(f"workers-{workers}", size)
        seconds.append(watch("fit", f"workers-{workers}", "infinite-ou", workers)[0])
    one, two = seconds
    print(f"{size:,} infinite-ou fits: one worker {one:.1f} s, two {two:.1f} s, {one / two:.2f}× faster")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="An option with no number skips its part.")
    parser.add_argument("--cheap", type=int, nargs="*", default=[67_507, 675_070], metavar="OBJECTS")
    parser.add_argument("--fits", type=int, nargs="*", default=[6_751, 67_507], metavar="OBJECTS")
    parser.add_argument("--model", default="infinite-ou", help="for --fits")
    parser.add_argument("--epochs", type=int, nargs="*", default=[1_000, 10_000, 100_000])
    parser.add_argument("--speed-up", type=int, nargs="*", default=[3_000], metavar="OBJECTS")
    options = parser.parse_args()
    warm_up.warm_up()
    with tempfile.TemporaryDirectory() as home:
        os.environ["QSOEXPLORE_HOME"] = home
        print("| Model | Objects | Storing | Reading one | Fitting | An object | Main process | A worker |")
        print("|---" * 8 + "|")
        against_objects("cheap", options.cheap)
        against_objects(options.model, options.fits)
        print()
        against_epochs(options.epochs)
        for size in options.speed_up:
            against_workers(size)


if __name__ == "__main__":
    main()
