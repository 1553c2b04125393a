"""The entry point: collects each module's `COMMAND` and turns a user's mistake into one line."""

import atexit
import gc
import io
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated

import typer

from qsoexplore import plugins
from qsoexplore.cli.output import note, say
from qsoexplore.errors import UserError

USER_ERROR_STATUS = 2


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"qsoexplore {version('qsoexplore')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Fit, explore and select quasars by their variability."""


def build_app() -> typer.Typer:
    app = typer.Typer(
        callback=_options,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, function in plugins.collect("qsoexplore.cli", "COMMAND"):
        app.command(name)(function)
    return app


def _prepare_process() -> None:
    atexit.register(gc.freeze)  # a last sweep of all that was imported takes a fifth of a short command
    if isinstance(sys.stdout, io.TextIOWrapper):  # Windows would redirect it in a code page without Greek
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, by default the process's own, and return its exit status."""
    if arguments is None:
        _prepare_process()
    arguments = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: note(f"Warning: {message}")
            return build_app()(arguments, prog_name="qsoexplore", standalone_mode=False) or 0
    except UserError as error:
        problem = str(error)
    except OSError as error:
        problem = f"{error}. Check the path, its permissions and the free space, then run the command again."
    except typer.TyperException as error:
        problem = f"{error.format_message().rstrip('.')} (--help lists the choices)"
    note("Error: " + " ".join(problem.split()))
    return USER_ERROR_STATUS
