"""How many quasars a catalogue's labels still miss, down to each magnitude (Yang et al. §4.2)."""

import numpy as np
import pandas as pd

from qsoexplore.selection.rates import corrected_quasar_count

_STEPS = 25
_MIN_TESTED = 20  # objects of each class, for a recall worth correcting with


def completeness_by_magnitude(
    tested: pd.DataFrame, selected: pd.Series, magnitude: pd.Series
) -> pd.DataFrame:
    """Indexed by limiting magnitude, the last row being the whole sample.

    `tested` is `Trials.objects`; `selected` says which unlabelled objects the classifier calls quasars.
    `corrected` is their true number of quasars by eq. 3, with the recalls measured to that limit, and
    `completeness` the labelled share of all quasars; `raw_completeness` trusts every verdict.
    """
    labelled, unlabelled = magnitude.reindex(tested.index), magnitude.reindex(selected.index)
    both = pd.concat([labelled, unlabelled])
    rows = {}
    for limit in np.unique(np.linspace(both.quantile(0.02), both.max(), _STEPS)):
        bright, verdicts = tested[labelled <= limit], selected[unlabelled <= limit]
        quasars, stars = bright[bright["quasar"]], bright[~bright["quasar"]]
        if limit < both.max() and min((x["tested"] > 0).sum() for x in (quasars, stars)) < _MIN_TESTED:
            continue
        recalls = [x["right"].sum() / x["tested"].sum() for x in (quasars, stars)]
        corrected = corrected_quasar_count(verdicts.sum(), (~verdicts).sum(), *recalls)
        rows[limit] = {
            "qso_recall": recalls[0],
            "star_recall": recalls[1],
            "confirmed": len(quasars),
            "unlabelled": len(verdicts),
            "selected": verdicts.sum(),
            "corrected": corrected,
            "completeness": len(quasars) / (len(quasars) + corrected),
            "raw_completeness": len(quasars) / (len(quasars) + verdicts.sum()),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("limit")
