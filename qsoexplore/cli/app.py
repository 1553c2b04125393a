"""`qsoexplore app`: the dashboard, from any folder."""

import logging
import os
import secrets
import socket
import sys
from typing import Annotated

import typer

from qsoexplore import paths
from qsoexplore.cli.output import say
from qsoexplore.dashboard import SURVEY_VARIABLE
from qsoexplore.errors import UserError


def app(
    survey: Annotated[
        str | None, typer.Argument(help="A name or folder; by default Stripe 82 if installed, else the demo.")
    ] = None,
    host: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Serve other computers on this address, with a token."),
    ] = None,
    port: Annotated[
        int, typer.Option(min=1, max=65535, help="The next free one is used if it is taken.")
    ] = 8866,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
    preheat: Annotated[
        bool, typer.Option(help="Keep a spare kernel ready, so that pages open sooner.")
    ] = True,
) -> None:
    """Start the dashboard."""
    if survey:
        from qsoexplore.surveys.survey import Survey

        os.environ[SURVEY_VARIABLE] = str(Survey.open(survey).folder)
    os.environ["QSOEXPLORE_HOME"] = str(paths.home().resolve())  # the kernels start in another folder
    if host is not None and not (host and _can_listen(host)):
        raise UserError(
            f"This computer cannot listen on {host!r}; give one of its own addresses, or 0.0.0.0 for all."
        )

    from voila.app import Voila

    class Server(Voila):
        def launch_browser(self) -> None:
            """Voila calls this once it is listening, so the port is known."""
            shown = socket.gethostname() if host in ("0.0.0.0", "::") else self.ip
            address = f"http://{f'[{shown}]' if ':' in shown else shown}:{self.port}/"
            say(
                f"qsoexplore is at {address}{f'?token={self.token}' if self.token else ''}  (Ctrl-C stops it)"
            )
            sys.stdout.flush()
            if browser and host is None:
                super().launch_browser()

    server = Server(config_file_paths=[str(paths.NOTEBOOK.parent)], log_level="ERROR")
    server.initialize([str(paths.NOTEBOOK), f"--port={port}", f"--preheat_kernel={preheat}"])
    logging.getLogger("tornado").setLevel(logging.ERROR)
    if host is not None:
        server.ip, server.token = host, secrets.token_hex(16)
        server.tornado_settings = {**server.tornado_settings, "allow_remote_access": True}
    server.start()


def _can_listen(host: str) -> bool:
    try:
        socket.create_server((host, 0), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except (OSError, TypeError):
        return False
    return True


COMMAND = ("app", app)
