"""A place to drop or choose a file. It arrives in pieces that fit any server's websocket limit."""

from collections.abc import Callable
from pathlib import Path

import anywidget
import traitlets

from qsoexplore.surveys.readers.limits import MAX_UPLOAD_BYTES, MEGABYTE

_HERE = Path(__file__).parent


class DropZone(anywidget.AnyWidget):
    _esm = (_HERE / "dropzone.js").read_text(encoding="utf-8")
    _css = (_HERE / "data.css").read_text(encoding="utf-8")
    limit = traitlets.Int(MAX_UPLOAD_BYTES).tag(sync=True)
    piece = traitlets.Int(4 * MEGABYTE).tag(sync=True)

    def __init__(self, arrived: Callable[[str, bytes], object]) -> None:
        super().__init__(_dom_classes=("qx-drop",))
        self._arrived, self._received = arrived, bytearray()
        self.on_msg(self._receive)

    def _receive(self, _widget: object, message: dict, buffers: list) -> None:
        if message["start"] == 0:
            self._received = bytearray()
        in_order = message["start"] == len(self._received)
        if not in_order or len(self._received) + len(buffers[0]) > MAX_UPLOAD_BYTES:
            self._received = bytearray()
            return self.send({"failed": True})
        self._received += buffers[0]
        self.send({})
        if message["last"]:
            content, self._received = bytes(self._received), bytearray()
            self._arrived(str(message["name"]), content)
