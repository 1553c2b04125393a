"""The fit around one broad line: a local power law, Fe II and Gaussians."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares, nnls

from qsoexplore.lightcurve import Array
from qsoexplore.physics.accretion import LIGHT_SPEED
from qsoexplore.physics.spectra.host import Host
from qsoexplore.physics.spectra.lines import Line
from qsoexplore.physics.spectra.spectrum import FWHM_PER_SIGMA, Spectrum, Template, smooth

IRON_WIDTHS = (1200, 3500, 9000)  # km/s; the fit blends the template at these widths
# (shift, FWHM) of the two broad Gaussians in km/s: a core on a base, a narrow core, and two humps.
STARTS = (((0, 3000), (0, 8000)), ((0, 1500), (0, 4000)), ((-2500, 5000), (2500, 5000)))
DRAWS = 200
VELOCITIES = np.arange(-25_000.0, 25_001.0, 25.0)


@dataclass(frozen=True, eq=False)
class Continuum:
    """A power law through the levels of a line's two windows. Row 0 is the fit, the rest its scatter."""

    wavelengths: Array  # (2,)
    levels: Array  # (1 + DRAWS, 2)

    def __call__(self, wavelength: Array | float) -> Array:
        along = np.log(wavelength / self.wavelengths[0]) / np.log(self.wavelengths[1] / self.wavelengths[0])
        return self.levels[:, :1] ** (1 - along) * self.levels[:, 1:] ** along


@dataclass(frozen=True, eq=False)
class Profile:
    """A fitted region, in rest-frame Å and km/s. `parts` maps each component's role to its flux."""

    wavelength: Array
    flux: Array
    used: np.ndarray
    parts: dict[str, Array]
    fwhm: float
    fwhm_error: float
    shift: float
    height_to_noise: float
    line_flux: float
    reduced_chi2: float


def fit_continuum(agn: Spectrum, line: Line, host: Host, rng: np.random.Generator) -> Continuum | None:
    """The local power law, or None where a window holds no light."""
    wavelengths, levels = [], []
    host_scatter = host.relative_error * rng.normal(size=DRAWS)
    for window in line.windows:
        inside = np.flatnonzero(agn.within(window))
        deviation = np.abs(agn.flux[inside] - np.median(agn.flux[inside])) / agn.error[inside]
        inside = inside[deviation <= 3 * max(1, 1.48 * np.median(deviation))]
        weight = agn.error[inside] ** -2
        level = np.average(agn.flux[inside], weights=weight)
        if level <= 0:
            return None
        scatter = rng.normal(size=DRAWS) / np.sqrt(weight.sum()) + host_scatter * host.flux[inside].mean()
        wavelengths.append(np.average(agn.wavelength[inside], weights=weight))
        levels.append(level * np.exp(np.r_[0, np.clip(scatter / level, -3, 3)]))
    return Continuum(np.array(wavelengths), np.transpose(levels))


class _Emission:
    """The light above the continuum. Parameters: (shift, FWHM) of each gas in 1000 km/s, then heights."""

    def __init__(self, line: Line, wavelength: Array, iron: Array) -> None:
        self.gas, self.iron = line.gas, iron
        multiplets = [(g, multiplet) for g, gas in enumerate(self.gas) for multiplet in gas.multiplets]
        gaussians = [
            (g, m, centre, ratio)
            for m, (g, multiplet) in enumerate(multiplets)
            for centre, ratio in multiplet.items()
        ]
        self.gas_of, multiplet_of, centres, ratios = map(np.array, zip(*gaussians, strict=True))
        self.velocity = np.log(wavelength / centres[:, None]) * LIGHT_SPEED / 1000
        self.to_multiplets = np.eye(len(multiplets))[:, multiplet_of] * ratios
        self.to_gas = np.eye(len(self.gas))[:, self.gas_of]
        self.roles = np.array([self.gas[g].role for g, _ in multiplets] + ["iron"] * len(iron))
        self.shapes = 2 * len(self.gas)
        limits = np.array([limit for gas in self.gas for limit in (gas.shift, gas.fwhm)]) / 1000
        self.low, self.guess, self.high = np.vstack([limits, [(0, 0, np.inf)] * len(self.roles)]).T

    def _gaussians(self, p: Array) -> tuple[Array, Array, Array]:
        shift, fwhm = p[: self.shapes].reshape(-1, 2)[self.gas_of].T[:, :, None]
        x = (self.velocity - shift) * FWHM_PER_SIGMA / fwhm
        return np.exp(-0.5 * np.minimum(x**2, 200)), x, fwhm

    def basis(self, p: Array) -> Array:
        return np.vstack([self.to_multiplets @ self._gaussians(p)[0], self.iron])

    def __call__(self, p: Array) -> Array:
        return p[self.shapes :] @ self.basis(p)

    def jacobian(self, p: Array) -> Array:
        gaussians, x, fwhm = self._gaussians(p)
        heights = p[self.shapes :][: len(self.to_multiplets)] @ self.to_multiplets
        common = heights[:, None] * gaussians * x / fwhm
        shapes = np.stack([self.to_gas @ (common * FWHM_PER_SIGMA), self.to_gas @ (common * x)], axis=1)
        return np.vstack([shapes.reshape(self.shapes, -1), self.to_multiplets @ gaussians, self.iron]).T

    def solve(self, start: Array, excess: Array, weight: Array) -> tuple[float, Array]:
        heights = nnls((self.basis(start) * weight).T, excess * weight)[0]
        found = least_squares(
            lambda p: (self(p) - excess) * weight,
            np.r_[start[: self.shapes], heights + 1e-3],
            lambda p: self.jacobian(p) * weight[:, None],
            bounds=(self.low, self.high),
            ftol=1e-5,
            max_nfev=60,
        )
        return found.cost, found.x


