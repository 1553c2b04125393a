"""Two overlapping Gaussian classes with the columns of a table of fits."""

import numpy as np
import pandas as pd

from qsoexplore.selection.hyperplane import INF3CR, INF4


def cloud(quasars=400, stars=150, gap=1.0, seed=0):
    columns = list(dict.fromkeys(INF4 + INF3CR))
    labels = pd.Series(["QSO"] * quasars + ["STAR"] * stars).rename(str)
    values = np.random.default_rng(seed).normal(size=(len(labels), len(columns)))
    values[quasars:] += gap
    return pd.DataFrame(values * [1, 2, 0.3, 5, 1, 1] - 2, labels.index, columns), labels
