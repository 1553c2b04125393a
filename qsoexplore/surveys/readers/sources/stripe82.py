"""SDSS Stripe 82, in the headerless layouts of Ivezić, MacLeod and Sesar."""

from qsoexplore.surveys.readers.source import Source

_MJD, _MAG, _ERR = (51_000, 54_500), (12, 26), (0, 2)
_PLACE = {"ra": (-60, 360), "dec": (-1.3, 1.3)}
_BANDS = {
    f"{column}_{band}": usual
    for band in "ugriz"
    for column, usual in {"mjd": _MJD, "mag": (-100, 100), "err": (0, 100)}.items()
}

SOURCES = [
    Source(
        "Stripe 82", layout={"mjd": _MJD, "band": "u g r i z", "mag": _MAG, "err": _ERR}, file_prefix="LC_"
    ),
    *(
        Source(
            "Stripe 82",
            layout=layout,
            each_band=tuple("ugriz"),
            time="mjd_{}",
            mag="mag_{}",
            mag_err="err_{}",
        )
        for layout in (_BANDS | _PLACE, _PLACE | _BANDS)
    ),
]