def fit_profile(agn: Spectrum, line: Line, continuum: Continuum, iron: Template | None, seed: int) -> Profile:
    """Fit everything between the line's windows, leaving out absorption lines and spikes."""
    region = agn.within((line.windows[0][0], line.windows[1][1]))
    wavelength, flux, error = agn.wavelength[region], agn.flux[region], agn.error[region]
    power_laws = continuum(wavelength)
    unit = np.median(power_laws[0] + error)
    excess = (flux - power_laws[0]) / unit
    emission = _Emission(line, wavelength, _iron_basis(iron, wavelength, continuum))

    starts = [np.r_[np.ravel(start) / 1000, emission.guess[4:]] for start in STARTS]
    best = min((emission.solve(start, excess, unit / error) for start in starts), key=lambda fit: fit[0])[1]
    used = np.ones(len(flux), bool)
    for _ in range(3):
        residual = (excess - emission(best)) * unit / error
        spread = max(1, 1.48 * np.median(np.abs(residual)))
        # Narrow lines are not quite Gaussian, and must not be mistaken for faults.
        narrow = (best[emission.shapes :] * (emission.roles == "narrow")) @ emission.basis(best)
        keep = ((residual > -3 * spread) & (residual < 5 * spread)) | (narrow * unit > error)
        if np.array_equal(keep, used):
            break
        used = keep
        best = emission.solve(best, excess, used * unit / error)[1]

    weight = used * unit / error
    chi2 = float(np.sum(((excess - emission(best)) * weight) ** 2) / max(1, used.sum() - len(best)))
    noise = np.random.default_rng(seed).normal(size=(DRAWS, len(flux))) * np.sqrt(max(1, chi2))
    steps = _refit_linearly(emission, best, weight, noise - (power_laws[1:] - power_laws[0]) / unit * weight)
    profiles = _broad_profiles(best, steps, emission.shapes)
    blue, red = _half_maximum(profiles)
    scaled = unit * best[emission.shapes :, None] * emission.basis(best)
    parts = {str(role): scaled[emission.roles == role].sum(axis=0) for role in dict.fromkeys(emission.roles)}
    core = np.argsort(np.abs(wavelength - line.centre))[:100]
    return Profile(
        wavelength=wavelength,
        flux=flux,
        used=used,
        parts={"continuum": power_laws[0], **parts},
        fwhm=float(red[0] - blue[0]),
        fwhm_error=float(np.ptp(np.percentile((red - blue)[1:], [16, 84])) / 2),
        shift=float(red[0] + blue[0]) / 2,
        height_to_noise=float(parts["broad"].max() / np.median(error[core])),
        line_flux=float(np.trapezoid(parts["broad"], wavelength)),
        reduced_chi2=chi2,
    )


def _iron_basis(iron: Template | None, wavelength: Array, continuum: Continuum) -> Array:
    """The template at each width, less the part that the power law through the windows already holds."""
    if iron is None:
        return np.empty((0, len(wavelength)))
    rows = []
    for fwhm in IRON_WIDTHS:
        flux = iron.broadened(wavelength, fwhm) / iron.flux.max()
        pedestal = np.interp(continuum.wavelengths, wavelength, smooth(flux, 25))
        rows.append(flux - np.interp(wavelength, continuum.wavelengths, pedestal))
    return np.array(rows)


def _refit_linearly(emission: _Emission, best: Array, weight: Array, changes: Array) -> Array:
    """How the parameters move for each row of weighted changes to the data.

    A weak prior keeps the steps small along directions that the data leave free.
    """
    reach = np.where(np.isfinite(emission.high), (emission.high - emission.low) / 4, best + 1e-6)
    design = emission.jacobian(best) * weight[:, None] * reach
    return reach * np.linalg.solve(design.T @ design + np.eye(len(best)), design.T @ changes.T).T


def _broad_profiles(best: Array, steps: Array, shapes: int) -> Array:
    """One member of the broad line on VELOCITIES: the best fit, then its first-order change by each step."""
    steps = np.vstack([np.zeros(len(best)), steps])
    profiles = np.zeros((len(steps), len(VELOCITIES)))
    for g in range(2):
        own = [2 * g, 2 * g + 1, shapes + g]
        shift, fwhm, height = best[own]
        x = (VELOCITIES / 1000 - shift) * FWHM_PER_SIGMA / fwhm
        slopes = np.array([height * x * FWHM_PER_SIGMA / fwhm, height * x**2 / fwhm, np.ones_like(x)])
        profiles += (height + steps[:, own] @ slopes) * np.exp(-0.5 * x**2)
    return profiles


def _half_maximum(profiles: Array) -> tuple[Array, Array]:
    """The outermost velocities at which each profile is at half of its peak."""
    above = profiles >= profiles.max(axis=1, keepdims=True) / 2
    half_step = (VELOCITIES[1] - VELOCITIES[0]) / 2
    return (
        VELOCITIES[above.argmax(axis=1)] - half_step,
        VELOCITIES[::-1][above[:, ::-1].argmax(axis=1)] + half_step,
    )
