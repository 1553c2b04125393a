"""Seeded simulated curves for the tests of the numerical layers."""

import numpy as np

import qsoexplore as qx

QUASAR = (-1.9, 0.5, -3.2, -1.5)


def seasons(epochs=60, seed=0):
    """Times in ten three-month seasons, and errors of 0.01 to 0.05 mag."""
    rng = np.random.default_rng(seed)
    time = (
        51000
        + 365.25 * rng.integers(10, size=epochs)
        + rng.integers(90, size=epochs)
        + rng.random(epochs) / 10
    )
    return np.sort(time), rng.uniform(0.01, 0.05, epochs)


def simulated(theta=QUASAR, epochs=60, seed=0, repeats=0):
    """An infinite-OU curve in which `repeats` epochs share the time of the one before."""
    time, err = seasons(epochs, seed)
    time[1 : 2 * repeats : 2] = time[: 2 * repeats : 2]
    return qx.LightCurve(time, qx.InfiniteOU().simulate(time, theta, err, mean=19, seed=seed), err)
