"""What every model offers, derived from its OU terms and its prior."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from qsoexplore import gp
from qsoexplore.errors import UserError
from qsoexplore.lightcurve import Array, LightCurve
from qsoexplore.models.numbers import numbers_in

LN10 = np.log(10)
Seed = int | np.random.Generator | None

_BATCH = 2048  # parameter vectors at a time: enough to hide Python's overhead, few enough to stay in cache
_EXACT = 10**9  # a number of epochs for which `terms` is as fine as it gets


class Model(ABC):
    """A variability model. Time is in days, ω in radians a day, and logs are base 10.

    Methods that take `theta` accept one parameter vector (k,) or a batch (n, k), which adds a
    leading axis to the result. A dict, Series or DataFrame is read by the parameters' names.
    A subclass gives `terms` and `bounds`. Its first parameter is the log of an amplitude, to whose
    square the drive is proportional.
    """

    name: str  # as given to --model
    title: str
    parameters: tuple[str, ...]
    listed = True  # whether menus offer it

    @abstractmethod
    def terms(self, thetas: Array, epochs: int) -> gp.Terms:
        """The OU terms of (n, k) parameter vectors, fine enough for a curve of this many epochs."""

    @abstractmethod
    def bounds(self, curve: LightCurve) -> Array:
        """The lowest and highest value of each parameter that the prior allows: (k, 2)."""

    def from_unit_cube(self, cube: Array, curve: LightCurve) -> Array:
        """Map (n, k) points of the unit cube to parameters, evenly over the prior's support."""
        low, high = self.bounds(curve).T
        return low + (high - low) * cube

    def log_prior(self, theta: ArrayLike, curve: LightCurve) -> Array:
        """ln of the prior density over that of an even prior on the same support; −∞ outside it."""
        return like(theta, self.batch_log_prior(self._batch(theta), curve))

    def batch_log_prior(self, thetas: Array, curve: LightCurve) -> Array:
        """`log_prior` of an unchecked (n, k) array: (n,). A model whose prior is not flat overrides this."""
        low, high = self.bounds(curve).T
        return np.where(((thetas >= low) & (thetas <= high)).all(axis=1), 0.0, -np.inf)

    def sample_prior(self, count: int, curve: LightCurve, seed: Seed = None) -> Array:
        """Draws from the prior: (count, k). A model whose prior is not flat overrides this."""
        return self.from_unit_cube(np.random.default_rng(seed).random((count, len(self.parameters))), curve)

    def likelihood(self, curve: LightCurve) -> Callable[[ArrayLike], Array]:
        """The function from (n, k) parameter vectors to (n,) ln L, with the mean integrated out."""
        if len(curve) == 0:
            raise UserError("The curve has no epochs, so it has no likelihood.")
        solver = gp.Solver(curve)

        def log_likelihood(theta: ArrayLike) -> Array:
            thetas = self._batch(theta)
            if len(thetas) > _BATCH:
                return np.concatenate(
                    [*map(log_likelihood, np.array_split(thetas, len(thetas) // _BATCH + 1))]
                )
            return like(theta, solver.log_likelihood(self.terms(thetas, len(curve))))

        return log_likelihood

    def components(self, theta: ArrayLike) -> tuple[Array, Array]:
        """The rate (rad/day) and drive ζ² (mag²/day) of each OU term, both (K,)."""
        rates, drives = self.terms(self._batch(theta), _EXACT).components()
        return like(theta, rates), like(theta, drives)

    def covariance(self, lag: ArrayLike, theta: ArrayLike) -> Array:
        """The process's covariance in mag² at each lag in days, without any white noise."""
        return self._sum(lambda rate, lag: np.exp(-rate * lag) / (2 * rate), _lags(lag), theta)

    def structure_function(self, lag: ArrayLike, theta: ArrayLike) -> Array:
        """The process's rms change in mag over each lag in days."""
        return np.sqrt(self._sum(lambda rate, lag: -np.expm1(-rate * lag) / rate, _lags(lag), theta))

    def psd(self, omega: ArrayLike, theta: ArrayLike) -> Array:
        """The two-sided power spectral density in mag² day; its integral over all ω is the variance."""
        omega = numbers_in("rad/day", omega, "Frequencies")
        return self._sum(lambda rate, omega: 1 / (2 * np.pi) / (rate**2 + omega**2), omega, theta)

    def feature_point(self, theta: ArrayLike) -> tuple[Array, Array]:
        """(ω_c, P_c), where the PSD's flat and ω⁻² asymptotes cross."""
        terms = self.terms(self._batch(theta), 0)
        mean_square_time = terms.mean_square_time()
        return like(theta, mean_square_time**-0.5), like(theta, terms.drive * mean_square_time / (2 * np.pi))

    def rate_range(self, theta: ArrayLike) -> tuple[Array, Array]:
        """(ω_L, ω_H), the slowest and fastest rate."""
        rates, _ = self.components(theta)
        return rates.min(axis=-1), rates.max(axis=-1)

    def simulate(
        self,
        time: ArrayLike,
        theta: ArrayLike,
        err: ArrayLike | None = None,
        mean: float = 0.0,
        seed: Seed = None,
        size: int | None = None,
    ) -> Array:
        """Simulated magnitudes for one parameter vector, with Gaussian errors `err`: (N,) or (size, N)."""
        time = numbers_in("day", time, "Times (MJD)")
        thetas, rng = self._batch(theta), np.random.default_rng(seed)
        if time.ndim != 1 or not np.isfinite(time).all() or len(thetas) != 1:
            raise UserError("Simulation takes a list of finite times and one parameter vector.")
        err = numbers_in("mag", 0.0 if err is None else err, "Errors")
        if err.size != 1 and err.shape != time.shape:
            raise UserError(f"Give one error, or one for each of the {len(time)} times, not {err.size}.")
        terms = self.terms(thetas, len(time))
        rates, drives = terms.components()
        signal = gp.simulate(time, rates[0], drives[0], 1 if size is None else size, rng)
        noise = np.sqrt(terms.white[0] + err**2)
        magnitudes = mean + signal + noise * rng.standard_normal(signal.shape)
        return magnitudes[0] if size is None else magnitudes

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return f"<model {self.name}>"

    def _batch(self, theta: Any) -> Array:
        if hasattr(theta, "keys") and all(name in theta for name in self.parameters):
            theta = np.transpose([theta[name] for name in self.parameters])
        elif isinstance(theta, dict):
            raise UserError(f"{self.title} takes ({', '.join(self.parameters)}); give a value for each.")
        thetas = np.atleast_2d(np.asarray(theta, float))
        if thetas.shape[1:] != (len(self.parameters),):
            raise UserError(
                f"{self.title} takes ({', '.join(self.parameters)}), not shape {np.shape(theta)}."
            )
        if not np.isfinite(thetas).all():
            raise UserError("Every parameter value must be a finite number.")
        return thetas

    def _sum(self, kernel: Callable[[Array, Array], Array], points: Array, theta: ArrayLike) -> Array:
        """Σ ζ²·kernel(ω, |point|) over the terms."""
        rates, drives = self.components(self._batch(theta))
        points = np.abs(points)
        total = np.zeros((len(rates), points.size))
        for rate, drive in zip(rates.T, drives.T, strict=True):
            total += drive[:, None] * kernel(rate[:, None], points.ravel())
        return like(theta, total.reshape(len(rates), *points.shape))


def _lags(lag: ArrayLike) -> Array:
    return numbers_in("day", lag, "Lags")


def like(theta: ArrayLike, batch: Array) -> Any:
    """Drop the batch axis if `theta` had none."""
    return batch if np.ndim(theta) == 2 else batch[0]
