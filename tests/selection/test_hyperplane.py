import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.svm import LinearSVC

from qsoexplore.errors import UserError
from qsoexplore.selection import svm
from qsoexplore.selection.hyperplane import (
    INF3CR,
    INF4,
    Hyperplane,
    fit_hyperplane,
    out_of_fold_rates,
    published_planes,
    ratio_table,
)
from tests.selection.clouds import cloud


def reference(values, quasar, penalty, weight=None):
    """LinearSVC's score, with quasars on the negative side."""
    scaled = (values - values.mean(axis=0)) / values.std(axis=0)
    model = LinearSVC(C=penalty, tol=1e-12, dual=False).fit(scaled, ~quasar, sample_weight=weight)
    return model.decision_function(scaled)


@pytest.mark.parametrize("gap", [1.0, 30.0], ids=["overlapping", "separable"])
def test_every_penalty_on_the_path_matches_linear_svc(gap):
    fits, labels = cloud(gap=gap)
    values, quasar = fits[list(INF4)].to_numpy(), (labels == "QSO").to_numpy()
    penalties = 2.0 ** np.arange(-10, 11)
    planes = svm.solve(values, quasar, np.ones(len(quasar)), penalties)
    for plane, penalty in zip(planes, penalties, strict=True):
        assert values @ plane[:-1] + plane[-1] == pytest.approx(reference(values, quasar, penalty), abs=1e-4)


@pytest.mark.parametrize("parameters", [INF4, INF3CR])
@pytest.mark.parametrize("ratio", [0.01, 1, 3.7, 100])
def test_plane_is_the_class_weighted_svm_in_the_parameters_own_units(ratio, parameters):
    fits, labels = cloud()
    quasar = (labels == "QSO").to_numpy()
    weight = np.where(quasar, ratio / quasar.sum(), 1 / (~quasar).sum())
    expected = reference(fits[list(parameters)].to_numpy(), quasar, 1, weight / weight.mean())
    score = fit_hyperplane(fits, labels, ratio, parameters).score(fits)
    assert score.to_numpy() == pytest.approx(expected, abs=1e-5)


def test_a_higher_ratio_trades_star_recall_for_quasar_recall():
    table = ratio_table(*cloud(), [0.1, 1, 10])
    assert (np.diff(table.qso_recall) > 0).all() and (np.diff(table.star_recall) < 0).all()


def test_out_of_fold_rates_give_no_credit_for_memorised_noise():
    fits = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 40))).rename(columns=str)
    labels = pd.Series(["QSO", "STAR"] * 30)
    assert fit_hyperplane(fits, labels, 1, fits.columns).rates(fits, labels).balanced_error < 0.1
    assert out_of_fold_rates(fits, labels, 1, fits.columns).balanced_error > 0.35


def test_failed_fits_galaxies_and_unlabelled_objects_do_not_move_the_plane():
    fits, labels = cloud()
    plane = fit_hyperplane(fits[3:], labels)
    fits.iloc[0] = np.nan
    labels.iloc[1:3] = ["GALAXY", None]
    assert fit_hyperplane(fits, labels[::-1]) == plane
    assert plane.distance(fits).isna().tolist()[:2] == [True, False]


def test_a_constant_parameter_gets_no_weight():
    fits, labels = cloud()
    assert fit_hyperplane(fits.assign(alpha=0.1), labels).terms()["alpha"] == pytest.approx(0, abs=1e-9)


def test_bad_requests_say_what_is_wrong():
    fits, labels = cloud()
    with pytest.raises(UserError, match="400 QSO and 0 STAR"):
        fit_hyperplane(fits, labels[labels == "QSO"])
    with pytest.raises(UserError, match="positive"):
        fit_hyperplane(fits, labels, 0)
    with pytest.raises(UserError, match="no alpha"):
        fit_hyperplane(fits.drop(columns="alpha"), labels)
    with pytest.raises(UserError, match="no term 'beta'"):
        published_planes()[1].moved(beta=1)


def test_published_planes_follow_equation_30():
    point = pd.DataFrame({"log_zeta": [-2], "alpha": [1], "log_omega_low": [-3], "log_omega_high": [-1]})
    planes = published_planes()
    assert planes[1].score(point)[0] == pytest.approx(-0.775 - 3 * 0.146 - 0.201 - 2 * 0.151 + 1.560)
    assert planes[3] == planes[2.5] != planes[3].moved(offset=0)


def test_section_is_the_polygon_cut_from_the_box():
    hexagon = Hyperplane(INF3CR, (1, 1, 1), -1.5).section([0, 0, 0], [1, 1, 1])
    assert hexagon.sum(axis=1) == pytest.approx([1.5] * 6)
    assert np.linalg.norm(hexagon - np.roll(hexagon, 1, axis=0), axis=1) == pytest.approx([0.5**0.5] * 6)
    assert Hyperplane(INF3CR, (0, 0, 0), 1).section([0, 0, 0], [1, 1, 1]).shape == (0, 3)


def test_the_first_page_does_not_wait_for_scikit_learn():
    code = "import sys, qsoexplore.selection.groups; print({'sklearn', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
