"""The Rubin Observatory's forced sources and difference-image sources, in nanojanskys.

psfFlux is total flux in ForcedSource and ForcedSourceOnDiaObject, but difference flux in DiaSource and
DiaForcedSource, whose total flux is scienceFlux. DP0.2 calls those two psFlux and totFlux.
"""

from dataclasses import replace

from qsoexplore.surveys.readers.source import Cut, Source

_DIA_TIME = "midpointMjdTai midPointTai"
_DIA_ONLY = "scienceFlux totFlux diaSourceId diaForcedSourceId"
_FORCED = Source(
    "Rubin ForcedSource",
    time=f"expMidptMJD {_DIA_TIME} {Source.time}",
    mag="",
    flux="psfFlux",
    difference="psfDiffFlux",
    object_id="objectId diaObjectId object_id",
    row_id="sourceId",
    quantity="flux",
    zero_point=31.4,
    cuts=(Cut("psfFlux_flag is set", "psfFlux_flag psfDiffFlux_flag"),),
)

SOURCES = [
    replace(
        _FORCED,
        title="Rubin DiaSource",
        signature=(_DIA_ONLY, "psfFlux psFlux scienceFlux totFlux", f"{_DIA_TIME} diaObjectId psfFlux"),
        flux="scienceFlux totFlux",
        difference="psfFlux psFlux",
        cuts=(*_FORCED.cuts, Cut("forced_PsfFlux_flag is set", "forced_PsfFlux_flag")),
    ),
    replace(_FORCED, signature=("psfDiffFlux", "psfDiffFluxErr psfFlux")),
    replace(_FORCED, signature=("expMidptMJD", "psfFlux"), without=_DIA_TIME),
    replace(
        _FORCED,
        title="Rubin",  # too few columns to tell which table
        signature=(f"{_DIA_TIME} diaObjectId", "psfFlux psFlux"),
        flux="psfFlux psFlux",
        quantity="unknown",
    ),
]
