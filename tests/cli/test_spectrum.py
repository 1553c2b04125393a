import json

import pytest

from qsoexplore import Survey
from qsoexplore.analysis import physics
from qsoexplore.cli.main import main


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
