"""Where to look an object up. The addresses hold only its position."""

import math


def external_links(ra: float, dec: float) -> dict[str, str]:
    """Addresses by service for a position in degrees; none if it is unknown."""
    if not (math.isfinite(ra) and abs(dec) <= 90):
        return {}
    position = f"ra={ra % 360:.6f}&dec={dec:.6f}"
    cone = f"Coord={ra % 360:.6f}%20{dec:+.6f}&Radius=5&Radius.unit=arcsec".replace("+", "%2B")
    return {
        "SkyServer": f"https://skyserver.sdss.org/dr18/VisualTools/explore/summary?{position}",
        "SIMBAD": f"https://simbad.cds.unistra.fr/simbad/sim-coo?{cone}",
        "Legacy Survey": f"https://www.legacysurvey.org/viewer?{position}&zoom=16",
    }
