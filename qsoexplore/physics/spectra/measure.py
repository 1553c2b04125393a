"""From an observed spectrum to a black-hole mass, or the reason why there is none."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from qsoexplore.errors import UserError
from qsoexplore.physics.accretion import LIGHT_SPEED
from qsoexplore.physics.spectra.host import Host, find_host, is_starlight
from qsoexplore.physics.spectra.lines import C_IV, H_BETA, LINES, MG_II, NARROWEST_BROAD, Line
from qsoexplore.physics.spectra.profile import Profile, fit_continuum, fit_profile
from qsoexplore.physics.spectra.redshift import MAX_REDSHIFT, contradiction
from qsoexplore.physics.spectra.results import OFF_SPECTRUM, Estimate, LineFit, SpectrumFit
from qsoexplore.physics.spectra.spectrum import FLUX_UNIT, Spectrum, Templates, smooth

MIN_SIGNAL_TO_NOISE = 10
MIN_HEIGHT_TO_NOISE = 5
STELLAR_REDSHIFT = 0.002  # 600 km/s
MAX_EBV = 3.0
LOG_LUMINOSITIES = (39.5, 48.5)  # λL_λ in erg/s, beyond those of the faintest and brightest nuclei
R_V = 3.1
MEGAPARSEC = 3.0856775814913673e24  # cm

VirialConstants = Mapping[str, tuple[float, float]]
"""(FWHM₀ in km/s, β) by line key, for the factor (FWHM/FWHM₀)^β on the mass."""


def measure(
    spectrum: Spectrum,
    templates: Templates,
    *,
    redshift: float | None = None,
    ebv: float | None = None,
    virial_correction: bool | VirialConstants = False,
) -> SpectrumFit:
    """Fit every broad line that the spectrum covers. `redshift` and `ebv` override the file's."""
    import extinction

    is_star = spectrum.is_star and redshift is None
    ebv_source = "given" if ebv is not None else "from the file" if spectrum.ebv is not None else "unknown"
    ebv = (spectrum.ebv or 0.0) if ebv is None else ebv
    redshift = spectrum.redshift if redshift is None else redshift
    if redshift is None:
        raise UserError(f"{spectrum.name or 'The spectrum'} has no redshift; give one (--redshift).")
    if not -0.01 < redshift <= MAX_REDSHIFT:
        raise UserError(f"The redshift is {redshift:g}; give one from 0 to {MAX_REDSHIFT}.")
    if not 0 <= ebv <= MAX_EBV:
        raise UserError(f"E(B−V) is {ebv:g}; give one from 0 to {MAX_EBV:g} mag.")
    virial = _virial_constants(virial_correction)

    dereddened = spectrum.scaled(10 ** (0.4 * extinction.ccm89(spectrum.wavelength, R_V * ebv, R_V)))
    rest = replace(dereddened.scaled(1 + redshift), wavelength=spectrum.wavelength / (1 + redshift))
    result = SpectrumFit(rest, redshift, ebv, ebv_source, bool(virial))
    if is_star:
        return replace(result, reason="SDSS classes this spectrum as a star.")
    if redshift < STELLAR_REDSHIFT:
        return replace(result, reason=f"A redshift of {redshift:.4f} is that of a star in the Galaxy.")
    if reason := contradiction(dereddened, redshift):
        return replace(result, reason=reason)

    host = find_host(rest, redshift, templates.giant)
    log_area = np.log10(4 * np.pi * FLUX_UNIT) + 2 * np.log10(luminosity_distance(redshift))
    lines = tuple(_fit_line(rest, host, line, templates, log_area, virial.get(line.key)) for line in LINES)
    result = replace(result, host=host, lines=lines)
    return result if result.mass_lines else replace(result, reason=_no_mass(lines, redshift))


def luminosity_distance(redshift: float) -> float:
    """In cm, for the paper's flat universe with H₀ = 70 km/s/Mpc and Ωm = 0.3."""
    # Importing astropy's cosmology would take longer than the whole fit.
    nodes, weights = np.polynomial.legendre.leggauss(32)
    expansion = np.sqrt(0.3 * (1 + redshift * (nodes + 1) / 2) ** 3 + 0.7)
    return float((1 + redshift) * LIGHT_SPEED / 70 * MEGAPARSEC * redshift / 2 * np.sum(weights / expansion))


def _virial_constants(choice: bool | VirialConstants) -> VirialConstants:
    defaults = {line.key: line.virial for line in LINES}
    if isinstance(choice, bool):
        return defaults if choice else {}
    for key, (fwhm, beta) in choice.items():
        if key not in defaults or not (0 < fwhm < np.inf and abs(beta) <= 5):
            raise UserError(
                f"Bad virial constants for {key!r}; give a positive FWHM₀ and a β within ±5, for one of "
                f"{', '.join(defaults)}."
            )
    return defaults | dict(choice)


