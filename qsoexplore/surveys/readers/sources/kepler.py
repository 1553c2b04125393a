"""Kepler, K2 and TESS light curves, as FITS files or as lightkurve holds and saves them."""

from dataclasses import replace

from qsoexplore.surveys.readers.source import PLAIN, Cut, Source

_KEPLER_ORIGIN, _TESS_ORIGIN = 2_454_833, 2_457_000
# lightkurve flags a whole bin for any one of its cadences.
_FLAGGED = Cut("quality flag is set", "quality sap_quality", unless="time_bin_start")
_SAVED = Source(
    "Kepler, K2 or TESS",
    signature=("time", "pdcsap_flux sap_flux corr_flux cadenceno"),
    time="time_original time",  # a folded curve's time is its phase
    mag="",
    flux="flux pdcsap_flux corr_flux sap_flux",
    quantity="flux",
    flux_unit="e",  # electrons a second; a normalised flux has no zero point
    cuts=(_FLAGGED,),
    note="Detrended (PDCSAP) flux can lack a quasar's slow changes, and SAP flux has drifts: compare both.",
)

SOURCES = [
    _SAVED,
    replace(
        _SAVED,
        title="TESS (QLP)",
        signature=("time", "sap_flux", "kspsap_flux_err det_flux_err"),
        time_origin=_TESS_ORIGIN,
        flux_err="kspsap_flux_err det_flux_err",  # its only errors; both fluxes are scaled to about 1
        only_band="T",
        note="QLP's flux is normalised, so changes from one sector to the next are lost.",
    ),
    *(
        replace(_SAVED, title=title, header=header, only_band=band, zero_point=zero_point)
        for title, header, band, zero_point in (
            ("Kepler or K2", {"TELESCOP": "kepler"}, "Kp", 25.1),
            ("TESS", {"TELESCOP": "tess"}, "T", 20.44),
        )
    ),
    # Saved as text, without the header, the missions' tables still differ in the name of their flags.
    replace(
        _SAVED,
        title="Kepler or K2",
        signature=("time", "pdcsap_flux", "sap_quality"),
        time_origin=_KEPLER_ORIGIN,
        only_band="Kp",
    ),
    replace(
        _SAVED,
        title="TESS",
        signature=("time", "pdcsap_flux", "psf_centr1"),
        without="sap_quality",
        time_origin=_TESS_ORIGIN,
        only_band="T",
    ),
    replace(
        PLAIN,
        title="lightkurve's columns",
        signature=("time", "flux", "flux_err", "quality"),
        without=f"{_SAVED.signature[1]} {Source.mag} {Source.band}",
        time=_SAVED.time,
        cuts=(_FLAGGED, *PLAIN.cuts),
    ),
]
