"""Photometry exported from SkyPortal, as run by Fritz."""

from dataclasses import replace

from qsoexplore.surveys.readers.source import PLAIN

SOURCES = [
    replace(
        PLAIN,
        title="SkyPortal",
        signature=("limiting_mag", "instrument_name", "magsys"),
        row_id="id",
        object_id="obj_id",
        note="Photometry from alerts is measured on difference images, and so lacks a quasar's steady light.",
    )
]
