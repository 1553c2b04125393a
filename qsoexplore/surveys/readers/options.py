"""What a user can tell the readers, and how the readers ask for it."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from numbers import Real

from qsoexplore.errors import UserError

NONE = "none"  # as a band or ID column: the file has no such column
QUANTITIES = {
    "mag": "magnitudes",
    "flux": "total flux",
    "difference": "flux less that of a reference image",
}
_LISTED = 15


@dataclass(frozen=True)
class ReadOptions:
    """Answers to what a file does not say. None leaves the matter to the file."""

    band: str | None = None
    object_id: str | None = None
    time_column: str | None = None
    value_column: str | None = None
    error_column: str | None = None
    band_column: str | None = None
    id_column: str | None = None
    time_origin: str | float | None = None  # a key of times.ORIGINS, or the Julian date of time zero
    quantity: str | None = None  # a key of QUANTITIES
    zero_point: float | None = None  # the magnitude of unit flux
    reference_mag: float | None = None  # the object's magnitude in the reference image
    nightly: bool = False

    def __post_init__(self) -> None:
        if self.quantity is not None and self.quantity not in QUANTITIES:
            raise Question(f"{self.quantity!r} is not a known quantity.", "quantity", QUANTITIES)
        for option in ("zero_point", "reference_mag"):
            value = getattr(self, option)
            if value is not None and not (isinstance(value, Real) and abs(float(value)) < 100):
                raise Question(f"{value!r} is not a possible magnitude.", option)
        if not isinstance(self.band, str | Real | None):
            raise UserError(f"A curve has one band, not {self.band!r}; read each band in turn.")

    @property
    def kind(self) -> str | None:
        """The quantity that was given, or that a reference magnitude implies."""
        return self.quantity or ("difference" if self.reference_mag is not None else None)


class Question(UserError):
    """The file leaves open something that changes the result.

    `option` is the field of ReadOptions that settles it, and `choices` maps each possible answer to a few
    words about it. There are no choices when the answer is a number.
    """

    def __init__(self, problem: str, option: str, choices: Mapping[str, str] | None = None) -> None:
        self.problem, self.option, self.choices = problem, option, dict(choices or {})
        super().__init__(problem, option, self.choices)

    def __str__(self) -> str:
        how = f"--{self.option.replace('_', '-')} ({self.option}= in Python)"
        if not self.choices:
            return f"{self.problem} Give it with {how}."
        listed = [
            f"{key} ({about})" if about else key for key, about in islice(self.choices.items(), _LISTED)
        ]
        more = f" and {len(self.choices) - _LISTED:,} more" if len(self.choices) > _LISTED else ""
        return " ".join(f"{self.problem} Choose with {how}: {', '.join(listed)}{more}.".split())


class Absent(Question):
    """The band or object that was asked for is not in this file."""


class NoEpochs(UserError):
    """The file is empty, or none of its rows can be used."""
