"""The Catalina Real-Time Transient Survey."""

from qsoexplore.surveys.readers.source import Source

SOURCES = [
    Source(
        "CRTS",
        signature=("MasterID", "Mag", "Magerr"),
        object_id="MasterID",
        only_band="V",
        same_within=3,  # each of its telescopes gives an object another MasterID
    )
]
