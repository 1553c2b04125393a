"""A per-object table kept as immutable Parquet parts.

A row depends only on its object and on the settings that name the folder. Any number of processes can
therefore add parts without a lock: a row that is stored twice is the same row.
"""

import uuid
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from qsoexplore.surveys import files

Row = dict[str, Any]

MAX_LOOSE_PARTS = 16
_EMPTY = pa.schema({"object_id": pa.large_string(), "reason": pa.large_string()}).empty_table()


class Results:
    """The parts in `folder`, and those in a read-only `bundled` folder."""

    def __init__(self, folder: Path, bundled: Path, settings: dict[str, Any]) -> None:
        self.folder, self._folders, self._settings = folder, {folder, bundled}, settings
        self._parts: dict[Path, pa.Table] = {}
        self._lock = Lock()

    def news(self, seen: set[Path]) -> list[str]:
        """The object IDs of the parts that are not in `seen`, to which those parts are then added."""
        with self._lock:
            self._refresh()
            new = [part for path, part in self._parts.items() if path not in seen]
            seen.update(self._parts)
        return _join(new)["object_id"].to_pylist()

    def missing(self, wanted: pd.Index) -> list[str]:
        return wanted[self._places(wanted)[1] < 0].tolist()

    def table(self, wanted: pd.Index) -> pd.DataFrame:
        """The stored rows among `wanted`, in that order. Columns are sorted by name, with `reason` last."""
        stored, places = self._places(wanted)
        found = places >= 0
        columns = {}
        for name in [*sorted(set(stored.column_names) - {"object_id", "reason"}), "reason"]:
            column = stored[name].take(places[found])
            column = column.fill_null(False) if column.type == pa.bool_() else column
            columns[name] = column.to_pandas().copy()  # Arrow's own memory is read-only
        return pd.DataFrame(columns, copy=False).set_axis(wanted[found])

    def add(self, rows: Sequence[Row]) -> None:
        """Store rows that each have an `object_id`."""
        if not (self.folder / "settings.json").exists():
            files.write_json(self.folder / "settings.json", self._settings)
        names = dict.fromkeys(name for row in rows for name in row)
        part = pa.table({name: [row.get(name) for row in rows] for name in names})
        with self._lock:
            self._write(_join([part]))

    def compact(self, added: int) -> None:
        """Merge the parts into one, if there are many or a run has just `added` a fair share of the rows."""
        with self._lock:
            loose = [path for path in self._parts if path.parent == self.folder]
            is_large = 10 * added >= sum(len(self._parts[path]) for path in loose)
            if len(loose) > (1 if is_large else MAX_LOOSE_PARTS):
                stored = _join(self._parts[path] for path in loose)
                repeated = stored["object_id"].to_pandas().duplicated().to_numpy()
                self._write(stored.filter(~repeated) if repeated.any() else stored)
                for path in loose:
                    del self._parts[path]
                    with suppress(OSError):
                        path.unlink()

    def _places(self, wanted: pd.Index) -> tuple[pa.Table, np.ndarray]:
        """Every stored row, and the place among them of each wanted object; −1 if it has none."""
        with self._lock:
            self._refresh()
            stored = _join(self._parts.values())
        matches = (
            pc.index_in(stored["object_id"], pa.array(wanted, pa.large_string())).fill_null(-1).to_numpy()
        )
        places = np.full(len(wanted), -1)
        places[matches[matches >= 0]] = np.flatnonzero(matches >= 0)
        return stored, places

    def _refresh(self) -> None:
        """Read the parts that have appeared, and forget those that have gone."""
        while (listed := self._list()) != self._parts.keys():
            for path in listed - self._parts.keys():
                with suppress(FileNotFoundError):  # just merged into a part that the next listing shows
                    self._parts[path] = _read_part(path)
            self._parts = {path: part for path, part in self._parts.items() if path in listed}

    def _list(self) -> set[Path]:
        return {path for folder in self._folders for path in folder.glob("part-*.parquet")}

    def _write(self, part: pa.Table) -> None:
        path = self.folder / f"part-{uuid.uuid4().hex}.parquet"
        with files.replacing(path) as draft:
            floats = [field.name for field in part.schema if field.type == pa.float64()]
            options = {"use_dictionary": False, "use_byte_stream_split": floats, "write_page_checksum": True}
            pq.write_table(part, draft, compression="zstd", **options)
        self._parts[path] = part


def _read_part(path: Path) -> pa.Table:
    content = pa.BufferReader(path.read_bytes())
    try:
        return pq.ParquetFile(content, page_checksum_verification=True).read(use_threads=False)
    except (OSError, pa.ArrowException):
        warnings.warn(
            f"{path} is damaged; its rows are left out until they are computed again.", stacklevel=2
        )
        with suppress(OSError):
            path.unlink()
        return _EMPTY


def _join(parts: Iterable[pa.Table]) -> pa.Table:
    """The parts' rows under all of their columns, without a copy."""
    return pa.concat_tables([_EMPTY, *parts], promote_options="permissive")
