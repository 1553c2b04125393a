import json
import os
import shutil

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from qsoexplore.errors import UserError
from qsoexplore.lightcurve import LightCurve
from qsoexplore.progress import Cancelled
from qsoexplore.surveys import photometry
from qsoexplore.surveys.store import SurveyInfo, create_survey
from qsoexplore.surveys.survey import Survey
from tests.surveys_support import small_survey

INFO = SurveyInfo("Some curves", credit="Someone")
IDS = ["007", "7", "12345678901234567890", "é", "Z", "a b", "../x", "<script>", "=1+1", "NA"]


@pytest.fixture
def rows():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "object_id": rng.choice(IDS, 900),
            "band": rng.choice(["r", "g", "W1/2"], 900),
            "mjd": rng.integers(55000, 55100, 900) + 0.123456789,
            "mag": rng.normal(19, 1, 900),
            "err": rng.uniform(0.01, 0.1, 900),
        }
    )
    table.loc[::17, "mag"] = -99.99
    return table


@pytest.fixture
def small_shards(monkeypatch):
    monkeypatch.setattr(photometry, "SHARD_EPOCHS", 200)
    monkeypatch.setattr(photometry, "GROUP_EPOCHS", 40)


def test_shuffled_rows_come_back_as_the_same_curves(rows, small_shards):
    survey = create_survey("mine", None, (rows[n : n + 130] for n in range(0, 900, 130)), INFO)
    assert len(list(survey.folder.glob("tables-*/photometry-*"))) > 3
    assert (survey.bands, survey.default_band, survey.info) == (("g", "r", "W1/2"), "r", INFO)
    assert (survey.epochs, survey.dropped) == ((rows.mag > 0).sum(), (rows.mag < 0).sum())
    for (object_id, band), part in rows.groupby(["object_id", "band"]):
        expected, stored = LightCurve(part.mjd, part.mag, part.err), survey.lightcurve(object_id, band)
        for column in ("time", "mag", "err", "dropped"):
            np.testing.assert_array_equal(getattr(stored, column), getattr(expected, column))
    streamed = dict(survey.lightcurves("g"))
    assert list(streamed) == sorted(IDS)
    assert all((curve.mag == survey.lightcurve(name, "g").mag).all() for name, curve in streamed.items())


def test_one_object_is_read_without_the_rest(rows, small_shards):
    folder = create_survey("mine", None, [rows], INFO).folder
    for path in folder.glob("tables-*/*"):
        if path.name != "photometry-00000.parquet":
            path.unlink()
    assert len(Survey.open("mine").lightcurve("007")) > 10
    with pytest.raises(UserError, match="damaged"):
        Survey.open("mine").lightcurve("é")


def test_catalogue_keeps_its_order_and_gains_unlisted_objects(rows):
    objects = pd.DataFrame(
        {"object_id": ["Z", "unseen", "007"], "label": ["QSO", None, "STAR"], "z": [1, 2, 3]}
    )
    survey = create_survey("mine", lambda: objects, [rows], INFO)
    assert list(survey.objects.index[:3]) == ["Z", "unseen", "007"]
    assert set(survey.objects.index) == {*IDS, "unseen"}
    assert survey.objects["label"].count() == 2
    assert len(survey.lightcurve("unseen")) == 0
    with pytest.raises(UserError, match="no object 'nobody'"):
        survey.lightcurve("nobody")
    with pytest.raises(UserError, match="choose from g, r"):
        survey.lightcurve("Z", "u")


@pytest.mark.parametrize(
    "name", ["", "..", "../out", "a/b", "a\\b", ".hidden", "x\n", "x" * 65, "demo", "Demo"]
)
def test_unsafe_names_are_refused(rows, name, home):
    with pytest.raises(UserError):
        create_survey(name, None, [rows], INFO)
    assert not home.exists()


@pytest.mark.parametrize(
    ("objects", "change", "message"),
    [
        ({"object_id": ["7", "7"]}, {}, "listed twice"),
        ({"object_id": [7.0]}, {}, "floating-point"),
        ({"label": ["QSO"]}, {}, "no IDs"),
        ({"object_id": ["7"], "label": ["AGN"]}, {}, "'AGN' is not one of"),
        ({"object_id": ["7", "Z"], "x": [1, "a"]}, {}, "one kind of value"),
        (None, {"object_id": None}, "no object_id"),
        (None, {"mag": "bright"}, "must hold numbers"),
        (None, {"err": 0.0}, "no valid epoch"),
    ],
)
def test_bad_tables_leave_nothing_behind(rows, objects, change, message, home):
    with pytest.raises(UserError, match=message):
        create_survey("mine", objects and pd.DataFrame(objects), [rows.assign(**change)], INFO)
    assert not list(home.glob("surveys/*"))


def test_no_photometry_is_refused():
    with pytest.raises(UserError, match="no valid epoch"):
        create_survey("mine", None, [], INFO)


def test_overwriting_is_asked_for_atomic_and_keeps_notes(rows, home):
    def interrupted():
        yield rows
        raise Cancelled

    first = small_survey("mine")
    (first.state_folder / "notes").write_text("mine")
    with pytest.raises(UserError, match="already exists"):
        create_survey("mine", None, [rows], INFO)
    with pytest.raises(Cancelled):
        create_survey("mine", None, interrupted(), INFO, overwrite=True)
    assert len(Survey.open("mine").lightcurve("q0")) == 40

    second = create_survey("mine", None, [rows], INFO, overwrite=True)
    assert set(second.objects.index) == set(IDS)
    assert (second.state_folder / "notes").read_text() == "mine"
    assert [path.name for path in (home / "surveys").iterdir()] == ["mine"]
    with pytest.raises(UserError, match="replaced"):
        first.lightcurve("q0")


def test_a_folder_that_is_not_a_survey_is_never_overwritten(rows, tmp_path):
    (tmp_path / "thesis.tex").write_text("years of work")
    with pytest.raises(UserError, match="not a survey"):
        create_survey(tmp_path, None, [rows], INFO, overwrite=True)


def test_a_killed_import_is_swept_up_by_the_next(home):
    abandoned = home / "surveys" / ".partial-1"
    abandoned.mkdir(parents=True)
    os.utime(abandoned, (0, 0))
    small_survey()
    assert not abandoned.exists()


def test_surveys_open_by_name_or_folder(tmp_path):
    shutil.copytree(small_survey().folder, tmp_path / "copy")
    assert Survey.installed() == ["small", "demo"]
    assert len(Survey.open(str(tmp_path / "copy"))) == 12
    with pytest.raises(UserError, match="Choose from small, demo"):
        Survey.open("other")


@pytest.mark.parametrize(("text", "message"), [(json.dumps({"format": 99}), "format 99"), ("{", "damaged")])
def test_unreadable_manifests_are_explained(text, message):
    (small_survey().folder / "survey.json").write_text(text)
    with pytest.raises(UserError, match=message):
        Survey.open("small")


def test_shards_are_plain_parquet():
    (shard,) = small_survey().folder.glob("tables-*/photometry-*")
    assert pq.read_table(shard).column_names == ["object_id", "band", "dropped", "mjd", "mag", "err"]
