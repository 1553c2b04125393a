import pytest

from qsoexplore.dashboard.state import State
from qsoexplore.dashboard.tabs.classifiers import PAGES, build
from tests.selection.two_seasons import two_seasons
from tests.surveys_support import small_survey


def opened(survey, page):
    state = State(survey)
    state.update(tab="classifiers")
    tab = build(state)
    tab.choice.value = page
    state.jobs.wait()
    return state, tab, tab.pages[page]


@pytest.fixture
def fitted():
    survey = two_seasons()
    survey.fits(workers=1)
    return survey


def test_an_unfitted_survey_waits_to_be_asked_and_a_run_can_be_cancelled():
    survey = two_seasons()
    state, _, page = opened(survey, "Takata: trials")
    table = page.panels[0]
    assert survey.stored_fits().empty and table.run.layout.display is None
    table.run.click()
    assert table.plot.note == "Working…"
    page.job.cancel()
    state.jobs.wait()
    assert table.result is None and table.run.layout.display is None
    table.run.click()
    state.jobs.wait()
    assert len(page.table.rows) == 7 and state.notice is None


def test_ratios_are_read_from_the_box(fitted):
    state, _, page = opened(fitted, "Takata: trials")
    page.ratios.value = "0.2, 30"
    state.jobs.wait()
    assert page.table.rows.index.tolist() == [0.2, 30]
    page.ratios.value = "many"
    state.jobs.wait()
    assert "as numbers" in page.panels[0].plot.note and page.success.plot.figure is not None


def test_another_survey_never_shows_the_last_ones_results(fitted):
    state, _, page = opened(fitted, "Takata: models")
    assert page.panels[0].plot.figure is not None
    state.update(tab="fit", survey=small_survey("other"))
    assert all(panel.plot.figure is None for panel in page.panels)


def test_a_survey_of_one_class_gets_a_message_on_every_page():
    survey = small_survey(quasars=12, stars=0)
    survey.fits(workers=1)
    state, tab, _ = opened(survey, "Candidates")
    for name in PAGES:
        tab.choice.value = name
        state.jobs.wait()
        assert "12 QSO and 0 STAR" in tab.pages[name].panels[0].plot.note
    assert state.notice is None


def test_the_candidates_follow_the_cut_and_the_survey(fitted):
    state, _, page = opened(fitted, "Candidates")
    page.cut.value = -3
    assert page.cut.value == 0
    assert {cells[1] for cells in page.table.content["cells"]} >= {"Quasar", "Star"}
    assert page.listed.title.text.startswith(f"{len(page.table.rows)} candidates")
    state.update(tab="fit", survey=small_survey("other"))
    assert (page.listed.title.text, state.notice) == ("Candidates", None)
