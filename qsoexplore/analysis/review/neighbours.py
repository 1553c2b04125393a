"""The labelled objects whose fits are most like a given one."""

import numpy as np
import pandas as pd

from qsoexplore.analysis.population import Population
from qsoexplore.selection.hyperplane import INF4


class Neighbours:
    """Distances are in the four infinite-OU parameters, each in units of its spread over the survey."""

    def __init__(self, population: Population) -> None:
        values = population.fits[list(INF4)]
        labelled = population.labels.notna().to_numpy()
        self._labels = population.labels[labelled]
        self._scale = values.std().replace(0, 1).fillna(1).to_numpy()
        self._points = values[labelled].to_numpy(float) / self._scale

    def nearest(self, point: pd.Series, count: int = 5, excluding: str | None = None) -> pd.DataFrame:
        """label and distance by object_id, the nearest first."""
        distance = np.linalg.norm(self._points - point[list(INF4)].to_numpy(float) / self._scale, axis=1)
        closest = np.argpartition(distance, count)[: count + 1] if len(distance) > count else slice(None)
        table = pd.DataFrame({"label": self._labels.iloc[closest], "distance": distance[closest]})
        return table.drop(excluding, errors="ignore").sort_values("distance").head(count)
