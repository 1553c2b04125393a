"""Get one published file, from its publisher, a mirror or a folder, and check it."""

import gzip
import logging
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, urlsplit

from qsoexplore.errors import UserError
from qsoexplore.progress import Progress
from qsoexplore.surveys.readers import limits
from qsoexplore.surveys.readers.archives import DAMAGE

TIMEOUT_SECONDS = 20


@dataclass(frozen=True)
class PublishedFile:
    name: str
    urls: list[str]
    sha256: str | None = None


def obtain(file: PublishedFile, source: str | None, cache: Path, progress: Progress) -> Path:
    """The path of a checked copy: in `source` if that is a folder, else downloaded into `cache`."""
    if source is None:
        return _download(file, file.urls, cache, progress)
    if source.lower().startswith(("http://", "https://")):
        return _download(file, [f"{source.rstrip('/')}/{quote(file.name)}"], cache, progress)
    folder = Path(source).expanduser()
    if not folder.is_dir():
        raise UserError(f"{source} is neither a folder nor an http(s) address; check the spelling.")
    # Browsers often unpack a .gz as they save it.
    for path in (folder / file.name, folder / file.name.removesuffix(".gz")):
        if path.is_file():
            if fault := _fault(file, path):
                raise UserError(f"{path} {fault}; get it again from {file.urls[0]}")
            return path
    raise UserError(f"{folder} has no {file.name}; save it there from {file.urls[0]}")


def _download(file: PublishedFile, urls: list[str], cache: Path, progress: Progress) -> Path:
    import pooch
    import requests

    pooch.get_logger().setLevel(logging.WARNING)
    downloader = pooch.HTTPDownloader(
        progressbar=_Bar(file.name, progress), chunk_size=1 << 16, timeout=TIMEOUT_SECONDS
    )
    faults = []
    for url in urls:
        try:
            path = Path(pooch.retrieve(url, None, fname=file.name, path=cache, downloader=downloader))
        except requests.HTTPError as error:
            faults.append(f"{_host(url)} answered {str(error).partition(' for url')[0]}")
        except requests.exceptions.ChunkedEncodingError:
            faults.append(f"the download from {_host(url)} was truncated")
        except (requests.ConnectionError, requests.Timeout):
            faults.append(f"{_host(url)} cannot be reached (are you offline?)")
        except requests.RequestException as error:
            faults.append(f"the request failed ({error})")
        else:
            if not (fault := _fault(file, path)):
                return path
            path.unlink()
            faults.append(f"what {_host(url)} sent {fault}")
    raise UserError(
        f"Could not download {file.name}: {' and '.join(faults)}. "
        "Try again, or run `qsoexplore fetch` with --from a folder or mirror that holds the files."
    )


def _host(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2]


def _fault(file: PublishedFile, path: Path) -> str | None:
    """What is wrong with a copy, if anything."""
    import pooch

    with path.open("rb") as stream:
        head = stream.read(200)
    if head.lstrip().startswith(b"<"):
        return "is a web page, not the data"
    if file.sha256:
        return None if pooch.file_hash(path) == file.sha256 else "does not have the published checksum"
    if head.startswith(b"\x1f\x8b"):
        try:
            with gzip.open(path) as unpacked:
                while unpacked.read(limits.MEGABYTE):
                    limits.check_size(file.name, unpacked.tell(), limits.MAX_ARCHIVE_BYTES)
        except DAMAGE:
            return "is truncated or damaged"
    return None if head else "is empty"


@dataclass
class _Bar:
    """The part of tqdm's interface that pooch drives."""

    name: str
    progress: Progress
    total: int = 0
    done: int = 0

    def update(self, count: int) -> None:
        self.done += count
        limits.check_size(self.name, self.done, limits.MAX_TABLE_BYTES)
        done = min(self.done, self.total or self.done)  # pooch counts the last chunk as a full one
        self.progress(f"Downloading {self.name} (kB)", done // 1000, self.total // 1000)

    def reset(self) -> None:
        self.done = 0

    close = reset
