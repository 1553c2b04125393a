"""The Fit and Groups tabs and the fetch button, driven from Python."""

import socket
import threading

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

import qsoexplore as qx
from qsoexplore.analysis.review.store import ReviewStore
from qsoexplore.dashboard import filling
from qsoexplore.dashboard.explorer import Explorer, descendants
from qsoexplore.dashboard.plot import Plot
from qsoexplore.dashboard.tabs.fit import texts
from qsoexplore.inference import warm_up
from qsoexplore.selection.hyperplane import INF3CR
from tests.curves import simulated
from tests.surveys_support import small_survey


def fit_tab(explorer):
    return explorer.tabs["fit"].children[0]


def figures(explorer):
    explorer.state.jobs.wait()
    assert explorer.state.notice is None
    plots = descendants(explorer.tabs[explorer.state.tab])
    return {plot.name: plot.figure for plot in plots if isinstance(plot, Plot)}


def trace(figure, name):
    return next((trace for trace in figure.data if trace.name == name), None)


@pytest.mark.parametrize("model", ["drw", "mixed-ou-4+white"])
def test_every_figure_is_valid_plotly_for_any_model(explorer, model):
    explorer.state.update(model_name=model, mask=[0], space="three")
    drawn = figures(explorer)
    explorer.state.update(tab="groups", colour_by="group")
    drawn |= figures(explorer)
    assert len(drawn) == 9
    for figure in drawn.values():
        assert go.Figure(figure.to_dict()).data  # this validates what style.figure does not


def test_playback_steps_resets_and_ends_on_the_fit_that_it_began_with(explorer):
    state, playback = explorer.state, fit_tab(explorer).playback
    indices = []
    for act in (playback.advance, playback.advance, playback.reset):
        act()
        state.jobs.wait()
        indices.append(playback.step.index)
    assert indices == [0, 1, 0]
    assert trace(figures(explorer)["corner"], "Walker that moved")
    state.update(speed=300, playing=True)
    state.jobs.wait()
    assert not state.playing
    assert np.array_equal(playback.step.posterior().chain, state.posterior.chain)


def test_changing_object_in_mid_run_plays_only_the_new_one(explorer):
    state, playback = explorer.state, fit_tab(explorer).playback
    state.update(playing=True)
    state.jobs.wait(lambda: playback.step.index == 2)
    state.update(object_id="sim0018")
    assert (playback.step, fit_tab(explorer).table.value) == (None, "")
    state.jobs.wait(lambda: playback.step)
    assert (playback.step.curve.name, playback.step.index) == ("sim0018", 0)
    state.update(playing=False)


@pytest.mark.parametrize("upload", [False, True])
def test_the_snippet_reproduces_the_fit(explorer, upload):
    state = explorer.state
    state.update(upload=state.curve if upload else None)
    state.update(mask=[2, 5], model_name="drw", white=upload, sampler="tuned" if upload else "classic")
    state.jobs.wait()
    names, shown = {}, fit_tab(explorer).playback.step
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("warnings.warn", lambda *_, **__: None)
        exec(texts.snippet(state), names)
    assert np.array_equal(names["posterior"].chain, shown.posterior().chain)
    chain = texts.chain_table(shown)
    assert np.array_equal(chain.loc[chain["kept"], "log_tau"], names["posterior"].samples["log_tau"])


@pytest.mark.parametrize(
    ("log_taus", "verdict"),
    [((0, 1), "long enough"), ((-2, 5), "upper limit of τ; constraining"), ((3, 5), "times τ; constraining")],
)
def test_the_baseline_is_long_enough_only_if_it_is_for_the_upper_limit(log_taus, verdict):
    chain = np.linspace((-1, log_taus[0]), (-1, log_taus[1]), 100).reshape(10, 10, 2)
    assert verdict in texts.time_scale_note(qx.Posterior(simulated(), qx.DRW(), chain, 1.0))


def test_one_huge_error_does_not_flatten_the_plots(explorer):
    def ranges():
        return np.array([figures(explorer)[name].layout.yaxis.range for name in ("curve", "psd")])

    usual, curve = ranges(), explorer.state.curve
    explorer.state.update(upload=qx.LightCurve(curve.time, curve.mag, np.r_[99, curve.err[1:]]))
    assert ranges()[0] == pytest.approx(usual[0], abs=0.1)
    assert ranges()[1, 0] == pytest.approx(usual[1, 0], abs=0.5)


def test_a_notice_about_one_survey_is_not_shown_over_another(state):
    state.select("nobody")
    assert "demo has no object" in state.notice.text
    state.update(survey=small_survey(quasars=2, stars=0))
    assert state.notice is None


