"""Yang et al. (2021): tree ensembles on DRW parameters, amplitudes and colours."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import pandas as pd

from qsoexplore.errors import UserError
from qsoexplore.reproduce import Options, Paper, Reproduction, Row
from qsoexplore.selection.published import printed_table
from qsoexplore.selection.rates import corrected_quasar_count

if TYPE_CHECKING:
    from qsoexplore.analysis.yang import YangStudy

DEFAULT_TRIALS = 10

_FEW_UNLABELLED = 1000
_TOP_FEATURES = ("log_tau_g", "log_tau_r", "ug")
_FEATURES = {"all": "all features", "colours": "colour features", "variability": "variability features"}
_RATES = {
    "qso_precision": "QSO precision",
    "qso_recall": "QSO recall",
    "star_precision": "star precision",
    "star_recall": "star recall",
}


def run(options: Options) -> Reproduction:
    from qsoexplore.analysis.yang import YangStudy
    from qsoexplore.surveys.survey import Survey

    survey = None if options.survey in (None, "yang-features") else Survey.open(str(options.survey))
    count = options.trials or DEFAULT_TRIALS
    study = YangStudy(survey, count, seed=options.seed, workers=options.workers, progress=options.progress)
    found = _on_published_table(study) if survey is None else _on_survey(study, options.full)
    protocol = (
        f"Rates are means of {count} trials (the paper ran 100), on held-out sets of one quasar per star."
    )
    return Reproduction([*found.rows, *_equation_3()], [protocol, *found.notes])


def _on_published_table(unique: "YangStudy") -> Reproduction:
    study = replace(unique, repeats=True)
    rows = [*_beside(2, study.ensembles()), *_forest(study)]
    without = [*_beside(2, unique.ensembles()), *_forest(unique)]
    notes = [
        f"The paper's table has {len(study.labels):,} readable rows but {len(unique.labels):,} objects, so "
        "one can be in both training and test sets. 'Ours' keeps the repeats, as the paper did; 'without "
        "repeats' is the fair figure. Rows whose columns run together are left out.",
        "Tables 3 and 4 and the count of missing quasars need light curves: add --survey stripe82 --full.",
    ]
    return Reproduction(
        [
            replace(row, extra={**row.extra, "without_repeats": other.ours})
            for row, other in zip(rows, without, strict=True)
        ],
        notes,
    )


def _on_survey(study: "YangStudy", full: bool) -> Reproduction:
    from qsoexplore.analysis.yang import SHORT_PER_CLASS
    from qsoexplore.surveys import datasets

    assert study.survey is not None
    survey, notes = study.survey, []
    if not full:
        study = replace(study, per_class=SHORT_PER_CLASS)
        notes.append(
            f"This used at most {SHORT_PER_CLASS} random objects of each class (seed {study.seed}), so it "
            "trains on far fewer than the paper did; --full uses all."
        )
    rows = [*_beside(2, study.ensembles()), *_forest(study)]
    stripe_82 = "in_paper" in survey.objects and "log_tau_g" in study.features
    if stripe_82 and datasets.by_name("yang-features").installed:
        rows += fit_agreement(study.features)
    parts = {
        "Table 3": lambda: _beside(3, study.by_years()),
        "Table 4": lambda: _beside(4, study.by_epochs()),
        "§4.2": lambda: _missing_quasars(study, full),
    }
    for name, part in parts.items():
        try:
            rows += part()
        except UserError as error:
            notes.append(f"{name} is left out. {error}")
    simulated = f"{survey.name} is simulated." if survey.info.simulated else ""
    return Reproduction(rows, [note for note in (*notes, simulated, survey.info.caveat) if note])


def fit_agreement(features: pd.DataFrame) -> Iterator[Row]:
    """Our g-band DRW fits less the paper's JAVELIN fits, over the quasars that both have."""
    from qsoexplore.analysis.yang_features import published_features

    theirs, labels = published_features()
    for column, name in (("log_tau_g", "τ"), ("log_sigma_g", "σ")):
        gap = (features[column] - theirs.loc[labels == "QSO", column]).dropna()
        low, median, high = gap.quantile([0.16, 0.5, 0.84])
        extra = {"quasars": len(gap)}
        yield Row("§3.1", f"g-band {name}, ours less the paper's: median (dex)", None, median, extra)
        yield Row(
            "§3.1", f"g-band {name}, ours less the paper's: 68% scatter (dex)", None, (high - low) / 2, extra
        )


def _beside(number: int, ours: pd.DataFrame) -> Iterator[Row]:
    printed = printed_table(f"yang-table{number}")
    keys = list(printed.columns[:3])
    for row in printed.merge(ours, on=keys, suffixes=("_paper", "")).to_dict("records"):
        quantity = f"{_FEATURES[row['features']]}, {row[keys[1]]}: {_RATES[row['rate']]} (%)"
        errors = {"paper_error": row["error_paper"], "ours_error": 100 * row["error"]}
        yield Row(f"Table {number}", quantity, row["mean_paper"], 100 * row["mean"], errors)


def _forest(study: "YangStudy") -> Iterator[Row]:
    yield Row("Figures 2 and 6", "best threshold", 0.42, study.trials().roc()["distance"].idxmin())
    ranks = study.importances()["mean"].rank(ascending=False)
    for rank, name in enumerate(_TOP_FEATURES, 1):
        yield Row("Figures 2 and 6", f"rank in importance of {name}", rank, ranks.get(name))


def _missing_quasars(study: "YangStudy", full: bool) -> Iterator[Row]:
    assert study.survey is not None
    if not full and (unlabelled := study.survey.objects["label"].isna().sum()) > _FEW_UNLABELLED:
        raise UserError(f"It fits every band of {unlabelled:,} unlabelled objects; add --full to do that.")
    table = study.completeness()
    whole, bright = table.iloc[-1], table["completeness"].asof(19.0)
    yield Row("§4.2", "unlabelled objects selected", 1105, whole["selected"])
    yield Row("§4.2", "quasars among the unlabelled", 633, whole["corrected"])
    yield Row("§4.2", "completeness of the labelled quasars (%)", 93.0, 100 * whole["completeness"])
    yield Row("§4.2", f"the same for {study.magnitude_band} < 19 (%)", 95.0, 100 * bright)


def _equation_3() -> Iterator[Row]:
    """From the paper's own counts and its forest's recalls. Its text has 0.9984 for 0.9884."""
    quasars = corrected_quasar_count(selected=1105, rejected=47_501, qso_recall=0.9884, star_recall=0.99)
    yield Row("Eq. 3", "quasars among the unlabelled, from the paper's counts", 633, round(quasars))
    yield Row("Eq. 3", "completeness of the labelled quasars (%)", 93.0, 100 * 8330 / (8330 + quasars))


PAPER = Paper("yang", "Yang et al. (2021): selecting quasars by variability with tree ensembles", run)
