"""The Rubin Observatory's forced sources and difference-image sources, in nanojanskys."""

from dataclasses import replace

from qsoexplore.surveys.readers.source import Cut, Source

_FORCED = Source(
    "Rubin ForcedSource",
    signature=("expMidptMJD", "psfFlux"),
    time="expMidptMJD midpointMjdTai midPointTai",
    mag="",
    flux="psfFlux",
    object_id="objectId diaObjectId object_id",
    quantity="flux",
    zero_point=31.4,
    cuts=(Cut("psfFlux_flag is set", "psfFlux_flag"),),
)
# In DiaSource, psfFlux is measured on the difference image and scienceFlux on the direct one.
_DIA = replace(_FORCED, title="Rubin DiaSource", signature=("midpointMjdTai", "psfFlux"), quantity="unknown")

SOURCES = [
    _FORCED,
    replace(_FORCED, signature=("expMidptMJD midpointMjdTai", "psfFlux", "psfDiffFlux")),
    _DIA,
    replace(
        _DIA,
        signature=("midpointMjdTai midPointTai", "scienceFlux totFlux", "scienceFluxErr totFluxErr"),
        flux="scienceFlux totFlux",
        quantity="flux",
        cuts=(*_FORCED.cuts, Cut("forced_PsfFlux_flag is set", "forced_PsfFlux_flag")),
    ),
]
