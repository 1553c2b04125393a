import gzip
import shutil
import tarfile

import numpy as np
import pandas as pd
import pytest

from qsoexplore import Survey, UserError
from qsoexplore.progress import Cancelled
from qsoexplore.surveys import datasets
from tests.mirror import offline, serve, simulate_stripe82, write_tar


@pytest.fixture
def mirror(tmp_path, real_data):
    """A simulated catalogue of 40 objects. The label lists must be the real ones, to pass their checksums."""
    (tmp_path / "mirror").mkdir()
    folder = simulate_stripe82(tmp_path / "mirror", 40, visits=12)
    for labels in (real_data / "downloads").glob("ID_spec_*"):
        shutil.copyfile(labels, folder / labels.name)
    return folder


def test_the_sample_has_its_classes_and_properties(real):
    objects = real.survey("stripe82-sample").objects
    assert objects["label"].value_counts().to_dict() == {"QSO": 9258, "STAR": 483}
    assert objects["log_mass"].notna().sum() == 5876
    assert objects["ra"].between(0, 360).all()
    assert objects.loc["1310", ["redshift", "log_mass", "log_lbol"]].tolist() == [2.7563, 9.361, 46.76]
    assert objects.loc["70", ["log_mass", "log_lbol"]].isna().all()
    assert objects.loc["4099", "type"] == "RRab"
    assert objects.loc["4099", "period"] == pytest.approx(0.641754)
    assert "RR Lyrae" in real.survey("stripe82-sample").info.caveat


@pytest.mark.parametrize(
    ("archive", "member", "first_column"), [("QSO_S82", "1000743", 0), ("table1", "1013184.dat", 2)]
)
def test_the_samples_curves_are_the_files(real, real_data, archive, member, first_column):
    with tarfile.open(real_data / "downloads" / f"{archive}.tar.gz") as files:
        found = next(entry for entry in files if entry.name.endswith(f"/{member}"))
        rows = np.loadtxt(files.extractfile(found))[:, first_column:]
    for number, band in enumerate("ugriz"):
        wanted = sorted(tuple(row) for row in rows[:, 3 * number : 3 * number + 3] if 0 < row[1] < 30)
        curve = real.survey("stripe82-sample").lightcurve(member.removesuffix(".dat"), band)
        np.testing.assert_allclose(sorted(zip(curve.time, curve.mag, curve.err, strict=True)), wanted)


def test_no_sentinel_or_lost_date_is_left_in_the_sample(real):
    curves = [curve for _, curve in real.survey("stripe82-sample").lightcurves("z")]
    assert min(curve.time[0] for curve in curves) > 51_000
    assert max(curve.err.max() for curve in curves) < 90


def test_the_samples_colours_match_ivezics_catalogue(real, real_data):
    theirs = pd.read_csv(real_data / "downloads" / "QSO_sample_data4", sep=r"\s+", usecols=range(5))
    theirs = theirs.set_index(theirs["ID"].astype(int).astype(str)).drop(columns="ID")
    ours = real.survey("stripe82-sample").objects.reindex(theirs.index)[theirs.columns]
    assert ((ours - theirs).abs().median() < 0.005).all()


def test_the_excerpt_of_the_whole_catalogue(tmp_path, real_data):
    for path in [*(real_data / "ivezic-excerpt").iterdir(), *(real_data / "downloads").glob("[ID][DB]_*")]:
        shutil.copyfile(path, tmp_path / path.name)
    survey = Survey.open(datasets.fetch("stripe82", tmp_path))
    objects = survey.objects
    assert len(objects) == 14
    assert objects.loc["98", ["label", "redshift", "ug", "mag"]].tolist() == ["QSO", 0.7867, 0.57, 19.6]
    assert objects.loc["3352", "label"] == "GALAXY"
    assert objects.loc["3271", "label"] == "STAR"
    assert objects.loc["3271", ["redshift", "abs_mag_i"]].isna().all()
    curve = survey.lightcurve("7904669", "r")
    assert (len(curve), curve.time[0], curve.mag[0], curve.err[0]) == (63, 51075.305116, 19.3, 0.014)


