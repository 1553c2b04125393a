"""The part of voila.json that needs code."""

from datetime import UTC, datetime
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager

from qsoexplore.dashboard import PLOTLY_JS, STATIC


class OwnPython(KernelSpecManager):
    """Runs pages on the server's own Python, whatever kernels are registered."""

    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)
        # Voila has no settings that add folders, and this is the first of our code that it runs.
        parent.template_paths.append(str(STATIC))
        parent.static_paths.append(str(PLOTLY_JS.parent))

    def _kernel_dirs_default(self) -> list[str]:
        return []  # which leaves only ipykernel's built-in spec, for sys.executable


class Kernels(AsyncMappingKernelManager):
    """Counts a kernel as idle only from when it has no page.

    Otherwise a spare kernel that had waited long could be culled just as its page was connecting, and so
    could one whose viewer had lost the network for a moment.
    """

    async def cull_kernel_if_idle(self, kernel_id: str) -> None:
        kernel: Any = self.get_kernel(kernel_id)
        if self._kernel_connections.get(kernel_id) or not getattr(kernel, "left_the_pool", False):
            kernel.left_the_pool, kernel.last_activity = True, datetime.now(UTC)
        await super().cull_kernel_if_idle(kernel_id)
