import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from qsoexplore import Survey
from qsoexplore.analysis import physics
from qsoexplore.cli.main import main
from qsoexplore.surveys.spectra import read_spectrum
from qsoexplore.surveys.store import SurveyInfo, create_survey


@pytest.fixture
def run(real_data, capsys):
    def run(*names, options=()):
        status = main(["spectrum", *(str(real_data / "spectra" / f"spec-{n}.fits") for n in names), *options])
        return status, *capsys.readouterr()

    return run


def test_without_templates_it_says_what_to_fetch(run):
    status, _, error = run("0406-51869-0374")
    assert status == 2
    assert "fetch templates" in error


def test_text_states_the_reddening_and_the_plot_is_never_overwritten(run, real, tmp_path):
    real.copy("templates")
    options = ["--ebv", "0.05", "--plot", str(tmp_path / "fit.html")]
    status, text, _ = run("0406-51869-0374", options=options)
    assert status == 0
    assert "E(B−V) = 0.050 (given)" in text
    assert "Narrow lines" in (tmp_path / "fit.html").read_text(encoding="utf-8")
    assert run("0406-51869-0374", options=options)[0] == 2


def test_an_sdss_file_needs_no_pandas_and_prints_in_any_locale(real, real_data, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    real.copy("templates")
    code = "import sys; from qsoexplore.cli.main import main; sys.exit(main() or 'pandas' in sys.modules)"
    file = real_data / "spectra" / "spec-2089-53498-0427.fits"
    done = subprocess.run([sys.executable, "-c", code, "spectrum", file], capture_output=True)
    assert (done.returncode, "log M (M☉)".encode() in done.stdout) == (0, True)


def test_one_wrong_match_does_not_keep_the_others_from_being_attached(run, real):
    real.copy("templates")
    objects = Survey.open(real.folder("stripe82-sample")).objects.loc[["1728240", "2012381"]]
    epochs = pd.DataFrame({"object_id": objects.index, "band": "r", "mjd": 55000.0, "mag": 19.0, "err": 0.1})
    survey = create_survey("two", objects.assign(redshift=[0.39, 2.0]), [epochs], SurveyInfo("Two"))
    status, _, error = run("0405-51816-0189", "0406-51869-0374", options=["--survey", "two", "--attach"])
    assert (status, list(survey.attached("spectra").index)) == (0, ["1728240"])
    assert "2012381 is at z = 2.000" in error


def test_results_attach_by_position_and_replace_the_catalogues_mass(run, real):
    real.copy("templates"), real.copy("stripe82-sample")
    options = ["--survey", "stripe82-sample", "--attach", "--json"]
    quasar, star = json.loads(run("0405-51816-0189", "7102-56666-0216", options=options)[1])
    assert (quasar["object_id"], quasar["ebv_source"]) == ("1728240", "from the survey")
    assert quasar["ebv"] == pytest.approx(0.178 / 5.155)
    assert star["log_mass"] is star["log_l5100"] is star["log_eddington_ratio"] is None
    survey = Survey.open("stripe82-sample")
    sample = physics.quasars(survey, ids=["1728240"]).select("not_c_iv")
    assert sample.values.loc["1728240", "log_eddington_ratio"] == pytest.approx(quasar["log_eddington_ratio"])

    status, _, error = run("2089-53498-0427", options=[*options, "--object-id", "1728240"])
    assert (status, "choose the right object" in error) == (2, True)
    assert survey.attached("spectra").loc["1728240", "log_mass"] == quasar["log_mass"]


@pytest.mark.parametrize("options", [["--attach"], ["--virial", "h_beta"], ["--flux-unit", "0"]])
def test_mistakes_get_one_line(run, options):
    status, _, error = run("0406-51869-0374", options=options)
    assert (status, len(error.splitlines())) == (2, 1)


def test_a_guessed_unit_is_announced_unless_there_is_an_error(real, real_data, tmp_path, capsys):
    real.copy("templates")
    sdss = read_spectrum(real_data / "spectra" / "spec-2089-53498-0427.fits")
    np.savetxt(path := tmp_path / "mine.txt", np.c_[sdss.wavelength, sdss.flux * 1e-17, sdss.error * 1e-17])
    assert main(["spectrum", str(path)]) == 2
    assert capsys.readouterr().err == "Error: mine.txt has no redshift; give one (--redshift).\n"
    assert main(["spectrum", str(path), "--redshift", str(sdss.redshift), "--json"]) == 0
    out, error = capsys.readouterr()
    assert json.loads(out)["log_l1350"] == pytest.approx(46.63, abs=0.1)
    assert "erg/s/cm²/Å is assumed" in error
