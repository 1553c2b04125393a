"""The papers' learners against scikit-learn's: `python -m benchmarks.papers`.

It needs `stripe82-sample` with its infinite-OU fits, which it resamples to the papers' sizes, and
`yang-features`.
"""

import os
import tempfile
import time

import numpy as np
import pandas as pd
from sklearn.ensemble import AdaBoostClassifier, GradientBoostingClassifier, RandomForestClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from qsoexplore.analysis.population import Population
from qsoexplore.analysis.trials import run_trials
from qsoexplore.analysis.yang import YangStudy
from qsoexplore.selection.estimators import ensemble
from qsoexplore.selection.hyperplane import INF4, fit_hyperplane
from qsoexplore.selection.trials import PENALTIES, TAKATA, Experiment
from qsoexplore.surveys.survey import Survey

PEERS = {
    "random-forest": RandomForestClassifier(500),
    "adaboost": AdaBoostClassifier(
        DecisionTreeClassifier(max_depth=6, min_samples_split=20, min_samples_leaf=5),
        n_estimators=500,
        learning_rate=0.08,
    ),
    "gradient-boosting": GradientBoostingClassifier(n_estimators=500),
}


def seconds(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def resampled(population, quasars, stars):
    sizes = (population.quasar, quasars), (population.star, stars)
    parts = [population.fits[members].sample(size, replace=True, random_state=0) for members, size in sizes]
    labels = pd.Series(np.repeat(["QSO", "STAR"], [quasars, stars]))
    return pd.concat(parts, ignore_index=True)[list(INF4)], labels


def main():
    population = Population.load(Survey.open("stripe82-sample"), "r")
    yang = YangStudy(per_class=3000)
    features, quasar = yang.features.to_numpy(), (yang.labels == "QSO").to_numpy()

    fits, labels = resampled(population, 9000, 58_507)
    moves = [seconds(fit_hyperplane, fits, labels, ratio) for ratio in np.geomspace(0.01, 100, 21)]
    print(f"A ratio move at 67,507 objects: median {1000 * np.median(moves):.0f} ms")

    fits, labels = resampled(population, 7714, 2141)
    experiment = Experiment(fits, (labels == "QSO").to_numpy(), "svm", TAKATA)
    with tempfile.TemporaryDirectory() as os.environ["QSOEXPLORE_HOME"]:  # so that nothing is cached
        print(f"1,000 trials on 9,855 objects, all cores: {seconds(run_trials, experiment, 1000):.1f} s")
    train, _ = experiment.split(0)
    search = GridSearchCV(make_pipeline(StandardScaler(), LinearSVC()), {"linearsvc__C": PENALTIES})
    peer = seconds(search.fit, fits.iloc[train], experiment.quasar[train])
    print(f"One trial, one core: {seconds(experiment.outcome, 0):.3f} s; GridSearchCV {peer:.2f} s")

    ensemble("adaboost").set_params(n_estimators=1).fit(features, quasar)  # loads the compiled code
    for name, model in PEERS.items():
        ours, peer = seconds(ensemble(name).fit, features, quasar), seconds(model.fit, features, quasar)
        print(f"{name}, 500 trees on 6,000 objects, one core: {ours:.1f} s; scikit-learn {peer:.1f} s")


if __name__ == "__main__":
    main()
