import json
import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest

from qsoexplore import Survey, UserError
from qsoexplore.cli.main import main
from qsoexplore.surveys.catalogues import read_catalogue
from qsoexplore.surveys.importing import import_survey
from qsoexplore.surveys.readers import Question, ReadOptions, limits, many
from tests.mirror import offline, write_tar

IDS = ["007", "12345678901234567891", "J0104+00.35"]


def curve_text(number):
    rows = (f"{58000 + day},{18 + number + day / 100},0.1,{10 * number},0\n" for day in range(5))
    return "mjd,mag,err,ra,dec\n" + "".join(rows)


FILES = {f"{name}.csv": curve_text(number) for number, name in enumerate(IDS)}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "curves").mkdir()
    for name, text in (FILES | {"README.txt": "About", ".DS_Store": "\0"}).items():
        (tmp_path / "curves" / name).write_text(text)
    return tmp_path / "curves"


def test_crts(real, real_data):
    survey = real.survey("crts")
    rows = pd.read_csv(real_data / "crts" / "lightcurves.csv.gz", dtype={"object_id": str})
    assert survey.objects["label"].value_counts().to_dict() == {"STAR": 1455, "QSO": 443}
    assert survey.objects.loc["1001061210214137885", "type"] == "CV"
    assert survey.epochs == len(rows)
    last = rows[rows["object_id"] == rows["object_id"].iloc[-1]]
    np.testing.assert_allclose(survey.lightcurve(last["object_id"].iloc[0]).mag, last["mag"])


@pytest.mark.parametrize("kind", ["folder", "tar", "zip", "workers"])
def test_folders_and_archives(folder, tmp_path, kind, monkeypatch):
    path = folder
    if kind == "tar":
        path = write_tar(tmp_path / "a.tgz", ((f"./inner/{name}", text) for name, text in FILES.items()))
    elif kind == "zip":
        path = shutil.make_archive(tmp_path / "a", "zip", folder)
    elif kind == "workers":
        monkeypatch.setattr(many, "BATCH_FILES", 1)
    objects = pd.DataFrame(
        {"Name": [*IDS[:2], "other"], "Class": ["quasar", " Star", "QSO"], "z": [1.5, -9.9, 2]}
    )
    survey, report = import_survey([path], "mine", objects=objects)
    assert survey.objects["label"].fillna("").to_dict() == dict(zip(IDS, ["QSO", "STAR", ""], strict=True))
    assert survey.objects["redshift"].dropna().to_dict() == {"007": 1.5}
    assert survey.objects["ra"].to_dict() == dict(zip(IDS, [0, 10, 20], strict=True))
    np.testing.assert_allclose(survey.lightcurve(IDS[1]).mag, 19 + np.arange(5) / 100)
    assert "Matched 2 of 3 objects by ID" in report.notes[-1]


def test_the_nearest_position_within_the_radius_is_matched(folder):
    objects = pd.DataFrame(
        {
            "RA": [
                "23:59:59.96",
                "00:00:00.08",
                "00:40:00.2",
            ],  # −0.6″ and 1.2″ from one curve, 3″ from the next
            "Dec": "+00:00:00",
            "label": ["QSO", "STAR", "GALAXY"],
        }
    )
    matched = import_survey([folder], "near", objects=objects)[0].objects
    assert matched["label"].dropna().to_dict() == {"007": "QSO"}
    assert matched.loc["007", "match_arcsec"] == pytest.approx(0.6)
    assert (
        import_survey([folder], "wide", objects=objects, radius=4)[0].objects.loc[IDS[1], "label"] == "GALAXY"
    )


def test_shared_ids_with_other_positions_are_questioned(folder):
    objects = pd.DataFrame({"id": IDS[:2], "ra": [10, 0], "dec": 0, "label": ["QSO", "STAR"]})
    with pytest.raises(Question, match="positions disagree"):
        import_survey([folder], "mine", objects=objects)
    assert (
        import_survey([folder], "mine", objects=objects, match="position")[0].objects.loc["007", "label"]
        == "STAR"
    )


def test_real_files_of_several_sources_join_by_file_name_or_any_of_their_ids(real_data):
    paths = [real_data / "formats" / name for name in ("Mrk335_ztf.csv", "OJ287.txt", "LC_7904669.dat")]
    objects = pd.DataFrame({"object_id": ["Mrk335_ztf", "2120117017208", "7904669"], "label": "QSO"})
    survey, report = import_survey(paths, "mixed", objects=objects)
    assert survey.objects["label"].to_dict() == dict.fromkeys(
        ["550110200002818", "1121045008618", "7904669"], "QSO"
    )
    assert report.dropped == {"catflags is not 0": 40, "commented out": 24}
    assert survey.epochs == report.rows - 64


