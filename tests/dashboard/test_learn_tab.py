"""Each lesson's text must be true of what its step puts on screen."""

import numpy as np
import pytest

from qsoexplore.analysis.sandbox import YEAR, Experiment, recovery
from qsoexplore.dashboard.explorer import Explorer
from qsoexplore.inference import fit
from qsoexplore.inference.diagnostics import frequency_range
from tests.surveys_support import small_survey


@pytest.fixture
def learn():
    """It starts on another survey, with other choices, which a lesson must replace."""
    explorer = Explorer(small_survey(quasars=1, stars=1))
    explorer.state.update(tab="learn", model_name="drw", white=True, ratio=3.0)
    explorer.state.jobs.wait()
    tab = explorer.tabs["learn"].children[0]
    tab.state = explorer.state
    return tab


def steps(learn, number):
    state = learn.state
    state.start_lesson(learn.lessons[number])
    while state.lesson:
        state.jobs.wait(lambda: state.population and state.posterior)
        state.update(playing=False)
        state.jobs.wait()
        assert (state.survey.name, state.notice) == ("demo", None)
        yield state
        state.go_to_step(state.lesson_step + 1)


def slope(posterior):
    ends = np.array(frequency_range(posterior.curve))
    return (np.diff(np.log(posterior.psd(ends)["median"])) / np.diff(np.log(ends)))[0]


def test_quasar_against_star(learn):
    lesson = steps(learn, 0)
    state = next(lesson)
    assert state.survey.objects["label"][state.object_id] == "QSO"
    assert slope(state.posterior) < -1.5
    assert next(lesson).survey.objects["period"][state.object_id] < 1
    assert slope(state.posterior) > -0.3
    fits, quasars = next(lesson).population.fits, state.population.quasar
    assert np.quantile(fits["log_omega_c"][quasars], 0.95) < state.point["log_omega_c"]
    assert np.quantile(fits["log_p_c"][quasars], 0.05) > state.point["log_p_c"]
    rates = next(lesson).selection.rates
    assert [rates.qso_recall, rates.star_recall] == pytest.approx([0.9, 0.9], abs=0.06)
    assert next(lesson).survey.objects["label"][state.object_id] == "STAR"
    assert state.margin > 0
    assert not list(lesson)


@pytest.mark.filterwarnings("ignore::qsoexplore.inference.ConvergenceWarning")
def test_mcmc(learn):
    seen = [(state.model.name, state.sampler) for state in steps(learn, 1)]
    assert seen[2:] == [("drw", "classic"), ("infinite-ou", "classic"), ("infinite-ou", "tuned")]
    classic, tuned = fit(learn.state.curve, sampler="classic"), learn.state.posterior
    assert classic.chain.shape[:2] == (20_000 / 32, 32)
    assert min(classic.ess.values()) < 400 <= min(tuned.ess.values())
    assert len(tuned.samples) < 10_000


def test_mixtures(learn):
    assert [learn.sandbox.experiment.processes for _ in steps(learn, 2)] == [1, 2, 8, 0, 0]
    drw, four, infinite = (posterior.bic for posterior in learn.sandbox.posteriors)
    assert drw - 10 > max(four, infinite)
    assert abs(four - infinite) < 2


def test_ratio(learn):
    even, carried, strict, loose = (state.selection.rates for state in steps(learn, 3))
    assert even.purity(1) == pytest.approx(0.9, abs=0.04)
    assert carried == even
    assert carried.purity(0.05) < 0.4 < strict.purity(0.05)
    assert strict.success(0.05) > carried.success(0.05)
    assert strict.qso_recall == pytest.approx(0.5, abs=0.1)
    assert min(strict.star_recall, loose.qso_recall) > 0.98
    assert loose.star_recall < 0.8


def test_baselines(learn):
    sandbox, lesson, widths = learn.sandbox, steps(learn, 4), []
    for _ in range(2):
        next(lesson)
        tau = recovery(sandbox.experiment, sandbox.posteriors).loc["log_tau"]
        widths.append(tau["high"] - tau["low"])
    assert 10 ** tau["truth"] == pytest.approx(YEAR)
    assert widths[0] < 0.6
    assert widths[1] > 2
    assert len(list(lesson)) == 2
    found = sandbox.bias.pivot_table("tau", "baseline", "prior", "median") / YEAR
    assert (found["drw"].loc[:1] > 3).all()
    assert (found["drw-javelin"].loc[:1] < 1 / 3).all()
    assert (found["drw"] / found["drw-javelin"]).loc[:3].min() > 3
    assert np.abs(np.log10(found.loc[10:])).max(axis=None) < 0.3


def test_a_change_to_the_sandbox_drops_the_old_fit(learn):
    sandbox = learn.sandbox
    sandbox.change(processes=1, epochs=30, cadence="seasons")
    sandbox.fit()
    learn.state.jobs.wait()
    curve = sandbox.posteriors[0].curve
    assert (len(curve), (curve.time % YEAR).max() < YEAR / 3) == (30, True)
    assert sandbox.posteriors[0].bic == fit(curve, "drw").bic

    sandbox.change(processes=4, log_omega_low=1.5)
    learn.state.jobs.wait()
    assert (sandbox.posteriors, sandbox.experiment.log_omega_high) == ((), 1.5)
    assert [trace.name for trace in sandbox.drawings["covariance"].data] == ["Truth"]


def test_fits_and_baselines_take_room_only_when_asked_for(learn):
    sandbox, grid = learn.sandbox, learn.children[1]

    def on_show():
        return {card.layout.grid_area for card in grid.children if card.layout.display != "none"}

    plain = {"controls", "curve", "psd", "covariance"}
    assert on_show() == plain
    sandbox.fit()
    sandbox.try_baselines()
    assert on_show() == plain ^ {"fits", "bias", "covariance"}
    sandbox.change(alpha=0.5)
    assert on_show() == plain
    learn.state.jobs.wait()


def test_one_process_is_the_limit_of_a_narrow_mixture():
    one, narrow = Experiment(1, log_omega_low=-2), Experiment(8, log_omega_low=-2, log_omega_high=-2)
    lags = np.array([0, 30, 300])
    assert one.model.covariance(lags, one.theta) == pytest.approx(narrow.model.covariance(lags, narrow.theta))
    assert one.time_scale == pytest.approx(100)
