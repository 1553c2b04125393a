"""Tables whose cells hold whole curves, unrolled into one row an epoch."""

from typing import Any

import numpy as np
import pandas as pd

from qsoexplore.errors import UserError
from qsoexplore.surveys.readers.table import Table


class Unrolled:
    """A table's columns by name, with one value for each of the times in the column `time`."""

    def __init__(self, table: Table, time: str) -> None:
        self.frame, self.repeats = table.frame, None
        if _holds_arrays(table.frame[time]):
            self.repeats = np.array([len(_array(cell)) for cell in table.frame[time]])

    def spread(self, values: np.ndarray) -> np.ndarray:
        """From one value for each row of the table to one for each epoch."""
        return values if self.repeats is None else np.repeat(values, self.repeats)

    def __getitem__(self, column: str) -> pd.Series:
        cells = self.frame[column]
        if self.repeats is None:
            return cells
        if not _holds_arrays(cells):
            return cells.repeat(self.repeats).reset_index(drop=True)
        arrays = [
            array if len(array) else np.full(length, np.nan)
            for array, length in zip(map(_array, cells), self.repeats, strict=True)
        ]
        if [len(array) for array in arrays] != list(self.repeats):
            raise UserError(
                f"The arrays in column {column!r} are not as long as those of the times; mend them."
            )
        return pd.Series(np.concatenate(arrays), name=column).infer_objects()


def _holds_arrays(cells: pd.Series) -> bool:
    first = cells.head(100).dropna().head(1) if cells.dtype.kind == "O" else []
    return any(np.ndim(cell) or str(cell).startswith(("[", "(")) for cell in first)


def _array(cell: Any) -> np.ndarray:
    if isinstance(cell, str):
        return np.array(cell.replace(",", " ").replace('"', " ").strip("[]() ").split(), dtype=object)
    if np.ma.is_masked(cell):
        return np.array(np.ma.ravel(cell).tolist() if np.ndim(cell) else [], dtype=object)
    return np.ravel(np.asarray(cell)) if np.ndim(cell) else np.empty(0)
