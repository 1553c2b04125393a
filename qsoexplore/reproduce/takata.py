"""Takata et al. (2018): linear SVMs on the parameters of an infinite mixture of OU processes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import pandas as pd

from qsoexplore.reproduce import Options, Paper, Reproduction, Row
from qsoexplore.selection.classifiers.takata import FEATURE_SETS, MIXED_SETS, set_title
from qsoexplore.selection.hyperplane import INF4, published_planes
from qsoexplore.selection.labels import QSO, STAR
from qsoexplore.selection.published import printed_table
from qsoexplore.selection.rates import check_ratio
from qsoexplore.selection.significance import compare_methods
from qsoexplore.selection.trials import Trials
from qsoexplore.selection.variability_types import WIDE

if TYPE_CHECKING:
    from qsoexplore.analysis.takata import TakataStudy

DEFAULT_TRIALS = 1000

# Each column of the paper's Tables 1 and 2, and the rate of ours that is set beside it.
_COLUMNS = {
    "completeness": ("qso_recall", "QSO recall"),
    "precision": ("qso_precision", "purity at ratio 1"),
    "accuracy": ("accuracy", "accuracy"),
    "recall": ("star_recall", "star recall"),
}
_PLANE_RATES = {"qso_recall": "QSO recall", "star_recall": "star recall", "success": "weighted success"}


def run(options: Options) -> Reproduction:
    from qsoexplore.analysis.takata import MIXED_PER_CLASS, TakataStudy
    from qsoexplore.analysis.trials import check_trials
    from qsoexplore.surveys import datasets
    from qsoexplore.surveys.survey import Survey

    count = check_trials(options.trials or DEFAULT_TRIALS)
    ratios = [check_ratio(ratio) for ratio in options.ratios] or list(published_planes())
    default = "stripe82" if datasets.by_name("stripe82").installed else "stripe82-sample"
    survey = Survey.open(options.survey or datasets.folder(default))
    study = TakataStudy(
        survey, paper_quasars=True, seed=options.seed, workers=options.workers, progress=options.progress
    ).good_if_possible()
    few = study.subsampled(None if options.full else MIXED_PER_CLASS)

    main = study.trials([name for name in FEATURE_SETS if name not in MIXED_SETS], count)
    uncut = replace(study, good_only=False).trials(["Inf4", "Inf3cr"], count)
    uncut = {name.replace("Inf", "InfAll"): trials for name, trials in uncut.items()}
    rows = [
        *_sample(study),
        *_rates("Tables 1 and 2", main | uncut),
        *_rates("Table 2, mixed OU", few.trials(["Inf4", *MIXED_SETS], count)),
        *_significance(main),
        *_planes(study, ratios),
        *_model_choice(study, few),
    ]
    notes = [
        survey.info.caveat,
        f"Our rates in Tables 1 and 2 are means of {count:,} trials on held-out sets of "
        f"{main['Inf4'].scores.shape[2]:,} quasars and as many stars. The paper's cannot be read with the "
        "usual definitions: 99.3% completeness and 99.0% purity would force 99% accuracy, not 95.6%. Its "
        "column names are in brackets; do not expect them to match.",
        "In Table 3, 'ours' is our plane, out of fold, and 'published plane' is the paper's on our fits.",
    ]
    if survey.info.simulated:
        notes.append(f"{survey.name} is simulated.")
    if not study.good_only:
        notes.append("Too few objects pass the good-sample cut, so it was not applied.")
    if not options.full:
        notes.append(
            f"The mixed OU models were fitted to at most {MIXED_PER_CLASS} random objects of each class "
            f"(seed {options.seed}), with Inf4 repeated on them for comparison; --full fits all."
        )
    return Reproduction(rows, list(filter(None, notes)))


def _sample(study: "TakataStudy") -> Iterator[Row]:
    yield Row("§3.2", "quasars in the good sample", 7714, (study.labels == QSO).sum())
    yield Row("§3.2", "stars in the good sample", 2141, (study.labels == STAR).sum())
    yield Row(
        "§3.2", "share with Bhattacharyya coefficient over 0.95", None, (study.cadences()[1] > 0.95).mean()
    )


def _rates(source: str, methods: Mapping[str, Trials]) -> Iterator[Row]:
    printed = printed_table("takata-tables1-2").set_index("method")
    for name, trials in methods.items():
        for column, (rate, words) in _COLUMNS.items():
            ours = trials.rates[rate]
            quantity = f"{set_title(name)}: {words}" + (f" ({column})" if column != words else "")
            yield Row(source, quantity, printed.loc[name, column], ours.mean(), {"ours_spread": ours.std()})


def _significance(methods: Mapping[str, Trials]) -> Iterator[Row]:
    tests = compare_methods({name: methods[name] for name in ("Inf4", "Jav", "But")}, "qso_recall").loc[
        "Inf4"
    ]
    printed = printed_table("takata-tables1-2").set_index("method")["completeness"]
    for name, test in tests.iterrows():
        quantity, gain = f"QSO recall, Inf4 less {set_title(name)}", printed["Inf4"] - printed[name]
        yield Row("§6.1", quantity, round(gain, 3), test["difference"], test.drop("difference").to_dict())
    objects = methods["Inf4"].objects
    missed = objects["quasar"] & (objects["success_rate"] < 0.5)
    yield Row("§6.2", "quasars with a success rate under 50%", 83, missed.sum())


def _planes(study: "TakataStudy", ratios: Sequence[float]) -> Iterator[Row]:
    printed, planes = printed_table("takata-table3").set_index("ratio").to_dict("index"), published_planes()
    fits, ours = study.fits(), study.planes(ratios).to_dict("records")
    for ratio, row in zip(ratios, ours, strict=True):
        theirs = planes[ratio].rates(fits, study.labels).row(ratio) if ratio in planes else {}
        for rate, words in _PLANE_RATES.items():
            paper, extra = printed.get(ratio, {}).get(rate), {"published_plane": theirs.get(rate)}
            yield Row("Table 3", f"ratio {ratio:g}: {words}", paper, row[rate], extra)
    for ratio, row in zip(ratios, ours, strict=True):
        for letter, term in zip("ABCDE", (*INF4, "offset"), strict=True):
            paper = printed.get(ratio, {}).get(term)
            yield Row("Table 3, coefficients", f"ratio {ratio:g}: {letter} ({term})", paper, row[term])


def _model_choice(study: "TakataStudy", few: "TakataStudy") -> Iterator[Row]:
    for size, gap in few.bic_by_size().items():
        yield Row("Figure 4", f"median BIC of M = {size} less infinite OU's", None, gap.median())
    gains = study.against_drw()
    wide = gains["log_rate_ratio"] <= -WIDE
    yield Row("Figure 17", f"share of quasars with log(ω_L/ω_H) ≤ −{WIDE:g}", 0.04, wide.mean())
    for name in ("aic", "bic"):
        better = pd.Series(gains[f"delta_{name}"] < 0)
        yield Row(
            "Figure 17",
            f"share of those for which {name.upper()} prefers infinite OU",
            None,
            better[wide].mean(),
        )
        yield Row("Figure 17", f"share of the rest for which {name.upper()} does", None, better[~wide].mean())


PAPER = Paper("takata", "Takata et al. (2018): the infinite mixture of OU processes", run)
