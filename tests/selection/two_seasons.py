"""The smallest survey on which every analysis of both papers can run."""

import numpy as np
import pandas as pd

from qsoexplore.lightcurve import LightCurve
from tests.surveys_support import survey_of


def two_seasons(name="small"):
    """Ten random walks (QSO) and ten white noises (STAR), and two more of each without a label."""
    rng = np.random.default_rng(0)
    time = 53400 + 16.0 * np.arange(42)
    curves = []
    for number in range(12):
        walk, noise = np.cumsum(rng.normal(0, 0.04, len(time))), rng.normal(0, 0.4, len(time))
        for kind, mag in (("q", walk), ("s", noise)):
            curves.append(LightCurve(time, 19 + mag, [0.01] * len(time), name=f"{kind}{number}", band="r"))
    labels = ["QSO", "STAR"] * 10 + [None] * 4
    return survey_of(curves, pd.DataFrame({"object_id": [c.name for c in curves], "label": labels}), name)
