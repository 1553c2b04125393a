"""A simulated survey of any size, with Stripe 82-like cadences. The built-in demo is one."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from qsoexplore.errors import UserError
from qsoexplore.lightcurve import Array
from qsoexplore.progress import Progress, silent
from qsoexplore.surveys.simulator import observing, quasars, stars
from qsoexplore.surveys.store import SurveyInfo, create_survey
from qsoexplore.surveys.survey import Survey

MAX_OBJECTS = 10_000_000
UNLABELLED_SHARE = 0.12
INFO = SurveyInfo(
    "Simulated Stripe 82-like survey",
    simulated=True,
    credit="Simulated by qsoexplore",
    caveat="These objects are simulated, so the rates say nothing about a real survey.",
)

_KINDS = quasars.KINDS + stars.KINDS
_CHUNK = 1000
_COLOURS = ("ug", "gr", "ri", "iz")
_SPECTROSCOPIC = ("redshift", "abs_mag_i", "log_mass", "log_lbol", "bal", "radio_flux")
_COLUMNS = ("label", "type", "true_type", "ra", "dec", "mag", *_COLOURS, "period", *_SPECTROSCOPIC)


def simulate_survey(
    name: str | Path,
    objects: int = 2000,
    *,
    bands: str = observing.BANDS,
    seed: int = 0,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Survey:
    """Simulate and store quasars and stars in some of the bands ugriz, a thousand objects at a time."""
    if not 1 <= objects <= MAX_OBJECTS:
        raise UserError(f"A simulated survey has 1 to {MAX_OBJECTS:,} objects, not {objects:,}.")
    if not bands or set(bands) - set(observing.BANDS):
        raise UserError(f"The simulated bands are letters from {observing.BANDS}, not {bands!r}.")
    rng = np.random.default_rng(seed)
    cadences = observing.schedule(rng)
    catalogue = []

    def photometry() -> Iterator[pd.DataFrame]:
        for start in range(0, objects, _CHUNK):
            progress("Simulating objects", start, objects)
            ids = [f"sim{n + 1:0{len(str(objects))}}" for n in range(start, min(start + _CHUNK, objects))]
            kinds = rng.choice(len(_KINDS), len(ids), p=[kind.share for kind in _KINDS])
            rows, curves = zip(*(_observe(rng, kind, cadences) for kind in kinds), strict=True)
            catalogue.append(pd.DataFrame(rows, pd.Index(ids, name="object_id"), _COLUMNS).round(5))
            object_id = catalogue[-1].index.repeat([curve.shape[-1] for curve in curves])
            for band in set(bands):
                mjd, mag, err = np.hstack([curve[:, observing.BANDS.index(band)] for curve in curves])
                yield pd.DataFrame({"object_id": object_id, "band": band, "mjd": mjd, "mag": mag, "err": err})
        progress("Simulating objects", objects, objects)

    return create_survey(
        name, lambda: pd.concat(catalogue), photometry(), INFO, overwrite=overwrite, progress=progress
    )


def _observe(
    rng: np.random.Generator, kind_number: int, cadences: list[observing.Cadence]
) -> tuple[dict[str, Any], Array]:
    """One object's catalogue row, and its MJD, magnitude and error in each band: (3, 5, N)."""
    kind, place = _KINDS[kind_number], rng.random()
    cadence = observing.visits(rng, cadences[int(place * len(cadences))])
    source = kind.draw(rng, cadence.mjd)
    row = {
        "true_type": kind.name,
        "ra": np.interp(place, (0, 1), observing.RA_RANGE) % 360,
        "dec": rng.uniform(-observing.HALF_WIDTH, observing.HALF_WIDTH),
        "mag": round(source.mag, 3),
        **dict(zip(_COLOURS, source.colours.round(3), strict=True)),
    }
    if rng.random() >= UNLABELLED_SHARE:
        row.update(source.catalogue, label=kind.label, type=kind.name)
    return row, observing.measure(rng, cadence, source.magnitudes())
