"""Gaia epoch photometry, with one row a band and transit or with columns for each band."""

from qsoexplore.surveys.readers.source import Cut, Source

_RATIO = "{}_transit_flux_over_error {}_flux_over_error RF{}"
_FLUX_ERR = "{}_transit_flux_error {}_flux_error e_F{}"
_ORIGIN = 2_455_197.5
_PHOTOMETRY, _VARIABILITY = "rejected by Gaia's photometry", "rejected by Gaia's variability analysis"

SOURCES = [
    Source(
        "Gaia",
        signature=("time", "band", "flux_over_error rejected_by_photometry transit_id", "mag"),
        time_origin=_ORIGIN,
        signal_to_noise="flux_over_error",
        cuts=(Cut(_PHOTOMETRY, "rejected_by_photometry"), Cut(_VARIABILITY, "rejected_by_variability")),
    ),
    Source(
        "Gaia",
        signature=(
            "g_transit_time bp_obs_time rp_obs_time TimeG",
            "{}_transit_mag {}_mag",
            f"{_RATIO} {_FLUX_ERR} e_{{}}mag",
        ),
        each_band=("G", "BP", "RP"),
        time="{}_transit_time {}_obs_time Time{}",
        time_origin=_ORIGIN,
        mag="{}_transit_mag {}_mag",
        mag_err="e_{}mag",
        flux="{}_transit_flux {}_flux F{}",
        flux_err=_FLUX_ERR,
        signal_to_noise=_RATIO,
        object_id="source_id Source",
        cuts=(
            Cut(_PHOTOMETRY, "photometry_flag_{}_reject rejected_by_photometry"),
            Cut(_VARIABILITY, "variability_flag_{}_reject {}rVFlag"),
        ),
    ),
]
