"""Whether one method really beats another over the same trials."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
import pandas as pd

from qsoexplore.errors import UserError
from qsoexplore.selection.trials import Trials


def compare_methods(methods: Mapping[str, Trials], rate: str = "accuracy") -> pd.DataFrame:
    """For each pair (first, second): the mean of first − second, and two p-values.

    `p_nemenyi` is the rank test that Takata et al. cite (Demšar 2006). It takes trials as independent, but
    they reuse the same objects, so enough of them make any difference significant. `p_corrected` is Nadeau
    & Bengio's (2003) t-test, which allows for that, with Holm's adjustment for the number of pairs.
    """
    from scipy import stats

    runs = list(methods.values())
    if len(runs) < 2 or len(runs[0]) < 2:
        raise UserError("A significance test needs at least two methods and two trials; choose more.")
    count, experiment = len(runs[0]), runs[0].experiment
    train, test = experiment.split(0)
    for run in runs:
        same = run.experiment.features.index.equals(experiment.features.index) and len(run) == count
        if not (same and np.array_equal(run.experiment.split(0)[1], test)):
            raise UserError("These methods were tried on different objects or splits; run them together.")
    overlap = len(test) / 2 / np.bincount(experiment.quasar[train]).min()
    values = pd.DataFrame({name: run.rates[rate] for name, run in methods.items()})
    ranks = values.rank(axis=1).mean() / np.sqrt(len(runs) * (len(runs) + 1) / (12 * count))
    rows = {}
    for first, second in combinations(methods, 2):
        gain = values[first] - values[second]
        error = max(gain.std() * np.sqrt(1 / count + overlap), 1e-12)
        rows[first, second] = {
            "difference": gain.mean(),
            "p_nemenyi": stats.studentized_range.sf(abs(ranks[first] - ranks[second]), len(runs), np.inf),
            "p_corrected": 2 * stats.t.sf(abs(gain.mean()) / error, count - 1),
        }
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis(["first", "second"])
    ascending = table["p_corrected"].sort_values()
    return table.assign(p_corrected=(ascending * np.arange(len(table), 0, -1)).cummax().clip(upper=1))
