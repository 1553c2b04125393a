"""Luminosity, accretion rate, Eddington ratio and radio loudness. Logs are base 10; inputs may be arrays."""

from typing import Any

import numpy as np

LIGHT_SPEED = 299_792.458  # km/s
LOG_BOLOMETRIC_CORRECTION = np.log10(9.26)
RADIO_LOUD = 10.0
FIRST_LIMIT = 1.0  # mJy

# Powers of (L5100, M) in each derived quantity, which carry their errors to it.
EDDINGTON_POWERS = (1.0, -1.0)
ACCRETION_POWERS = (1.5, -1.0)


def log_eddington_ratio(log_l5100: Any, log_mass: Any) -> Any:
    """log L/L_Edd, from λL_λ at 5100 Å in erg/s and the mass in solar masses."""
    return log_l5100 + LOG_BOLOMETRIC_CORRECTION - np.log10(1.5e38) - log_mass


def log_accretion_rate(log_l5100: Any, log_mass: Any) -> Any:
    """log of a thin disc's accretion rate in solar masses a year (Netzer & Trakhtenbrot 2014)."""
    log_l_nu = log_l5100 - np.log10(LIGHT_SPEED * 1e13 / 5100)
    return 1.5 * (log_l_nu - np.log10(9.36e29)) - (log_mass - 8)


def radio_loudness(radio_flux: Any, g_mag: Any, redshift: Any) -> Any:
    """Rest-frame F(5 GHz) / F(4400 Å), from the 1.4 GHz flux density in mJy and the AB magnitude in g."""
    radio = radio_flux * (1.4 / 5) ** 0.8 * (1 + redshift) ** -0.2
    optical = 3631e3 * 10 ** (-0.4 * g_mag) * (6.29 / 6.81) ** 0.44 * (1 + redshift) ** -0.56
    return radio / optical
