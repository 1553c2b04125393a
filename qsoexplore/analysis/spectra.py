"""Fitting a spectrum with what a survey knows of its object, and keeping the result with that survey."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from qsoexplore.errors import UserError
from qsoexplore.physics.spectra.measure import VirialConstants, measure
from qsoexplore.physics.spectra.results import SpectrumFit
from qsoexplore.physics.spectra.spectrum import Spectrum
from qsoexplore.surveys.spectra import U_PER_EBV, fetched_templates

if TYPE_CHECKING:  # a spectrum alone needs neither surveys nor pandas, which are slow to import
    from qsoexplore.surveys.survey import Survey

SPECTRA = "spectra"  # the name of the attached table
REDSHIFT_TOLERANCE = 0.02  # in z / (1 + z)
MATCH_RADIUS = 2.0  # arcseconds


def identify(survey: "Survey", spectrum: Spectrum) -> str | None:
    """The survey's object at the spectrum's position, if there is one."""
    from qsoexplore.analysis import lookup

    if spectrum.position is None:
        return None
    try:
        object_id, separation = lookup.find(survey.objects, "{} {}".format(*spectrum.position))
    except UserError:
        return None
    return object_id if (separation or 0) <= MATCH_RADIUS else None


def fit_spectrum(
    spectrum: Spectrum,
    survey: "Survey | None" = None,
    object_id: str | None = None,
    *,
    redshift: float | None = None,
    ebv: float | None = None,
    virial_correction: bool | VirialConstants = False,
) -> SpectrumFit:
    """`measure` with the fetched templates. The object's catalogue row fills in what the file lacks."""
    known: dict[str, Any] = {}
    if survey is not None and object_id is not None:
        if object_id not in survey.objects.index:
            raise UserError(f"{survey.name} has no object {object_id!r}; check the ID.")
        known = survey.objects.loc[object_id].dropna().to_dict()
    if spectrum.redshift is None and "redshift" in known:
        spectrum = replace(spectrum, redshift=float(known["redshift"]))
    from_survey = ebv is None and spectrum.ebv is None and "extinction_u" in known
    if from_survey:
        ebv = float(known["extinction_u"]) / U_PER_EBV
    fit = measure(
        spectrum, fetched_templates(), redshift=redshift, ebv=ebv, virial_correction=virial_correction
    )
    return replace(fit, ebv_source="from the survey") if from_survey else fit


def objection(survey: "Survey", object_id: str, fit: SpectrumFit) -> str | None:
    """Why the result cannot be attached to that object, if it cannot."""
    if fit.reason:
        return f"{fit.rest.name} gives no mass, so nothing is attached to {object_id}."
    listed = survey.objects.loc[object_id].get("redshift", fit.redshift)
    if abs(listed - fit.redshift) > REDSHIFT_TOLERANCE * (1 + fit.redshift):
        return (
            f"{object_id} is at z = {listed:.3f} and {fit.rest.name} at {fit.redshift:.3f}, so that spectrum "
            "is not attached; choose the right object."
        )
    return None


def attach(survey: "Survey", fits: Mapping[str, SpectrumFit]) -> None:
    """Keep each object's result, in place of any earlier one. Its mass then replaces the catalogue's."""
    import pandas as pd

    for object_id, fit in fits.items():
        if problem := objection(survey, object_id, fit):
            raise UserError(problem)
    table = pd.DataFrame([fit.row() for fit in fits.values()], index=list(fits))
    survey.attach(SPECTRA, table.dropna(axis=1, how="all"))