def test_a_mirror_on_loopback(mirror, home):
    tasks = set()
    with serve(mirror) as address:
        survey = Survey.open(datasets.fetch("stripe82", address, lambda task, *_: tasks.add(task)))
    assert (len(survey), survey.epochs) == (40, 40 * 5 * 12)
    assert survey.objects.loc["11", ["label", "redshift", "log_mass", "ra"]].tolist() == [
        "QSO",
        1.5,
        8.5,
        321,
    ]
    assert np.isnan(survey.objects.loc["11", "log_lbol"])
    assert "Downloading AllLCs.tar.gz (kB)" in tasks
    assert not (home / "downloads" / "stripe82").exists()


def halve(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def cut_before_packing(path):
    path.write_bytes(gzip.compress(gzip.decompress(path.read_bytes())[:10_240]))


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("AllLCs.tar.gz", halve, "truncated"),
        ("AllLCs.tar.gz", cut_before_packing, "truncated"),
        ("AllLCs.tar.gz", lambda path: path.write_text("<!DOCTYPE html>Sign in"), "web page"),
        ("AllLCs.tar.gz", lambda path: path.write_text("Service unavailable"), "not a tar"),
        ("AllLCs.tar.gz", lambda path: path.unlink(), "404"),
        ("AllLCs.tar.gz", lambda path: write_tar(path, [("../LC_1.dat", "")]), "leaves its folder"),
        ("AllLCs.tar.gz", lambda path: write_tar(path, [("/LC_1.dat", "")]), "leaves its folder"),
        ("AllLCs.tar.gz", lambda path: write_tar(path, [("LC_1.dat", "52000 r 19 0.1")]), "lacks the curves"),
        ("AllLCs.tar.gz", lambda path: write_tar(path, [("LC_1.dat", "a b c d")]), "published layout"),
        ("DB_QSO_S82.dat.gz", lambda path: path.write_text("70 2.1 1.2"), "incomplete"),
        ("ID_spec_star", halve, "checksum"),
    ],
)
def test_a_bad_file_is_named_and_does_not_spoil_the_next_attempt(mirror, name, spoil, message):
    good = (mirror / name).read_bytes()
    spoil(mirror / name)
    with serve(mirror) as address:
        with pytest.raises(UserError, match=message):
            datasets.fetch("stripe82", address)
        assert Survey.installed() == ["demo"]
        if message in ("web page", "not a tar"):
            (mirror / name).write_bytes(good)
            assert len(Survey.open(datasets.fetch("stripe82", address))) == 40


def test_a_dropped_connection(mirror):
    with serve(mirror, cut_off="AllLCs.tar.gz") as address, pytest.raises(UserError, match="truncated"):
        datasets.fetch("stripe82", address)


def test_offline(monkeypatch):
    with offline() as address, pytest.raises(UserError, match=r"offline.*--from a folder"):
        monkeypatch.setenv(datasets.MIRROR_VARIABLE, address)
        datasets.fetch("templates")


def test_the_next_address_is_tried(mirror, tmp_path):
    with offline() as closed, serve(mirror) as address:
        file = datasets.PublishedFile("list", [f"{closed}/list", f"{address}/ID_spec_star"])
        path = datasets.obtain(file, None, tmp_path / "cache", lambda *_: None)
    assert path.read_bytes() == (mirror / "ID_spec_star").read_bytes()


def test_cancelling_installs_nothing(mirror):
    def cancel(task, *_):
        if task.startswith("Storing"):
            raise Cancelled

    with pytest.raises(Cancelled):
        datasets.fetch("stripe82", mirror, cancel)
    assert not datasets.by_name("stripe82").installed


def test_sets_of_files(real_data, tmp_path):
    with pytest.raises(UserError, match="qsoexplore fetch templates"):
        datasets.folder("templates")
    with pytest.raises(UserError, match="has no feII"):
        datasets.fetch("templates", tmp_path)
    datasets.fetch("templates", real_data / "downloads")
    datasets.fetch("templates", tmp_path)  # already there, so the empty folder is not looked at
    copy, original = (
        folder / "fe_optical.txt" for folder in (datasets.folder("templates"), real_data / "downloads")
    )
    assert copy.read_bytes() == original.read_bytes()
