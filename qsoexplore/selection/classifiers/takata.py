"""Takata et al.'s (2018) linear SVMs: one for each feature set of their Tables 1 and 2."""

from typing import Any

from qsoexplore.selection.classifiers import Classifier, Features, Fits, Input
from qsoexplore.selection.hyperplane import INF3CR, INF4

MIXTURE_SIZES = (2, 4, 8, 16, 32, 64, 128)

FEATURE_SETS: dict[str, Input] = {
    "Inf4": Fits("infinite-ou", INF4),
    "Inf3cr": Fits("infinite-ou", INF3CR),
    "Inf3oz": Fits("infinite-ou", ("log_omega_low", "log_omega_high", "log_zeta")),
    "Inf2zh": Fits("infinite-ou", ("log_omega_high", "log_zeta")),
    "Inf2zl": Fits("infinite-ou", ("log_omega_low", "log_zeta")),
    "Jav": Fits("drw-javelin", ("log_tau", "log_sigma")),
    "But": Features("butler-bloom", ("log_chi2_qso", "log_chi2_false")),
    **{f"KM{size}_4": Fits(f"mixed-ou-{size}", INF4) for size in MIXTURE_SIZES},
    **{f"KM{size}_3cr": Fits(f"mixed-ou-{size}", INF3CR) for size in (2, 64)},
}
"""By the paper's abbreviations."""

MIXED_SETS = tuple(name for name in FEATURE_SETS if name.startswith("KM"))

_MEANINGS = {
    "alpha": "mixture slope α",
    "log_omega_low": "slowest rate ω_L",
    "log_omega_high": "fastest rate ω_H",
    "log_zeta": "drive ζ",
    "log_omega_c": "bend frequency ω_c",
    "log_p_c": "plateau power P_c",
    "log_tau": "DRW time scale τ",
    "log_sigma": "DRW scatter σ",
    "log_chi2_qso": "χ² of a typical quasar's DRW",
    "log_chi2_false": "χ² expected of white noise",
}


def set_title(name: str) -> str:
    """A feature set's name in words, where the abbreviation alone would puzzle."""
    if name in MIXED_SETS:
        size, kind = name.removeprefix("KM").split("_")
        return f"Mixed OU {size}" + (" (3cr)" if kind == "3cr" else "")
    return {"Jav": "DRW", "But": "Butler & Bloom"}.get(name, name)


def _svm(seed: int) -> Any:
    from qsoexplore.selection.estimators import LinearSVM

    return LinearSVM()


def _name(feature_set: str) -> str:
    words = set_title(feature_set).lower().replace("&", "").replace("(", "").replace(")", "").split()
    return "takata" if feature_set == "Inf4" else "-".join(["takata", *words])


CLASSIFIERS = [
    Classifier(_name(name), f"Takata et al.: SVM on {set_title(name)}", (columns,), _svm, meanings=_MEANINGS)
    for name, columns in FEATURE_SETS.items()
]
