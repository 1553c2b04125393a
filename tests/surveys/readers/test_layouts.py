"""Made-up rows in the layouts of brokers, archives and journals."""

import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from astropy import units as u
from astropy.io.votable import from_table
from astropy.io.votable.tree import TableElement
from astropy.table import Table
from astropy.time import Time

import qsoexplore as qx
from qsoexplore.surveys.readers import Question

DAYS = 59000.25 + 3 * np.arange(4)
MAGS = np.array([18.0, 18.1, 18.2, 17.9])
DIFFERENCE, TOTAL = np.array([100.0, 150, 120, 90]), np.array([1100.0, 1150, 1120, 1090])


def mags_of(columns, **options):
    return qx.read_lightcurve(pd.DataFrame(columns), **options).mag


def asked(source, **options):
    with pytest.raises(Question) as question:
        qx.read_lightcurve(source, **options)
    return question.value.option


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "file").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "file"

    return save


@pytest.mark.parametrize(
    ("names", "signs"),
    [
        ("jd fid magpsf sigmapsf isdiffpos magnr distnr", "t f 1 0"),
        ("i:jd i:fid i:magpsf i:sigmapsf i:isdiffpos i:magnr i:distnr", "t f t f"),
        ("mjd fid mag e_mag isdiffpos magnr distnr", "1 -1 1 -1"),
        ("MJD filter unforced_mag unforced_mag_error unforced_mag_status", "positive negative " * 2),
    ],
    ids=["alerts", "Fink", "ALeRCE", "Lasair"],
)
def test_alert_magnitudes_are_added_to_the_reference_with_their_sign(names, signs):
    rows = pd.DataFrame(dict(zip(names.split(), (DAYS, 1, 20.5, 0.1, signs.split(), 18, 0.2), strict=False)))
    options = {}
    if "magnr" not in names:
        assert asked(rows) == "reference_mag"
        options = {"reference_mag": 18}
    curve, total = qx.read_lightcurve(rows, band="g", **options), np.array([1.1, 0.9, 1.1, 0.9])
    np.testing.assert_allclose(curve.mag, 18 - 2.5 * np.log10(total))
    np.testing.assert_allclose(curve.err, 0.01 / total)
    with pytest.raises(qx.UserError, match="leave out the quantity"):
        qx.read_lightcurve(rows, value_column=names.split()[2], quantity="mag")


def test_a_brokers_corrected_magnitude_goes_before_its_plain_one():
    rows = {"mjd": DAYS, "mag": 21, "e_mag": 0.2, "isdiffpos": 1, "mag_corr": MAGS, "e_mag_corr": 100}
    curve = qx.read_lightcurve(rows | {"e_mag_corr_ext": 0.03})
    assert (curve.mag.tolist(), curve.err[0]) == (MAGS.tolist(), 0.03)


def test_the_magnitude_of_atlas_is_a_signed_flux():
    rows = {"MJD": DAYS, "m": [20.5, -20.5, 20.5, -20.5], "dm": 0.1, "uJy": 23, "duJy": 2}
    assert asked(rows, value_column="m") == "quantity"
    wanted = 18 - 2.5 * np.log10([1.1, 0.9, 1.1, 0.9])
    np.testing.assert_allclose(mags_of(rows, value_column="m", reference_mag=18), wanted)


@pytest.mark.parametrize(
    ("other", "total", "difference"),
    [
        ("midpointMjdTai diaSourceId", "scienceFlux", "psfFlux"),
        ("expMidptMJD diaSourceId", "scienceFlux", "psfFlux"),
        ("mjd diaObjectId diaSourceId", "scienceFlux", "psfFlux"),
        ("midPointTai diaSourceId", "totFlux", "psFlux"),
        ("expMidptMJD diaObjectId", "psfFlux", "psfDiffFlux"),
    ],
)
def test_rubins_difference_flux_is_never_taken_for_total(other, total, difference):
    time, *ids = other.split()
    less = {time: DAYS, **dict.fromkeys(ids, 7), difference: DIFFERENCE, f"{difference}Err": 5}
    both, wanted = less | {total: TOTAL, f"{total}Err": 5}, 31.4 - 2.5 * np.log10(TOTAL)
    np.testing.assert_allclose(mags_of(both), wanted)
    assert asked(less) == asked(both, value_column=difference) == "reference_mag"
    for rows in (less, both):
        np.testing.assert_allclose(mags_of(rows, reference_mag=23.9), wanted)
    with pytest.raises(qx.UserError, match="always total"):
        mags_of(both, value_column=total, reference_mag=23.9)


def test_two_nested_curves_are_not_mixed(tmp_path):
    def nest(epochs, **fluxes):
        columns = {"midpointMjdTai": DAYS, "psfFluxErr": np.ones(4), **fluxes}
        return [{name: values[:epochs].tolist() for name, values in columns.items()}]

    nests = {
        "diaSource": nest(2, psfFlux=DIFFERENCE),
        "forced": nest(4, psfFlux=TOTAL, psfDiffFlux=DIFFERENCE),
    }
    pq.write_table(pa.table({"diaObjectId": [7], **nests}), tmp_path / "nested")
    np.testing.assert_allclose(qx.read_lightcurve(tmp_path / "nested").mag, 31.4 - 2.5 * np.log10(TOTAL))


