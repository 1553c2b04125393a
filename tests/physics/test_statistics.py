import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.decomposition import PCA

from qsoexplore import UserError
from qsoexplore.physics import accretion, statistics
from qsoexplore.physics.sample import Sample

COUNT = 300


@pytest.fixture(scope="module")
def sample():
    rng = np.random.default_rng(0)
    bal = np.arange(COUNT) % 3 == 0
    catalogue = pd.DataFrame(
        {
            "redshift": rng.uniform(0.5, 3, COUNT),
            "log_mass": rng.normal(9, 0.4, COUNT),
            "log_lbol": rng.normal(46, 0.4, COUNT),
            "bal": bal.astype(float),
            "radio_flux": [50, 0, np.nan, 1.1] + [0] * (COUNT - 4),
            "mag": [19, 17, 22, 16] + [19] * (COUNT - 4),
            "x_ray": rng.random(COUNT) < 0.5,
            "log_ew": rng.normal(2, 0.2, COUNT),
        }
    )
    amplitude = rng.normal(-0.8, 0.2, COUNT) + 0.2 * bal
    features = pd.DataFrame(
        {
            "log_sf_amplitude" + end: amplitude + step
            for end, step in (("", 0), ("_low", -0.05), ("_high", 0.05))
        }
    ).assign(variable=1.0, well_sampled=1.0, mean_mag=19.0, excess_variance=1e-5, excess_variance_err=1e-6)
    return Sample.of(catalogue, features)


def test_derived_quantities_by_hand():
    assert accretion.log_eddington_ratio(45, 9) == pytest.approx(np.log10(9.26e45 / 1.5e47))
    assert 10 ** accretion.log_accretion_rate(np.log10(9.36e29 * 5.8783e14), 8) == pytest.approx(1, rel=1e-3)
    # 1 mJy against g = 16.4, which is 1 mJy too.
    assert accretion.radio_loudness(1, 16.4, 1) == pytest.approx(0.3612 / 0.9657 * 2**0.36, rel=2e-3)


def test_a_faint_undetected_object_is_neither_radio_loud_nor_quiet(sample):
    classes = sample.members[["radio_loud", "radio_quiet"]].head(4).to_numpy().tolist()
    assert classes == [[True, False], [False, True], [False, False], [False, True]]


def test_mass_errors_are_shared_and_can_be_changed(sample):
    names = ["log_m8", "log_eddington_ratio", "log_sf_amplitude"]
    assert sample.assumed_for(names) == ["log_l44", "log_m8"]
    expected = [[0.09, -0.09, 0], [-0.09, 0.09 + 0.05**2, 0], [0, 0, 0.05**2]]
    np.testing.assert_allclose(sample.covariance(names, {"log_m8": 0.3})[0], expected)
    with pytest.raises(UserError, match="at most two"):
        sample.regress("log_sf_amplitude", ["log_m8", "log_l44", "log_eddington_ratio"])


def test_users_columns_become_variables_and_subsamples(sample):
    assert "log_ew" in sample.variables
    assert len(sample.select("x_ray")) + len(sample.select("not x_ray")) == COUNT
    assert (10 ** sample.select("all", (1, 2)).values["log_1pz"]).between(2, 3).all()


def test_spearman_matches_scipy(sample):
    table = sample.columns(["log_m8", "log_eddington_ratio", "log_ew"]).copy()
    table.iloc[:40, 2] = np.nan
    rho, p = statistics.spearman(table)
    expected = stats.spearmanr(table, nan_policy="omit")
    np.testing.assert_allclose(rho, expected.statistic)
    np.testing.assert_allclose(p, expected.pvalue, atol=1e-12)


def test_components_match_scikit_learn(sample):
    table = sample.columns(["log_1pz", "log_m8", "log_eddington_ratio", "log_sf_amplitude"])
    found, expected = statistics.principal_components(table), PCA().fit((table - table.mean()) / table.std())
    np.testing.assert_allclose(found.eigenvalues, expected.explained_variance_)
    np.testing.assert_allclose(found.vectors.abs(), np.abs(expected.components_.T), atol=1e-9)
    assert found.correlations["PC1"].abs().max() > 0.85


def test_grid_averages_amplitudes_in_filled_cells(sample):
    means, counts = statistics.amplitude_grid(sample)
    assert means.notna().equals(counts >= 3)
    overall = (means * counts).sum(axis=None) / counts[counts >= 3].sum(axis=None)
    assert overall == pytest.approx((10 ** sample.values["log_sf_amplitude"]).mean(), rel=0.05)


def test_anderson_darling_finds_a_shift_and_only_a_shift(sample):
    assert statistics.compare(sample, "log_sf_amplitude", "bal", "not_bal").p_value <= 0.001
    assert statistics.compare(sample, "log_m8", "bal", "not_bal").p_value > 0.05
    with pytest.raises(UserError, match="share objects"):
        statistics.compare(sample, "log_m8", "bal", "variable")
    with pytest.raises(UserError, match="has 1 objects"):
        statistics.compare(sample, "log_m8", "radio_loud", "radio_quiet")
