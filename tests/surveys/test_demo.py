import json

import numpy as np
import pandas as pd
import pytest

import qsoexplore as qx
from qsoexplore.cli.main import main
from qsoexplore.selection.hyperplane import fit_hyperplane
from qsoexplore.surveys import demo as recipe
from qsoexplore.surveys.simulator import quasars, simulate_survey

STALE = "The demo is out of date: run `python -m qsoexplore.surveys.demo`."


@pytest.fixture
def demo():
    return qx.Survey.open("demo")


def test_the_bundled_results_are_complete_and_current(demo):
    for task, ids in recipe.bundled_tasks(demo):
        assert demo.stored(task).index.equals(ids), f"{task.name}: {STALE}"


@pytest.mark.parametrize("model", recipe.MODELS)
def test_the_bundled_fits_are_those_of_the_current_fitter(demo, model):
    fits = demo.stored_fits(model, "r")
    assert len(fits) == len(demo) == recipe.OBJECTS, STALE
    assert fits["converged"].mean() > 0.98
    # Another processor may give another chain, so a refit is held to the sampling error and not to the digit.
    for object_id, stored in fits[fits["converged"]].head(3).iterrows():
        summary = qx.fit(demo.lightcurve(object_id), model).summary()
        assert (
            (summary["median"] - stored[summary.index]).abs() < 0.1 * (summary.high - summary.low)
        ).all(), STALE


def test_the_demo_is_small_and_called_simulated(demo):
    assert sum(path.stat().st_size for path in demo.folder.rglob("*")) <= 5_000_000
    assert demo.info.simulated and "Simulated" in demo.info.title
    assert demo.bands == tuple("ugriz")
    assert 0.05 < demo.objects["label"].isna().mean() < 0.2
    assert (
        demo.objects.loc[demo.objects["label"].isna(), ["type", "redshift", "period"]].isna().all(axis=None)
    )


def test_new_results_of_the_demo_go_to_the_users_home(demo, home):
    bundled = sorted(demo.folder.rglob("*"))
    demo.fits("drw", "g", ids=demo.objects.index[:2])
    demo.cached("x", {}, lambda: pd.DataFrame({"x": [1]}))
    demo.attach("x", demo.objects[["ra"]].head())
    assert sorted(demo.folder.rglob("*")) == bundled
    assert demo.state_folder.is_relative_to(home)
    assert len(qx.Survey.open("demo").stored_fits("drw", "g")) == 2


def test_the_classes_overlap_enough_that_the_ratio_matters(demo):
    fits, labels = demo.stored_fits("infinite-ou"), demo.objects["label"]
    rare, common = (fit_hyperplane(fits, labels, ratio).rates(fits, labels) for ratio in (0.2, 5))
    assert common.qso_recall > rare.qso_recall + 0.1
    assert rare.star_recall > common.star_recall + 0.1


def test_amplitude_falls_with_eddington_ratio(demo):
    known = demo.objects.query("type == 'quasar'")
    scatter = pd.Series({name: curve.mag.std() for name, curve in demo.lightcurves("g", known.index)})
    known = known[scatter[known.index] > 0]  # a few have one epoch
    predictors = [known["log_lbol"] - known["log_mass"], np.log10(1 + known["redshift"]), np.ones(len(known))]
    slope = np.linalg.lstsq(np.transpose(predictors), np.log10(scatter[known.index]))[0][0]
    assert slope == pytest.approx(quasars.EDDINGTON_SLOPE, abs=0.07)


def test_a_simulation_depends_only_on_its_seed(capsys):
    assert main(["simulate", "first", "--objects", "30", "--bands", "gr", "--seed", "4", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["objects"] == 30
    first, same, other = (
        qx.Survey.open("first"),
        simulate_survey("same", 30, seed=4),
        simulate_survey("other", 30),
    )
    assert first.bands == ("g", "r")
    assert first.objects.equals(same.objects) and not first.objects.equals(other.objects)
    np.testing.assert_array_equal(first.lightcurve("sim07").mag, same.lightcurve("sim07").mag)


@pytest.mark.parametrize("options", [{"objects": 0}, {"objects": 10**9}, {"bands": "V"}])
def test_impossible_simulations_are_refused(options):
    with pytest.raises(qx.UserError):
        simulate_survey("nothing", **options)
