"""A task that takes time without using the CPU, for tests that break a run."""

import time
from functools import partial

from qsoexplore.errors import UserError
from qsoexplore.surveys.tasks import Task


def slow_task(seconds):
    """Its rows do not depend on `seconds`. Some fail, and some have a column that others lack."""
    return Task("slow", {}, partial(_measure, seconds))


def _measure(seconds, curve, properties):
    time.sleep(seconds)
    if curve.name.endswith("3"):
        raise UserError("Unlucky.")
    extra = {"a_redshift": properties["redshift"]} if "redshift" in properties else {}
    return {"mean": curve.mag.mean(), "epochs": len(curve), "faint": curve.mag[0] > 19, **extra}


def wait_until(condition, patience=120):
    deadline = time.monotonic() + patience
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.1)
