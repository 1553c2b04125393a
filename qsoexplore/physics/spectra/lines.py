"""The four broad lines: what is fitted around each, and its mass calibration. Wavelengths are vacuum Å."""

from dataclasses import dataclass, field

Multiplet = dict[float, float]
"""Wavelengths and their fixed relative heights."""


@dataclass(frozen=True)
class Gas:
    """Gaussians that share a velocity and a width. Each multiplet has a free height.

    `shift` and `fwhm` are (lowest, first guess, highest) in km/s.
    """

    role: str
    multiplets: tuple[Multiplet, ...]
    shift: tuple[float, float, float]
    fwhm: tuple[float, float, float]


@dataclass(frozen=True)
class Line:
    """log M = `log_k` + `power`·log(λL_λ/10⁴⁴) + 2 log(FWHM/1000 km/s), with λ = `continuum`."""

    key: str
    title: str
    members: tuple[float, ...]
    windows: tuple[tuple[float, float], tuple[float, float]] = field(compare=False)
    continuum: int
    log_k: float
    power: float
    to_l5100: tuple[float, float]  # L5100/10⁴⁴ = A·(λL_λ/10⁴⁴)^B
    virial: tuple[float, float]  # (FWHM₀, β) of the optional correction
    neighbours: tuple[Gas, ...] = ()
    iron: str | None = None
    max_shift: float = 3000  # km/s

    @property
    def centre(self) -> float:
        return sum(self.members) / len(self.members)

    @property
    def gas(self) -> tuple[Gas, ...]:
        """The line's own two Gaussians (each doubled for a doublet), then its neighbours."""
        own = (dict.fromkeys(self.members, 1.0),)
        return (
            Gas("broad", own, (-6000, 0, 6000), (NARROWEST_BROAD, 3000, 15_000)),
            Gas("broad", own, (-6000, 0, 6000), (NARROWEST_BROAD, 8000, 20_000)),
            *self.neighbours,
        )


NARROWEST_BROAD = 1000.0  # km/s


def _narrow(*multiplets: Multiplet) -> Gas:
    return Gas("narrow", multiplets, (-1200, 0, 1200), (120, 400, 900))


_OIII = {5008.24: 1.0, 4960.30: 1 / 3}
_HEII_OIII = ({1640.42: 1.0}, {1663.48: 1.0})

H_ALPHA = Line(
    key="h_alpha",
    title="Hα",
    members=(6564.61,),
    windows=((6198, 6215), (6880, 6920)),
    continuum=6200,
    log_k=6.891,
    power=0.634,
    to_l5100=(1.23, 0.98),
    virial=(4000, -1.00),
    neighbours=(
        _narrow(
            {6564.61: 1.0},
            {6585.28: 1.0, 6549.85: 1 / 3},  # [N II]
            {6718.29: 1.0},  # [S II]
            {6732.67: 1.0},
            {6302.05: 1.0, 6365.54: 1 / 3},  # [O I]
        ),
    ),
)
H_BETA = Line(
    key="h_beta",
    title="Hβ",
    members=(4862.68,),
    windows=((4400, 4450), (5400, 5450)),
    continuum=5100,
    log_k=6.740,
    power=0.650,
    to_l5100=(1.0, 1.0),
    virial=(4550, -1.17),
    neighbours=(
        _narrow({4862.68: 1.0}, _OIII, {4687.02: 1.0}),
        Gas("narrow", (_OIII | {4862.68: 0.1},), (-1500, -200, 1200), (400, 1000, 2500)),  # outflow wings
        Gas("other", ({4687.02: 1.0},), (-1500, 0, 1000), (1500, 4000, 8000)),  # He II
    ),
    iron="iron_optical",
)
MG_II = Line(
    key="mg_ii",
    title="Mg II",
    members=(2796.35, 2803.53),
    windows=((2640, 2670), (3020, 3040)),
    continuum=3000,
    log_k=6.925,
    power=0.609,
    to_l5100=(0.67, 0.92),
    virial=(3200, -1.21),
    iron="iron_uv",
)
C_IV = Line(
    key="c_iv",
    title="C IV",
    members=(1548.20, 1550.77),
    windows=((1445, 1465), (1695, 1725)),
    continuum=1450,
    log_k=6.353,
    power=0.599,
    to_l5100=(0.56, 0.88),
    virial=(5650, -1.29),
    neighbours=(
        Gas("other", (*_HEII_OIII, {1486.50: 1.0}), (-2000, 0, 1000), (1000, 3000, 5000)),  # and N IV]
        Gas("other", _HEII_OIII, (-6000, -3000, 1000), (5000, 9000, 14_000)),
    ),
    max_shift=5000,  # winds shift C IV to the blue
)
LINES = (H_ALPHA, H_BETA, MG_II, C_IV)
