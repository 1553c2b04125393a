import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from qsoexplore.analysis.review.store import FILE, Entry, ReviewStore
from qsoexplore.errors import UserError
from qsoexplore.lightcurve import LightCurve
from qsoexplore.surveys.survey import Survey
from tests.surveys_support import small_survey, survey_of


@pytest.fixture
def store():
    return ReviewStore(small_survey(bands="gr"))


def curve_of(time, mag):
    return LightCurve(time, mag, np.full(len(time), 0.02), name="a", band="r")


def test_everything_is_there_after_opening_the_survey_again(store):
    store.set_verdict("q0", "STAR")
    store.add_tags("q0", "blend,  bad   night ,blend")
    store.set_note("q0", "first\nsecond'); DROP TABLE reviews; --")
    store.mask(store.survey.lightcurve("q0", "r"), [3, 7])

    again = ReviewStore(Survey.open("small"))
    assert again.entry("q0") == Entry(
        "STAR", ("blend", "bad night"), "first second'); DROP TABLE reviews; --"
    )
    assert again.masked(again.survey.lightcurve("q0", "r")).tolist() == [3, 7]
    assert not len(again.masked(again.survey.lightcurve("q0", "g")))
    assert again.entry("q1") == Entry()


def test_reviews_change_neither_labels_nor_photometry(store):
    before = store.survey.lightcurve("q0").mag
    for object_id, verdict in {"q0": "STAR", "s0": "UNSURE"}.items():
        store.set_verdict(object_id, verdict)
    store.mask(store.survey.lightcurve("q0"), [0])

    assert store.labels()[["q0", "q1", "s0"]].fillna("none").tolist() == ["STAR", "QSO", "none"]
    for survey in (store.survey, Survey.open("small")):
        assert survey.objects["label"][["q0", "s0"]].tolist() == ["QSO", "STAR"]
        assert np.array_equal(survey.lightcurve("q0").mag, before)


def test_each_step_of_masking_can_be_undone(store):
    curve = store.survey.lightcurve("q0")
    store.mask(curve, [1, 2])
    store.mask(curve, [2, 5])
    store.mask(store.survey.lightcurve("q1"), [9])
    store.mask(curve, [1], masked=False)
    store.mask(curve, [5])  # no change, so no step
    seen = [store.masked(curve).tolist()]
    while store.undo_mask(curve):
        seen.append(store.masked(curve).tolist())
    assert seen == [[2, 5], [1, 2, 5], [1, 2], []]
    assert store.masked(store.survey.lightcurve("q1")).tolist() == [9]


def test_a_mask_follows_its_epoch_into_new_photometry():
    survey = survey_of([curve_of([1.0, 2.123456, 2.123456, 3, 4], [19, 19.1, 21, 19.2, 19.3])])
    ReviewStore(survey).mask(survey.lightcurve("a"), [2, 4])

    # Two earlier epochs, rounded times, a new zero point, and the last epoch gone.
    newer = curve_of([0.1, 0.2, 1, 2.1235, 2.1235, 3], np.array([19, 19, 19, 21, 19.1, 19.2]) + 0.03)
    survey = survey_of([newer], overwrite=True)
    assert ReviewStore(survey).masked(survey.lightcurve("a")).tolist() == [3]


def test_two_reviewers_keep_each_others_words(store):
    other = ReviewStore(Survey.open("small"))
    store.set_note("q0", "cloudy")
    other.set_note("q0", "near a bright star")
    assert store.set_note("q0", "cloudy night", replacing="cloudy") == "near a bright star // cloudy night"
    assert other.set_note("q0", "", replacing="near a bright star") == "cloudy night"


def test_edits_made_at_the_same_time_are_all_kept(store):
    curve = store.survey.lightcurve("q0")

    def edit(number):
        own = ReviewStore(store.survey)
        own.add_tags("q0", f"tag {number}")
        own.set_note("q0", f"note {number}")
        own.mask(curve, [number])

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(edit, range(12)))
    entry = store.entry("q0")
    assert set(entry.tags) == {f"tag {number}" for number in range(12)}
    assert set(entry.note.split(" // ")) == {f"note {number}" for number in range(12)}
    assert store.masked(curve).tolist() == list(range(12))


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda store: store.set_verdict("q0", "maybe"), "A verdict is one of"),
        (lambda store: store.set_verdict("nobody", "QSO"), "has no object"),
        (lambda store: store.set_note("q0", "x" * 5001), "at most 5,000"),
        (lambda store: store.mask(store.survey.lightcurve("q0"), [40]), "0 to 39"),
    ],
)
def test_a_bad_edit_is_refused(store, edit, message):
    with pytest.raises(UserError, match=message):
        edit(store)
    assert store.table().empty


def test_a_newer_or_damaged_file_is_left_as_it_is(store):
    path = store.survey.state_folder / FILE
    store.set_verdict("q0", "QSO")
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")
    for content, message in ((path.read_bytes(), "newer qsoexplore"), (b"not a database" * 20, "Cannot use")):
        path.write_bytes(content)
        with pytest.raises(UserError, match=message):
            store.set_verdict("q1", "QSO")
        assert path.read_bytes() == content
