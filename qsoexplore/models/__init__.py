"""The variability models. A file here that defines `MODELS` adds them everywhere."""

from functools import cache

from qsoexplore import plugins
from qsoexplore.errors import UserError
from qsoexplore.models.base import Model
from qsoexplore.models.white_noise import SUFFIX, WithWhiteNoise

__all__ = ["DEFAULT", "LABELS", "UNITS", "Model", "WithWhiteNoise", "by_name", "names"]

DEFAULT = "infinite-ou"


class _Labels(dict[str, str]):
    def __missing__(self, parameter: str) -> str:
        return parameter.replace("log_", "log ")


class _Units(dict[str, str]):
    def __missing__(self, parameter: str) -> str:
        return ""


LABELS = _Labels(
    log_zeta="log ζ",
    alpha="α",
    log_omega_low="log ω_L",
    log_omega_high="log ω_H",
    log_sigma="log σ",
    log_tau="log τ",
    log_white="log σ_white",
    log_omega_c="log ω_c",
    log_p_c="log P_c",
)
UNITS = _Units(
    log_zeta="mag/√day",
    log_omega_low="rad/day",
    log_omega_high="rad/day",
    log_sigma="mag",
    log_tau="day",
    log_white="mag",
    log_omega_c="rad/day",
    log_p_c="mag² day",
)


@cache
def _models() -> dict[str, Model]:
    return {model.name: model for models in plugins.collect(__name__, "MODELS") for model in models}


def names() -> list[str]:
    """The names to offer in a menu, the default first."""
    return sorted(
        (name for name, model in _models().items() if model.listed), key=lambda name: name != DEFAULT
    )


def by_name(name: str) -> Model:
    """The model called `name`, such as "drw", "mixed-ou-12" or "infinite-ou+white"."""
    key = name.strip().lower().replace("_", "-")
    model = _models().get(key.removesuffix(SUFFIX))
    if model is None:
        raise UserError(
            f"There is no model {name!r}; choose from {', '.join(names())} (any M from 2 to 128)."
        )
    return WithWhiteNoise(model) if key.endswith(SUFFIX) else model
