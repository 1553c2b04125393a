"""Runs are broken for real, and must end with the table of an unbroken run."""

import errno
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import psutil
import pyarrow.parquet as pq
import pytest

from qsoexplore.errors import UserError
from qsoexplore.progress import Cancelled
from qsoexplore.surveys import batch
from qsoexplore.surveys.survey import Survey, Task
from tests.surveys.runs import slow_task, wait_until
from tests.surveys_support import small_survey

# A plain script, with no `__main__` guard.
SCRIPT = """
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it as ignored
import qsoexplore as qx
from qsoexplore.surveys import batch
from tests.surveys.runs import slow_task
batch.SAVE_SECONDS = batch.BLOCK_SECONDS = batch.SMALL_JOB_SECONDS = 0.05
qx.Survey.open("small").compute(slow_task(0.1), workers=2)
"""


@pytest.fixture
def survey():
    return small_survey(quasars=100, stars=100, epochs=8)


@pytest.fixture
def unbroken():
    return small_survey("unbroken", quasars=100, stars=100, epochs=8).compute(slow_task(0), workers=1)


@pytest.fixture
def eager(monkeypatch):
    """Save after every block, and start workers for any job."""
    monkeypatch.setattr(batch, "SAVE_SECONDS", 0)
    monkeypatch.setattr(batch, "SMALL_JOB_SECONDS", 0)


@pytest.fixture
def script(tmp_path, survey, pytestconfig):
    """The script, once its workers have stored some rows."""
    (tmp_path / "script.py").write_text(SCRIPT)
    environment = os.environ | {"PYTHONPATH": str(pytestconfig.rootpath)}
    process = psutil.Popen(
        [sys.executable, tmp_path / "script.py"],
        env=environment,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    wait_until(lambda: len(survey.stored(slow_task(0))) > 8)
    yield process
    if process.poll() is None:
        process.kill()
    process.communicate()


def alive(processes):
    def runs(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return list(filter(runs, processes))


@pytest.mark.parametrize("how", ["ctrl-c", "kill -9"])
def test_a_killed_run_leaves_no_workers_and_resumes(script, survey, unbroken, how):
    children = script.children(recursive=True)
    assert len(children) >= 2
    os.killpg(script.pid, signal.SIGINT) if how == "ctrl-c" else script.kill()
    script.wait()
    wait_until(lambda: not alive(children))
    assert 8 < len(survey.stored(slow_task(0))) < 200
    pd.testing.assert_frame_equal(Survey.open("small").compute(slow_task(0)), unbroken, check_exact=True)


def test_two_processes_share_a_survey(script, survey, unbroken):
    pd.testing.assert_frame_equal(survey.compute(slow_task(0.003), workers=1), unbroken, check_exact=True)
    assert script.wait() == 0
    pd.testing.assert_frame_equal(Survey.open("small").stored(slow_task(0)), unbroken, check_exact=True)


def test_a_run_skips_what_another_has_stored_and_leaves_one_part(survey, eager):
    computed = []
    task = Task("shared", {}, lambda curve, _: computed.append(curve.name) or {"x": 1.0})

    def let_another_run(label, done, total):
        if done == 1:
            Survey.open("small").compute(task, ids=survey.objects.index[100:], workers=1)

    assert len(survey.compute(task, workers=1, progress=let_another_run)) == 200
    assert sorted(computed) == sorted(survey.objects.index)
    assert [pq.read_metadata(part).num_rows for part in survey.folder.glob("results/*/part-*")] == [200]


def test_a_dead_worker_is_replaced_even_from_a_thread(survey, unbroken, eager, tmp_path):
    parent, marker, compute = os.getpid(), tmp_path / "died", slow_task(0).compute

    def die_once(curve, properties):
        if curve.name == "s5" and not marker.exists():
            marker.write_text(os.environ["OPENBLAS_NUM_THREADS"])
            assert os.getpid() != parent
            os.kill(os.getpid(), signal.SIGKILL)
        return compute(curve, properties)

    with ThreadPoolExecutor(1) as thread:
        table = thread.submit(survey.compute, Task("slow", {}, die_once), workers=2).result()
    assert marker.read_text() == "1"
    pd.testing.assert_frame_equal(table, unbroken, check_exact=True)


def test_workers_that_keep_dying_end_the_run_with_advice(survey, eager, monkeypatch):
    monkeypatch.setattr(batch, "MAX_RESTARTS", 1)
    parent = os.getpid()
    task = Task("fatal", {}, lambda *_: {"x": 1.0} if os.getpid() == parent else os._exit(1))
    with pytest.raises(UserError, match="fewer workers"):
        survey.compute(task, workers=2)
    assert len(survey.stored(task)) > 0


def test_real_fits_are_the_same_in_workers(eager):
    here = small_survey("here", quasars=4, stars=4).fits("infinite-ou", workers=1)
    apart = small_survey("apart", quasars=4, stars=4).fits("infinite-ou", workers=2)
    pd.testing.assert_frame_equal(apart, here, check_exact=True)


def test_small_jobs_stay_in_this_process(survey):
    table = survey.compute(Task("pid", {}, lambda *_: {"pid": os.getpid()}), workers=2)
    assert set(table["pid"]) == {os.getpid()}


def test_a_full_disk_loses_only_the_part_being_written(survey, unbroken, eager, monkeypatch):
    write_table, room = pq.write_table, iter([True, True])

    def write_until_full(table, path, **options):
        if not next(room, False):
            path.write_bytes(b"PAR1 and half a part")
            raise OSError(errno.ENOSPC, "No space left on device")
        write_table(table, path, **options)

    with monkeypatch.context() as patch, pytest.raises(UserError, match="No space left"):
        patch.setattr(pq, "write_table", write_until_full)
        survey.compute(slow_task(0), workers=1)
    assert len(list(survey.folder.glob("results/*/*"))) == 3  # two parts and their settings
    pd.testing.assert_frame_equal(
        Survey.open("small").compute(slow_task(0), workers=1), unbroken, check_exact=True
    )


def test_cancelling_keeps_what_was_finished(survey):
    seen = []

    def cancel_after_ten(task, done, total):
        seen.append(done)
        if done >= 10:
            raise Cancelled

    with pytest.raises(Cancelled):
        survey.compute(slow_task(0), progress=cancel_after_ten)
    assert len(Survey.open("small").stored(slow_task(0))) == seen[-1] < 200