def _fit_line(
    rest: Spectrum,
    host: Host,
    line: Line,
    templates: Templates,
    log_area: float,
    virial: tuple[float, float] | None,
) -> LineFit:
    blue, red = map(rest.usable, line.windows)
    if not (blue and red):
        return LineFit(line, OFF_SPECTRUM)
    line = replace(line, windows=(blue, red))
    if not rest.covers((line.centre * 0.993, line.centre), (line.centre, line.centre * 1.007)):
        return LineFit(line, "the line falls in a gap of the spectrum")
    quality = float(np.mean((rest.flux / rest.error)[rest.within(*line.windows)]))
    if quality < MIN_SIGNAL_TO_NOISE:
        return LineFit(
            line, f"continuum S/N is {np.floor(quality * 10) / 10}, under {MIN_SIGNAL_TO_NOISE}", quality
        )
    agn = replace(rest, flux=rest.flux - host.flux)
    continuum = fit_continuum(agn, line, host, np.random.default_rng(0))
    if continuum is None:
        return LineFit(line, "no light is left once the host is subtracted", quality)

    luminosities = {}
    for at in (1350, line.continuum) if line == C_IV else (line.continuum,):
        draws = log_area + np.log10(at * continuum(at)[:, 0])
        luminosities[at] = Estimate(float(draws[0]), float(draws[1:].std()))
    light = luminosities[line.continuum]
    if not LOG_LUMINOSITIES[0] < light.value < LOG_LUMINOSITIES[1]:
        return LineFit(line, f"no nucleus has log λL_λ = {light.value:.1f}, so check the flux unit", quality)
    profile = fit_profile(agn, line, continuum, getattr(templates, line.iron) if line.iron else None, seed=1)
    fit = LineFit(line, _objection(agn, line, profile), quality, luminosities, profile)
    if fit.reason:
        return fit

    reference, beta = virial or (1.0, 0.0)
    log_mass = line.log_k + line.power * (light.value - 44) + 2 * np.log10(profile.fwhm / 1000)
    error = np.hypot(line.power * light.error, (2 + beta) * profile.fwhm_error / profile.fwhm / np.log(10))
    return replace(
        fit,
        log_mass=Estimate(log_mass + beta * np.log10(profile.fwhm / reference), error),
        log_line_luminosity=float(log_area + np.log10(profile.line_flux)),
    )


def _objection(agn: Spectrum, line: Line, profile: Profile) -> str | None:
    """Why a fitted line's width cannot be trusted, if it cannot."""
    if profile.height_to_noise < MIN_HEIGHT_TO_NOISE:
        height = np.floor(profile.height_to_noise * 10) / 10
        return f"no broad line (height to noise {height}, under {MIN_HEIGHT_TO_NOISE})"
    if profile.fwhm < 1.1 * NARROWEST_BROAD:
        return "no broad line (the line is narrow)"
    if line == H_BETA and is_starlight(agn):  # whose hump between the windows passes for a very broad line
        return "the light here is mostly that of stars"
    if line in (C_IV, MG_II) and _has_trough(profile, line):
        return "broad absorption cuts into the line"
    core = np.abs(np.log(profile.wavelength / line.centre)) < 2500 / LIGHT_SPEED
    if profile.used[core].mean() < 0.9 and profile.reduced_chi2 > 3:
        return "absorption or bad pixels spoil the line's core"
    if abs(profile.shift) > line.max_shift:
        return f"the line is {profile.shift:+.0f} km/s from where the redshift puts it"
    return None


def _has_trough(profile: Profile, line: Line) -> bool:
    """Whether, blueward of the line, the flux stays a fifth below the continuum for over 1000 km/s."""
    velocity = np.log(profile.wavelength / line.centre) * LIGHT_SPEED
    low = (smooth(profile.flux / profile.parts["continuum"], 5) < 0.8) & (velocity < 0)
    starts, ends = np.flatnonzero(np.diff(np.r_[False, low, False])).reshape(-1, 2).T
    return bool(np.any(velocity[ends - 1] - velocity[starts] > 1000))


def _no_mass(lines: tuple[LineFit, ...], redshift: float) -> str:
    covered = [f"{fit.line.title}: {fit.reason}" for fit in lines if fit.reason != OFF_SPECTRUM]
    if covered:
        return f"No line gives a mass. {'; '.join(covered)}."
    return f"At a redshift of {redshift:.3f}, no line has both of its continuum windows on the spectrum."
