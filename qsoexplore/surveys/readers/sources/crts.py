"""The Catalina Real-Time Transient Survey."""

from qsoexplore.surveys.readers.source import Source

SOURCES = [
    Source(
        "CRTS",
        signature=("MasterID InputID", "Mag", "Magerr"),
        object_id="MasterID ID",
        only_band="V",
        same_within=3,  # each of its telescopes gives an object another MasterID
    )
]
