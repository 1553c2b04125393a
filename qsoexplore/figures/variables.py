"""The physics variables' names: with subscripts for plots, and in words for menus and tables."""

import re

from qsoexplore.figures import style
from qsoexplore.physics.sample import LABELS

_NAMES = LABELS | {"mag": "Magnitude (mag)", "abs_mag_i": "Absolute i magnitude (mag)"}
_IN_WORDS = {
    "L/L_Edd": "Eddington ratio",
    "σ_DRW": "DRW σ",
    "σ²_rms": "excess variance",
    "λL_λ": "λL",
}


def title(name: str, unit: bool = True) -> str:
    """In plotly's markup. A user's own column keeps its name."""
    if name not in _NAMES:
        return style.escape(name)
    return re.sub(r"_(\w+)", r"<sub>\1</sub>", _label(name, unit))


def words(name: str, unit: bool = True) -> str:
    """As plain text. A user's own column keeps its name."""
    return spelled_out(_label(name, unit)) if name in _NAMES else name


def spelled_out(text: str) -> str:
    """`text` with words for the symbols that need a subscript."""
    for symbol, replacement in _IN_WORDS.items():
        text = text.replace(symbol, replacement)
    return text


def _label(name: str, unit: bool) -> str:
    return _NAMES[name] if unit else _NAMES[name].split(" (")[0]
