"""Our own classifier: variability in one band, and nothing else."""

from typing import Any

from qsoexplore.features.shape import MEANINGS
from qsoexplore.selection.classifiers import DEFAULT, Classifier, Features


def _estimator(seed: int) -> Any:
    from qsoexplore.selection.kernel_svm import KernelSVM

    return KernelSVM(random_state=seed)


CLASSIFIERS = [
    Classifier(
        DEFAULT,
        "qsoexplore: red noise, outbursts and periods",
        (Features("shape", tuple(MEANINGS)),),
        _estimator,
        meanings=MEANINGS,
    )
]
