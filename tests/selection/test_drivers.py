import numpy as np

from qsoexplore.selection.drivers import pushes

VALUES, REFERENCES = np.split(np.random.default_rng(0).normal(size=(7, 4)), [5])


def test_a_linear_score_is_shared_out_exactly():
    weights = np.array([2.0, 0.0, -1.0, 0.5])
    found = pushes(lambda rows: rows @ weights, VALUES, REFERENCES)
    np.testing.assert_allclose(found, weights * (VALUES - REFERENCES.mean(axis=0)), atol=1e-12)


def test_two_features_that_act_together_share_the_credit():
    found = pushes(lambda rows: rows[:, 0] * rows[:, 2], VALUES, np.zeros((2, 4)))
    np.testing.assert_allclose(found, np.outer(VALUES[:, 0] * VALUES[:, 2], [0.5, 0, 0.5, 0]), atol=1e-12)
