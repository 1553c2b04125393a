"""Files as people save them, what is asked of them, the limits, and arbitrary input."""

import gzip
import io
import re

import numpy as np
import pandas as pd
import pytest
from astropy.io import fits
from astropy.table import Table
from hypothesis import given, settings
from hypothesis import strategies as st

import qsoexplore as qx
from qsoexplore.lightcurve import valid_epochs
from qsoexplore.surveys.export import csv_bytes
from qsoexplore.surveys.readers import Question, ReadOptions, limits, read, read_table
from qsoexplore.surveys.readers.files import parse_table

ROWS = [(58000.125, 18.234, 0.05), (58001.5, 18.1, 0.062), (58007.25, 17.95, 0.04), (58009.0, 18.0, 0.1)]
BODY = "".join(f"{time},{mag},{err}\n" for time, mag, err in ROWS)
CLEAN = "mjd,mag,err\n" + BODY
TIMES, MAGS, ERRS = map(np.array, zip(*ROWS, strict=True))


def curve_of(text, **options):
    content = text.encode() if isinstance(text, str) else text
    return read(parse_table("file.csv", content), ReadOptions(**options)).curve


def rows_of(curve):
    return np.column_stack([curve.time, curve.mag, curve.err])


SAVED = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "quoted decimal commas": re.sub(r"(\d+)\.(\d+)", r'"\1,\2"', CLEAN),
    "thousands": re.sub(r"58(\d{3}\.\d+)", r'"58,\1"', CLEAN),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs mixed with spaces": re.sub(r",(.*),", r" \t\t\1  ", CLEAN),
    "title": "Light curve of 3C 273, 2017\n\n" + CLEAN,
    "padded title": "Magnitude against time,,\n,,\n" + CLEAN,
    "title of three words": "My own data\n" + CLEAN.replace(",", " "),
    "empty rows": CLEAN.replace("\n", "\n,,\n\n"),
    "letter case and units": "MJD (d), Mag [AB], Mag Error\n" + BODY,
    "commented header": "# about\n# MJD mag e_mag\n# more about it all\n" + BODY.replace(",", "  "),
    "row of units": "mjd,mag,err\nd,mag,mag\n---,---,---\n" + BODY,
    "trailing separators": "mjd,mag,err\n" + BODY.replace("\n", ",\n"),
    "repeated header": CLEAN.replace("58007", "mjd,mag,err\n58007"),
    "row numbers": pd.read_csv(io.StringIO(CLEAN)).to_csv(),
    "an id for each row": pd.read_csv(io.StringIO(CLEAN)).to_csv(index_label="id"),
    "limits flagged beside": "mjd,mag,err,l_mag\n" + BODY.replace("\n", ",\n") + "58010,19,0.1,>\n",
    "pasted twice": CLEAN + BODY,
    "errors in mmag": "mjd,mag,err (mmag)\n" + "".join(f"{t},{m},{e * 1000:g}\n" for t, m, e in ROWS),
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_saved_another_way_reads_the_same(how):
    np.testing.assert_allclose(rows_of(curve_of(SAVED[how])), ROWS, rtol=1e-14)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (("# Göttingen\n" + CLEAN).encode("latin-1"), "not UTF-8"),
        ("", "no rows"),
        ("mjd,mag,err\n", "no rows"),
        ("mjd,mag\n58000,18\n", "needs a time, a magnitude or flux, and its error"),
        ("mjd,mag,err\n58000,5,18,2,0,1\n", "has 3 names, but its rows have 6 values"),
        ("mjd,mag,err,mag,err\n58000,18,0.1,19,0.1\n", "which column holds the magnitude"),
        ("mjd,mag,err\n" + "1," * 3000, "over 2,000 columns"),
        (CLEAN + "58010,18,0.1,7\n", "line 6"),
        (CLEAN.replace(",", " ") + "58010 0.1\n", "Line 6 of file.csv has 2 values"),
        (CLEAN.replace("18.1,", "18.1.2,"), "'18.1.2', which is not a plain number"),
        ("date,mag,err\n01/02/2024,18,0.1\n", "year, month, day"),
        ("date,mag,err\n20190510,18,0.1\n20190532,18,0.1\n", "'20190532', which is not a date"),
        (CLEAN + "mjd,flux,err\n58010,18,0.1\n", "second header"),
        ("mjd,flux (dex),err\n58000,1.2,0.1\n", "logarithms"),
        ("mjd,mag,err\n58000,1520,3\n58001,1490,3\n", "cannot hold magnitudes"),
        ("mjd,magpsf,sigmapsf\n58000,19,0.1\n", "which column"),
        ("<html><body>Please log in</body></html>", "web page"),
        (b"PK\x03\x04rest", "spreadsheet"),
        (gzip.compress(CLEAN.encode())[:-9], "damaged"),
        ('<VOTABLE><STREAM a=">" href="file:///elsewhere"/></VOTABLE>', "kept elsewhere"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(content, cause):
    with pytest.raises(qx.UserError, match=cause):
        curve_of(content)


DATES = pd.Timestamp("1858-11-17") + pd.to_timedelta(TIMES, "D")


@pytest.mark.parametrize(
    ("name", "times", "origin"),
    [
        ("JD", TIMES + 2400000.5, None),
        ("mjd", TIMES + np.array([0, 2400000.5, 0, 0]), None),
        ("HJD-2450000", TIMES - 49999.5, None),
        ("time (MJD - 50000)", TIMES - 50000, None),
        ("BTJD", TIMES - 56999.5, None),
        ("date", DATES, None),
        ("date", DATES.strftime("%Y-%m-%dT%H:%M:%S"), None),
        ("date", DATES.strftime("%d %b %Y %H:%M"), None),
        ("date", (DATES + pd.Timedelta(hours=2)).strftime("%Y-%m-%d %H:%M+02:00"), None),
        ("UT Date", [f"2017-09-{4 + t - 58000:06.3f}" for t in TIMES], None),
        ("date", DATES.strftime("%Y%m%d%H%M%S"), None),
        ("time", DATES.strftime("%Y%m%dT%H%M"), None),
        ("time", TIMES - 58000 + 20170904, None),
        ("date", TIMES - 58000 + 170904, "yymmdd"),
        ("HJD", TIMES - 49999.5, 2450000),
        ("HJD", TIMES - 39999.5, 2440000),
        ("time", 2000 + (TIMES - 51544.5) / 365.25, "year"),
        ("time", (TIMES - 40587) * 86400, "unix"),
        ("date", TIMES - 15018, "excel"),
    ],
)
def test_times_become_mjd(name, times, origin):
    table = pd.DataFrame({name: times, "mag": MAGS, "err": ERRS})
    if origin:
        with pytest.raises(Question, match="--time-origin"):
            qx.read_lightcurve(table)
    curve = curve_of(table.to_csv(index=False), time_origin=origin)
    np.testing.assert_allclose(curve.time, TIMES, rtol=0, atol=1e-6)


@pytest.mark.parametrize(
    ("columns", "option"),
    [
        ({"mag": MAGS, "err": ERRS, "Filter": list("rRrR")}, "band"),
        ({"gmag": MAGS, "e_gmag": ERRS, "rmag": MAGS, "e_rmag": ERRS}, "band"),
        ({"mag": MAGS, "err": ERRS, "colour": list("grgr")}, "band_column"),
        ({"mag": MAGS, "err": ERRS, "band": "r", "quasar": list("abab")}, "id_column"),
        ({"mag": MAGS, "err": ERRS, "id": [1, 2, 3, 4], "name": list("abab")}, "object_id"),
        ({"mag": MAGS, "err": ERRS, "obs_filter": [1, 2, 2, 3]}, "band_column"),
        ({"y": MAGS, "yerr": ERRS}, "value_column"),
        ({"mag": MAGS, "flux": MAGS, "err": ERRS}, "error_column"),
        ({"flux": [3, -2, 1, -1], "flux_err": ERRS}, "quantity"),
        ({"diff_flux": MAGS, "err": ERRS}, "zero_point"),
    ],
)
def test_nothing_is_merged_or_converted_on_a_guess(columns, option):
    with pytest.raises(Question) as asked:
        qx.read_lightcurve({"mjd": TIMES, **columns})
    assert asked.value.option == option


@pytest.mark.parametrize(
    "columns",
    [
        {"date": DATES.strftime("%Y-%m-%d"), "UT": DATES.strftime("%H:%M")},
        {"date": DATES.strftime("%Y%m%d"), "time": DATES.strftime("%H:%M:%S")},
        {"date": DATES, "time": DATES.strftime("%H:%M")},
        {"year": 2017, "month": 9, "day": TIMES - 57996},
    ],
)
def test_a_date_in_several_columns(columns):
    curve = curve_of(pd.DataFrame(columns).assign(mag=MAGS, err=ERRS).to_csv(index=False))
    np.testing.assert_allclose(curve.time, TIMES, rtol=0, atol=1e-6)


def test_a_placeholder_date_is_dropped():
    curve = curve_of("date,mag,err\n2019-05-10,18,0.1\n9999-12-31,18,0.1\n0001-01-01,18,0.1\n")
    assert (curve.time.tolist(), curve.dropped) == ([58613], 2)


def test_a_date_in_digits_is_no_other_time_scale():
    assert curve_of("date,mag,err\n20190510,18,0.1\n", time_origin="unix").time.tolist() == [58613]


def test_a_misspelt_option_gets_the_valid_ones():
    with pytest.raises(qx.UserError, match=r"no option 'objectid'; choose from band, object_id"):
        qx.read_lightcurve({}, objectid="7")


def test_a_wrong_answer_is_refused():
    with pytest.raises(Question, match="centuries ahead"):
        curve_of(CLEAN, time_origin=2450000)
    with pytest.raises(qx.UserError, match="holds magnitudes"):
        curve_of(CLEAN, reference_mag=19, zero_point=25)
    table = {"mjd": TIMES, "flux (mJy)": [3, -2, 1, -1], "flux_err": ERRS}
    with pytest.raises(qx.UserError, match="cannot be total flux"):
        qx.read_lightcurve(table, quantity="flux")
    with pytest.raises(qx.UserError, match="is a flux, not a magnitude"):
        qx.read_lightcurve(table, quantity="mag")


def test_a_flux_in_any_unit_gives_the_same_changes():
    flux = 10 ** (-0.4 * MAGS)
    for scale in (1e-9, 1, 1e20):
        curve = qx.read_lightcurve({"mjd": TIMES, "flux": flux * scale, "flux_err": flux * scale / 50})
        np.testing.assert_allclose(np.diff(curve.mag), np.diff(MAGS))


def test_a_column_of_zero_points_is_applied():
    curve = curve_of("date,time,flux,err,zp\n2017-09-04,06:00,100,1,25\n2017-09-05,06:00,1000,10,27.5\n")
    np.testing.assert_allclose(
        rows_of(curve), [(58000.25, 20, 0.010857), (58001.25, 20, 0.010857)], atol=1e-6
    )


def test_fits_extensions_are_neither_merged_nor_lost(tmp_path):
    parts = [
        fits.BinTableHDU(Table({"mjd": TIMES, "mag": MAGS + n, "err": ERRS}), name=b)
        for n, b in enumerate("BV")
    ]
    fits.HDUList([fits.PrimaryHDU(), *parts]).writeto(tmp_path / "two.fits")
    with pytest.raises(Question, match="extension"):
        qx.read_lightcurve(tmp_path / "two.fits")
    curve = qx.read_lightcurve(tmp_path / "two.fits", band_column="extension", band="V")
    np.testing.assert_array_equal(curve.mag, MAGS + 1)


def test_each_dropped_row_is_counted_once():
    bad = "58011,>19,0.1\n58012,99.99,0.1\n58013,,0.1\n58014,18,0\n0,18,0.1\n#58015,18,0.1\n58016,18,99\n"
    account = read(parse_table("file", (CLEAN + bad).encode())).account
    reasons = ("upper limit", "impossible magnitude", "no measurement", "no valid time", "commented out")
    assert account.dropped == dict.fromkeys(reasons, 1) | {"no valid error": 2}
    assert account.lines()[1].startswith("Kept 4 of 11 rows")


def test_a_word_far_down_a_long_file_leaves_its_numbers_alone():
    names, padding = ";".join(f"x{n}" for n in range(61)), ";0" * 61  # wide, so that pandas' pieces are short
    rows = [f"{58000 + n},5;{'18,234' if n < 19_999 else '>19'};0,1{padding}" for n in range(20_000)]
    curve = curve_of("\n".join([f"mjd;mag;err;{names}", *rows]))
    assert (len(curve), set(curve.mag)) == (19_999, {18.234})


def test_a_night_that_spans_midnight_is_one_bin():
    table = {"mjd": [58000.9, 58001.1, 58001.95], "mag": [18.0, 19.0, 17.0], "err": [0.1, 0.2, 0.1]}
    wanted = [(58000.94, 18.2, 125**-0.5), (58001.95, 17, 0.1)]
    np.testing.assert_allclose(rows_of(qx.read_lightcurve(table, nightly=True)), wanted, rtol=1e-12)


def test_ids_stay_text(tmp_path):
    (tmp_path / "t.csv").write_text("ID;label;plate\n007;QSO;0266\n12345678901234567891;STAR;0300\nNA;;\n")
    table = read_table(tmp_path / "t.csv")
    assert table["ID"].tolist() == ["007", "12345678901234567891", "NA"]
    assert table["plate"][0] == "0266"
    masked = Table({"objID": np.ma.array([2**60 + 1, 5], mask=[False, True])})
    assert read_table(masked)["objID"][0] == str(2**60 + 1)


def test_free_text_survives(tmp_path):
    for notes in (["a; b"], ["x | y", 'two\n#lines, "quoted"'], ["None", "-", "=1+1"]):
        (tmp_path / "t.csv").write_bytes(csv_bytes(pd.DataFrame({"object_id": "7", "note": notes})))
        assert read_table(tmp_path / "t.csv", text_columns=["note"])["note"].tolist() == notes


def test_columns_can_be_chosen_by_position():
    text = "52000.1 r 19.3 0.01\n52001.1 r 19.4 0.02\n"
    curve = curve_of(text, time_column="col1", value_column="col3", error_column="col4", quantity="mag")
    np.testing.assert_array_equal(rows_of(curve), rows_of(curve_of(text)))


def test_limits(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.MAX_TABLE_BYTES + 1)
    with pytest.raises(qx.UserError, match="limit of 1,000 MB"):
        qx.read_lightcurve(tmp_path / "huge.csv")
    with pytest.raises(qx.UserError, match="limit of 1 MB"):
        parse_table("small.gz", gzip.compress(b"1" * 2_000_000), limit=limits.MEGABYTE)
    many = pd.DataFrame({"mjd": np.linspace(55000, 56400, 2_000_001), "mag": 12.0, "err": 0.001})
    with pytest.raises(qx.UserError, match="limit of 2,000,000"):
        qx.read_lightcurve(many)


def valid_or_refused(content, **options):
    try:
        curve = curve_of(content, **options)
    except qx.UserError as error:
        assert str(error) and "\n" not in str(error)
    else:
        assert len(curve) and valid_epochs(curve.time, curve.mag, curve.err).all()


NAMES = st.sampled_from(
    [
        "mjd",
        "jd",
        "date",
        "time",
        "mag",
        "err",
        "flux",
        "flux_err",
        "band",
        "id",
        "ra",
        "dec",
        "uJy",
        "duJy",
        "F",
        "catflags",
        "magerr",
        "x",
    ]
)
CELLS = st.sampled_from(
    ["", "nan", "inf", "1e999", "-99", "0", "r", ">19", "18,5", "[1,2]", "2020-01-01", '"', "#"]
)
CELLS |= st.floats().map(str) | st.text(max_size=3)
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "quantity": st.sampled_from(["mag", "flux", "difference"]),
        "time_origin": st.sampled_from(["mjd", "year"]),
        "reference_mag": st.just(19),
        "zero_point": st.just(25),
        "nightly": st.just(True),
    },
)


