"""The maximum of the likelihood within the prior's support, for information criteria."""

import numpy as np

from qsoexplore.lightcurve import Array, LightCurve
from qsoexplore.models import Model

_ELITE, _CHILDREN, _MAX_GENERATIONS = 24, 96, 40
_SETTLED = 0.05  # the spread in ln L among the elite at which the search ends


def climb(curve: LightCurve, model: Model, starts: Array) -> tuple[Array, float]:
    """The best parameter vector and its ln L, by differential evolution from (n, k) posterior draws."""
    likelihood, bounds, rng = model.likelihood(curve), model.bounds(curve).T, np.random.default_rng(0)
    thetas, values = starts, likelihood(starts)
    for _ in range(_MAX_GENERATIONS):
        elite = np.argsort(-values, kind="stable")[:_ELITE]
        thetas, values = thetas[elite], values[elite]
        if values[0] - values[-1] < _SETTLED:
            break
        parent, one, other = rng.integers(len(elite), size=(3, _CHILDREN))
        reach = rng.uniform(0.2, 1.2, (_CHILDREN, 1))
        children = np.clip(thetas[parent // 3] + reach * (thetas[one] - thetas[other]), *bounds)
        children = children[np.isfinite(model.batch_log_prior(children, curve)) & (one != other)]
        thetas, values = np.concatenate([thetas, children]), np.concatenate([values, likelihood(children)])
    best = values.argmax()
    return thetas[best], float(values[best])
