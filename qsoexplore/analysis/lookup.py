"""Finding an object from what someone types: its ID or its position."""

import re

import numpy as np
import pandas as pd

from qsoexplore.errors import UserError

MAX_SEPARATION = 60.0  # arcseconds


def find(objects: pd.DataFrame, text: str) -> tuple[str, float | None]:
    """The ID that `text` names, and the distance in arcseconds if it was a position.

    A position is "RA Dec" in degrees, or in hours and degrees as in "00:06:19.5 +20:12:10".
    """
    text = text.strip()
    if text in objects.index:
        return text, None
    if len(alike := objects.index[objects.index.str.lower() == text.lower()]) == 1:
        return alike[0], None
    if (position := _position(text)) is None:
        raise UserError(
            f"There is no object {text!r}. Type an ID such as {objects.index[0]}, or a position as RA, Dec."
        )
    known = objects.reindex(columns=["ra", "dec"]).dropna()
    if known.empty:
        raise UserError("This survey has no positions; choose an object by its ID.")
    from astropy.coordinates import angular_separation

    radians = angular_separation(*np.radians(position), *np.radians(known.to_numpy(float)).T)
    nearest, separation = known.index[radians.argmin()], np.degrees(radians.min()) * 3600
    if separation > MAX_SEPARATION:
        raise UserError(
            f"No object lies within {MAX_SEPARATION:g}″ of there; the nearest is {nearest}, "
            f"{separation / 60:,.1f}′ away."
        )
    return nearest, float(separation)


def _position(text: str) -> tuple[float, float] | None:
    words = re.split(r"[\s,;]+", text.replace("−", "-"))
    try:
        if len(words) == 2 and not re.search("[:hd]", text):
            ra, dec = map(float, words)
        else:
            from astropy.coordinates import SkyCoord

            place = SkyCoord(" ".join(words), unit=("hourangle", "deg"))
            ra, dec = place.ra.deg, place.dec.deg
    except (ValueError, TypeError):
        return None
    return (ra, dec) if abs(ra) <= 360 and abs(dec) <= 90 else None
