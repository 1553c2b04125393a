"""The Palomar Transient Factory's light curves from IRSA."""

from qsoexplore.surveys.readers.source import Cut, Source

SOURCES = [
    Source(
        "PTF",
        signature=("mag_autocorr", "magerr_auto"),
        mag="mag_autocorr",
        mag_err="magerr_auto",
        band_names={"1": "g", "2": "R"},
        same_within=1.5,  # each field and filter gives a star another oid
        cuts=(Cut("goodflag is 0", "goodflag", "=="),),
    )
]
