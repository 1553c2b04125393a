"""The Zwicky Transient Facility: IRSA's light curves, alerts and forced photometry."""

from qsoexplore.surveys.readers.source import Cut, Reference, Source

_BANDS = {
    spelling: band
    for number, band in enumerate("gri", 1)
    for spelling in (f"z{band}", f"ztf_{band}", f"ztf{band}", str(number))
}
_ALERT = "magpsf unforced_mag mag"  # measured on the difference image
_CORRECTED = "magpsf_corr mag_corr dc_mag"  # with the reference added by ALeRCE or Lasair

SOURCES = [
    Source(
        "ZTF (IRSA)",
        signature=("mag", "magerr", "catflags filtercode clrcoeff"),
        without="isdiffpos",
        object_id="oid objectid",
        band_names=_BANDS,
        same_within=1.5,  # each field and filter gives a star another oid
        cuts=(Cut("catflags is not 0", "catflags"),),
    ),
    Source(
        "ZTF alerts",
        signature=("isdiffpos unforced_mag_status magpsf_corr", f"{_CORRECTED} {_ALERT}"),
        without="forcediffimflux",
        mag=_CORRECTED,
        mag_err="sigmapsf_corr_ext e_mag_corr_ext sigmapsf_corr dc_sigmag",
        flux=f"{_ALERT} forced_ujy",
        flux_err="sigmapsf",
        signed_mag=_ALERT,
        sign="isdiffpos unforced_mag_status",
        quantity="difference",
        zero_point=23.9,  # of Lasair's forced_ujy
        reference=Reference("magnr", "distnr", within=1.5),
        band_names=_BANDS,
        cuts=(
            Cut("upper limit", "unforced_mag_status", "==", "limit"),
            Cut("upper limit", "tag", "==", "upperlim"),
            Cut("tagged as bad quality", "tag", "==", "badquality"),
        ),
    ),
    Source(
        "ZTF forced photometry",
        signature=("forcediffimflux", "zpdiff"),
        time="jd mjd",
        mag="",
        flux="forcediffimflux forcediffimfluxap",
        flux_err="forcediffimfluxunc",
        quantity="difference",
        zero_point="zpdiff",
        reference=Reference("nearestrefmag", "dnearestrefsrc", within=1.5),
        position=r"R\.A\. = (\d+\.?\d*) degrees\s.*Dec\. = ([-+]?\d+\.?\d*) degrees",
        band_names=_BANDS,
        cuts=(
            Cut("infobitssci is over 0", "infobitssci", ">", 0),
            Cut("scisigpix is over 25", "scisigpix", ">", 25),
            Cut("sciinpseeing is over 5", "sciinpseeing", ">", 5),
        ),
    ),
]
