"""Each source's real file, or its real layout, against a plain calculation from the same rows."""

import numpy as np
import pandas as pd
import pytest
from astropy import units as u
from astropy.io import fits
from astropy.table import Table
from astropy.time import Time
from astropy.timeseries import TimeSeries

import qsoexplore as qx
from qsoexplore.surveys.readers import Question, ReadOptions, read
from qsoexplore.surveys.readers import source as sources

FORCED = ("forcedphotometry_req00010458_lc.txt", "forcedphotometry_req00012234_lc_ZTF21aaqwjlz.txt")
DAYS = 59000.0 + np.arange(4)


@pytest.fixture
def formats(real_data):
    return real_data / "formats"


def assert_curve(curve, time, mag, err):
    wanted = np.array([time, mag, err], float)
    wanted = wanted[:, np.argsort(wanted[0], kind="stable")]
    np.testing.assert_allclose(curve.time, wanted[0], rtol=0, atol=1e-8)
    np.testing.assert_allclose([curve.mag, curve.err], wanted[1:], rtol=1e-4)


def assert_flux(curve, time, flux, err, zero_point):
    assert_curve(curve, time, zero_point - 2.5 * np.log10(flux), 1.0857 * np.asarray(err) / flux)


@pytest.mark.parametrize(
    ("name", "options", "option", "choices"),
    [
        ("LC_7904669.dat", {}, "band", "u g r i z"),
        ("Mrk335_asas.csv", {}, "band", "V g"),
        ("Mrk335_ztf.csv", {"band": "r"}, "band", "g"),
        ("Mrk509Gband.txt", {}, "quantity", "mag flux difference"),
        ("PanSTARRS_DR2_detections.dat", {}, "band", "g r i z y"),
        (FORCED[0], {}, "band", "g r"),
        (FORCED[0], {"band": "g"}, "reference_mag", ""),
        (FORCED[1], {"band": "ZTF_r"}, "reference_mag", ""),
        ("gaia_multiband.xml", {}, "band", "G BP RP"),
        ("gaia_epoch.ecsv", {"band": "G"}, "object_id", "10655814178816 10892037246720 14263587225600"),
        ("job01088.txt", {}, "band", "o c"),
        ("job01088.txt", {"band": "o"}, "quantity", "flux difference"),
        ("job01088.txt", {"band": "o", "quantity": "difference"}, "reference_mag", ""),
    ],
)
def test_what_a_file_leaves_open_is_asked(formats, name, options, option, choices):
    with pytest.raises(Question) as asked:
        qx.read_lightcurve(formats / name, **options)
    assert (asked.value.option, set(asked.value.choices)) == (option, set(choices.split()))
    assert f"--{option.replace('_', '-')}" in str(asked.value)


def test_stripe82(formats):
    rows = pd.read_csv(formats / "LC_7904669.dat", sep=" ", comment="#", header=None)
    rows = rows[rows[1] == "u"]
    reading = read(formats / "LC_7904669.dat", ReadOptions(band="u"))
    assert_curve(reading.curve, rows[0], rows[2], rows[3])
    assert (reading.curve.name, reading.account.dropped) == ("7904669", {"commented out": 10})


@pytest.mark.parametrize("kind", ["csv", "votable", "ipac", "fits", "ecsv", "parquet", "tab", "few columns"])
def test_ztf_in_every_format(formats, tmp_path, kind):
    rows, path = pd.read_csv(formats / "Mrk335_ztf.csv"), tmp_path / "no-extension"
    if kind == "few columns":
        rows[["mjd", "mag", "magerr", "catflags"]].to_csv(path, index=False)
    elif kind == "parquet":
        rows.to_parquet(path)
    else:
        Table.from_pandas(rows).write(path, format=kind if kind in ("votable", "fits") else f"ascii.{kind}")
    curve, good = qx.read_lightcurve(path, band="g"), rows[rows["catflags"] == 0]
    assert_curve(curve, good["mjd"], good["mag"], good["magerr"])
    assert (len(curve), curve.dropped, curve.band) == (391, 40, "g")


def test_ztf_ids_are_merged_only_if_they_are_one_star():
    rows = pd.DataFrame(
        {"oid": [1, 1, 2, 2], "mjd": DAYS, "mag": 18, "magerr": 0.1, "filtercode": "zr", "ra": 10}
    )
    near, far = (rows.assign(dec=[0, 0, arcsec / 3600, arcsec / 3600]) for arcsec in (0.3, 4))
    assert len(qx.read_lightcurve(near)) == len(qx.read_lightcurve(near, object_id="2")) == 4
    together = near.assign(mjd=np.tile(DAYS[:2], 2))
    no_bands = near.drop(columns="filtercode").assign(catflags=0)
    for table in (far, far.drop(columns="oid"), rows, together, no_bands):
        with pytest.raises(Question, match="2 objects"):
            qx.read_lightcurve(table)


