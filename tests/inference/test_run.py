from itertools import islice

import numpy as np
import pytest
from scipy.signal import lfilter

import qsoexplore as qx
from qsoexplore import inference, models
from qsoexplore.inference.autocorrelation import effective_size
from tests import reference
from tests.curves import seasons, simulated


def test_the_seed_fixes_the_result():
    curve = simulated()
    assert qx.fit(curve, seed=3).samples.equals(qx.fit(curve, seed=3).samples)
    assert not qx.fit(curve, seed=3).samples.equals(qx.fit(curve, seed=4).samples)


def test_a_paused_run_ends_where_the_blocking_fit_does():
    curve = simulated()
    run = qx.sample(curve, seed=1)
    steps = list(islice(run, 12))
    early = steps[-1].chain
    qx.fit(simulated(seed=5))
    steps += run
    assert [step.done for step in steps] == [False] * (len(steps) - 1) + [True]
    assert list(dict.fromkeys(step.phase for step in steps)) == ["pilot", "burn-in", "sampling"]
    np.testing.assert_array_equal(steps[11].chain, early)
    np.testing.assert_array_equal(steps[-1].chain[steps[-1].discard :], qx.fit(curve, seed=1).chain)


@pytest.mark.parametrize("sampler", ["tuned", "classic"])
def test_walkers_move_to_accepted_proposals_only(sampler):
    before, after = islice(qx.sample(simulated(), sampler=sampler), 20, 22)
    assert 0 < after.accepted.sum() < len(after.accepted)
    np.testing.assert_array_equal(
        after.walkers, np.where(after.accepted[:, None], after.proposals, before.walkers)
    )


@pytest.mark.parametrize("name", ["infinite-ou", "mixed-ou-3", "drw", "drw-javelin", "drw+white"])
@pytest.mark.parametrize("theta", [(-1.9, 0.5, -3.2, -1.5), (-0.7, 1.2, -3.0, 1.0)])
def test_quantiles_and_evidence_match_plain_importance_sampling(name, theta):
    curve, model = simulated(theta, epochs=35), models.by_name(name)
    posterior = qx.fit(curve, model)
    thetas, weights, log_evidence = reference.importance_sample(curve, model, 150_000, seed=0)
    for column, parameter in zip(thetas.T, model.parameters, strict=True):
        limits = posterior.summary().loc[parameter, ["low", "median", "high"]].to_numpy(float)
        np.testing.assert_allclose(weights @ (column[:, None] <= limits), [0.16, 0.5, 0.84], atol=0.05)
    assert posterior.log_evidence == pytest.approx(log_evidence, abs=0.1)
    assert posterior.summary()["ess"].min() >= 400


def test_intervals_cover_the_truth_on_curves_simulated_from_the_prior():
    model, rng, covered = qx.InfiniteOU(), np.random.default_rng(0), []
    while len(covered) < 1000:
        time, err = seasons(20, seed=rng)
        truth = model.sample_prior(1, qx.LightCurve(time, 0 * time, err), rng)[0]
        mag = model.simulate(time, truth, err, seed=rng)
        if 0.02 <= mag.std() <= 2:
            draws = qx.fit(qx.LightCurve(time, mag - mag.mean(), err), model).chain
            covered.append(np.abs((draws < truth).mean(axis=(0, 1)) - 0.5) < 0.34)
    assert all(0.62 <= share <= 0.74 for share in np.mean(covered, axis=0))


def test_the_classic_sampler_says_that_it_has_not_converged():
    with pytest.warns(inference.ConvergenceWarning, match="did not converge"):
        posterior = qx.fit(simulated(), sampler="classic")
    assert len(posterior.samples) == 20_000
    assert not posterior.converged and "NOT CONVERGED" in repr(posterior)


def test_effective_size_of_a_known_chain():
    chain = lfilter([1], [1, -0.8], np.random.default_rng(0).standard_normal((2100, 64)), axis=0)[100:]
    assert effective_size(chain) == pytest.approx(chain.size / 9, rel=0.1)
    assert effective_size(np.tile(chain[0], (50, 1))) == pytest.approx(64)


@pytest.mark.parametrize(
    ("mag", "err"), [(np.full(12, 19.0), 0.02), (np.arange(12.0), 1e-6), (np.arange(12) % 2, 1e4)]
)
def test_odd_curves_converge(mag, err):
    assert qx.fit(qx.LightCurve(np.arange(12), mag, np.full(12, err))).converged


@pytest.mark.parametrize("time", [[], [1, 2, 3, 4], [1] * 5 + [2] * 5])
def test_a_short_curve_is_refused_before_the_first_step(time):
    with pytest.raises(qx.UserError, match="too short to fit"):
        qx.sample(qx.LightCurve(time, np.ones(len(time)), np.ones(len(time))))
