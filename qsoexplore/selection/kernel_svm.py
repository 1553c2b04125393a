"""The default classifier's estimator."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.impute import SimpleImputer
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.validation import check_is_fitted, validate_data

from qsoexplore.lightcurve import Array

MAX_PER_CLASS = 5_000  # training time grows as the square of the sample
_ROWS_AT_ONCE = 4096


class KernelSVM(ClassifierMixin, BaseEstimator):
    """A class-balanced SVM with a Gaussian kernel, on standardised features. NaN counts as the median.

    `sharpness` is the kernel's γ times the number of features.
    """

    def __init__(self, C: float = 10.0, sharpness: float = 0.4, random_state: int = 0) -> None:
        self.C = C
        self.sharpness = sharpness
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> "KernelSVM":
        values, classes = validate_data(self, X, y, ensure_all_finite="allow-nan")
        self.classes_ = np.unique(classes)
        rng = np.random.default_rng(self.random_state)
        members = [rng.permutation(np.flatnonzero(classes == each)) for each in self.classes_]
        kept = np.sort(np.concatenate([rows[:MAX_PER_CLASS] for rows in members]))
        self.scaler_ = make_pipeline(
            SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler()
        )
        self.svm_ = SVC(C=self.C, gamma=self.sharpness / values.shape[1], class_weight="balanced")
        self.svm_.fit(self.scaler_.fit_transform(values[kept]), classes[kept])
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """Positive for the second of `classes_`. These are libsvm's values, found faster."""
        check_is_fitted(self)
        values = self.scaler_.transform(validate_data(self, X, ensure_all_finite="allow-nan", reset=False))
        svm, blocks = self.svm_, np.array_split(values, len(values) // _ROWS_AT_ONCE + 1)
        sums = [rbf_kernel(block, svm.support_vectors_, svm.gamma) @ svm.dual_coef_[0] for block in blocks]
        return np.concatenate(sums) + svm.intercept_[0]

    def predict(self, X: ArrayLike) -> np.ndarray:
        return self.classes_[(self.decision_function(X) > 0).astype(int)]