def test_the_compile_is_still_announced_after_a_change_of_object(state, monkeypatch):
    compiled = threading.Event()
    monkeypatch.setattr(warm_up, "is_compiled", compiled.is_set)
    monkeypatch.setattr(warm_up, "warm_up", lambda: compiled.wait(60))
    state.move(1)
    state.jobs.wait(lambda: state.is_compiling)
    state.move(1)
    announced = state.is_compiling
    compiled.set()
    state.jobs.wait()
    assert announced and not state.is_compiling and state.posterior


def test_cancelled_fits_are_all_counted(monkeypatch):
    explorer = Explorer(small_survey(quasars=3, stars=0))
    state, fitting, resume, fit = explorer.state, threading.Event(), threading.Event(), qx.fit

    def held_fit(*arguments, **options):
        fitting.set()
        resume.wait(60)
        return fit(*arguments, **options)

    monkeypatch.setattr("qsoexplore.inference.fit", held_fit)
    explorer.filling.fit()
    state.jobs.wait(fitting.is_set)
    explorer.filling.job.cancel()
    state.jobs.wait()
    assert state.population.missing == 3
    resume.set()
    state.jobs.wait(lambda: state.population.missing == 2, timeout=60)


def test_a_mask_draws_an_arrow_from_the_stored_fit_to_the_new_one(explorer):
    state = explorer.state
    state.update(tab="groups")
    assert trace(figures(explorer)["cloud"], "Refit") is None
    state.update(mask=range(10))
    arrow = trace(figures(explorer)["cloud"], "Refit")
    start, *_, end = np.array([arrow.x, arrow.y, arrow.z]).T
    assert start == pytest.approx(state.stored_point[list(INF3CR)].tolist())
    assert end == pytest.approx(qx.fit(state.curve).samples[list(INF3CR)].median().tolist())


def test_extra_colourings_and_the_three_parameter_plane_are_drawn(explorer):
    state = explorer.state
    state.add_colouring("Success", pd.Series({"sim0003": 0.25}))
    state.update(tab="groups", colour_by="Success", space="three")
    cloud = figures(explorer)["cloud"]
    assert dict(zip(cloud.data[0].text, cloud.data[0].marker.color, strict=True))["sim0003"] == 0.25
    plane = trace(cloud, "Plane")
    corners = pd.DataFrame(np.array([plane.x, plane.y, plane.z]).T, columns=INF3CR)
    assert np.abs(state.plane.score(corners)).max() < 1e-9


def test_a_survey_with_one_class_is_drawn_without_a_plane():
    survey = small_survey(quasars=2, stars=0)
    explorer = Explorer(survey)
    explorer.state.update(tab="groups")
    assert figures(explorer) == {"cloud": None, "margins": None}
    explorer.filling.fit()
    assert len(figures(explorer)["cloud"].data[0].x) == 2
    assert "at least 10" in explorer.state.plane_error


def test_the_fetch_button_opens_the_real_survey_and_fills_it_as_fits_arrive(explorer, real, monkeypatch):
    real.copy("stripe82-sample")
    monkeypatch.setattr(filling, "FIRST_OF_EACH_CLASS", 10)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    state = explorer.state
    explorer.filling.fetch()
    state.jobs.wait(lambda: state.survey.name == "stripe82-sample" and state.plane)
    assert explorer.filling.job.status == "pending"
    explorer.filling.job.cancel()
    state.jobs.wait()
    assert 20 <= len(state.population.fits) < state.population.missing
    assert state.notice is None


def test_a_failed_fetch_leaves_the_demo_running_and_says_why(explorer, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("QSOEXPLORE_MIRROR", f"http://127.0.0.1:{closed.getsockname()[1]}/")
        explorer.filling.fetch()
        explorer.state.jobs.wait()
    state = explorer.state
    assert "could not be fetched" in state.notice.text and "127.0.0.1" in state.notice.text
    assert state.survey.name == "demo" and state.posterior and state.selection
    monkeypatch.setattr(filling, "_fetch", lambda _run: small_survey(quasars=2, stars=0))
    explorer.filling.fetch()
    state.jobs.wait()
    assert state.survey.name != "demo" and state.notice is None


def test_a_spare_kernel_catches_up_when_its_page_opens(monkeypatch):
    explorer = Explorer()
    monkeypatch.setenv("VOILA_PREHEAT", "True")
    small_survey("stripe82-sample")
    monkeypatch.setattr(ReviewStore, "masked", lambda store, curve: [3] if curve.name[0] == "q" else [])
    explorer._open("")
    assert (explorer.state.survey.name, explorer.state.mask) == ("stripe82-sample", (3,))