@pytest.mark.parametrize("name", FORCED)
def test_ztf_forced(formats, name):
    lines = [line for line in (formats / name).read_text().splitlines() if not line.startswith("#")]
    rows = pd.DataFrame([line.split() for line in lines[1:]], columns=lines[0].replace(",", " ").split())
    rows = rows[rows["filter"] == "ZTF_r"].drop(columns="filter").apply(pd.to_numeric, errors="coerce")
    good = rows.query("infobitssci == 0 and scisigpix <= 25 and sciinpseeing <= 5").dropna(
        subset="forcediffimflux"
    )
    total = good["forcediffimflux"] + 10 ** (0.4 * (good["zpdiff"] - 19))
    wanted = good["jd"] - 2400000.5, total, good["forcediffimfluxunc"], good["zpdiff"]
    assert_flux(qx.read_lightcurve(formats / name, band="r", reference_mag=19), *wanted)
    assert_flux(qx.read_lightcurve(rows.assign(dnearestrefsrc=0.2, nearestrefmag=19)), *wanted)
    with pytest.raises(qx.UserError, match="always difference"):
        qx.read_lightcurve(formats / name, band="r", quantity="flux")


@pytest.mark.parametrize("prefix", ["###", ""])
def test_atlas(formats, tmp_path, prefix):
    (tmp_path / "job").write_text((formats / "job01088.txt").read_text().replace("###", prefix))
    rows = pd.read_csv(formats / "job01088.txt", sep=r"\s+").query("F == 'o' and err == 0 and duJy < 10000")
    rows = rows[rows["uJy"] > -1000]
    curve = qx.read_lightcurve(tmp_path / "job", band="o", reference_mag=16.4)
    assert_flux(curve, rows["###MJD"], rows["uJy"] + 1000, rows["duJy"], 23.9)


def test_asassn(formats):
    rows = pd.read_csv(formats / "Mrk335_asas.csv").query("Filter == 'g'")
    good = rows[~rows["mag"].str.startswith(">") & (rows["mag_err"] < 99)]
    reading = read(formats / "Mrk335_asas.csv", ReadOptions(band="g"))
    assert_curve(reading.curve, good["HJD"] - 2400000.5, good["mag"], good["mag_err"])
    assert reading.account.dropped == {"upper limit": len(rows) - len(good)}


def test_sky_patrol_2(tmp_path):
    (tmp_path / "v2.csv").write_text(
        "# Sky Patrol ID: 1\n\nJD,Flux,Flux Error,Mag,Mag Error,Limit,FWHM,Filter,Quality\n"
        "2459000.5,26.0,0.1,12.9,0.005,16.9,1.7,V,G\n2459001.5,26.0,0.1,12.8,0.005,16.9,1.7,V,B\n"
        "2459002.5,0.1,0.1,16.9,99.999,16.9,1.7,V,G\n2459003.5,26.0,0.1,12.7,0.006,16.9,1.7,V,G\n"
    )
    reading = read(tmp_path / "v2.csv")
    assert_curve(reading.curve, [59000, 59003], [12.9, 12.7], [0.005, 0.006])
    assert reading.account.dropped == {"upper limit": 1, "bad image": 1}


def test_crts(formats):
    rows = pd.read_csv(formats / "OJ287.txt")
    assert rows["MasterID"].nunique() == 2
    assert_curve(qx.read_lightcurve(formats / "OJ287.txt"), rows["MJD"], rows["Mag"], rows["Magerr"])


def test_panstarrs(formats):
    path = formats / "PanSTARRS_DR2_detections.dat"
    rows = pd.read_csv(path, sep=" ", comment="#").query("filterID == 2 and psfQfPerfect >= 0.9")
    assert_flux(qx.read_lightcurve(path, band="r"), rows["obsTime"], rows["psfFlux"], rows["psfFluxErr"], 8.9)


def test_gaia_long(formats):
    rows = Table.read(formats / "gaia_multiband.xml", format="votable").to_pandas()
    rows = rows.query("band == 'G' and not rejected_by_variability")
    curve = qx.read_lightcurve(formats / "gaia_multiband.xml", band="G")
    assert_curve(curve, rows["time"] + 55197, rows["mag"], 1.0857 / rows["flux_over_error"])
    assert (curve.name, curve.dropped) == ("5813181197970338560", 2)


def test_gaia_arrays(formats):
    row = pd.read_csv(formats / "gaia_epoch.ecsv", comment="#").iloc[2]
    names = ("rp_obs_time", "rp_mag", "rp_flux_over_error", "variability_flag_rp_reject")
    time, mag, ratio, rejected = (np.array(row[name].strip("[]").split(",")) for name in names)
    good = rejected == '"False"'
    assert not good.all()
    curve = qx.read_lightcurve(formats / "gaia_epoch.ecsv", band="rp", object_id=row["source_id"])
    assert_curve(curve, time[good].astype(float) + 55197, mag[good], 1.0857 / ratio[good].astype(float))


