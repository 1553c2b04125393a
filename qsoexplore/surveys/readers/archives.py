"""Stream the files in a tar or zip archive. Nothing is ever unpacked to disk."""

import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import IO, Any

from qsoexplore.errors import UserError
from qsoexplore.progress import Progress, silent
from qsoexplore.surveys.readers import limits

DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile)
_Entry = tuple[str, int, Callable[[], Any]]  # name, unpacked size, opener


def is_archive(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            if file.read(4) == b"PK\x03\x04":
                return path.suffix.lower() not in (".xlsx", ".ods")
        with tarfile.open(path) as archive:
            return archive.firstmember is not None  # type: ignore[attr-defined]
    except DAMAGE:
        return False


def members(path: Path, progress: Progress = silent) -> Iterator[tuple[str, bytes]]:
    """The path and content of each regular file, in the archive's order."""
    if not is_archive(path):
        raise UserError(f"{path.name} is not a tar or zip archive, or is damaged; get it again.")
    task, size, unpacked = f"Reading {path.name} (kB)", path.stat().st_size, 0
    with path.open("rb") as file:
        entries = _zip_entries if file.peek(4).startswith(b"PK\x03\x04") else _tar_entries
        try:
            for count, (name, length, opener) in enumerate(entries(file)):
                unpacked += length
                limits.check_size(f"{name} in {path.name}", length, limits.MAX_TABLE_BYTES)
                limits.check_size(path.name, unpacked, limits.MAX_ARCHIVE_BYTES)
                if count >= limits.MAX_MEMBERS:
                    raise UserError(f"{path.name} holds over {limits.MAX_MEMBERS:,} files; split it.")
                if count % 100 == 0:
                    progress(task, file.tell() // 1000, size // 1000)
                with opener() as member:
                    content = member.read()
                yield name, content
        except DAMAGE as error:
            raise UserError(f"{path.name} is truncated or damaged ({error}); get it again.") from error
    progress(task, size // 1000, size // 1000)


def _tar_entries(file: IO[bytes]) -> Iterator[_Entry]:
    with tarfile.open(fileobj=file) as archive:
        for member in archive:
            _check_inside(member.name)
            if member.isfile():
                yield member.name, member.size, partial(archive.extractfile, member)
        # tarfile stops quietly at a missing header. Reading on also makes gzip verify its checksum.
        if not archive.fileobj.read(limits.MEGABYTE).startswith(bytes(tarfile.BLOCKSIZE)):  # type: ignore[call-arg]
            raise EOFError("its end marker is missing")


def _zip_entries(file: IO[bytes]) -> Iterator[_Entry]:
    with zipfile.ZipFile(file) as archive:
        for member in archive.infolist():
            _check_inside(member.filename)
            if member.flag_bits & 1 or member.compress_type not in (0, 8, 12, 14):
                raise UserError(f"{member.filename} is encrypted or oddly packed; unpack the archive first.")
            if not member.is_dir():
                yield member.filename, member.file_size, partial(archive.open, member)


def _check_inside(name: str) -> None:
    path = PureWindowsPath(name)  # knows both kinds of slash, and drives
    if path.anchor or ".." in path.parts:
        raise UserError(
            f"The archive holds {name!r}, a path that leaves its folder; get it from a source you trust."
        )