def test_a_long_table_can_be_its_own_catalogue(tmp_path):
    rows = pd.DataFrame({"id": ["01", "01", "1", "1"], "mjd": 58000 + np.arange(4), "mag": 18, "err": 0.1})
    rows.assign(band="g", label=["QSO", "QSO", "CV", "CV"]).to_csv(tmp_path / "all.csv", index=False)
    survey, report = import_survey([tmp_path / "all.csv"], "mine", objects=tmp_path / "all.csv")
    assert survey.objects[["label", "type"]].fillna("").T.to_dict("list") == {
        "01": ["QSO", "QSO"],
        "1": ["", "CV"],
    }
    assert "unlabelled" in report.notes[0]


@pytest.mark.parametrize(
    ("objects", "cause"),
    [
        ({"id": ["x"], "label": ["QSO"]}, "No row of the objects matches"),
        ({"id": ["007", "007"], "label": ["QSO", "STAR"]}, "more than one label"),
        ({"id": IDS[:2], "label": [1, 0]}, "write them as QSO"),
        ({"label": ["QSO"]}, "needs a column named object_id"),
    ],
)
def test_a_bad_table_of_objects(folder, objects, cause):
    with pytest.raises(UserError, match=cause):
        import_survey([folder], "mine", objects=objects)
    assert Survey.installed() == ["demo"]


def test_a_failed_import_leaves_nothing_and_overwrites_nothing(folder, home):
    import_survey([folder], "mine")
    before = sorted(home.rglob("*"))
    with pytest.raises(UserError, match="already exists"):
        import_survey([folder], "mine")
    (folder / "zz.csv").write_bytes(b"\xff\x00")
    with pytest.raises(UserError, match=r"zz\.csv.*--skip-unreadable"):
        import_survey([folder], "mine", overwrite=True)
    assert sorted(home.rglob("*")) == before
    survey, report = import_survey([folder], "mine", overwrite=True, skip_unreadable=True)
    assert (len(survey), set(report.skipped)) == (3, {"curves/zz.csv", "curves/README.txt"})


@pytest.mark.parametrize(
    "odd",
    [
        curve_text(3).replace("\n5800", "\n245800"),
        curve_text(3).replace("\n58001", "\n,,,,\n#58001").replace("\n", "\r\n").rstrip(),
        curve_text(3) + curve_text(4).partition("\n")[2],
        curve_text(3).replace("\n5800", "\n").replace("\n0,", "\n58000,"),
        "mjd,mag,err,ra,dec\n",
    ],
    ids=["JD", "empty and struck rows", "two stars", "other origin", "no rows"],
)
def test_files_read_together_are_as_if_read_alone(odd):
    files = [
        many.File(name, text.encode())
        for name, text in (FILES | {"odd.csv": odd, "z.csv": curve_text(5)}).items()
    ]

    def epochs(*groups):
        results = [result for group in groups for result in many.read_files(iter(group), ReadOptions())]
        return pd.concat([read.epochs for read in results if isinstance(read, many.Read)], ignore_index=True)

    assert len(list(many.read_files(iter(files[:3]), ReadOptions()))) == 1
    pd.testing.assert_frame_equal(epochs(files), epochs(*([file] for file in files)), check_dtype=False)


def test_row_numbers_in_many_files_are_not_taken_for_objects(tmp_path):
    (tmp_path / "a.csv").write_text("id,mjd,mag,err\n1,58000,18,0.1\n2,58001,18,0.1\n3,58002,18,0.1\n")
    (tmp_path / "c.csv").write_text("id,mjd,mag,err\n1,58003,19,0.1\n2,58004,19,0.1\n3,58005,19,0.1\n")
    assert list(import_survey([tmp_path], "mine")[0].objects.index) == ["a", "c"]


def test_a_second_download_of_a_file_is_not_counted_twice(real_data, tmp_path):
    for name in ("lc.csv", "lc (1).csv"):
        shutil.copyfile(real_data / "formats" / "Mrk335_ztf.csv", tmp_path / name)
    survey, report = import_survey([tmp_path], "mine")
    assert survey.epochs == 391
    assert "a copy of" in report.lines()[-1]