@pytest.mark.parametrize(
    "names",
    [
        "g_transit_time g_transit_mag g_transit_flux_over_error variability_flag_g_reject",
        "TimeG Gmag RFG GrVFlag",
    ],
)
def test_gaia_one_row_a_transit(names):
    rows = pd.DataFrame([[1700.0, 15.0, 100.0, False], [1701.0, 15.1, 100.0, True]], columns=names.split())
    assert_curve(qx.read_lightcurve(rows), [56897], [15], [0.010857])


@pytest.mark.parametrize(
    ("column", "options"), [("PDCSAP_FLUX", {}), ("SAP_FLUX", {"value_column": "sap_flux"})]
)
def test_kepler(formats, column, options):
    rows = fits.getdata(formats / "kepler_zw229_Q7.fits")
    rows = rows[(rows["SAP_QUALITY"] == 0) & np.isfinite(rows[column])]
    curve = qx.read_lightcurve(formats / "kepler_zw229_Q7.fits", **options)
    assert_flux(curve, rows["TIME"] + 54832.5, rows[column], rows[f"{column}_ERR"], 25.1)
    assert (curve.name, curve.band, len(curve) + curve.dropped) == ("KIC 6932990", "Kp", 4375)


def test_tess(tmp_path):
    columns = {
        "TIME": DAYS - 57000,
        "PDCSAP_FLUX": [100.0] * 4,
        "PDCSAP_FLUX_ERR": [1.0] * 4,
        "QUALITY": [0, 8, 0, 0],
    }
    header = {"TELESCOP": "TESS", "BJDREFI": 2457000, "BJDREFF": 0.0}
    Table(columns, meta=header).write(tmp_path / "lc.fits")
    with fits.open(tmp_path / "lc.fits", mode="update") as hdus:
        hdus[1].header["TUNIT2"] = "e-/s"
    assert_flux(qx.read_lightcurve(tmp_path / "lc.fits"), DAYS[[0, 2, 3]] - 0.5, [100] * 3, [1] * 3, 20.44)


def test_a_time_series_with_masked_quantities():
    from astropy.utils.masked import Masked

    flux = Masked([1.0, 2, 3, 4] * u.mJy, mask=[False, True, False, False])
    series = TimeSeries(time=Time(DAYS, format="mjd").utc, data={"flux": flux, "flux_err": [0.1] * 4 * u.mJy})
    assert_flux(qx.read_lightcurve(series), DAYS[[0, 2, 3]], [1, 3, 4], [0.1] * 3, 16.4)


def test_plain_fluxes(formats):
    time, flux, err = np.loadtxt(formats / "Mrk509Gband.txt").T
    assert_flux(qx.read_lightcurve(formats / "Mrk509Gband.txt", quantity="flux"), time, flux, err, 0)
    time, flux, err = np.loadtxt(formats / "rm017_cont.txt", usecols=range(3)).T
    assert_flux(qx.read_lightcurve(formats / "rm017_cont.txt", band_column="none"), time, flux, err, 21.4)
    with pytest.raises(Question, match="11 bands"):
        qx.read_lightcurve(formats / "rm017_cont.txt")


def test_rubin():
    common = {"band": "i", "psfFlux": 4000.0, "psfFluxErr": 40.0, "psfFlux_flag": [False, False, False, True]}
    forced = qx.read_lightcurve(pd.DataFrame({"expMidptMJD": DAYS, **common}))
    assert_flux(forced, DAYS[:3], [4000] * 3, [40] * 3, 31.4)
    dia = pd.DataFrame({"midpointMjdTai": DAYS, **common})
    with pytest.raises(Question, match="total or difference"):
        qx.read_lightcurve(dia)
    direct = qx.read_lightcurve(dia.assign(scienceFlux=9000.0, scienceFluxErr=50.0))
    assert_flux(direct, DAYS[:3], [9000] * 3, [50] * 3, 31.4)


def test_a_new_source_is_one_new_file(tmp_path, monkeypatch):
    from qsoexplore.surveys.readers import sources as package

    (tmp_path / "backyard.py").write_text(
        "from qsoexplore.surveys.readers.source import Cut, Source\n"
        "SOURCES = [Source('Backyard', signature=('when', 'glow'), time='when', flux='glow',\n"
        "    quantity='flux', time_origin=2459000.5, zero_point=20, \n"
        "    cuts=(Cut('cloudy', 'cloud', '>', 0.5),))]\n"
    )
    monkeypatch.setattr(package, "__path__", [*package.__path__, str(tmp_path)])
    monkeypatch.setattr(sources, "known_sources", sources.known_sources.__wrapped__)
    reading = read({"when": [1, 2], "glow": [100, 90], "glow_err": [1, 1], "cloud": [0, 1]})
    assert_flux(reading.curve, [59001], [100], [1], 20)
    assert (reading.account.source, reading.account.dropped) == ("Backyard", {"cloudy": 1})