@st.composite
def tables(draw):
    names = [
        *draw(st.sampled_from([["mjd", "mag", "err"], ["date", "flux", "flux_err"]])),
        *draw(st.lists(NAMES, max_size=4)),
    ]
    cells = [names, *([*map(str, row), *["1"] * (len(names) - 3)] for row in ROWS)]
    for row, column, cell in draw(
        st.lists(st.tuples(st.integers(0, 4), st.integers(0, 6), CELLS), max_size=6)
    ):
        cells[row][column % len(names)] = cell
    return "\n".join(map(draw(st.sampled_from(",; \t")).join, cells))


@settings(max_examples=80)
@given(tables(), OPTIONS)
def test_any_table_gives_a_valid_curve_or_our_error(text, options):
    valid_or_refused(text, **options)


@given(
    st.sampled_from([b"", b"\x1f\x8b", b"SIMPLE  =", b"PAR1", b"<VOTABLE>", b"# %ECSV", b"|"]), st.binary()
)
def test_any_bytes_give_a_valid_curve_or_our_error(start, rest):
    valid_or_refused(start + rest)


@given(
    st.sampled_from(["job01088.txt", "gaia_multiband.xml", "kepler_zw229_Q7.fits"]),
    st.floats(0, 1),
    st.binary(),
)
def test_a_damaged_real_file_gives_a_valid_curve_or_our_error(real_data, name, where, damage):
    content = (real_data / "formats" / name).read_bytes()
    cut = int(where * len(content))
    valid_or_refused(content[:cut] + damage + (content[cut + len(damage) :] if damage else b""))


@given(
    st.lists(st.tuples(st.floats(20000, 70000), st.floats(5, 25), st.floats(1e-4, 2)), min_size=1),
    st.sampled_from(",; \t"),
)
def test_what_is_written_is_read(rows, separator):
    text = pd.DataFrame(rows, columns=["MJD", "mag", "mag_err"]).to_csv(index=False, sep=separator)
    distinct = np.unique(rows, axis=0)
    np.testing.assert_allclose(
        np.sort(rows_of(curve_of(text)), axis=0), np.sort(distinct, axis=0), rtol=1e-11
    )


@pytest.mark.parametrize(("unit", "err"), [("mJy", 0.004), ("uJy", 4), ("%", 2)])
def test_a_flux_error_in_a_unit_of_its_own(unit, err):
    curve = qx.read_lightcurve({"mjd": TIMES, "flux (mJy)": 0.2, f"flux_err ({unit})": err})
    np.testing.assert_allclose(curve.err, 0.02 * 2.5 / np.log(10))
    np.testing.assert_allclose(curve.mag, 16.4 - 2.5 * np.log10(0.2))


def test_an_open_file_is_refused():
    with pytest.raises(qx.UserError, match="path"):
        qx.read_lightcurve(io.StringIO(CLEAN))
