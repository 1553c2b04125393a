"""What a spectrum's fit gives, and the paper's rule for combining its lines."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from qsoexplore.physics import accretion
from qsoexplore.physics.spectra.host import Host
from qsoexplore.physics.spectra.lines import C_IV, H_BETA, Line
from qsoexplore.physics.spectra.profile import Profile
from qsoexplore.physics.spectra.spectrum import Spectrum

if TYPE_CHECKING:
    import pandas as pd

OFF_SPECTRUM = "off the spectrum"
QUANTITIES = {
    "log_mass": "log M (M☉)",
    "log_l5100": "log L5100 (erg/s)",
    "log_accretion_rate": "log dM/dt (M☉/yr)",
    "log_eddington_ratio": "log L/L_Edd",
}


class Estimate(NamedTuple):
    """A value and its 1σ measurement error."""

    value: float
    error: float

    def __format__(self, spec: str) -> str:
        """Takes a spec such as ".2f". The error is never rounded down to zero."""
        return f"{self.value:{spec}} ± {max(self.error, 0.1 ** int(spec[1:-1])):{spec}}"


@dataclass(frozen=True)
class LineFit:
    """One line. `reason` says why it gives no mass; `luminosities` holds log λL_λ in erg/s by wavelength."""

    line: Line
    reason: str | None = None
    signal_to_noise: float | None = None
    luminosities: dict[int, Estimate] = field(default_factory=dict)
    profile: Profile | None = None
    log_line_luminosity: float | None = None
    log_mass: Estimate | None = None

    @property
    def log_l5100(self) -> Estimate:
        factor, power = self.line.to_l5100
        value, error = self.luminosities[self.line.continuum]
        return Estimate(44 + np.log10(factor) + power * (value - 44), power * error)

    @property
    def fwhm(self) -> Estimate | None:
        """In km/s, if the line can be trusted."""
        return (
            Estimate(self.profile.fwhm, self.profile.fwhm_error) if self.profile and self.log_mass else None
        )

    def record(self) -> dict[str, Any]:
        measured = self.profile if self.log_mass else None
        return {
            "line": self.line.title,
            **_flat("fwhm", self.fwhm),
            "continuum_wavelength": self.line.continuum,
            **_flat("log_continuum", self.luminosities.get(self.line.continuum)),
            **_flat("log_mass", self.log_mass),
            "log_line_luminosity": self.log_line_luminosity,
            "shift": measured and measured.shift,
            "signal_to_noise": self.signal_to_noise,
            "height_to_noise": self.profile and self.profile.height_to_noise,
            "reduced_chi2": self.profile and self.profile.reduced_chi2,
            "reason": self.reason,
        }


@dataclass(frozen=True, eq=False)
class SpectrumFit:
    """`rest` is the dereddened rest-frame spectrum, host included. `reason` says why there is no mass."""

    rest: Spectrum
    redshift: float
    ebv: float
    ebv_source: str
    virial_correction: bool
    reason: str | None = None
    host: Host | None = None
    lines: tuple[LineFit, ...] = ()

    @property
    def mass_lines(self) -> list[LineFit]:
        """The lines behind the mass: C IV counts only when it is alone."""
        measured = [fit for fit in self.lines if fit.log_mass]
        return [fit for fit in measured if fit.line != C_IV] or measured

    @property
    def estimates(self) -> dict[str, Estimate]:
        """Each of QUANTITIES, or nothing when there is no mass."""
        used = self.mass_lines
        if not used:
            return {}
        mass = _weighted_mean([fit.log_mass for fit in used if fit.log_mass])
        direct = [fit for fit in self.lines if fit.line == H_BETA and fit.luminosities]
        light = _weighted_mean([fit.log_l5100 for fit in direct or used])

        def derive(formula: Any, powers: tuple[float, float]) -> Estimate:
            error = np.hypot(powers[0] * light.error, powers[1] * mass.error)
            return Estimate(formula(light.value, mass.value), error)

        return {
            "log_mass": mass,
            "log_l5100": light,
            "log_accretion_rate": derive(accretion.log_accretion_rate, accretion.ACCRETION_POWERS),
            "log_eddington_ratio": derive(accretion.log_eddington_ratio, accretion.EDDINGTON_POWERS),
        }

    def row(self) -> dict[str, Any]:
        """One flat record, with None for whatever could not be measured."""
        estimates = self.estimates
        row: dict[str, Any] = {"spectrum": self.rest.name, "redshift": self.redshift}
        for name in QUANTITIES:
            row |= _flat(name, estimates.get(name))
        luminosities = {at: value for fit in self.lines for at, value in fit.luminosities.items()}
        for at in (1350, 1450, 3000, 6200):
            row |= _flat(f"log_l{at}", luminosities.get(at))
        return row | {
            **{f"fwhm_{fit.line.key}": fit.record()["fwhm"] for fit in self.lines},
            "mass_lines": ", ".join(fit.line.title for fit in self.mass_lines) or None,
            "virial_correction": self.virial_correction,
            "ebv": self.ebv,
            "ebv_source": self.ebv_source,
            "host": self.host and self.host.note,
            "reason": self.reason,
        }

    def conditions(self) -> str:
        """The redshift, the reddening and the host, in a sentence or two."""
        dust = f"E(B−V) = {self.ebv:.3f} ({self.ebv_source})"
        if self.ebv_source == "unknown":
            dust = "E(B−V) = 0, as none is known: not corrected for Galactic dust"
        return f"z = {self.redshift:.4f}; {dust}." + (f" Host {self.host.note}." if self.host else "")

    def verdict(self) -> str:
        """Where the mass comes from, or why there is none."""
        lines = ", ".join(fit.line.title for fit in self.mass_lines)
        corrected = ", with the virial correction" if self.virial_correction else ""
        return self.reason or (
            f"Mass from {lines}{corrected}. Errors are those of the measurement; "
            "single-epoch masses scatter by a further 0.3 to 0.5 dex."
        )

    def figures(self) -> dict[str, str]:
        """The estimates as text, by title."""
        return {QUANTITIES[name]: f"{estimate:.2f}" for name, estimate in self.estimates.items()}

    def line_rows(self) -> list[dict[str, str | None]]:
        """The lines on the spectrum, as text for people."""
        rows = []
        for fit in self.lines:
            if fit.reason == OFF_SPECTRUM:
                continue
            fwhm, light, quality = fit.fwhm, fit.luminosities.get(fit.line.continuum), fit.signal_to_noise
            is_used = any(fit is used for used in self.mass_lines)
            rows.append(
                {
                    "Line": fit.line.title,
                    "FWHM (km/s)": f"{fwhm:.0f}" if fwhm else None,
                    "log λL_λ (erg/s)": f"{light:.2f} at {fit.line.continuum} Å" if light else None,
                    "log M (M☉)": f"{fit.log_mass:.2f}" if fit.log_mass else None,
                    "S/N": None if quality is None else f"{quality:.0f}",
                    "Note": fit.reason or ("used" if is_used else "not used"),
                }
            )
        return rows

    def line_table(self) -> "pd.DataFrame":
        """`line_rows`, indexed by line."""
        import pandas as pd

        rows = {row.pop("Line"): row for row in self.line_rows()}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("Line")


def _flat(name: str, estimate: Estimate | None) -> dict[str, float | None]:
    value, error = map(float, estimate) if estimate else (None, None)
    return {name: value, f"{name}_err": error}


def _weighted_mean(estimates: Sequence[Estimate]) -> Estimate:
    """The inverse-variance mean. Its error grows when the estimates disagree by more than theirs allow."""
    values, errors = np.transpose(estimates)
    weights = np.maximum(errors, 1e-3) ** -2
    mean = np.average(values, weights=weights)
    chi2 = weights @ (values - mean) ** 2 / max(1, len(values) - 1)
    return Estimate(float(mean), float(np.sqrt(max(1, chi2) / weights.sum())))
