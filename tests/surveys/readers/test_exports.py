"""Made-up rows as other programs and services save them."""

import numpy as np
import pandas as pd
import pytest
from astropy.table import Table
from astropy.time import Time, TimeDelta

import qsoexplore as qx
from qsoexplore.errors import UserError
from qsoexplore.surveys.importing import import_survey
from qsoexplore.surveys.readers import Question

DAYS = 59000.25 + 3 * np.arange(4)
MAGS = np.array([18.0, 18.1, 18.2, 17.9])
FLUX = {"flux": [100.0, 110, 120, 90], "flux_err": [1.0] * 4}
FLAGS = [0, 0, 128, 0]


def read(columns, **options):
    return qx.read_lightcurve(pd.DataFrame(columns), **options)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "curve"


def test_astropys_two_part_julian_dates_in_fits(file):
    Table({"time": Time(DAYS, format="mjd"), **FLUX}).write(file, format="fits")
    assert qx.read_lightcurve(file).time == pytest.approx(DAYS, abs=1e-8)


def test_mjds_that_lightkurve_took_for_julian_dates():
    assert qx.read_lightcurve(Table({"time": Time(DAYS, format="jd"), **FLUX})).time == pytest.approx(DAYS)


def test_a_folded_curve_keeps_its_dates():
    times = {"time": TimeDelta(DAYS % 2, format="jd"), "time_original": Time(DAYS, format="mjd")}
    assert qx.read_lightcurve(Table(times | FLUX | {"cadenceno": range(4)})).time == pytest.approx(DAYS)


@pytest.mark.parametrize(("more", "kept"), [({}, 3), ({"time_bin_start": DAYS}, 4), ({"band": "g"}, 4)])
def test_lightkurves_quality_flags_drop_cadences_but_not_bins(more, kept):
    assert len(read({"time": DAYS, **FLUX, "quality": FLAGS, **more}).time) == kept


@pytest.mark.parametrize(
    ("flags", "band", "origin"), [("SAP_QUALITY", "Kp", 2454833), ("QUALITY", "T", 2457000)]
)
def test_a_missions_table_saved_as_text_is_known_by_its_flags(flags, band, origin):
    days = np.arange(2000.0, 2004)
    curve = read({"TIME": days, "PDCSAP_FLUX": MAGS, "PDCSAP_FLUX_ERR": 1, "PSF_CENTR1": 5, flags: FLAGS})
    assert (curve.band, list(curve.time)) == (band, list(days[[0, 1, 3]] + origin - 2400000.5))


def test_a_lensed_image_is_not_taken_for_the_b_band():
    columns = {"mhjd": DAYS, "mag_A": MAGS, "magerr_A": 0.1, "mag_B": MAGS + 1, "magerr_B": 0.1}
    with pytest.raises(Question) as asked:
        read(columns)
    assert set(asked.value.choices) == {"A", "B"}
    curve = read(columns, band="A")
    assert (list(curve.time), list(curve.mag)) == (list(DAYS), list(MAGS))


@pytest.mark.parametrize("id_column", ["MasterID", "id"])
def test_ids_rounded_by_a_spreadsheet_do_not_merge_objects(file, id_column):
    rows = pd.DataFrame({id_column: "1.23456E+12", "Mag": MAGS, "Magerr": 0.1, "MJD": DAYS})
    rows.to_csv(file, index=False)
    assert qx.read_lightcurve(file).name == "curve"
    rows.assign(RA=[10, 10, 11, 11], Dec=5).to_csv(file, index=False)
    with pytest.raises(Question, match="2 objects"):
        qx.read_lightcurve(file)
    rows.assign(**{id_column: ["1.23456E+12", "1.23457E+12"] * 2}).to_csv(file, index=False)
    with pytest.raises(Question, match="were rounded"):
        qx.read_lightcurve(file)
    assert len(qx.read_lightcurve(file, id_column="none").time) == 4