def test_files_of_one_name_are_not_merged(tmp_path):
    archive = write_tar(tmp_path / "a.tgz", [("g/1.csv", curve_text(0)), ("r/1.csv", curve_text(1))])
    with pytest.raises(UserError, match="would both be object '1'"):
        import_survey([archive], "mine")


def test_archives_are_checked(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("..\\1.csv", curve_text(0))
    with pytest.raises(UserError, match="leaves its folder"):
        import_survey([tmp_path / "a.zip"], "mine")
    monkeypatch.setattr(limits, "MAX_ARCHIVE_BYTES", 200)
    with pytest.raises(UserError, match="over the limit"):
        import_survey([write_tar(tmp_path / "a.tgz", FILES.items())], "mine")


def test_the_import_command(real_data, capsys):
    command = ["import", str(real_data / "formats" / "Mrk509Gband.txt"), "--name", "mrk"]
    assert main(command) == 2
    assert "--quantity" in capsys.readouterr().err
    assert main([*command, "--quantity", "flux", "--band", "g", "--nightly", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["objects"], result["bands"], result["rows"]) == (1, ["g"], 1858)
    assert result["epochs"] == len(Survey.open("mrk").lightcurve("Mrk509Gband")) < 1000


def test_the_fetch_command(real_data, capsys):
    with offline() as address:
        assert main(["fetch", "yang-features", "--from", address]) == 2
    assert "offline" in capsys.readouterr().err
    assert main(["fetch", "yang-features", "--from", str(real_data / "downloads"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["fetched"]
    assert main(["fetch", "yang-features", "--from", "unused"]) == 0
    assert "Already installed" in capsys.readouterr().out


def test_overlapping_downloads_count_each_epoch_once(tmp_path):
    rows = pd.DataFrame({"object_id": "a", "mjd": 58000 + np.arange(8) // 2, "mag": 18 + np.arange(8) / 10})
    rows = pd.concat([rows, rows[-1:].assign(object_id="b")]).assign(err=0.1)
    rows[:6].to_csv(tmp_path / "old.csv", index=False)
    rows[2:].to_csv(tmp_path / "new.csv", index=False)
    survey, report = import_survey([tmp_path / "old.csv", tmp_path / "new.csv"], "mine")
    np.testing.assert_allclose(survey.lightcurve("a").mag, rows["mag"][:8])
    assert len(survey.lightcurve("b")) == 1
    assert report.dropped == {"repeats another row": 4}


def test_a_catalogue_s_sentinels_are_missing(folder):
    objects = pd.DataFrame({"object_id": IDS, "mag": [18, -99, -9999], "gr": [-0.1, -99.99, 0.3]})
    survey, _ = import_survey([folder], "mine", objects=objects)
    np.testing.assert_equal(
        survey.objects[["mag", "gr"]].to_numpy().T, [[18, np.nan, np.nan], [-0.1, np.nan, 0.3]]
    )


def test_linear_masses_are_not_taken_for_logarithms():
    with pytest.raises(UserError, match="give base-10 logarithms"):
        read_catalogue({"object_id": ["a"], "log_mass": [3e8]})


def test_one_objects_files_are_joined_only_if_they_can_be_one_curve(tmp_path):
    def imported(second, **options):
        first = pd.DataFrame({"id": "x", "mjd": [58000, 58002], "mag": 18, "err": 0.1})
        first.to_csv(tmp_path / "a.csv", index=False)
        first.assign(**second).to_csv(tmp_path / "b.csv", index=False)
        paths = [tmp_path / "a.csv", tmp_path / "b.csv"]
        return import_survey(paths, "mine", options=ReadOptions(**options), overwrite=True)[0].epochs

    between, later = {"mjd": [58001, 58003], "mag": 17.5}, {"mjd": [58010, 58011]}
    assert imported(between, band="r") == imported(later) == 4
    with pytest.raises(UserError, match="may be two bands"):
        imported(between)
    with pytest.raises(UserError, match=r"23\.0 mag apart"):
        imported(later | {"mag": -5})


def test_a_catalogue_among_the_curves_gets_its_remedy(folder):
    (folder / "objects.csv").write_text("id,label,z\n007,QSO,1.5\n")
    with pytest.raises(Question, match="give it to --objects"):
        import_survey([folder], "mine")


def test_z_is_a_redshift_or_a_magnitude_by_its_values():
    assert read_catalogue({"id": ["a"], "r": [19.0], "z": [1.5]})[0]["redshift"].tolist() == [1.5]
    assert "redshift" not in read_catalogue({"id": ["a"], "z": [18.7]})[0]
