"""The papers' protocol: split at random, train, test on as many quasars as stars, and repeat."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qsoexplore.lightcurve import Array
from qsoexplore.selection.hyperplane import FOLDS
from qsoexplore.selection.labels import Mask, stratified_folds
from qsoexplore.selection.rates import Rates, star_purity

Indices = NDArray[np.int64]

PENALTIES: Array = np.exp2(np.arange(-10, 11))
ENSEMBLES = {
    "random-forest": "Random forest",
    "adaboost": "AdaBoost",
    "gradient-boosting": "Gradient boosting",
}


@dataclass(frozen=True)
class Protocol:
    """Objects of each class to `test` on and to `train` on (None: all the rest). Both shrink in proportion
    when the smaller class has fewer than `needed`."""

    test: int
    train: int | None
    needed: int

    def split(self, quasar: Mask, seed: int, trial: int) -> tuple[Indices, Indices]:
        """One trial's training and test objects. The test set is its quasars and then as many stars.

        Each trial alone is a plain random split. Successive ones deal their test sets from one shuffle of a
        class until it runs out, so objects are tested about equally often and means settle sooner.
        """
        classes = [np.flatnonzero(quasar), np.flatnonzero(~quasar)]
        scale = min(1, min(map(len, classes)) / self.needed)
        size = round(self.test * scale)
        wanted = None if self.train is None else round((self.test + self.train) * scale) - size
        train, test = [], []
        for kind, members in enumerate(classes):
            shuffle, hand = divmod(trial, len(members) // size)
            deck = np.roll(np.random.default_rng([seed, kind, shuffle]).permutation(members), -hand * size)
            test.append(deck[:size])
            train.append(np.random.default_rng([seed, kind + 2, trial]).permutation(deck[size:])[:wanted])
        return np.concatenate(train), np.concatenate(test)


TAKATA = Protocol(test=1000, train=None, needed=2141)
YANG = Protocol(test=600, train=3000, needed=3600)

Learner = Callable[[Array, Mask, Array, int], tuple[Array, Array]]
"""Called with training features, their classes, test features and a seed. It returns each test object's
score, over 0.5 for a quasar, and one number a feature: its coefficient or its importance."""


def tuned_svm(features: Array, quasar: Mask, unseen: Array, seed: int) -> tuple[Array, Array]:
    """An unweighted linear SVM, with the C of best five-fold accuracy (the smallest, in a tie)."""
    from qsoexplore.selection import svm

    fold = stratified_folds(quasar, FOLDS, np.random.default_rng(seed))
    weight, right = np.ones(len(quasar)), np.zeros(len(PENALTIES))
    for held in (fold == number for number in range(FOLDS)):
        planes = svm.solve(features[~held], quasar[~held], weight[~held], PENALTIES)
        right += ((planes[:, :-1] @ features[held].T < -planes[:, -1:]) == quasar[held]).sum(axis=1)
    plane = svm.solve(features, quasar, weight, PENALTIES[[right.argmax()]])[0]
    return (unseen @ plane[:-1] + plane[-1] < 0).astype(float), plane[:-1]


def _ensemble(name: str, features: Array, quasar: Mask, unseen: Array, seed: int) -> tuple[Array, Array]:
    from qsoexplore.selection.estimators import ensemble

    model = ensemble(name, seed).fit(features, quasar)
    return model.predict_proba(unseen)[:, 1], model.feature_importances_


LEARNERS: dict[str, Learner] = {"svm": tuned_svm} | {name: partial(_ensemble, name) for name in ENSEMBLES}


@dataclass(frozen=True, eq=False)
class Experiment:
    """A learner on the `features` of labelled objects. Equal classes and seeds give equal splits."""

    features: pd.DataFrame
    quasar: Mask
    learner: str
    protocol: Protocol
    seed: int = 0

    @cached_property
    def _values(self) -> Array:
        return self.features.to_numpy(float)

    def split(self, trial: int) -> tuple[Indices, Indices]:
        return self.protocol.split(self.quasar, self.seed, trial)

    def outcome(self, trial: int) -> Array:
        """The test objects' scores, followed by what was learned of each feature."""
        train, test = self.split(trial)
        learn, values = LEARNERS[self.learner], self._values
        return np.concatenate(learn(values[train], self.quasar[train], values[test], self.seed + trial))


@dataclass(frozen=True, eq=False)
class Trials:
    """An experiment's outcomes, one row a trial. Every rate is on that trial's held-out objects."""

    experiment: Experiment
    outcomes: Array

    def __len__(self) -> int:
        return len(self.outcomes)

    @property
    def scores(self) -> Array:
        """(trials, 2, test size): the quasars' scores, then the stars'."""
        return self.outcomes[:, : -self.experiment.features.shape[1]].reshape(len(self), 2, -1)

    @property
    def learned(self) -> pd.DataFrame:
        """Each trial's coefficients (SVM) or Gini importances (ensembles)."""
        columns = self.experiment.features.columns
        return pd.DataFrame(self.outcomes[:, -len(columns) :], columns=columns)

    @cached_property
    def rates(self) -> pd.DataFrame:
        """Each trial's recalls, precisions and accuracy, at one quasar per star."""
        size = self.scores.shape[2]
        selected = (self.scores > 0.5).sum(axis=2).tolist()
        return pd.DataFrame(
            {
                "qso_precision": rates.purity(1),
                "qso_recall": rates.qso_recall,
                "star_precision": star_purity(rates.qso_recall, rates.star_recall, 1),
                "star_recall": rates.star_recall,
                "accuracy": rates.success(1),
            }
            for rates in (Rates(found, size - found, wrong, size - wrong) for found, wrong in selected)
        )

    @cached_property
    def objects(self) -> pd.DataFrame:
        """By object: whether it is a quasar, how often it was tested and right, and its success rate."""
        quasar = self.experiment.quasar
        tested = np.concatenate([self.experiment.split(trial)[1] for trial in range(len(self))])
        right = (self.scores.ravel() > 0.5) == quasar[tested]
        counts = {"tested": tested, "right": tested[right]}
        table = pd.DataFrame(
            {"quasar": quasar} | {name: np.bincount(x, minlength=len(quasar)) for name, x in counts.items()},
            self.experiment.features.index,
        )
        return table.assign(success_rate=table["right"] / table["tested"])

    def roc(self) -> pd.DataFrame:
        """By threshold, over all trials: the shares of quasars and of stars that score at least that, and
        the distance from a perfect classifier, which is least at the best threshold."""
        thresholds = np.linspace(0, 1.005, 202).round(3)
        found, wrong = (
            1 - np.searchsorted(np.sort(scores, axis=None), thresholds - 1e-6) / scores.size
            for scores in self.scores.swapaxes(0, 1)
        )
        curve = {"qso_recall": found, "stars_selected": wrong, "distance": np.hypot(1 - found, wrong)}
        return pd.DataFrame(curve, pd.Index(thresholds, name="threshold"))
