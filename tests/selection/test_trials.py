import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from qsoexplore.errors import UserError
from qsoexplore.selection.cadence import LOG_LAG_EDGES, compare_cadences, lag_counts
from qsoexplore.selection.completeness import completeness_by_magnitude
from qsoexplore.selection.labels import stratified_folds, subsample
from qsoexplore.selection.significance import compare_methods
from qsoexplore.selection.trials import PENALTIES, TAKATA, YANG, Experiment, Trials, tuned_svm
from tests.selection.clouds import cloud


def run(fits, labels, count, learner="svm", seed=0):
    experiment = Experiment(fits, (labels == "QSO").to_numpy(), learner, TAKATA, seed)
    return Trials(experiment, np.array([experiment.outcome(trial) for trial in range(count)]))


@pytest.mark.parametrize(
    ("protocol", "classes", "train", "test"),
    [
        (TAKATA, (7714, 2141), (6714, 1141), 1000),
        (TAKATA, (7714, 483), (7488, 257), 226),
        (TAKATA, (10, 50), (5, 45), 5),
        (YANG, (8330, 3966), (3000, 3000), 600),
        (YANG, (10, 500), (8, 8), 2),
    ],
)
def test_splits_have_the_papers_sizes_or_shrink_with_the_smaller_class(protocol, classes, train, test):
    quasar = np.repeat([True, False], classes)
    learn, held = protocol.split(quasar, 0, 0)
    assert (quasar[learn].sum(), (~quasar[learn]).sum()) == train
    assert quasar[held].tolist() == [True] * test + [False] * test
    assert len({*learn, *held}) == len(learn) + len(held)


def test_the_tuned_svm_is_scikit_learns_grid_search():
    (fits, labels), (unseen, _) = cloud(200, 60, gap=0.7), cloud(seed=1)
    quasar = (labels == "QSO").to_numpy()
    folds = PredefinedSplit(stratified_folds(quasar, 5, np.random.default_rng(3)))
    pipeline = make_pipeline(StandardScaler(), LinearSVC(tol=1e-10))
    search = GridSearchCV(pipeline, {"linearsvc__C": PENALTIES}, cv=folds).fit(fits, quasar)
    verdicts, coefficients = tuned_svm(fits.to_numpy(), quasar, unseen.to_numpy(), 3)
    scaler, best = search.best_estimator_
    assert coefficients == pytest.approx(-best.coef_[0] / scaler.scale_, abs=1e-6)
    assert (verdicts == search.predict(unseen)).all()


def test_success_rates_single_out_a_mislabelled_object():
    fits, labels = cloud(60, 40, gap=6)
    labels["0"] = "STAR"
    trials = run(fits, labels, 30)
    assert trials.objects["success_rate"].tolist() == [0] + [1] * 99
    assert trials.objects["right"].sum() / trials.objects["tested"].sum() == pytest.approx(
        trials.rates["accuracy"].mean()
    )


def test_the_roc_curve_has_scikit_learns_area():
    trials = run(*cloud(100, 100, gap=0.6), 2, "random-forest")
    curve, scores = trials.roc(), trials.scores.swapaxes(0, 1).ravel()
    expected = metrics.roc_auc_score(np.arange(len(scores)) < len(scores) / 2, scores)
    assert metrics.auc(curve["stars_selected"], curve["qso_recall"]) == pytest.approx(expected, abs=0.002)
    assert 0.3 < curve["distance"].idxmin() < 0.7


def test_only_a_real_difference_survives_the_corrected_test():
    fits, labels = cloud(300, 300)
    methods = {
        name: run(fits.iloc[:, columns], labels, 60)
        for name, columns in {"a": [0], "b": [1], "many": [2, 3, 4, 5]}.items()
    }
    tests = compare_methods(methods)
    assert tests.loc[("a", "many"), "difference"] < 0 and tests.loc[("a", "many"), "p_corrected"] < 0.01
    assert tests.loc[("a", "b"), "p_corrected"] > 0.1  # equally good by construction

    # For two methods, Nemenyi's test is the sign test in its normal approximation.
    lead = np.sign(methods["a"].rates["accuracy"] - methods["b"].rates["accuracy"]).sum()
    pair = compare_methods({name: methods[name] for name in "ab"})
    assert pair["p_nemenyi"].item() == pytest.approx(2 * stats.norm.sf(abs(lead) / 60**0.5), abs=1e-9)
    with pytest.raises(UserError, match="different objects or splits"):
        compare_methods({"a": methods["a"], "b": run(fits, labels, 60, seed=1)})


def test_subsamples_are_seeded_capped_and_nested():
    _, labels = cloud(400, 30)
    few, more = subsample(labels, 50), subsample(labels, 100)
    assert few.value_counts().to_dict() == {"QSO": 50, "STAR": 30}
    assert few.index.isin(more.index).all() and not few.equals(subsample(labels, 50, seed=1))


def test_cadences_against_all_pairs():
    time = np.sort(np.random.default_rng(0).uniform(0, 3000, 80))
    lags = (time[None] - time[:, None])[np.triu_indices(80, 1)]
    assert (lag_counts(time) == np.histogram(np.log10(lags), LOG_LAG_EDGES)[0]).all()
    _, same = compare_cadences([("a", time), ("b", time + 5), ("one epoch", time[:1])])
    assert same.to_dict() == pytest.approx({"a": 1, "b": 1})
    _, apart = compare_cadences([("a", np.array([0, 1.5])), ("b", np.array([0, 100.5]))])
    assert apart.tolist() == pytest.approx([0.5**0.5] * 2)


def test_completeness_corrects_for_stars_among_the_selected():
    quasar = np.arange(200) % 2 == 0
    tested = pd.DataFrame({"quasar": quasar, "tested": 10, "right": np.where(quasar, 10, 9)})
    selected = pd.Series(np.arange(1025) < 125, range(200, 1225))  # 25 quasars and a tenth of 1,000 stars
    magnitude = pd.Series(np.random.default_rng(0).uniform(17, 21, 1225))
    table = completeness_by_magnitude(tested, selected, magnitude)
    assert table.iloc[-1][["corrected", "completeness", "raw_completeness"]].tolist() == pytest.approx(
        [25, 0.8, 100 / 225]
    )
    assert table["confirmed"].is_monotonic_increasing and table["confirmed"].iloc[0] >= 20
