import numpy as np
import pandas as pd
import pytest

from qsoexplore.selection.groups import assign_groups, density
from qsoexplore.selection.hyperplane import INF3CR
from qsoexplore.selection.variability_types import variability_types


def test_only_the_groups_that_a_survey_contains_are_named():
    quasar, white_noise, rare, failed = (1.2, -3, 1), (-1, 0.7, -2), (0.3, -1, -1), (np.nan,) * 3
    groups = assign_groups(pd.DataFrame([quasar] * 30 + [white_noise] * 10 + [rare, failed], columns=INF3CR))
    assert groups.value_counts().to_dict() == {"Group1": 30, "Group2": 10}
    assert groups.iloc[-2:].isna().all()


def test_a_density_surface_encloses_its_share_of_a_gaussian():
    centre, scale = np.array([1, -3, 2]), np.array([0.2, 1, 3])
    points = centre + scale * np.random.default_rng(0).normal(size=(20_000, 3))
    grid = density(pd.DataFrame(points, columns=INF3CR))
    *cells, values = grid.points()
    radius = np.linalg.norm((np.transpose(cells) - centre) / scale, axis=1)
    assert radius[values.argmax()] < 0.4
    # A sphere of radius 1.87σ holds 68% of a 3-D Gaussian; smoothing widens it by 3%.
    assert radius[values >= grid.level(0.68)].max() == pytest.approx(1.93, abs=0.12)


def test_densities_of_few_or_identical_points():
    same = pd.DataFrame(np.ones((10, 3)), columns=INF3CR)
    assert density(same).values.sum() == pytest.approx(1)
    assert density(same[:9]) is None


def test_variability_types():
    rates = {
        "Long": (-4, -3),
        "Middle": (-2.5, -1.5),
        "Short": (-1, 0.5),
        "DblBend": (-4.5, -1),
        "PowerLaw": (-4, 1),
    }
    fits = pd.DataFrame([*rates.values(), (np.nan, np.nan)], columns=["log_omega_low", "log_omega_high"])
    assert variability_types(fits).dropna().tolist() == list(rates)
