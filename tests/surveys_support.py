"""Small surveys for any test. They go in the test's own QSOEXPLORE_HOME, or in a folder given as a Path."""

import numpy as np
import pandas as pd

from qsoexplore.surveys.store import SurveyInfo, create_survey


def long_table(curves):
    """The long photometry table of LightCurves that have a name and a band."""
    return pd.concat(
        pd.DataFrame(
            {
                "object_id": curve.name,
                "band": curve.band,
                "mjd": curve.time,
                "mag": curve.mag,
                "err": curve.err,
            }
        )
        for curve in curves
    )


def survey_of(curves, objects=None, name="small", **options):
    """A survey of these LightCurves."""
    return create_survey(name, objects, [long_table(curves)], SurveyInfo("A test", simulated=True), **options)


def small_survey(name="small", *, quasars=6, stars=6, epochs=40, bands="r", seed=0, **options):
    """Random walks labelled QSO (q0, q1, ...) and 0.6-day sine waves labelled STAR (s0, s1, ...)."""
    rng = np.random.default_rng(seed)
    ids = [f"q{n}" for n in range(quasars)] + [f"s{n}" for n in range(stars)]
    is_quasar = np.arange(len(ids)) < quasars
    objects = pd.DataFrame(
        {
            "object_id": ids,
            "label": np.where(is_quasar, "QSO", "STAR"),
            "ra": rng.uniform(0, 60, len(ids)),
            "dec": rng.uniform(-1.2, 1.2, len(ids)),
            "redshift": np.where(is_quasar, rng.uniform(0.3, 3, len(ids)), np.nan),
            "mag": 19.0,
        }
    )
    shape = (len(ids), len(bands), epochs)
    mjd = np.sort(rng.uniform(51000, 54500, shape))
    walk = np.cumsum(rng.normal(size=shape) * 0.006 * np.sqrt(np.diff(mjd, prepend=51000)), axis=-1)
    signal = np.where(is_quasar[:, None, None], walk, 0.3 * np.sin(2 * np.pi * mjd / 0.6))
    photometry = pd.DataFrame(
        {
            "object_id": np.repeat(ids, len(bands) * epochs),
            "band": np.tile(np.repeat(list(bands), epochs), len(ids)),
            "mjd": mjd.ravel(),
            "mag": (19 + signal + rng.normal(0, 0.02, shape)).ravel(),
            "err": 0.02,
        }
    )
    return create_survey(name, objects, [photometry], SurveyInfo("A test", simulated=True), **options)
