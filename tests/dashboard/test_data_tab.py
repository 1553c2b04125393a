import pytest

from qsoexplore import Survey
from qsoexplore.dashboard.state import State
from qsoexplore.dashboard.tabs import data
from qsoexplore.dashboard.tabs.data import dropzone


@pytest.fixture
def state():
    state = State("demo")
    state.update(tab="data")
    yield state
    state.jobs.wait()
    assert state.notice is None


def test_the_plane_judges_only_a_curve_like_the_surveys(state, real_data):
    upload = data.build(state).upload
    upload.open("LC_7904669.dat", (real_data / "formats" / "LC_7904669.dat").read_bytes())
    state.jobs.wait()
    assert (upload.question.option, state.upload) == ("band", None)
    upload.answer("band", "r")
    state.jobs.wait()
    assert (state.name, state.trust_plane) == ("7904669", True)
    assert state.margin > 0  # it is a quasar

    upload.open("OJ287.txt", (real_data / "formats" / "OJ287.txt").read_bytes())
    state.jobs.wait(lambda: upload.attempt.reading)
    upload.answer("nightly", True)
    state.jobs.wait()
    assert len(state.curve) < 300
    assert state.point is not None and state.margin is None


def test_a_files_name_is_never_opened(state, real_data):
    upload, path = data.build(state).upload, str(real_data / "formats" / "Mrk335_ztf.csv")
    upload.open(path, path.encode())
    state.jobs.wait()
    assert "needs a time" in str(upload.attempt.problem) or "no rows" in str(upload.attempt.problem)
    assert state.upload is None
    assert Survey.installed() == ["demo"]


def test_the_kernel_enforces_the_limit_too(monkeypatch):
    monkeypatch.setattr(dropzone, "MAX_UPLOAD_BYTES", 5)
    arrived = []
    zone = dropzone.DropZone(lambda *file: arrived.append(file))
    for ending in (b"de", b"def"):
        zone._handle_custom_msg({"name": "f", "start": 0, "last": False}, [b"abc"])
        zone._handle_custom_msg({"name": "f", "start": 3, "last": True}, [ending])
    assert arrived == [("f", b"abcde")]
