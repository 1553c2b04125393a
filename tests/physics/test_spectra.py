from dataclasses import replace

import extinction
import numpy as np
import pytest
from astropy.cosmology import FlatLambdaCDM
from astropy.io import fits

from qsoexplore import UserError
from qsoexplore.physics.spectra.measure import measure
from qsoexplore.physics.spectra.spectrum import smooth
from qsoexplore.surveys.spectra import read_spectrum, read_templates
from tests.physics.simulated import continuum, quasar_spectrum, true_fwhm

CALIBRATIONS = {
    "h_alpha": (6200, 6.891, 0.634),
    "h_beta": (5100, 6.740, 0.650),
    "mg_ii": (3000, 6.925, 0.609),
    "c_iv": (1450, 6.353, 0.599),
}


@pytest.fixture(scope="module")
def templates(real_data):
    return read_templates(real_data / "downloads")


@pytest.fixture
def fit(real_data, templates):
    return lambda name, **options: measure(
        read_spectrum(real_data / "spectra" / f"spec-{name}.fits"), templates, **options
    )


def true_luminosity(wavelength, redshift):
    distance = FlatLambdaCDM(H0=70, Om0=0.3).luminosity_distance(redshift).to_value("cm")
    return np.log10(4 * np.pi * distance**2 * wavelength * continuum(wavelength) * 1e-17)


def test_c_iv_agrees_with_shen(fit, real_data):
    shen = fits.getdata(real_data / "published" / "Shen2011_CIV_CLQ_measurements.fits", 1)[0]
    row = fit("2089-53498-0427").row()
    assert row["log_l1350"] == pytest.approx(shen["LOGL1350"], abs=0.1)
    assert row["fwhm_c_iv"] == pytest.approx(shen["FWHM_CIV"], rel=0.2)


@pytest.mark.parametrize(
    ("name", "log_mass"),
    [
        ("0406-51869-0374", 8.92),
        ("7831-57016-0781", 8.92),
        ("0405-51816-0189", 9.00),  # its red window falls on masked pixels
        ("0390-51900-0587", 9.37),
        ("7866-57002-0608", 9.37),
    ],
)
def test_stripe_82_masses_agree_with_shen(fit, name, log_mass):
    assert fit(name).row()["log_mass"] == pytest.approx(log_mass, abs=0.4)


@pytest.mark.parametrize(
    ("name", "options", "reason"),
    [
        ("7102-56666-0216", {}, "star"),
        ("7102-56666-0216", {"redshift": 0.3}, "no broad line"),
        ("0266-51602-0013", {}, "no broad line"),
        ("0772-52375-0216", {}, "contradicts"),
        ("2089-53498-0427", {"redshift": 0.7}, "match 2.06"),  # C IV taken for Mg II
        ("2948-54553-0614", {}, "S/N is 2.7"),
        ("7102-56666-0964", {}, "broad absorption"),
    ],
)
def test_no_mass_and_the_reason(fit, name, options, reason):
    row = fit(name, **options).row()
    assert reason in row["reason"]
    assert row["log_mass"] is row["log_l5100"] is row["log_eddington_ratio"] is None


@pytest.mark.parametrize(
    ("redshift", "core", "lines"),
    [(0.42, 2000, "h_alpha h_beta mg_ii"), (0.42, 6000, "h_alpha h_beta mg_ii"), (2.0, 3500, "mg_ii c_iv")],
)
def test_simulated_spectra_give_back_their_inputs(templates, redshift, core, lines):
    result = measure(quasar_spectrum(redshift, core=core, templates=templates), templates, redshift=redshift)
    measured = {line.line.key: line for line in result.lines if line.log_mass}
    assert list(measured) == lines.split()
    for key, line in measured.items():
        wavelength, log_k, power = CALIBRATIONS[key]
        light = true_luminosity(wavelength, redshift)
        assert line.profile.fwhm == pytest.approx(true_fwhm(core), rel=0.08)
        assert line.luminosities[wavelength].value == pytest.approx(light, abs=0.03)
        mass = log_k + power * (light - 44) + 2 * np.log10(true_fwhm(core) / 1000)
        assert line.log_mass.value == pytest.approx(mass, abs=0.08)
    assert "C IV" not in result.row()["mass_lines"]


def test_width_errors_match_the_scatter(templates):
    profiles = [
        measure(quasar_spectrum(3.0, seed=seed), templates, redshift=3.0).mass_lines[0].profile
        for seed in range(12)
    ]
    pulls = [(profile.fwhm - true_fwhm(3500)) / profile.fwhm_error for profile in profiles]
    assert 0.5 < np.sqrt(np.mean(np.square(pulls))) < 1.6


def test_host_and_dust_are_removed(templates):
    spectrum = quasar_spectrum(0.55, templates=templates, host=0.5, signal_to_noise=60)
    reddened = spectrum.scaled(10 ** (-0.4 * extinction.ccm89(spectrum.wavelength, 0.62, 3.1)))
    row = measure(replace(reddened, ebv=0.2), templates, redshift=0.55).row()
    assert row["host"].startswith("subtracted")
    assert row["log_l5100"] == pytest.approx(true_luminosity(5100, 0.55), abs=0.1)  # 0.3 more with the host


def test_narrow_lines_alone_give_no_mass(templates):
    assert "no broad line" in measure(quasar_spectrum(0.2, height=0), templates, redshift=0.2).reason


def test_a_brighter_galaxys_starlight_is_no_broad_line(real_data, templates):
    galaxy = read_spectrum(real_data / "spectra" / "spec-0266-51602-0013.fits")
    brighter = replace(galaxy, flux=smooth(galaxy.flux, 3), error=galaxy.error / 2)
    assert "Hβ: the light here is mostly that of stars" in measure(brighter, templates).reason


def test_an_impossible_luminosity_gives_no_mass(templates):
    assert "check the flux unit" in measure(quasar_spectrum(1).scaled(1e17), templates, redshift=1).reason


def test_virial_correction_is_opt_in_and_takes_constants(fit):
    plain, default, own = (
        fit("2089-53498-0427", virial_correction=choice).row()
        for choice in (False, True, {"c_iv": (2000, -1)})
    )
    shift = np.array([default["log_mass"], own["log_mass"]]) - plain["log_mass"]
    np.testing.assert_allclose(shift, np.log10(plain["fwhm_c_iv"] / np.array([5650, 2000])) * [-1.29, -1])
    assert own["log_eddington_ratio"] == pytest.approx(plain["log_eddington_ratio"] - shift[1])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"redshift": np.nan},
        {"redshift": 1, "ebv": -1},
        {"redshift": 1, "virial_correction": {"x": (1, 1)}},
    ],
)
def test_bad_options_are_refused(templates, options):
    with pytest.raises(UserError):
        measure(quasar_spectrum(1), templates, **options)
