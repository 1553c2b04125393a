"""WISE and NEOWISE single-exposure photometry from IRSA."""

from qsoexplore.surveys.readers.source import Cut, Source

_MAG, _ERR = "{}mpro_ep {}mpro", "{}sigmpro_ep {}sigmpro"

SOURCES = [
    Source(
        "WISE",
        signature=(_MAG, _ERR, "mjd"),
        each_band=("W1", "W2", "W3", "W4"),
        mag=_MAG,
        mag_err=_ERR,
        flux="",
        object_id="source_id_mf",
        row_id="source_id",
        cuts=(Cut("qual_frame is 0", "qual_frame", "=="), Cut("qi_fact is 0", "qi_fact", "==")),
    )
]