def test_telescopes_under_their_own_comments_are_not_merged_unasked(file):
    text = "mjd mag err\n# A 2\n59001 18 .1\n59009 18.1 .1\n# B 2\n{} 18.3 .1\n59020 18.4 .1\n"
    file.write_text(text.format(59005))
    with pytest.raises(Question, match="between comments"):
        qx.read_lightcurve(file)
    assert len(qx.read_lightcurve(file, band_column="none").time) == 4
    file.write_text(text.format(59015))  # seasons
    assert len(qx.read_lightcurve(file).time) == 4


def test_javelins_joined_curves_are_to_be_split(file):
    file.write_text("2\n3\n1 5 .1\n2 6 .1\n3 5 .1\n2\n1 9 .1\n2 8 .1\n")
    with pytest.raises(UserError, match=r"Line 6 .* split the file"):
        qx.read_lightcurve(file)


@pytest.mark.parametrize(
    "columns",
    [
        {"sourceId": [7, 3, 9, 5], "expMidptMJD": DAYS, "psfFlux": MAGS, "psfFluxErr": 1},
        {"JD": DAYS, "Flambda": MAGS, "e_Flambda": 1, "u_Flambda": ["a", "a", "b", "b"]},
        {"MJD": DAYS, "Photon Flux [0.1-100 GeV](s-1)": MAGS, "Photon Flux Error(s-1)": 1, "TS": 30},
    ],
)
def test_one_curve_is_read_without_a_question(columns):
    assert len(read(columns).time) == 4


def test_skyportals_magnitudes_are_not_taken_for_total_unasked():
    columns = {"id": [7, 3, 9, 5], "mjd": DAYS, "mag": MAGS, "magerr": 0.1}
    columns |= {"limiting_mag": 20, "instrument_name": "a", "magsys": "ab"}
    with pytest.raises(Question, match="difference images"):
        read(columns)
    assert len(read(columns, quantity="mag").time) == 4


def test_rubins_source_id_is_the_objects_if_it_repeats():
    with pytest.raises(Question, match="2 objects"):
        read({"source_id": [7, 7, 9, 9], "expMidptMJD": DAYS, "psfFlux": MAGS, "psfFluxErr": 1})


@pytest.mark.parametrize(
    ("columns", "band"),
    [
        (
            {"mjd": DAYS, "w1mpro": MAGS - 1, "w1sigmpro": 0.2, "w2mpro": MAGS, "w2sigmpro": 0.1}
            | {"qual_frame": [10, 5, 10, 0], "source_id": list("abcd")},
            "W2",
        ),
        ({"obsmjd": DAYS, "mag_autocorr": MAGS, "magerr_auto": 0.1, "fid": 2, "goodflag": [1, 1, 1, 0]}, "R"),
    ],
)
def test_wise_and_ptf(columns, band):
    curve = read(columns, band=band)
    assert (curve.band, list(curve.mag), list(curve.err)) == (band, list(MAGS[:3]), [0.1] * 3)


def test_a_file_without_errors_is_not_asked_for_their_column():
    with pytest.raises(UserError, match="no column for the error"):
        read({"Date": "2020-01-01", "JD": DAYS + 2400000.5, "averagemag": MAGS})


def test_ztf_forced_photometry_is_matched_by_the_position_in_its_comments(file, tmp_path):
    rows = {"jd": DAYS + 2400000.5, "forcediffimflux": MAGS, "forcediffimfluxunc": 1, "zpdiff": 26}
    table = pd.DataFrame(rows | {"nearestrefmag": 18, "dnearestrefsrc": 0.1}).to_csv(index=False)
    file.write_text(f"# R.A. = 10.5 degrees\n# Asked Dec. = -3.25 degrees\n{table}")
    objects = pd.DataFrame({"ra": [10.5, 20], "dec": -3.25, "redshift": [1.5, 2]})
    survey, _ = import_survey([file], tmp_path / "survey", objects=objects)
    assert list(survey.objects["redshift"]) == [1.5]
