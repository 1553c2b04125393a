import json

import pandas as pd
import pytest

import qsoexplore as qx
from qsoexplore.cli.main import main
from qsoexplore.inference import warm_up
from tests.surveys_support import small_survey, survey_of


@pytest.fixture
def run(capsys):
    def run(*arguments):
        status = main(["fit", *map(str, arguments)])
        return status, *capsys.readouterr()

    return run


def test_a_real_file_gives_the_fit_of_the_api(run, real_data, tmp_path):
    path = real_data / "formats" / "LC_7904669.dat"
    options = ["--band", "g", "--model", "drw", "--white-noise", "--seed", 5]
    status, out, _ = run(path, *options, "--json", "--out", tmp_path / "samples.parquet")
    posterior = qx.fit(qx.read_lightcurve(path, band="g"), qx.WithWhiteNoise(qx.DRW()), seed=5)
    assert status == 0
    assert json.loads(out)["parameters"] == posterior.summary().to_dict("index")
    assert pd.read_parquet(tmp_path / "samples.parquet").equals(posterior.samples)


def test_the_user_is_told_of_the_compile_the_dropped_rows_and_the_short_baseline(run, real_data, monkeypatch):
    monkeypatch.setattr(warm_up, "is_compiled", lambda: False)
    _, out, err = run(real_data / "formats" / "LC_7904669.dat", "--band", "r")
    assert "Compiling" in err
    assert "Kept 63 of 64 rows" in out
    assert "1/ω_L is unconstrained" in out and "do not rely on it" in out


def test_the_samples_never_replace_the_light_curve(run, tmp_path):
    path = tmp_path / "curve.csv"
    path.write_text(content := "mjd,mag,err\n" + "".join(f"{55000 + n},19.{n},0.1\n" for n in range(9)))
    assert run(path, "--out", path, "--overwrite")[0] == 2
    assert path.read_text() == content


def test_a_survey_is_fitted_stored_and_saved(run, tmp_path):
    good = small_survey(quasars=1, stars=0).lightcurve("q0")
    short = qx.LightCurve([1], [19], [0.1], name="[red]\x1b[2J", band="r")
    survey = survey_of([good, short], name="mixed")
    _, out, err = run("mixed", "--model", "drw", "--out", tmp_path / "fits.csv")
    assert "fitted 1 of 2" in out and "[red] [2J: The curve is too short" in out
    assert "Fitting drw in r: 2/2" in err
    saved = pd.read_csv(tmp_path / "fits.csv", index_col="object_id")
    assert saved.loc["q0", "log_tau"] == pytest.approx(survey.stored_fits("drw").loc["q0", "log_tau"], 1e-12)

    record = json.loads(run(survey.folder, "--model", "drw", "--json")[1])
    assert (record["fitted"], record["failed"], record["simulated"]) == (1, 1, True)
    one = json.loads(run("mixed", "--model", "drw", "--object-id", "q0", "--json")[1])
    assert one["parameters"]["log_tau"]["median"] == survey.stored_fits("drw").loc["q0", "log_tau"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere.csv"], "no file or survey 'nowhere.csv'"),
        (["."], "qsoexplore import"),
        (["small", "--model", "carma"], "choose from infinite-ou"),
        (["small", "--band", "u"], "no band 'u'"),
        (["small", "--nightly"], "--nightly says how to read a file"),
        (["small", "--workers", "0"], "--workers"),
        (["small", "--seed", "x"], "--seed"),
        (["small", "--out", __file__], "Cannot tell a format"),
        ([], "Missing argument"),
    ],
)
def test_mistakes_get_one_line_and_status_2(run, arguments, message):
    small_survey()
    status, out, err = run(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
