"""CPU time to read a long curve, and to import a folder of small files, from simulated data."""

import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from qsoexplore.surveys.importing import import_survey
from qsoexplore.surveys.readers import read_lightcurve

FILES, EPOCHS, LONG = 5000, 200, 1_500_000


def simulated(epochs: int, rng: np.random.Generator) -> pd.DataFrame:
    mjd, mag = np.sort(rng.uniform(55000, 59000, epochs)).round(6), rng.normal(19, 0.2, epochs).round(4)
    return pd.DataFrame({"mjd": mjd, "band": "r", "mag": mag, "mag_err": 0.02})


def report(what: str, work: Callable[[], object]) -> None:
    started = time.process_time()
    work()
    print(f"{what}: {time.process_time() - started:.2f} s")


def main() -> None:
    os.environ["LOKY_MAX_CPU_COUNT"] = "1"  # so that all of the work is this process's
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as scratch:
        folder, long = Path(scratch, "curves"), Path(scratch, "long.csv")
        folder.mkdir()
        simulated(LONG, rng).to_csv(long, index=False)
        for number in range(FILES):
            simulated(EPOCHS, rng).to_csv(folder / f"{number}.csv", index=False)
        report(f"One curve of {EPOCHS} epochs", lambda: read_lightcurve(folder / "0.csv"))
        report(f"One curve of {LONG:,} epochs", lambda: read_lightcurve(long))
        report(f"Import of {FILES:,} files", lambda: import_survey([folder], Path(scratch, "survey")))
        report("Only parsing them with pandas", lambda: [pd.read_csv(path) for path in folder.iterdir()])


if __name__ == "__main__":
    main()
