import pytest

from qsoexplore.dashboard.explorer import Explorer
from qsoexplore.dashboard.state import State


@pytest.fixture
def state():
    """The demo, with its first fit and its population loaded."""
    state = State("demo")
    state.jobs.wait()
    return state


@pytest.fixture
def explorer():
    explorer = Explorer("demo")
    explorer.state.jobs.wait()
    return explorer
