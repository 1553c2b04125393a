import gzip
from itertools import count

import numpy as np
import pandas as pd
import pytest

from qsoexplore import UserError
from qsoexplore.surveys.spectra import parse_spectrum, read_spectrum

WAVE = 4000 + np.arange(200.0)
FLUX, ERROR = 10 + np.sin(WAVE), np.full(200, 0.5)
IN_MJY = np.array([FLUX, ERROR]) * 1e-17 * WAVE**2 / 2.99792458e18 / 1e-26

pytestmark = pytest.mark.filterwarnings("ignore:.*names no flux unit")


def csv(columns, **options):
    return pd.DataFrame(columns).to_csv(index=False, **options).encode()


@pytest.mark.parametrize(
    "content",
    [
        csv({"wavelength": WAVE, "flux": FLUX, "error": ERROR}),
        csv({"Err": ERROR, "FLUX": FLUX, "Wave (Å)": WAVE}, sep=";"),
        csv({"a": WAVE[::-1], "b": FLUX[::-1] * 1e-17, "c": ERROR * 1e-17}, sep=" ", header=False),
        csv({"loglam": np.log10(WAVE), "flux": FLUX, "ivar": ERROR**-2}),
        csv({"lambda (nm)": WAVE / 10, "flux (mJy)": IN_MJY[0], "sigma": IN_MJY[1]}),
        csv({"wave": WAVE, "flux (1e-16 erg/s/cm2/A)": FLUX / 10, "flux_err": ERROR / 10}),
        csv({"wave": WAVE, "flux (1e-16 erg/s/cm2/A)": FLUX / 10, "err (1e-17 erg/s/cm2/A)": ERROR}),
        b"My quasar\n" + csv({"wave": [*WAVE, 5000], "flux": [*FLUX, 1], "err": [*ERROR, 0]}, sep="\t"),
        csv({"wavelength_nm": WAVE / 10, "flux_mJy": IN_MJY[0], "flux_unc": IN_MJY[1]}),
        csv({"wave": ["nm", *WAVE / 10], "flux": ["mJy", *IN_MJY[0]], "err": ["mJy", *IN_MJY[1]]}),
        csv({"wave (microns)": WAVE / 1e4, "flux [1E-17 erg/cm^2/s/Ang]": FLUX, "e_flux": ERROR}),
        csv({"wave": [*WAVE, 5000, 5001], "flux": [*FLUX, -999, 0], "err": [*ERROR, 1, 1]}),
        pd.DataFrame({"WAVE": [WAVE], "FLUX": [FLUX], "ERR": [ERROR], "NAME": ["3C 273"]}).to_parquet(),
    ],
    ids=count(),
)
def test_tables_as_people_save_them(content):
    spectrum = parse_spectrum("mine.txt", content)
    np.testing.assert_allclose(
        [spectrum.wavelength, spectrum.flux, spectrum.error], [WAVE, FLUX, ERROR], 1e-6
    )
    assert spectrum.redshift is None


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (csv({"wave": WAVE, "flux": FLUX}), "needs wavelength, flux and error"),
        (csv({"wave": WAVE / 10, "flux": FLUX, "err": ERROR}), "name their unit"),
        (csv({"wave": WAVE, "flux (counts)": FLUX, "err": ERROR}), "not a known flux density"),
        (csv({"wave": WAVE, "flux": FLUX, "err": 0 * ERROR}), "0 pixels"),
        (csv({"wave": WAVE, "flux": FLUX / 10, "err": ERROR / 10}), "looks normalised"),
        (csv({"wave": WAVE, "flux": FLUX * 1e-28, "err": ERROR * 1e-28}), "unusual one"),
        (b"# In 10^-16 erg/s/cm2/A\n" + csv({"wave": WAVE, "flux": FLUX, "err": ERROR}), r"mentions 10\^-16"),
        (b"SIMPLE  = nonsense", "damaged"),
    ],
    ids=["columns", "nm", "counts", "errors", "normalised", "per-hertz", "unit-in-comment", "fits"],
)
def test_unusable_tables_say_why(content, message):
    with pytest.raises(UserError, match=message):
        parse_spectrum("mine.txt", content)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_sdss_files_bring_redshift_position_and_reddening(real_data, pack):
    spectrum = parse_spectrum(
        "a.fits", pack((real_data / "spectra" / "spec-7831-57016-0781.fits").read_bytes())
    )
    assert spectrum.redshift == pytest.approx(0.3542, abs=1e-4)
    assert spectrum.position == pytest.approx((35.3048, 1.0175), abs=1e-3)
    assert spectrum.ebv == pytest.approx(0.182 / 5.155, abs=1e-3)  # A_u in the Stripe 82 catalogue


def test_a_download_cut_short(real_data):
    with pytest.raises(UserError, match="download it again"):
        parse_spectrum("a.fits", (real_data / "spectra" / "spec-7831-57016-0781.fits").read_bytes()[:60_000])


def test_a_missing_file(tmp_path):
    with pytest.raises(UserError, match="not an existing file"):
        read_spectrum(tmp_path / "none.fits")