def test_qlp_is_read_before_detrending():
    rows = {"TIME": DAYS - 57000, "SAP_FLUX": TOTAL / 1100, "KSPSAP_FLUX": 1.0, "KSPSAP_FLUX_ERR": 0.002}
    np.testing.assert_allclose(mags_of(rows), -2.5 * np.log10(TOTAL / 1100))


def test_ztf_data_release_joins_a_stars_fields():
    curves = {"hmjd": [DAYS, DAYS + 1], "mag": [MAGS] * 2, "magerr": [MAGS / 100] * 2}
    flags = {"catflags": [np.array([0, 0, 0, 32768])] * 2}
    assert len(mags_of({"objectid": [1, 2], "filterid": 2, "objra": 10, "objdec": 5, **curves, **flags})) == 6


def test_a_magnitudes_error_can_come_from_its_flux():
    gaia = {"TimeG": "(1700.5, 1701.5, NaN)", "Gmag": "(18, 18.1, NaN)", "FG": "(200, 100, NaN)", "e_FG": [2]}
    np.testing.assert_allclose(qx.read_lightcurve(gaia).err, [0.010857, 0.021715], rtol=1e-4)
    plain = {"mjd": DAYS, "mag": MAGS, "flux": 200, "flux_error": 2}
    assert asked(plain) == "error_column"
    np.testing.assert_allclose(qx.read_lightcurve(plain, error_column="flux_error").err, 0.010857, rtol=1e-4)


VIZIER = """#Column\tHJD\t(F9.3)\tHeliocentric Julian date (HJD-2450000)

recno\tHJD\tl_Flux\tFlux\te_Flux
 \td\t \t10-3Jy\t10-3Jy
-----\t---------\t-\t-----\t-----
    1\t10684.500\t \t1.000\t0.010
    2\t10685.500\t<\t0.500\t0.010
"""
JOURNAL = """Byte-by-byte Description of file: table.txt
--------------------------------------------------------------------------------
   Bytes Format Units   Label  Explanations
--------------------------------------------------------------------------------
   1-  9 F9.3   d       HJD    Heliocentric Julian Date - that is, HJD-2450000
  11- 15 F5.3   mJy     Flux   Continuum
  17- 21 F5.3   mJy   e_Flux   Its error
--------------------------------------------------------------------------------
10684.500 1.000 0.010
"""


@pytest.mark.parametrize(
    ("text", "dropped"),
    [
        (VIZIER, 1),
        (VIZIER.replace("\t", ";"), 1),
        (JOURNAL, 0),
        ("HJD-2,450,000\tFlux (mJy)\n10684.5\t1.000 +or- 0.010\n10685.5\t...\n10684.5\t1 ± 0.01\n", 2),
        ("# HJD - 2450000 flux(mJy) err\n10684.5 1 0.01\n", 0),
    ],
)
def test_published_tables(saved, text, dropped):
    curve = qx.read_lightcurve(saved(text))
    np.testing.assert_allclose([*curve.time, *curve.mag, *curve.err], [60684, 16.4, 0.010857], atol=1e-6)
    assert curve.dropped == dropped


def test_columns_that_differ_only_in_case_are_asked_about():
    rows = {"MJD": DAYS, "Rmag": MAGS, "e_Rmag": 0.1, "rmag": MAGS + 1, "e_rmag": 0.2}
    assert asked(rows, band="r") == "value_column"
    curve = qx.read_lightcurve(rows, value_column="rmag")
    assert (curve.band, curve.mag[0], curve.err[0]) == ("r", 19, 0.2)


def test_votable_tables_are_neither_merged_nor_lost(saved):
    file, content = from_table(Table({"mjd": DAYS, "mag": MAGS, "err": MAGS / 100})), io.BytesIO()
    second = Table({"mjd": DAYS, "mag": MAGS + 1, "err": MAGS / 100})
    file.resources[0].tables.append(TableElement.from_table(file, second))
    file.to_xml(content)
    assert asked(saved(content.getvalue())) == "band_column"


def test_curves_written_one_after_another_are_not_merged():
    days = 59000 + np.arange(10.0)
    rows = pd.DataFrame({"mjd": [*days, *(days + 0.1)], "err": 0.02})
    rows["mag"] = 18 + 0.2 * np.sin(rows["mjd"] / 3)
    assert len(mags_of(rows)) == 20  # as from two telescopes
    rows.loc[10:, "mag"] += 0.2
    assert asked(rows) == asked(rows, band="r") == "band_column"
    assert len(mags_of(rows, band_column="none")) == 20


def test_a_mapping_keeps_its_units():
    columns = {"time": Time(DAYS, format="mjd"), "flux": TOTAL * u.mJy, "flux_err": TOTAL * u.uJy}
    np.testing.assert_allclose(qx.read_lightcurve(columns).err, 0.0010857, rtol=1e-4)


def test_zero_is_a_sentinel_only_among_ordinary_magnitudes():
    assert mags_of({"mjd": DAYS, "mag": [18, 0, 18.2, 18.1], "err": 0.1}).tolist() == [18, 18.2, 18.1]
    assert len(mags_of({"mjd": DAYS, "mag": MAGS - 18, "err": 0.1})) == 4
