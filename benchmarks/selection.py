"""Every classifier, and the `light-curve` package's features, on one survey and the same folds.

python -m benchmarks.selection [SURVEY] [--only NAME ...] [--repeats N] [--workers N]
"""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import PredefinedSplit, cross_val_predict, train_test_split

from qsoexplore.analysis.evaluation import probability, scores
from qsoexplore.errors import UserError
from qsoexplore.selection import classifiers
from qsoexplore.selection.calibration import expected_purity
from qsoexplore.selection.labels import is_quasar
from qsoexplore.selection.rates import Rates
from qsoexplore.surveys.survey import Survey

FAINT = 18.5  # CRTS has few AGN, and most of its stars, brighter than this median magnitude
ERROR_FEATURES = ("error_inflation", "trend_chi2", "precision_shift")


def peer_features(survey, ids):
    """The twenty shape features that the default classifier has to beat."""
    import light_curve as lc

    plain = """Amplitude AndersonDarlingNormal Cusum Eta EtaE Kurtosis LinearTrend MagnitudePercentageRatio
        MedianAbsoluteDeviation MedianBufferRangePercentage OtsuSplit PercentAmplitude ReducedChi2 Skew
        StandardDeviation StetsonK"""
    tuned = [lc.BeyondNStd(1), lc.BeyondNStd(2), lc.InterPercentileRange(0.1), lc.InterPercentileRange(0.25)]
    extract = lc.Extractor(*tuned, *(getattr(lc, name)() for name in plain.split()))
    rows = {
        name: extract(curve.time.copy(), curve.mag.copy(), curve.err.copy(), sorted=True, fill_value=np.nan)
        for name, curve in survey.lightcurves(ids=ids)
    }
    return pd.DataFrame.from_dict(rows, orient="index").replace([np.inf, -np.inf], np.nan).loc[ids]


def peer_selection(features, quasar, fold, trees=300):
    """Out-of-fold verdicts of a random forest, cut at the class share."""
    forest = RandomForestClassifier(trees, random_state=0)
    votes = cross_val_predict(forest, features, quasar, cv=PredefinedSplit(fold), method="predict_proba")
    return pd.Series(votes[:, 1] > quasar.mean(), features.index)


def set_aside(survey):
    """The third of the objects that the default classifier's features and settings were not chosen on."""
    labels = survey.objects["label"].dropna().sort_index()
    return train_test_split(labels.index.to_numpy(), test_size=1 / 3, random_state=0, stratify=labels)[1]


def without_error_features():
    default = classifiers.by_name(classifiers.DEFAULT)
    (needed,) = default.inputs
    columns = tuple(column for column in needed.columns if column not in ERROR_FEATURES)
    return replace(
        default, name="default, less three error features", inputs=(replace(needed, columns=columns),)
    )


def errors(selections, quasar, subsets):
    """Balanced error in per cent, averaged over the splits, on each subset of the objects."""
    row = {}
    for title, ids in subsets.items():
        rates = [Rates.of(quasar[ids], selected[ids]) for selected in selections]
        row[title] = 100 * np.mean([each.balanced_error for each in rates])
    return row


def purities(splits, quasar, ratio):
    """The purity promised from one half of the objects, beside that counted in the other."""
    rows = []
    for split in splits:
        log_odds = split["log_odds"][quasar.index]
        one, other = log_odds.index[::2], log_odds.index[1::2]
        for known, fresh in (one, other), (other, one):
            cut = np.array([-np.log(ratio)])
            promised = expected_purity(cut, log_odds[known].to_numpy(), quasar[known].to_numpy(), ratio)[0]
            rates = Rates.of(quasar[fresh], probability(log_odds[fresh], ratio) > 0.5)
            rows.append(
                {"expected": promised, "counted": rates.purity(ratio), "QSO recall": rates.qso_recall}
            )
    return pd.DataFrame(rows).mean()


def reliability(splits, quasar):
    """Mean probability beside the share of quasars, in bins, at the survey's own ratio."""
    ratio = quasar.sum() / (~quasar).sum()
    stated = pd.concat(probability(split["log_odds"][quasar.index], ratio) for split in splits)
    table = pd.DataFrame({"stated": stated.to_numpy(), "observed": quasar[stated.index].to_numpy()})
    bins = table.groupby(pd.cut(table["stated"], [0, 0.01, 0.1, 0.5, 0.9, 0.99, 1]), observed=True)
    return bins.mean().assign(objects=bins.size() / len(splits))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("survey", nargs="?", default="crts")
    parser.add_argument("--only", nargs="+", default=classifiers.names())
    parser.add_argument("--repeats", type=int, default=10)
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    survey = Survey.open(options.survey)

    splits = {}
    default = classifiers.by_name(classifiers.DEFAULT)
    for each in dict.fromkeys([default, without_error_features(), *map(classifiers.by_name, options.only)]):
        try:
            seeds = range(options.repeats)
            splits[each.name] = [scores(survey, each, seed=seed, workers=options.workers) for seed in seeds]
        except UserError as error:
            print(f"{each.name} cannot run: {error}")
    scored = pd.concat([each[0]["log_odds"] for each in splits.values()], axis="columns").dropna().index
    quasar = is_quasar(survey.objects["label"][scored])
    ids = quasar.index
    selections = {name: [split["log_odds"] > 0 for split in each] for name, each in splits.items()}
    features = peer_features(survey, ids)
    selections["light-curve features, random forest"] = [
        peer_selection(features, quasar, split["fold"][ids]) for split in splits[default.name]
    ]

    faint = [name for name, curve in survey.lightcurves(ids=ids) if np.median(curve.mag) > FAINT]
    subsets = {"all": ids, "set aside": ids.intersection(set_aside(survey)), "faint": faint}
    for title, subset in subsets.items():
        print(f"{title}: {quasar[subset].sum()} quasars, {(~quasar[subset]).sum()} stars")
    table = pd.DataFrame({name: errors(each, quasar, subsets) for name, each in selections.items()}).T
    print(f"\nBalanced error (%), five-fold x {options.repeats}\n{table.round(2).to_string()}")
    print(f"\nThe default's calibration\n{reliability(splits[default.name], quasar).round(3)}")
    promised = pd.DataFrame({ratio: purities(splits[default.name], quasar, ratio) for ratio in (0.1, 1, 10)})
    print(f"\nThe default's purity, by QSO/star ratio\n{promised.T.round(3)}")
    if "type" in survey.objects:
        wrong = pd.concat([each[ids] != quasar for each in selections[default.name]], axis="columns").mean(
            axis=1
        )
        print(
            f"\nThe default's mistakes\n{wrong.groupby(survey.objects['type']).agg(['size', 'sum']).round(1)}"
        )


if __name__ == "__main__":
    main()
