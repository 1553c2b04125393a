import asyncio
import threading

import pytest

from qsoexplore.dashboard.jobs import Jobs
from qsoexplore.errors import UserError


@pytest.fixture
def errors():
    return []


@pytest.fixture
def jobs(errors):
    return Jobs(errors.append)


def test_a_superseded_result_is_never_delivered_even_if_it_was_ready(jobs):
    job, results, finished = jobs.add("test"), [], threading.Event()
    first = job.start(lambda run: finished.set() or "old", results.append)
    finished.wait()
    job.start(lambda run: "new", results.append)
    jobs.wait()
    assert (results, first.status, job.status) == (["new"], "superseded", "done")


def test_cancelling_stops_the_work_at_its_next_report(jobs):
    job, results, stopped = jobs.add("test"), [], threading.Event()

    def work(progress):
        try:
            while not stopped.wait(0.001):
                progress("Counting", 1, 10)
        finally:
            stopped.set()

    job.start(work, results.append)
    jobs.wait(lambda: job.progress == ("Counting", 1, 10))
    job.cancel()
    assert stopped.wait(60)
    assert (results, job.status) == ([], "cancelled")


@pytest.mark.parametrize(
    ("error", "shown"),
    [(UserError("Too short."), "Too short."), (KeyError("x"), "Something went wrong (KeyError: 'x').")],
)
def test_failures_reach_the_page(jobs, errors, error, shown):
    def work(run):
        raise error

    job = jobs.add("test")
    job.start(work)
    jobs.wait()
    assert (job.status, job.error, errors) == ("failed", shown, [shown])


def test_results_arrive_on_the_thread_of_the_running_event_loop(jobs):
    async def threads():
        both = asyncio.get_running_loop().create_future()
        here = threading.get_ident
        jobs.add("test").start(lambda run: here(), lambda worker: both.set_result((worker, here())))
        return await both

    found = []
    page = threading.Thread(target=lambda: found.extend(asyncio.run(threads())))
    page.start()
    page.join()
    assert found[0] != found[1] == page.ident
