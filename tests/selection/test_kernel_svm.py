import numpy as np
from sklearn.base import clone
from sklearn.datasets import make_circles
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from qsoexplore.selection import kernel_svm
from qsoexplore.selection.kernel_svm import KernelSVM

X, Y = make_circles((200, 50), noise=0.1, factor=0.4, random_state=0)


def test_it_matches_scikit_learns_svm():
    labels = np.where(Y, "QSO", "STAR")
    ours = clone(KernelSVM()).fit(X, labels)
    theirs = make_pipeline(StandardScaler(), SVC(C=10, gamma=0.2, class_weight="balanced")).fit(X, labels)
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-9)
    assert list(ours.predict(X)) == list(theirs.predict(X))


def test_a_large_class_is_sampled_and_a_small_one_kept_whole(monkeypatch):
    monkeypatch.setattr(kernel_svm, "MAX_PER_CLASS", 60)
    fitted = KernelSVM().fit(X, Y)
    assert fitted.svm_.shape_fit_ == (110, 2)
    assert fitted.score(X, Y) > 0.95
