"""The papers' learners behind scikit-learn's estimator interface, for two classes.

Each weights the classes equally, whatever their numbers, and gives a missing value its feature's median.
"""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from qsoexplore.errors import UserError
from qsoexplore.lightcurve import Array
from qsoexplore.selection import trees
from qsoexplore.selection.hyperplane import weighted_svm
from qsoexplore.selection.labels import Mask
from qsoexplore.selection.trees import FEATURE, GAIN, VALUE

_UNLIMITED = 2**31
_NODE_COLUMNS = ["feature", "threshold", "share", "quasar_share"]


class _TwoClasses(ClassifierMixin, BaseEstimator):
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan, tags.classifier_tags.multi_class = True, False
        return tags

    def _training_set(self, X: ArrayLike, y: ArrayLike) -> tuple[Array, Mask]:
        """The completed features, and which objects are of the second class."""
        values, y = validate_data(self, X, y, dtype=float, ensure_all_finite="allow-nan")
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        if len(self.classes_) != 2:
            raise UserError(f"Only binary classification is supported; y has {len(self.classes_)} classes.")
        self.medians_ = np.nanmedian(np.where(np.isnan(values).all(axis=0), 0, values), axis=0)
        return np.where(np.isnan(values), self.medians_, values), y == self.classes_[1]

    def _completed(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        values = validate_data(self, X, dtype=float, ensure_all_finite="allow-nan", reset=False)
        return np.where(np.isnan(values), self.medians_, values)


class LinearSVM(_TwoClasses):
    """`fit_hyperplane` as an estimator, for `ratio` of the second class to one of the first."""

    def __init__(self, ratio: float = 1.0) -> None:
        self.ratio = ratio

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        plane = -weighted_svm(*self._training_set(X, y), self.ratio)
        self.coef_, self.intercept_ = plane[None, :-1], plane[-1:]
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        return self._completed(X) @ self.coef_[0] + self.intercept_[0]

    def predict(self, X: ArrayLike) -> NDArray:
        second = self.decision_function(X) > 0
        return self.classes_[second.astype(int)]


class _Ensemble(_TwoClasses):
    """Trees whose leaves' values are summed. The defaults are those of Yang et al.'s Table 1."""

    def __init__(self, n_estimators: int = 500, random_state: int | None = None) -> None:
        self.n_estimators, self.random_state = n_estimators, random_state

    def _grow(self, columns: Array, second: Mask, weight: Array, rng: np.random.Generator) -> Iterator[Array]:
        raise NotImplementedError

    def _probability(self, total: Array) -> Array:
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        values, second = self._training_set(X, y)
        weight = 0.5 / np.where(second, second.mean(), 1 - second.mean())
        rng = np.random.default_rng(self.random_state)
        self.trees_ = list(self._grow(np.ascontiguousarray(values.T), second, weight, rng))
        nodes = np.concatenate(self.trees_)
        gains = np.bincount(nodes[:, FEATURE].astype(int), nodes[:, GAIN], values.shape[1])
        self.feature_importances_ = gains / (gains.sum() or 1)
        return self

    def predict_proba(self, X: ArrayLike) -> Array:
        columns = self._completed(X).T
        second = self._probability(np.asarray(sum(t[trees.leaves(t, columns), VALUE] for t in self.trees_)))
        return np.column_stack([1 - second, second])

    def predict(self, X: ArrayLike) -> NDArray:
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]


class RandomForest(_Ensemble):
    """RandomForestClassifier: full trees on bootstrap samples, with √k features offered to each split."""

    def _grow(self, columns: Array, second: Mask, weight: Array, rng: np.random.Generator) -> Iterator[Array]:
        ranked, target, count = trees.sort_columns(columns), second.astype(float), len(second)
        offered = int(len(columns) ** 0.5)
        for _ in range(self.n_estimators):
            draws = np.bincount(rng.integers(count, size=count), minlength=count)
            yield trees.grow(columns, ranked, target, weight * draws, offered, (_UNLIMITED, 2, 1), rng)

    def _probability(self, total: Array) -> Array:
        return total / len(self.trees_)

    def describe_tree(self, depth: int) -> pd.DataFrame:
        """The first tree down to `depth`. The root is node 1; node n sends values up to its `threshold` to
        node 2n and the rest to 2n + 1. A node has `share` of the training weight, of which `quasar_share`
        is of the second class. A leaf has no `feature`."""
        names = getattr(self, "feature_names_in_", range(self.n_features_in_))
        tree, rows, waiting = self.trees_[0], {}, [(1, 0)]
        for number, place in waiting:
            feature, threshold, left, weight, value, _ = tree[place]
            rows[number] = {"share": weight / tree[0, trees.WEIGHT], "quasar_share": value}
            if left and number < 2**depth:
                rows[number] |= {"feature": names[int(feature)], "threshold": threshold}
                waiting += [(2 * number, int(left)), (2 * number + 1, int(left) + 1)]
        return pd.DataFrame.from_dict(rows, "index").reindex(columns=_NODE_COLUMNS).rename_axis("node")


class AdaBoost(_Ensemble):
    """AdaBoostClassifier (SAMME) at learning rate 0.08: depth 6, 20 objects to split and 5 to a leaf."""

    def _grow(self, columns: Array, second: Mask, weight: Array, rng: np.random.Generator) -> Iterator[Array]:
        ranked, target = trees.sort_columns(columns), second.astype(float)
        self.total_say_ = 0.0
        leaf = int(np.clip(len(second) // 16, 1, 5))  # smaller under 80 objects, or a tree might never split
        for _ in range(self.n_estimators):
            weight = np.maximum(weight / weight.sum(), np.finfo(float).eps)
            tree = trees.grow(columns, ranked, target, weight, len(columns), (6, 4 * leaf, leaf), rng)
            vote = tree[:, VALUE] > 0.5
            wrong = vote[trees.leaves(tree, columns)] != second
            error = weight[wrong].sum()
            say = 0.08 * np.log((1 - error) / error) if error else 1.0
            self.total_say_ += say
            tree[:, VALUE] = np.where(vote, say, -say)
            tree[:, GAIN] *= say / (tree[:, GAIN].sum() or 1)
            yield tree
            if not 0 < error < 0.5:
                return
            weight = weight * np.where(wrong, np.exp(say), 1)

    def _probability(self, total: Array) -> Array:
        return expit(2 * total / (self.total_say_ or 1))


class GradientBoosting(_Ensemble):
    """GradientBoostingClassifier at learning rate 0.1: trees of depth 3 on the gradient of the log loss."""

    def _grow(self, columns: Array, second: Mask, weight: Array, rng: np.random.Generator) -> Iterator[Array]:
        ranked, log_odds = trees.sort_columns(columns), np.zeros(len(second))
        for _ in range(self.n_estimators):
            probability = expit(log_odds)
            tree = trees.grow(columns, ranked, second - probability, weight, len(columns), (3, 2, 1), rng)
            leaf = trees.leaves(tree, columns)
            curvature = np.bincount(leaf, weight * probability * (1 - probability), len(tree))
            tree[:, VALUE] *= 0.1 * tree[:, trees.WEIGHT] / np.where(curvature > 1e-150, curvature, np.inf)
            log_odds += tree[leaf, VALUE]
            yield tree

    def _probability(self, total: Array) -> Array:
        return expit(total)


def ensemble(name: str, seed: int = 0) -> _Ensemble:
    """An unfitted ensemble by its name in `trials.ENSEMBLES`."""
    kinds = {"random-forest": RandomForest, "adaboost": AdaBoost, "gradient-boosting": GradientBoosting}
    return kinds[name](random_state=seed)
