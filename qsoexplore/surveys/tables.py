"""Reading the part of a survey that never changes: its manifest, catalogue and photometry."""

import json
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds

from qsoexplore.errors import UserError
from qsoexplore.surveys import files
from qsoexplore.surveys.photometry import SHARD_EPOCHS, Epochs, read_curves

OBJECTS = "objects.parquet"
MAX_BLOCK = 512

_CHECKED_PARQUET = ds.ParquetFileFormat(page_checksum_verification=True)


@dataclass(frozen=True)
class SurveyInfo:
    """What to say about a survey. `caveat` belongs wherever its classification rates are shown."""

    title: str
    simulated: bool = False
    credit: str = ""
    caveat: str = ""


class Tables:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        with self._reading():
            manifest = json.loads((folder / files.MANIFEST).read_text(encoding="utf-8"))
            if (version := manifest["format"]) != files.FORMAT:
                raise UserError(
                    f"The survey in {folder} has format {version!r}, and this qsoexplore reads format "
                    f"{files.FORMAT}; upgrade qsoexplore, or import the survey again."
                )
            self.info = SurveyInfo(**manifest["info"])
            self.size: int = manifest["objects"]
            self.curves: dict[str, int] = manifest["curves"]
            self.epochs: int = manifest["epochs"]
            self.dropped: int = manifest["dropped"]
            self._digests: dict[str, str] = manifest["digests"]
            self._modified: dict[str, int] = manifest["modified"]
            self._tables = folder / files.safe_name(manifest["tables"])
            self._shards = [self._tables / files.safe_name(name) for name in manifest["first_ids"]]
            self._first_ids = list(manifest["first_ids"].values())

    @cached_property
    def _catalogue(self) -> tuple[pd.DataFrame, str]:
        """Read together with its digest, so that the two always agree."""
        with self._reading():
            return pd.read_parquet(self._tables / OBJECTS), self._digest(self._tables / OBJECTS)

    @property
    def objects(self) -> pd.DataFrame:
        return self._catalogue[0]

    @property
    def photometry_digest(self) -> str:
        return files.digest([self._digest(path) for path in self._shards])

    @property
    def catalogue_digest(self) -> str:
        return self._catalogue[1]

    @property
    def block_size(self) -> int:
        """How many curves to hold at once: fewer if they are long."""
        return max(min(SHARD_EPOCHS * sum(self.curves.values()) // self.epochs, MAX_BLOCK), 1)

    def read(self, band: str, ids: Sequence[str]) -> dict[str, Epochs]:
        """The curves that exist among `ids`. Neighbours in sorted order are the cheapest to read together."""
        by_shard: dict[Path, list[str]] = {}
        for object_id in ids:
            shard = self._shards[max(bisect_right(self._first_ids, object_id) - 1, 0)]
            by_shard.setdefault(shard, []).append(object_id)
        curves = {}
        with self._reading():
            for shard, wanted in by_shard.items():
                curves.update(read_curves(_open_shard(shard, shard.stat().st_mtime_ns), band, wanted))
        return curves

    def _digest(self, path: Path) -> str:
        """The recorded digest, unless the file has been written since, as by a copy or an edit."""
        with self._reading():
            modified = path.stat().st_mtime_ns
            untouched = modified == self._modified[path.name]
            return self._digests[path.name] if untouched else _fresh_digest(path, modified)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except UserError:
            raise
        except (OSError, ValueError, KeyError, TypeError, pa.ArrowException) as error:
            raise UserError(
                f"The survey in {self.folder} is damaged, or was replaced after it was opened "
                f"({' '.join(str(error).split())}). Open it again; if that fails, fetch or import it again."
            ) from error


@lru_cache(maxsize=16)
def _open_shard(path: Path, modified: int) -> ds.Dataset:
    return ds.dataset(path, format=_CHECKED_PARQUET)


@lru_cache(maxsize=4096)
def _fresh_digest(path: Path, modified: int) -> str:
    return files.file_digest(path)
