"""Kelly's (2007) Bayesian linear regression, with errors on every variable and intrinsic scatter."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from qsoexplore.errors import UserError
from qsoexplore.lightcurve import Array
from qsoexplore.progress import Progress, silent

GAUSSIANS = 2  # in the mixture that models the true predictors
BURN_IN, BLOCK, MOST_BLOCKS = 200, 500, 8
MIN_EFFECTIVE = 100
MIN_OBJECTS = 20
_SMALLEST_ERROR = 1e-4  # in units of a variable's spread; stands in for none


@dataclass(frozen=True, eq=False)
class Regression:
    """`samples` has the columns intercept, each predictor, and scatter. `data` ends with the response."""

    samples: pd.DataFrame
    data: pd.DataFrame
    ess: float

    @property
    def response(self) -> str:
        return str(self.data.columns[-1])

    @property
    def predictors(self) -> list[str]:
        return list(self.data.columns[:-1])

    @property
    def converged(self) -> bool:
        return self.ess >= MIN_EFFECTIVE

    def summary(self) -> pd.DataFrame:
        """Each coefficient's median, low and high (16% and 84%), and error (half of that range)."""
        table = self.samples.quantile([0.5, 0.16, 0.84]).T.set_axis(["median", "low", "high"], axis=1)
        return table.assign(error=(table["high"] - table["low"]) / 2)

    def partial_residuals(self, predictor: str) -> pd.Series:
        """The response, with the other predictors moved to their means along the fitted slopes."""
        others = self.data[[name for name in self.predictors if name != predictor]]
        return self.data[self.response] - (others - others.mean()) @ self.samples[others.columns].median()

    def partial_line(self, predictor: str, values: Array) -> Array:
        """The 16%, 50% and 84% points of the relation, the other predictors at their means: (3, values)."""
        means = self.data[self.predictors].mean()
        centre = self.samples["intercept"] + self.samples[self.predictors] @ means
        lines = centre.to_numpy() + np.outer(values - means[predictor], self.samples[predictor])
        return np.quantile(lines, [0.16, 0.5, 0.84], axis=1)


def regress(data: pd.DataFrame, errors: Array, *, seed: int = 0, progress: Progress = silent) -> Regression:
    """Regress the last column of `data` (N, d) on the others. Incomplete rows are left out.

    `errors` holds 1σ errors (N, d), or each object's error covariance (N, d, d).
    """
    from qsoexplore.inference.autocorrelation import effective_size

    errors, size = np.asarray(errors, float), data.shape[1]
    covariance = errors if errors.ndim == 3 else errors[:, :, None] ** 2 * np.eye(size)
    known = np.isfinite(data.to_numpy(float)).all(axis=1) & np.isfinite(covariance).all(axis=(1, 2))
    data, covariance = data[known], covariance[known]
    _check(data, covariance)
    mean, spread = data.mean().to_numpy(), data.std().to_numpy()
    chain = _chain(
        (data.to_numpy(float) - mean) / spread,
        covariance / np.outer(spread, spread) + _SMALLEST_ERROR**2 * np.eye(size),
        np.random.default_rng(seed),
    )
    steps: list[Array] = []
    for block in range(1, MOST_BLOCKS + 1):
        while len(steps) < BURN_IN + block * BLOCK:
            if len(steps) % 100 == 0:
                progress("Sampling the regression", len(steps), BURN_IN + block * BLOCK)
            steps.append(next(chain))
        draws = np.array(steps[BURN_IN:])
        ess = min(effective_size(column[:, None]) for column in draws.T)
        if ess >= MIN_EFFECTIVE:
            break
    slopes = draws[:, 1:-1] * spread[-1] / spread[:-1]
    intercept = mean[-1] + draws[:, 0] * spread[-1] - slopes @ mean[:-1]
    columns = ["intercept", *data.columns[:-1], "scatter"]
    samples = pd.DataFrame(np.column_stack([intercept, slopes, draws[:, -1] * spread[-1]]), columns=columns)
    return Regression(samples, data, float(ess))


