import pytest

from qsoexplore.dashboard import links
from qsoexplore.dashboard.state import State
from qsoexplore.surveys.survey import Survey
from tests.surveys_support import small_survey


def test_a_link_restores_the_view_exactly(state):
    state.update(
        object_id="sim0018", model_name="mixed-ou-12", white=True, tab="groups", ratio=0.37, space="three"
    )
    state.update(moved_plane=state.plane.moved(alpha=1 / 3), sampler="classic", colour_by="group")
    other = State(small_survey())
    links.restore(other, "?token=abc&" + links.query_of(state))
    other.jobs.wait()
    assert other.notice is None
    assert links.query_of(other) == links.query_of(state)
    assert (other.plane, other.selection.rates) == (state.plane, state.selection.rates)


@pytest.mark.parametrize(
    "bad",
    [
        "ratio=many",
        "ratio=-1",
        "plane=1,2",
        "plane=1,2,3,nan",
        "tab=secret",
        "band=%3Cscript%3E",
        "model=none",
        f"survey={Survey.locate('demo')}",
    ],
)
def test_a_malformed_link_leaves_the_default_view_with_a_message(state, bad):
    default = links.query_of(state)
    links.restore(state, f"object=sim0018&{bad}")
    assert links.query_of(state) == default
    assert "could not be opened" in state.notice.text
