"""Tells the user of the one-off compile, unless an interface has done so in its own way."""

import logging
from typing import Any

from qsoexplore.gp import kalman

announced = False


def is_cached(function: Any) -> bool:
    """Whether a numba function is compiled in memory or in the cache on disk."""
    return bool(function.signatures or function._cache._cache_file._load_index())


def announce() -> None:
    global announced
    if not announced and not is_cached(kalman.log_likelihood):
        logging.getLogger("qsoexplore").warning("Compiling the solver, needed only once; up to a minute.")
    announced = True
