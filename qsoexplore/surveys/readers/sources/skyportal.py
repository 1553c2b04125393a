"""SkyPortal, as run by Fritz. Its magnitudes may be total, or from difference images."""

from dataclasses import replace

from qsoexplore.surveys.readers.source import PLAIN

SOURCES = [
    replace(
        PLAIN,
        title="SkyPortal",
        signature=("limiting_mag", "instrument_name", "magsys"),
        row_id="id",
        object_id="obj_id",
        quantity="unknown",
    )
]
