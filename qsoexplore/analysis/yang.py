"""Yang et al.'s (2021) analyses, on any survey or on their own table of features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from qsoexplore.analysis import yang_features
from qsoexplore.analysis.trials import check_trials, run_trials
from qsoexplore.analysis.yang_features import Window
from qsoexplore.errors import UserError
from qsoexplore.progress import Progress, silent
from qsoexplore.selection.classifiers.yang import COLOURS, FEATURE_SETS
from qsoexplore.selection.completeness import completeness_by_magnitude
from qsoexplore.selection.labels import is_quasar, require_both_classes, subsample
from qsoexplore.selection.trials import ENSEMBLES, YANG, Experiment, Protocol, Trials
from qsoexplore.surveys.survey import Survey

FOREST = "random-forest"
SHORT_PER_CLASS = 200  # the default subsample for refitting curves cut short
EPOCH_COUNTS = (5, 9, 15)

_BY_YEARS = Protocol(test=600, train=2800, needed=3400)
_BY_EPOCHS = Protocol(test=300, train=1300, needed=1600)


@dataclass(frozen=True)
class YangStudy:
    """The paper's analyses of a survey's labelled objects, or with no survey of the `yang-features` table.

    `per_class` keeps at most so many random quasars, and as many stars. `repeats` keeps the objects that
    the paper's table lists twice. Tables of rates have the columns `rate`, `mean` and `error` (of the mean
    over `count` trials), as fractions, for test sets of one quasar per star.
    """

    survey: Survey | None = None
    count: int = 100
    per_class: int | None = None
    repeats: bool = False
    seed: int = 0
    workers: int | None = None
    progress: Progress = silent

    def __post_init__(self) -> None:
        check_trials(self.count)

    @cached_property
    def labels(self) -> pd.Series:
        labels = self._published[1] if self.survey is None else self.survey.objects["label"]
        require_both_classes(is_quasar(labels))
        return subsample(labels, self.per_class, self.seed)

    @cached_property
    def features(self) -> pd.DataFrame:
        if self.survey is None:
            return self._published[0].loc[self.labels.index]
        table = yang_features.survey_features(self.survey, self.labels.index, **self._options)
        return table.dropna(axis="columns", how="all")

    def feature_sets(self) -> dict[str, list[str]]:
        """The columns of "variability" and, if there are colours, of "colours" and "all"."""
        colours = [name for name in self.features if name in COLOURS.columns]
        sets = {"variability": [name for name in self.features if name not in colours]}
        return sets | ({"colours": colours, "all": list(self.features)} if colours else {})

    def trials(self, ensemble: str = FOREST, features: str | None = None) -> Trials:
        """The protocol for one ensemble and one feature set, by default all the features there are."""
        if ensemble not in ENSEMBLES or features not in (None, *FEATURE_SETS):
            raise UserError(f"Choose from {', '.join(ENSEMBLES)}, and from {', '.join(FEATURE_SETS)}.")
        if features and features not in self.feature_sets():
            raise UserError("There are no colours here; use the variability features.")
        table = self.features[self.feature_sets()[features]] if features else self.features
        return self._run(table, f"{features or 'all'} features", ensemble)

    def ensembles(self) -> pd.DataFrame:
        """Table 2: rates by `features` and `ensemble`."""
        runs = {(kind, name): self.trials(name, kind) for kind in self.feature_sets() for name in ENSEMBLES}
        return _rates(runs, ["features", "ensemble"])

    def importances(self) -> pd.DataFrame:
        """The mean and spread over trials of each feature's Gini importance in the forest, largest first."""
        return self.trials().learned.agg(["mean", "std"]).T.sort_values("mean", ascending=False)

    def added_features(self) -> pd.DataFrame:
        """The forest's rates by the last feature `added`, as they are added in order of importance."""
        ranked = list(self.importances().index)
        runs = {
            (name,): self._run(self.features.drop(columns=ranked[size:]), f"{size} of {len(ranked)} features")
            for size, name in enumerate(ranked, 1)
        }
        return _rates(runs, ["added"])

    def single_bands(self) -> pd.DataFrame:
        """The forest's rates by `band`, with only that band's variability features."""
        bands = [name.removeprefix("log_tau_") for name in self.features if name.startswith("log_tau_")]
        columns = {band: [name for name in self.features if name.endswith(f"_{band}")] for band in bands}
        return _rates({(b,): self._run(self.features[columns[b]], f"band {b}") for b in bands}, ["band"])

    def pruned_tree(self, depth: int = 3) -> pd.DataFrame:
        """The top of one tree of the first trial's forest, as `RandomForest.describe_tree` gives it."""
        from qsoexplore.selection.estimators import RandomForest

        experiment = self._experiment(self.features)
        train, _ = experiment.split(0)
        forest = RandomForest(1, self.seed).fit(experiment.features.iloc[train], experiment.quasar[train])
        return forest.describe_tree(depth)

    def completeness(self) -> pd.DataFrame:
        """`completeness_by_magnitude` for the survey's unlabelled objects, in `magnitude_band`."""
        from qsoexplore.selection.estimators import RandomForest

        survey = self._with_curves()
        known = survey.objects["label"]
        if not len(ids := known.index[known.isna()]):
            raise UserError(
                f"{survey.name} has no unlabelled objects to count quasars among; choose another."
            )
        trials = self.trials()
        unknown = yang_features.survey_features(survey, ids, **self._options)[self.features.columns]
        unknown = unknown.dropna(how="all")
        if unknown.empty:
            raise UserError(
                f"No unlabelled object of {survey.name} has epochs enough; choose another survey."
            )
        experiment, (train, _) = trials.experiment, trials.experiment.split(0)
        forest = RandomForest(random_state=self.seed).fit(
            experiment.features.iloc[train], experiment.quasar[train]
        )
        selected = pd.Series(forest.predict(unknown), unknown.index)
        # Quasars outside a subsample were not tested, but still count as confirmed.
        quasar = is_quasar(known)
        tested = trials.objects.reindex(quasar.index, fill_value=0).assign(quasar=quasar)
        photometry = survey.features(self.magnitude_band, groups=["photometry"], **self._options)
        return completeness_by_magnitude(tested, selected, photometry["median_mag"])

    @property
    def magnitude_band(self) -> str:
        survey = self._with_curves()
        return "i" if "i" in survey.bands else survey.default_band

    def by_years(self) -> pd.DataFrame:
        """Table 3: the forest's rates by `features` and `data` (one year, two years, all years)."""
        survey, ids, sets = self._with_curves(), self.labels.index, self.feature_sets()
        start, _ = yang_features.first_season(survey, ids)
        tables = {
            name: yang_features.window_features(survey, Window(start, years), ids, **self._options)
            for name, years in (("one year", 1), ("two years", 2))
        }
        tables["all years"] = self.features[sets["variability"]]
        measured = tables["one year"].dropna(how="all").index
        runs = {}
        for name, table in tables.items():
            runs["variability", name] = self._run(table.loc[measured], name, protocol=_BY_YEARS)
            if "colours" in sets:
                both = table.loc[measured].join(self.features[sets["colours"]])
                runs["all", name] = self._run(both, f"{name} and colours", protocol=_BY_YEARS)
        if "colours" in sets:
            colours = self.features.loc[measured, sets["colours"]]
            runs["colours", "all years"] = self._run(colours, "colours", protocol=_BY_YEARS)
        return _rates(runs, ["features", "data"])

    def by_epochs(self) -> pd.DataFrame:
        """Table 4: likewise with 5, 9, 15 or all epochs of one year, for objects that have 15 in it."""
        survey = self._with_curves()
        start, epochs = yang_features.first_season(survey, self.labels.index)
        ids = epochs.index[epochs >= max(EPOCH_COUNTS)]
        require_both_classes(
            is_quasar(self.labels[ids]), among=f"with {max(EPOCH_COUNTS)} epochs in one year"
        )
        runs = {}
        for count in (*EPOCH_COUNTS, None):
            table = yang_features.window_features(survey, Window(start, 1, count), ids, **self._options)
            name = f"{count or 'all'} epochs"
            runs["variability", name] = self._run(table, name, protocol=_BY_EPOCHS)
        return _rates(runs, ["features", "data"])

    @cached_property
    def _published(self) -> tuple[pd.DataFrame, pd.Series]:
        return yang_features.published_features(repeats=self.repeats)

    @property
    def _options(self) -> dict[str, Any]:
        return {"workers": self.workers, "progress": self.progress}

    def _with_curves(self) -> Survey:
        if self.survey is None:
            raise UserError("The paper's table has no light curves and no unlabelled objects; use a survey.")
        return self.survey

    def _experiment(
        self, table: pd.DataFrame, ensemble: str = FOREST, protocol: Protocol = YANG
    ) -> Experiment:
        table = table.dropna(how="all")
        quasar = is_quasar(self.labels[table.index]).to_numpy()
        require_both_classes(quasar, among="that could be measured")
        return Experiment(table, quasar, ensemble, protocol, self.seed)

    def _run(
        self, table: pd.DataFrame, what: str, ensemble: str = FOREST, protocol: Protocol = YANG
    ) -> Trials:
        experiment = self._experiment(table, ensemble, protocol)
        return run_trials(experiment, self.count, task=f"{ENSEMBLES[ensemble]}, {what}", **self._options)


def _rates(runs: Mapping[Any, Trials], keys: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame(
        [
            (*key, rate, values.mean(), values.std() / np.sqrt(len(values)))
            for key, run in runs.items()
            for rate, values in run.rates.items()
        ],
        columns=[*keys, "rate", "mean", "error"],
    )
