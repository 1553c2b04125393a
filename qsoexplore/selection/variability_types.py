"""Takata et al.'s five types of variability in the ω_L–ω_H plane (their figure 5).

The paper gives the border between its two broad types. The other borders are ours.
"""

import numpy as np
import pandas as pd

TYPES = {
    "Long": "one time scale, over 300 days",
    "Middle": "one time scale, 30 to 300 days",
    "Short": "one time scale, under 30 days",
    "DblBend": "a wide range of time scales, all over a day",
    "PowerLaw": "a wide range of time scales, reaching under a day",
}
WIDE = 3.0  # dex between ω_L and ω_H; from here the paper finds the mixture fits better than a DRW


def variability_types(fits: pd.DataFrame) -> pd.Series:
    """Each infinite-OU fit's type; missing where the fit failed."""
    low, high = fits["log_omega_low"], fits["log_omega_high"]
    days, wide = 10 ** (-(low + high) / 2), high - low >= WIDE
    regions = {
        "PowerLaw": wide & (high > 0),
        "DblBend": wide,
        "Long": days > 300,
        "Middle": days > 30,
        "Short": days > 0,
    }
    kind = pd.Series(np.select(list(regions.values()), list(regions), ""), fits.index, name="type")
    return kind.where(kind != "")
