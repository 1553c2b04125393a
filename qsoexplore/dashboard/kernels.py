"""The part of voila.json that needs code."""

from typing import Any

from jupyter_client.kernelspec import KernelSpecManager

from qsoexplore.dashboard import STATIC


class OwnPython(KernelSpecManager):
    """Runs pages on the server's own Python, whatever kernels are registered."""

    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)
        parent.template_paths.append(str(STATIC))  # for page.html.j2; Voila has no setting that adds a folder

    def _kernel_dirs_default(self) -> list[str]:
        return []  # which leaves only ipykernel's built-in spec, for sys.executable
