"""Plain tables with a magnitude column for each band, such as gmag and e_gmag."""

from qsoexplore.surveys.readers.source import PLAIN, Source

_MAG = "{}_mag mag_{} psfmag_{}"
_ERR = "{}_mag_err e_{}mag mag_err_{} mag_{}_err psfmagerr_{} {}_err {}_error err_{} e_{}"

SOURCES = [
    Source(
        "plain columns, one set a band",
        signature=(_MAG, _ERR),
        without=f"{Source.mag} {Source.flux}",
        generic=True,
        each_band=tuple("ugrizybvjhk"),
        time=f"mjd_{{}} {{}}_mjd jd_{{}} time_{{}} {Source.time}",
        mag=_MAG,
        mag_err=_ERR,
        flux="",
        cuts=PLAIN.cuts,
    ),
    Source(
        "lensed images, chosen as bands",
        signature=("mag_A", "mag_B", _ERR),
        without=f"{Source.mag} {Source.flux}",
        generic=True,
        each_band=tuple("ABCD"),
        mag=_MAG,
        mag_err=_ERR,
        flux="",
    ),
]
