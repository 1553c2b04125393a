import numpy as np
import pandas as pd
import pytest

from qsoexplore import UserError
from qsoexplore.physics.regression import regress
from tests.physics.simulated import regression_data


def test_recovers_slopes_and_scatter_where_least_squares_fails():
    data, errors = regression_data(2000, seed=0)
    fit = regress(data, errors)
    summary = fit.summary()
    assert fit.converged
    assert np.all(np.abs(summary["median"] - [1, 2, -1, 0.5]) < 3 * summary["error"])
    assert summary["error"].max() < 0.12
    naive = np.linalg.lstsq(np.column_stack([np.ones(len(data)), data[["a", "b"]]]), data["y"])[0]
    assert np.all(np.abs(naive[1:] - [2, -1]) > 0.4)


def test_without_errors_it_is_least_squares():
    data, errors = regression_data(300, seed=1)
    data.iloc[0, 0] = np.nan
    fit, known = regress(data, 0 * errors), data.dropna()
    design = np.column_stack([np.ones(len(known)), known[["a", "b"]]])
    best, squares, *_ = np.linalg.lstsq(design, known["y"])
    spread = np.sqrt(np.diag(np.linalg.inv(design.T @ design)) * squares / (len(known) - 3))
    summary = fit.summary().iloc[:3]
    assert np.all(np.abs(summary["median"] - best) < 0.35 * spread)
    np.testing.assert_allclose(summary["error"], spread, rtol=0.25)
    slope, offset = np.polyfit(known["a"], fit.partial_residuals("a"), 1)
    np.testing.assert_allclose(
        fit.partial_line("a", np.array([1.0, 3.0]))[1], offset + slope * np.array([1, 3]), atol=0.05
    )


def test_an_error_shared_by_both_variables_makes_no_slope():
    rng = np.random.default_rng(0)
    shared = rng.normal(0, 0.7, 800)
    data = pd.DataFrame({"x": rng.normal(size=800) + shared, "y": rng.normal(0, 0.5, 800) - shared})
    summary = regress(data, np.tile(0.49 * np.array([[1, -1], [-1, 1]]), (800, 1, 1))).summary()
    assert data.corr().iloc[0, 1] < -0.4
    np.testing.assert_allclose(summary["median"], [0, 0, 0.5], atol=0.1)


@pytest.mark.parametrize(
    ("change", "scale", "message"),
    [
        (lambda data: data.assign(a=np.where(data.index < 5, 1.0, np.nan)), 1, "Only 5 objects"),
        (lambda data: data.assign(b=2 * data["a"]), 1, "follows exactly"),
        (lambda data: data.assign(b=1.0), 1, "same for every object"),
        (lambda data: data, 5, "exceed their spread"),
    ],
)
def test_hopeless_regressions_are_refused(change, scale, message):
    data, errors = regression_data(50, seed=0)
    with pytest.raises(UserError, match=message):
        regress(change(data), scale * errors)
