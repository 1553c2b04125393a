import csv

import numpy as np
import pandas as pd
import pytest

from qsoexplore.analysis.review.exchange import export_reviews, import_reviews, review_table
from qsoexplore.analysis.review.store import Entry, ReviewStore
from qsoexplore.errors import UserError
from qsoexplore.lightcurve import LightCurve
from tests.surveys_support import survey_of

IDS = ["007", "=1+1", "<script>", "#4", "NA"]
NOTES = [
    "=1+1",
    "'=SUM(A1)",
    'a, "b"; c | d',
    "a; b",
    "# 5% brighter",
    "None",
    "-",
    "1,5",
    "0012",
    "Δm ≈ 1 <b>",
]


def new_store(name):
    time = 53000.123456789 + np.arange(8) / 3
    curves = [LightCurve(time, 19 + time % 1, np.full(8, 0.02), name=each, band="r") for each in IDS]
    return ReviewStore(survey_of(curves, pd.DataFrame({"object_id": IDS, "label": "QSO"}), name))


@pytest.fixture
def store():
    return new_store("ours")


def test_an_export_reads_back_whole_and_holds_no_formula(store, tmp_path):
    for object_id, note in zip(IDS, NOTES, strict=False):
        store.set_note(object_id, note)
        store.add_tags(object_id, "@home, =2")
        store.mask(store.survey.lightcurve(object_id), [1, 6])
    store.set_verdict("007", "STAR")
    export_reviews(store, path := tmp_path / "reviews.csv")
    cells = [cell for row in csv.reader(path.read_text("utf-8").splitlines()) for cell in row]
    assert not [cell for cell in cells if cell.startswith(("=", "@"))]

    theirs = new_store("theirs")
    for _ in range(2):
        assert import_reviews(theirs, path) == (5, 0, 0)
        pd.testing.assert_frame_equal(review_table(theirs), review_table(store))


def test_any_note_survives_as_the_only_row(store, tmp_path):
    theirs, before = new_store("theirs"), ""
    for note in NOTES:
        store.set_note("007", note, replacing=before)
        export_reviews(store, tmp_path / "one.csv", overwrite=True)
        theirs.set_note("007", "", replacing=before)
        import_reviews(theirs, tmp_path / "one.csv")
        assert theirs.entry("007").note == note
        before = note


def test_a_sheet_as_people_save_it_is_merged_without_loss(store, tmp_path):
    store.set_verdict("007", "STAR")
    store.add_tags("007", "ours")
    sheet = (
        "My reviews\n\nObject ID;Verdict;Tags;Notes;Masks\n007;quasar;theirs;odd;r:53000.4568:19.5 r:1:2\n"
    )
    (path := tmp_path / "sheet.csv").write_text(sheet + ";;;;\nelsewhere;star;;;\n")
    assert import_reviews(store, path) == (1, 1, 1)
    assert store.entry("007") == Entry("QSO", ("ours", "theirs"), "odd // Verdict before an import: STAR")
    assert store.masked(store.survey.lightcurve("007")).tolist() == [1]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"verdict": ["QSO", "comet"]}, "has the verdict 'comet'"),
        ({"verdict": "QSO", "masks": ["", "r:soon"]}, "BAND:MJD:MAG"),
        ({"verdict": "QSO", "review_format": 2}, "newer qsoexplore"),
        ({"mag": 19}, "needs object_id and one of"),
        ({"verdict": "QSO", "object_id": ["x", "y"]}, "None of these objects"),
    ],
)
def test_a_table_with_a_mistake_changes_nothing(store, columns, message):
    with pytest.raises(UserError, match=message):
        import_reviews(store, pd.DataFrame({"object_id": IDS[:2], **columns}))
    assert review_table(store).empty