def _check(data: pd.DataFrame, covariance: Array) -> None:
    if data.shape[1] < 2 or data.columns.has_duplicates:
        raise UserError("Choose at least one predictor, and no variable twice.")
    if len(data) < MIN_OBJECTS:
        raise UserError(
            f"Only {len(data)} objects have every variable, and a regression takes {MIN_OBJECTS}; "
            "widen the sample or choose other variables."
        )
    if len(constant := data.columns[data.nunique() == 1]):
        raise UserError(f"{constant[0]} is the same for every object; leave it out.")
    predictors = data.iloc[:, :-1]
    if np.linalg.eigvalsh(predictors.corr())[0] < 1e-6:
        raise UserError("One predictor follows exactly from the others; leave one of them out.")
    if np.linalg.eigvalsh(predictors.cov() - np.median(covariance, axis=0)[:-1, :-1])[0] <= 0:
        raise UserError(
            "The predictors' errors exceed their spread; lower the errors or leave a predictor out."
        )


def _chain(measured: Array, errors: Array, rng: np.random.Generator) -> Iterator[Array]:
    """Yield (intercept, slopes, scatter) for ever, from standardised data (N, d) and covariances (N, d, d).

    Kelly's Gibbs sampler crawls when the errors are large, so the relation is moved by Metropolis steps with
    the true values integrated out. The model and the priors are his.
    """
    count, p = len(measured), measured.shape[1] - 1
    inverse = np.linalg.inv(errors[:, :p, :p])
    # The part of the response's error that follows the predictors' is taken out, and comes off the slopes.
    leak = np.einsum("nij,nj->in", inverse, errors[:, :p, p])
    x = np.ascontiguousarray(measured.T[:p])
    y, y_noise = (
        measured[:, p] - np.sum(leak * x, axis=0),
        errors[:, p, p] - np.sum(leak * errors[:, p, :p].T, 0),
    )
    precision, root = (
        np.ascontiguousarray(m.transpose(1, 2, 0)) for m in (inverse, np.linalg.cholesky(inverse))
    )
    pull, mixture = _times(precision, x), _Mixture(p, count, rng)
    theta, jump = _first_guess(measured, errors)
    mixture.update(x)
    visited = []

    def log_posterior(theta: Array) -> float:
        """Flat in the intercept, the slopes and the square of the scatter."""
        slopes = theta[1:-1]
        variance = np.outer(slopes, slopes).ravel() @ spread.reshape(p * p, count) - slopes @ cross
        variance += base + theta[-1] ** 2
        squares = (target - theta[0] - slopes @ centre) ** 2
        return np.log(theta[-1]) - 0.5 * np.sum(squares / variance + np.log(variance))

    for step in itertools.count(1):
        # The true predictors given the measured ones alone are Gaussians of this centre and spread.
        members = mixture.members
        spread = _invert_each(precision + mixture.precisions.T @ members)
        centre = _times(spread, pull + np.einsum("kij,kj->ik", mixture.precisions, mixture.means) @ members)
        cross, target = 2 * _times(spread, leak), y + np.sum(leak * centre, axis=0)
        base = y_noise + np.sum(leak * cross, axis=0) / 2

        current = log_posterior(theta)
        for change in rng.standard_normal((2 * len(theta), len(theta))) @ jump.T:
            proposed = log_posterior(theta + change) if theta[-1] + change[-1] > 0 else -np.inf
            if proposed - current > -rng.exponential():
                theta, current = theta + change, proposed
            if step <= BURN_IN:
                visited.append(theta)
        if step <= BURN_IN and step % 25 == 0:
            recent = np.cov(np.transpose(visited[len(visited) // 2 :])) * 2.4**2 / len(theta)
            jump[:] = np.linalg.cholesky(0.9 * recent + 0.1 * jump @ jump.T)
        yield theta

        # Draw the true predictors without the response, then correct them for it (Matheron's rule).
        prior_root = np.linalg.cholesky(mixture.precisions).transpose(1, 2, 0) @ members
        first, second = rng.standard_normal((2, p, count))
        true = centre + _times(spread, _times(root, first) + _times(prior_root, second))
        slopes, noise = theta[1:-1, None] - leak, y_noise + theta[-1] ** 2
        miss = y - theta[0] - np.sum(slopes * true, axis=0) - np.sqrt(noise) * rng.standard_normal(count)
        gain = _times(spread, slopes)
        mixture.update(true + gain * miss / (noise + np.sum(slopes * gain, axis=0)))


def _first_guess(measured: Array, errors: Array) -> tuple[Array, Array]:
    """The relation by the method of moments, and the Cholesky factor of a first proposal."""
    moments = np.cov(measured.T) - np.median(errors, axis=0)
    slopes = np.linalg.solve(moments[:-1, :-1], moments[:-1, -1])
    residual = np.var(measured[:, -1] - measured[:, :-1] @ slopes)
    scatter = np.sqrt(max(moments[-1, -1] - slopes @ moments[:-1, -1], 0.05 * residual, _SMALLEST_ERROR**2))
    shape = np.eye(len(slopes) + 2)
    shape[1:-1, 1:-1] = np.linalg.inv(np.atleast_2d(np.cov(measured[:, :-1].T)))
    return np.r_[0, slopes, scatter], np.linalg.cholesky(shape * (residual + scatter**2) / len(measured))


class _Mixture:
    """The Gaussians from which the true predictors are drawn, under Kelly's hierarchical prior."""

    def __init__(self, p: int, count: int, rng: np.random.Generator) -> None:
        self.rng, self.p = rng, p
        self.means = rng.normal(0, 0.5, (GAUSSIANS, p))
        self.precisions = np.tile(np.eye(p), (GAUSSIANS, 1, 1))
        self.shares = np.full(GAUSSIANS, 1 / GAUSSIANS)
        self.members = np.zeros((GAUSSIANS, count))  # one-hot
        self.centre, self.centre_precision, self.scale = np.zeros(p), np.eye(p), np.eye(p)

    def update(self, x: Array) -> None:
        rng, p, inv = self.rng, self.p, np.linalg.inv
        roots = np.linalg.cholesky(self.precisions).transpose(0, 2, 1)
        log_odds = -0.5 * np.sum((roots @ (x - self.means[:, :, None])) ** 2, axis=1)
        log_odds += np.log(self.shares * np.einsum("kii->ki", roots).prod(axis=1))[:, None]
        odds = np.exp(log_odds - log_odds.max(axis=0)).cumsum(axis=0)
        chosen = np.sum(odds < rng.random(x.shape[1]) * odds[-1], axis=0)
        self.members = (chosen == np.arange(GAUSSIANS)[:, None]).astype(float)
        counts = self.members.sum(axis=1)
        self.shares = rng.dirichlet(counts + 1)
        for k, member in enumerate(self.members):
            covariance = inv(self.centre_precision + counts[k] * self.precisions[k])
            pull = self.centre_precision @ self.centre + self.precisions[k] @ (x @ member)
            self.means[k] = self._normal(covariance @ pull, covariance)
            offsets = (x - self.means[k][:, None]) * member
            self.precisions[k] = self._wishart(counts[k] + p, self.scale + offsets @ offsets.T)
        self.centre = self._normal(self.means.mean(axis=0), inv(GAUSSIANS * self.centre_precision))
        offsets = self.means - self.centre
        self.centre_precision = self._wishart(GAUSSIANS + p, self.scale + offsets.T @ offsets)
        total = self.centre_precision + self.precisions.sum(axis=0)
        # The ridge keeps a Gaussian from collapsing onto repeated values.
        self.scale = self._wishart((GAUSSIANS + 2) * p + 1, total) + 1e-4 * np.eye(p)

    def _normal(self, mean: Array, covariance: np.ndarray) -> Array:
        return mean + np.linalg.cholesky(covariance) @ self.rng.standard_normal(self.p)

    def _wishart(self, freedom: float, inverse_scale: Array) -> Array:
        """By Bartlett's decomposition, which is ten times quicker than scipy's general sampler."""
        triangle = self.rng.standard_normal((self.p, self.p)) * np.tri(self.p, k=-1)
        triangle += np.diag(np.sqrt(self.rng.chisquare(freedom - np.arange(self.p))))
        root = np.linalg.solve(np.linalg.cholesky(inverse_scale).T, triangle)
        return root @ root.T


def _times(matrices: Array, vectors: Array) -> Array:
    return np.einsum("ijn,jn->in", matrices, vectors)


def _invert_each(matrices: Array) -> Array:
    """Invert (p, p, N) positive-definite matrices in place, by Gauss-Jordan steps on all of them at once."""
    for i in range(len(matrices)):
        column = matrices[:, i].copy()
        matrices[:, i] = 0
        matrices[i, i] = 1
        matrices[i] /= column[i]
        column[i] = 0
        matrices -= column[:, None] * matrices[i]
    return matrices
