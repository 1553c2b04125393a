"""The ATLAS forced-photometry server. Its files look the same for difference and for total flux."""

from qsoexplore.surveys.readers.source import Cut, Source

SOURCES = [
    Source(
        "ATLAS",
        signature=("uJy", "duJy"),
        mag="",
        flux="uJy m",
        signed_mag="m",
        band=f"F {Source.band}",
        quantity="unknown",
        zero_point=23.9,
        cuts=(Cut("err is not 0", "err"), Cut("duJy is 10000 or more", "duJy", ">=", 10_000)),
    )
]
