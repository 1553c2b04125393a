"""The options that say how to read a user's file, shared by the commands that take one."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

_OPTIONS = {
    "object_id": (str, "ID", "The object, if the file holds several."),
    "time_column": (str, "NAME", "The column of times. Without a header, columns are col1, col2, ..."),
    "value_column": (str, "NAME", "The column of magnitudes or fluxes."),
    "error_column": (str, "NAME", "The column of their 1σ errors."),
    "band_column": (str, "NAME", "The column of bands, or none."),
    "id_column": (str, "NAME", "The column of object IDs, or none."),
    "time_origin": (str, "JD", "The Julian date of time zero, or mjd, year, unix, excel or yymmdd."),
    "quantity": (str, "KIND", "What the values are: mag, flux or difference (flux)."),
    "zero_point": (float, "MAG", "The magnitude of unit flux."),
    "reference_mag": (float, "MAG", "The object's magnitude in the reference image, for difference flux."),
    "nightly": (bool, None, "Bin the epochs by night."),
}


def with_read_options(
    *, without: tuple[str, ...] = ()
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command the readers' options. Its `reading` parameter gets a dict of those that were used."""
    added = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[
                kind | None, typer.Option(f"--{name.replace('_', '-')}", metavar=metavar, help=about)
            ],
        )
        for name, (kind, metavar, about) in _OPTIONS.items()
        if name not in without
    ]

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def run(**arguments: Any) -> None:
            reading = {option.name: arguments.pop(option.name) for option in added}
            command(
                **arguments, reading={name: value for name, value in reading.items() if value is not None}
            )

        own = [
            parameter
            for name, parameter in inspect.signature(command).parameters.items()
            if name != "reading"
        ]
        run.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *added)}
        return run

    return decorate
