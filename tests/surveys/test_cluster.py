import json
import os
import re
import socket
import subprocess
import sys

import nested_pandas
import pandas as pd
import pytest

from qsoexplore import inference
from qsoexplore.errors import UserError
from qsoexplore.surveys import pools, tables
from qsoexplore.surveys.survey import Task
from tests.surveys.runs import wait_until
from tests.surveys_support import long_table, small_survey

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The address of a real scheduler, and its two worker processes."""
    from distributed import Client

    folder = tmp_path_factory.mktemp("dask")
    contact = folder / "scheduler.json"

    def start(role, *options):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *LOOPBACK, *options]
        return subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)

    processes = [start("scheduler", "--port", "0", "--scheduler-file", contact)]
    try:
        wait_until(lambda: contact.exists() and contact.read_text().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        processes += [start("worker", address, "--no-nanny", "--nthreads", "1") for _ in range(2)]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_that_loses_a_worker_makes_the_same_table(cluster, monkeypatch):
    address, workers = cluster
    pids = small_survey("pids").compute(Task("pid", {}, lambda *_: {"pid": os.getpid()}), scheduler=address)
    assert set(pids["pid"]) <= {worker.pid for worker in workers}

    def kill_one(task, done, total):
        if 0 < done < total:
            workers[0].kill()

    monkeypatch.setattr(tables, "MAX_BLOCK", 2)
    remote = small_survey("remote", quasars=8, stars=8).fits("drw", scheduler=address, progress=kill_one)
    assert workers[0].poll() is not None
    pd.testing.assert_frame_equal(remote, small_survey(quasars=8, stars=8).fits("drw"), check_exact=True)


def test_workers_with_another_fitter_store_nothing(cluster, monkeypatch):
    monkeypatch.setattr(inference, "VERSION", inference.VERSION + 1)
    survey = small_survey()
    with pytest.raises(UserError, match="another version"):
        survey.fits("drw", scheduler=cluster[0])
    assert survey.stored_fits("drw").empty


def test_a_scheduler_that_does_not_answer_is_explained(monkeypatch):
    monkeypatch.setattr(pools, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf, pytest.raises(UserError, match="No Dask scheduler answers"):
        deaf.bind(("127.0.0.1", 0))
        small_survey().fits("drw", scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")


def test_the_documented_nested_pandas_example(pytestconfig):
    survey = small_survey(quasars=2, stars=0, bands="gr")
    curves = [survey.lightcurve("q0", "g"), survey.lightcurve("q0"), survey.lightcurve("q1").select([0, 1])]
    flat = nested_pandas.NestedFrame(long_table(curves))
    scope = {"frame": nested_pandas.NestedFrame.from_flat(flat, [], on="object_id", name="lc")}
    page = (pytestconfig.rootpath / "docs" / "cluster.md").read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], scope)
    assert scope["fits"].loc["q0", "log_tau"] == survey.fits("drw").loc["q0", "log_tau"]
    assert scope["fits"].loc["q1"].isna().all()
