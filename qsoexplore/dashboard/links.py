"""The view as a URL's query, and back."""

import math
from typing import Any
from urllib.parse import parse_qsl, urlencode

from qsoexplore.dashboard.state import SPACES, State
from qsoexplore.errors import UserError
from qsoexplore.selection.hyperplane import Hyperplane

# A link's key, and the choice that it sets. The last few are written only when they are not the default.
_KEYS = {"survey": "survey", "object": "object_id", "band": "band", "model": "model_name", "tab": "tab"}
_OPTIONAL = {"space": "space", "sampler": "sampler", "colour": "colour_by", "filter": "filter"}
WATCHED = (*_KEYS.values(), *_OPTIONAL.values(), "white", "ratio", "moved_plane")


def query_of(state: State) -> str:
    values = {key: getattr(state, name) for key, name in _KEYS.items()}
    values |= {"survey": state.survey.name, "model": state.model.name, "ratio": _number(state.ratio)}
    for key, name in _OPTIONAL.items():
        if getattr(state, name) != getattr(State, name):
            values[key] = getattr(state, name)
    if state.moved_plane:
        values["plane"] = ",".join(map(_number, state.moved_plane.terms().values()))
    return urlencode({key: value for key, value in values.items() if value is not None}, safe=",")


def restore(state: State, query: str) -> None:
    """Show what the query describes. If any of it is wrong, change nothing and say so."""
    try:
        state.update(**_choices(dict(parse_qsl(query.removeprefix("?")))))
    except UserError as error:
        state.complain(f"This link could not be opened, so here is the default view. {error}")


def _choices(values: dict[str, str]) -> dict[str, Any]:
    choices: dict[str, Any] = {
        name: values[key] for key, name in (_KEYS | _OPTIONAL).items() if key in values
    }
    if "model" in values:
        choices["white"] = False  # unless the model's name has it
    if "ratio" in values:
        choices["ratio"] = _parse(values["ratio"])
    if "plane" in values:
        *coefficients, offset = map(_parse, values["plane"].split(","))
        parameters = next((names for names in SPACES.values() if len(names) == len(coefficients)), None)
        if parameters is None:
            raise UserError("Its plane should have four or five numbers.")
        choices["moved_plane"] = Hyperplane(parameters, tuple(coefficients), offset)
    return choices


def _number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def _parse(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not abs(value) < 1e12:
        raise UserError(f"It has {text[:40]!r} where a number should be.")
    return value
