"""The Zwicky Transient Facility: IRSA's light curves, alerts and forced photometry."""

from qsoexplore.surveys.readers.source import Cut, Reference, Source

_BANDS = {
    spelling: band
    for number, band in enumerate("gri", 1)
    for spelling in (f"z{band}", f"ztf_{band}", f"ztf{band}", str(number))
}

SOURCES = [
    Source(
        "ZTF (IRSA)",
        signature=("mag", "magerr", "catflags filtercode"),
        object_id="oid objectid",
        band_names=_BANDS,
        same_within=1.5,  # each field and filter gives a star another oid
        cuts=(Cut("catflags is not 0", "catflags"),),
    ),
    Source(
        "ZTF alerts, with the reference flux added by ALeRCE",
        signature=("magpsf_corr", "fid"),
        mag="magpsf_corr",
        mag_err="sigmapsf_corr_ext sigmapsf_corr",
        band_names=_BANDS,
    ),
    Source(
        "ZTF forced photometry",
        signature=("forcediffimflux", "zpdiff"),
        time="jd mjd",
        mag="",
        flux="forcediffimflux",
        flux_err="forcediffimfluxunc",
        quantity="difference",
        zero_point="zpdiff",
        reference=Reference("nearestrefmag", "dnearestrefsrc", within=1.5),
        band_names=_BANDS,
        cuts=(
            Cut("infobitssci is over 0", "infobitssci", ">", 0),
            Cut("scisigpix is over 25", "scisigpix", ">", 25),
            Cut("sciinpseeing is over 5", "sciinpseeing", ">", 5),
        ),
    ),
]
