"""Whether a survey's plane may judge a curve from elsewhere. A plane holds only for the sampling it saw."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from qsoexplore.lightcurve import LightCurve
from qsoexplore.surveys.survey import Survey

SAMPLE = 400  # of the survey's curves, to learn its sampling from
USUAL = (0.05, 0.95)  # quantiles
LEEWAY = 1.25  # a factor by which the usual range is widened at each end
MEASURES = ("epochs", "cadence", "baseline", "noise")


def sampling(curve: LightCurve) -> dict[str, float]:
    """The number of epochs, the median gap, the baseline and the median error."""
    cadence = float(np.median(curve.gaps)) if len(curve.gaps) else np.nan
    return dict(
        zip(MEASURES, (len(curve), cadence, curve.baseline, float(np.median(curve.err))), strict=True)
    )


def usual_sampling(survey: Survey, band: str) -> pd.DataFrame:
    """The `low` and `high` ends of each measure of sampling, among the objects that train a plane."""

    def measure() -> pd.DataFrame:
        labelled = survey.objects["label"].dropna()
        labels = labelled if len(labelled) else survey.objects["label"]
        ids = labels.sample(min(SAMPLE, len(labels)), random_state=0).index
        table = pd.DataFrame(
            [sampling(curve) for _, curve in survey.lightcurves(band, ids)], columns=list(MEASURES)
        )
        low, high = (table.astype(float).quantile(share) for share in USUAL)
        return pd.DataFrame({"low": low / LEEWAY, "high": high * LEEWAY})

    return survey.cached("sampling", {"band": band, "settings": [SAMPLE, USUAL, LEEWAY]}, measure)


@dataclass(frozen=True, eq=False)
class Comparison:
    """`table` has the curve's `value` and the survey's `low` and `high` for each measure of sampling."""

    table: pd.DataFrame

    @classmethod
    def of(cls, curve: LightCurve, usual: pd.DataFrame) -> "Comparison":
        return cls(usual.assign(value=pd.Series(sampling(curve))))

    @property
    def unlike(self) -> list[str]:
        """The measures that are outside the survey's range."""
        return list(self.table.index[~self.table["value"].between(self.table["low"], self.table["high"])])
