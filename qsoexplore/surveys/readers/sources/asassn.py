"""ASAS-SN: Sky Patrol 1 and 2, its Python client, and the variable-star database."""

from qsoexplore.surveys.readers.source import Cut, Source

SOURCES = [
    Source(
        "ASAS-SN",
        signature=("hjd jd", "mag", "mag_err mag_error", "flux", "flux_err flux_error", "camera limit"),
        time="hjd jd",
        band="filter phot_filter band",
        object_id="asas_sn_id asassn_id object_id name",
        cuts=(Cut("upper limit", "mag_err mag_error", ">", 99), Cut("bad image", "quality", "==", "B")),
    )
]
