import datetime

import pytest
from traitlets.utils.bunch import Bunch

from qsoexplore.analysis.review.store import ReviewStore
from qsoexplore.dashboard.explorer import Explorer
from tests.surveys_support import small_survey


def descendants(widget):
    for child in getattr(widget, "children", ()):
        yield child
        yield from descendants(child)


class Reviewer:
    def __init__(self, explorer):
        self.state = explorer.state
        self.state.update(tab="review")
        self.state.jobs.wait()
        self.tab = explorer.tabs["review"].children[0]
        self.session = self.tab.session

    def press(self, keys):
        for key in keys:
            self.state.active_shortcuts[key].action()
            self.state.jobs.wait()

    def widget(self, name):
        names = ("name", "description")
        return next(w for w in descendants(self.tab) if name in (getattr(w, key, None) for key in names))


@pytest.fixture
def reviewer(explorer):
    return Reviewer(explorer)


def test_keys_work_through_the_queue_and_the_next_object_is_ready(reviewer):
    state, session = reviewer.state, reviewer.session
    first, second, third = session.queue.index[:3]
    reviewer.press("j")
    assert state.object_id == first

    state.active_shortcuts["q"].action()  # and no waiting
    assert session.sheet.case.object_id == state.object_id == second
    reviewer.press("sk")
    assert session.store.table()["verdict"].to_dict() == {first: "QSO", second: "STAR"}
    assert reviewer.widget("review-queue").rows["Yours"].iloc[:2].tolist() == ["Quasar", "Star"]
    reviewer.press("x")
    assert session.store.entry(second).verdict is None

    reviewer.widget("review-queue").sort(1)
    reviewer.widget("review-queue").sort(1)  # by falling margin, which reverses this queue
    reviewer.press("k")
    assert state.object_id == third
    assert state.notice is None


def test_masking_moves_the_object_and_can_be_undone(reviewer):
    state, session = reviewer.state, reviewer.session
    reviewer.press("j")
    while not session.sheet.case.diagnosis.endswith("this is a quasar"):
        reviewer.press("j")
    suspects = session.sheet.case.evidence.suspects.epochs
    reviewer.press("m")
    assert state.mask == tuple(sorted(suspects))
    assert state.margin == pytest.approx(session.sheet.case.margins.current)
    arrow = reviewer.widget("review-plane").figure.layout.annotations[-1]
    assert arrow.ax < 0 < arrow.x

    other = next(epoch for epoch in range(5) if epoch not in suspects)
    ReviewStore(state.survey).mask(state.full_curve, [other])  # from another page
    session.toggle_epoch(suspects[0])
    assert set(state.mask) == {other, *suspects[1:]}
    reviewer.press("zzz")
    assert state.mask == ()
    assert session.sheet.case.margins.current < 0


def test_the_queue_follows_the_plane_and_retraining_is_a_choice(reviewer):
    state, session = reviewer.state, reviewer.session
    best, missed = state.plane, len(session.queue)
    state.update(ratio=0.1)
    assert len(session.queue) == state.selection.rates.quasars_missed > missed
    state.update(ratio=1.0)

    for object_id in session.queue.index:
        session.store.set_verdict(object_id, "STAR")
    assert state.plane == best
    reviewer.widget("Retrain").click()
    state.jobs.wait()
    assert state.plane != best
    assert reviewer.widget("by").value == "The plane, with your reviews"
    reviewer.widget("by").value = "The best plane"
    assert state.plane == best

    content = memoryview(b"object_id,verdict\nsim0003,galaxy\n")
    upload = {
        "name": "a.csv",
        "type": "",
        "size": 0,
        "content": content,
        "last_modified": datetime.datetime.now(),
    }
    reviewer.widget("Import CSV").value = [Bunch(upload)]
    assert state.notice.text == "Imported the reviews of 1 object."
    session.choose_queue("reviewed")
    assert len(session.queue) == missed + 1
    state.jobs.wait()


def test_a_survey_without_a_plane_can_still_be_reviewed():
    survey = small_survey(quasars=2, stars=1)
    survey.fits()
    reviewer = Reviewer(Explorer(survey))
    reviewer.session.show("lasso")
    plot = reviewer.widget("review-lasso")
    plot._receive(None, {"type": "select", "points": [{"trace": 1, "index": 0, "data": "s0"}]}, [])
    reviewer.press("s")
    assert list(reviewer.session.queue.index) == ["s0"]
    assert reviewer.session.sheet.case.diagnosis == "Periodic at 0.60 d"
    assert reviewer.widget("review-plane").note == "This survey has no plane yet."
    assert reviewer.session.store.entry("s0").verdict == "STAR"

    reviewer.state.update(upload=survey.lightcurve("q0"))
    assert "uploaded curve" in reviewer.session.problem
    assert reviewer.state.notice is None
    reviewer.state.jobs.wait()


def test_a_click_never_withdraws_a_verdict_from_another_page(reviewer):
    reviewer.press("j")
    store, object_id = reviewer.session.store, reviewer.state.object_id
    store.set_verdict(object_id, "QSO")  # which this page has not shown
    reviewer.widget("Quasar").click()
    assert store.entry(object_id).verdict == "QSO"
    reviewer.press("k")
    reviewer.widget("Quasar").click()  # which is now lit
    assert store.entry(object_id).verdict is None
    assert reviewer.session.sheet.case.links == {}  # a simulated object is not on the sky


def test_a_curve_too_short_to_fit_does_not_offer_masking(reviewer):
    session, curve = reviewer.session, reviewer.state.full_curve
    plot = reviewer.widget("review-curves")
    card = next(w for w in descendants(reviewer.tab) if plot in getattr(w, "children", ()))
    assert "Click an epoch" in card.caption.text
    session.edit(lambda: session.store.mask(curve, range(3, len(curve))))
    reviewer.state.jobs.wait()
    assert "too few" in session.problem
    assert "Click an epoch" not in card.caption.text


def test_reasons_that_arrive_do_not_reorder_a_queue_sorted_by_them(reviewer):
    table = reviewer.widget("review-queue")
    table.sort(table.content["columns"].index("Reason"))
    order, seen = list(table.rows.index), []
    for _ in range(6):
        reviewer.press("j")
        seen.append(reviewer.state.object_id)
    assert seen == order[:6]
    assert table.rows["Reason"].iloc[:8].notna().all()
