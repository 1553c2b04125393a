"""Kepler, K2 and TESS light curves, as FITS files or as lightkurve holds and saves them."""

from dataclasses import replace

from qsoexplore.surveys.readers.source import Cut, Source

_SAVED = Source(
    "Kepler, K2 or TESS",
    signature=("time", "pdcsap_flux sap_flux corr_flux cadenceno"),
    time="time",
    mag="",
    flux="flux pdcsap_flux corr_flux sap_flux",
    quantity="flux",
    flux_unit="e",  # electrons a second; a normalised flux has no zero point
    cuts=(Cut("quality flag is set", "quality sap_quality"),),
    note="Detrended (PDCSAP) flux can lack a quasar's slow changes, and SAP flux has drifts: compare both.",
)

SOURCES = [
    _SAVED,
    replace(
        _SAVED,
        title="TESS (QLP)",
        signature=("time", "sap_flux", "kspsap_flux_err det_flux_err"),
        time_origin=2_457_000,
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
]
