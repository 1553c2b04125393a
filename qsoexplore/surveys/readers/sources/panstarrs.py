"""Pan-STARRS detections from MAST."""

from qsoexplore.surveys.readers.source import Cut, Source

SOURCES = [
    Source(
        "Pan-STARRS",
        signature=("obsTime", "psfFlux", "filterID filter psfQfPerfect"),
        time="obsTime",
        mag="",
        flux="psfFlux",
        band=f"filterID {Source.band}",
        band_names=dict(zip("12345", "grizy", strict=True)),
        quantity="flux",
        zero_point=8.9,  # janskys
        cuts=(Cut("psfQfPerfect is under 0.9", "psfQfPerfect", "<", 0.9),),
    )
]
