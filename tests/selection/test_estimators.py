import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import AdaBoostClassifier, GradientBoostingClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

from qsoexplore.selection import trees
from qsoexplore.selection.estimators import AdaBoost, GradientBoosting, LinearSVM, RandomForest
from qsoexplore.selection.hyperplane import fit_hyperplane
from qsoexplore.selection.trees import sort_columns
from tests.selection.clouds import cloud


def sample(size=300, seed=0):
    """Rounded, so that there are tied values, and exact in scikit-learn's single precision."""
    values = np.random.default_rng(seed).normal(size=(2 * size, 4))
    values[size:] += [1, 0.6, 0.3, 0]
    return np.round(values * 256) / 256, np.repeat([0, 1], size)


@pytest.mark.parametrize(
    "estimator", [LinearSVM(), RandomForest(5), AdaBoost(5), GradientBoosting(5)], ids=repr
)
def test_the_estimator_interface(estimator):
    statuses = [check["status"] for check in check_estimator(estimator, on_skip=None)]
    assert statuses.count("passed") > 30


def test_a_weighted_tree_is_scikit_learns():
    values, classes = sample()
    weight = np.random.default_rng(1).uniform(0.1, 2, len(classes))
    columns, rng = values.T.copy(), np.random.default_rng(0)
    tree = trees.grow(columns, trees.sort_columns(columns), classes * 1.0, weight, 4, (5, 30, 10), rng)
    theirs = DecisionTreeClassifier(max_depth=5, min_samples_split=30, min_samples_leaf=10)
    unseen, _ = sample(seed=2)
    expected = theirs.fit(values, classes, weight).predict_proba(unseen)[:, 1]
    assert tree[trees.leaves(tree, unseen.T), trees.VALUE] == pytest.approx(expected)


def test_boosting_is_scikit_learns_with_the_papers_settings():
    values, classes = sample()
    weak = DecisionTreeClassifier(max_depth=6, min_samples_split=20, min_samples_leaf=5)
    for ours, theirs in [
        (AdaBoost(30, 0), AdaBoostClassifier(weak, n_estimators=30, learning_rate=0.08, random_state=0)),
        (GradientBoosting(30, 0), GradientBoostingClassifier(n_estimators=30, random_state=0)),
    ]:
        expected = theirs.fit(values, classes).predict_proba(values)
        assert ours.fit(values, classes).predict_proba(values) == pytest.approx(expected, abs=1e-9)
        assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_, abs=0.005)


def test_the_forest_is_scikit_learns_within_its_randomness():
    (values, classes), (unseen, _) = sample(), sample(seed=1)
    ours = RandomForest(300, 0).fit(values, classes)
    theirs = RandomForestClassifier(300, random_state=0).fit(values, classes)
    p, q = ours.predict_proba(unseen)[:, 1], theirs.predict_proba(unseen)[:, 1]
    binomial = np.sqrt(np.mean(2 * q * (1 - q) / 300))
    assert np.sqrt(np.mean((p - q) ** 2)) < 1.15 * binomial
    assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_, abs=0.01)


def test_an_object_without_a_band_is_still_classified():
    values, classes = sample()
    values[::3, 1] = values[:, 3] = np.nan
    forest = RandomForest(50, 0).fit(values, classes)
    assert forest.predict([[3, np.nan, 1, np.nan], [-2, np.nan, -1, 0]]).tolist() == [1, 0]


def test_the_svm_estimator_is_the_hyperplane():
    fits, labels = cloud()
    score = LinearSVM(ratio=3).fit(fits, labels == "QSO").decision_function(fits)
    assert score == pytest.approx(-fit_hyperplane(fits, labels, 3, fits.columns).score(fits).to_numpy())


def test_a_described_tree_conserves_its_objects():
    values, classes = sample()
    nodes = RandomForest(1, 0).fit(pd.DataFrame(values, columns=list("abcd")), classes).describe_tree(2)
    assert nodes.index.tolist() == [1, 2, 3, 4, 5, 6, 7]
    assert nodes["feature"].isin(list("abcd")).tolist() == [True] * 3 + [False] * 4
    leaves = nodes.loc[4:]
    assert leaves["share"].sum() == pytest.approx(1)
    assert leaves["share"] @ leaves["quasar_share"] == pytest.approx(nodes.loc[1, "quasar_share"])


def test_ties_keep_their_order_so_that_every_processor_grows_the_same_trees():
    values = np.arange(1000.0) % 2
    assert sort_columns(values[None])[0].tolist() == [*range(0, 1000, 2), *range(1, 1000, 2)]
