"""A survey's photometry on disk: one Parquet row a curve, in shards that each hold a range of IDs."""

import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from qsoexplore.errors import UserError
from qsoexplore.lightcurve import MAX_EPOCHS, Array, valid_epochs
from qsoexplore.progress import Progress

SHARD_EPOCHS = 1_000_000  # the most that is in memory at once, unless one object has more
GROUP_EPOCHS = 16_384  # about what is decoded to read one curve
MEASURES = ("mjd", "mag", "err")
LONG_COLUMNS = ("object_id", "band", *MEASURES)


class Epochs(NamedTuple):
    """One stored curve: (N,) arrays of its valid epochs, and the number of invalid ones that were dropped."""

    mjd: Array
    mag: Array
    err: Array
    dropped: int


NO_EPOCHS = Epochs(np.empty(0), np.empty(0), np.empty(0), 0)


class Written(NamedTuple):
    first_ids: dict[str, str]  # by shard file
    object_ids: list[str]
    curves: Counter[str]  # by band
    epochs: int
    dropped: int


def as_text(values: pd.Series | pd.Index, name: str) -> pa.Array:
    """IDs or bands as text. Floating-point ones are refused, because they may have lost digits."""
    if values.dtype.kind == "f" and len(values):
        raise UserError(f"{name} holds floating-point numbers; read it as text, so that no digit is lost.")
    if values.isna().any():
        raise UserError(f"Some rows have no {name}; fill it in or remove those rows.")
    text = pa.array(values.astype(str), pa.large_string())
    return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text


def write_shards(frames: Iterable[pd.DataFrame], folder: Path, progress: Progress) -> Written:
    """Sort long tables of any size and order into shards, by way of sorted runs on disk."""
    scratch = folder / "runs"
    scratch.mkdir()
    sizes: Counter[str] = Counter()
    for number, run in enumerate(_runs(frames)):
        codes, ids = _ranks(run["object_id"])
        sizes.update(dict(zip(ids.to_pylist(), np.bincount(codes).tolist(), strict=True)))
        run = run.take(np.argsort(codes, kind="stable"))
        pq.write_table(
            run,
            scratch / f"{number:06}.parquet",
            row_group_size=GROUP_EPOCHS,
            use_dictionary=["object_id", "band"],
        )

    object_ids = sorted(sizes)
    starts = np.cumsum([0, *(sizes[object_id] for object_id in object_ids)])
    edges = [*np.unique(starts[:-1] // SHARD_EPOCHS, return_index=True)[1], len(object_ids)]
    runs = ds.dataset(scratch)
    first_ids, curves, dropped = {}, Counter[str](), 0
    for number in range(len(edges) - 1):
        progress("Storing photometry", int(edges[number]), len(object_ids))
        first, last = object_ids[edges[number]], object_ids[edges[number + 1] - 1]
        shard = _nest(runs.to_table(filter=_between(first, last), use_threads=False))
        name = f"photometry-{number:05}.parquet"
        _write_shard(shard, folder / name)
        first_ids[name] = first
        curves.update(shard["band"].filter(pc.greater(pc.list_value_length(shard["mjd"]), 0)).to_pylist())
        dropped += pc.sum(shard["dropped"]).as_py()
    if not curves:
        raise UserError(
            "There is no valid epoch to store: each needs a time, a magnitude and a positive error."
        )
    progress("Storing photometry", len(object_ids), len(object_ids))
    shutil.rmtree(scratch)
    return Written(first_ids, object_ids, curves, int(starts[-1]) - dropped, dropped)


def read_curves(shard: ds.Dataset, band: str, ids: list[str]) -> dict[str, Epochs]:
    """The curves that a shard has of `ids`. Only the row groups in their range are read."""
    wanted = (pc.field("band") == band) & _between(min(ids), max(ids))
    table = shard.to_table(filter=wanted, use_threads=False)
    table = table.filter(pc.is_in(table["object_id"], pa.array(ids, pa.large_string())))
    ends = np.cumsum(pc.list_value_length(table["mjd"]).to_numpy())
    columns = [np.split(pc.list_flatten(table[name]).to_numpy(), ends[:-1]) for name in MEASURES]
    curves = map(Epochs, *columns, table["dropped"].to_pylist())
    return dict(zip(table["object_id"].to_pylist(), curves, strict=True))


def _between(first: str, last: str) -> pc.Expression:
    return (pc.field("object_id") >= first) & (pc.field("object_id") <= last)


def _runs(frames: Iterable[pd.DataFrame]) -> Iterator[pa.Table]:
    """The frames, joined or cut into tables of about SHARD_EPOCHS rows."""
    held, rows = [], 0
    for frame in frames:
        for start in range(0, len(frame), SHARD_EPOCHS):
            held.append(_long_table(frame.iloc[start : start + SHARD_EPOCHS]))
            rows += len(held[-1])
            if rows >= SHARD_EPOCHS:
                yield pa.concat_tables(held).combine_chunks()
                held, rows = [], 0
    if held:
        yield pa.concat_tables(held).combine_chunks()


def _long_table(frame: pd.DataFrame) -> pa.Table:
    if missing := [name for name in LONG_COLUMNS if name not in frame]:
        raise UserError(f"The photometry lacks {', '.join(missing)}; it needs {', '.join(LONG_COLUMNS)}.")
    columns = {name: as_text(frame[name], name) for name in ("object_id", "band")}
    for name in MEASURES:
        if frame[name].dtype.kind not in "fiu":
            raise UserError(f"The photometry's {name} must hold numbers, not {frame[name].dtype}.")
        columns[name] = frame[name].to_numpy(float, na_value=np.nan)
    return pa.table(columns)


def _ranks(text: pa.ChunkedArray) -> tuple[np.ndarray, pa.Array]:
    """Each value's place among the sorted distinct values, and those values."""
    distinct = pc.unique(text).sort()
    return pc.index_in(text, distinct).to_numpy().astype(np.int64), distinct


def _nest(long: pa.Table) -> pa.Table:
    """One row a curve, ordered by band and ID, holding its valid epochs in order of time."""
    (id_codes, ids), (band_codes, bands) = _ranks(long["object_id"]), _ranks(long["band"])
    keys, curve, sizes = np.unique(band_codes * len(ids) + id_codes, return_inverse=True, return_counts=True)
    mjd, mag, err = (long[name].to_numpy() for name in MEASURES)
    kept = np.flatnonzero(valid_epochs(mjd, mag, err))
    kept = kept[np.lexsort((mjd[kept], curve[kept]))]
    kept = kept[~_repeats(curve[kept], mjd[kept], mag[kept], err[kept])]
    lengths = np.bincount(curve[kept], minlength=len(keys))
    names = {"object_id": ids.take(keys % len(ids)), "band": bands.take(keys // len(ids))}
    if lengths.max() > MAX_EPOCHS:
        longest = names["object_id"][lengths.argmax()].as_py()
        raise UserError(f"Object {longest!r} has over {MAX_EPOCHS:,} epochs in one band; bin its curve.")
    offsets = pa.array(np.cumsum([0, *lengths]), pa.int32())
    lists = [pa.ListArray.from_arrays(offsets, column[kept]) for column in (mjd, mag, err)]
    return pa.table({**names, "dropped": sizes - lengths, **dict(zip(MEASURES, lists, strict=True))})


def _repeats(curve: np.ndarray, mjd: Array, mag: Array, err: Array) -> np.ndarray:
    """Which of the sorted epochs are exact copies, as overlapping downloads give."""
    tied = np.diff(mjd) == 0
    suspect = np.append(tied, False)[: len(mjd)] | np.append(False, tied)[: len(mjd)]
    rows = np.column_stack([column[suspect] for column in (curve, mjd, mag, err)])
    suspect[suspect.copy()] = pd.DataFrame(rows).duplicated()
    return suspect


def _write_shard(shard: pa.Table, path: Path) -> None:
    blocks = np.cumsum(pc.list_value_length(shard["mjd"]).to_numpy()) // GROUP_EPOCHS
    with pq.ParquetWriter(
        path,
        shard.schema,
        compression="zstd",
        write_statistics=["object_id", "band"],
        write_page_checksum=True,
    ) as writer:
        start = 0
        for _, group in groupby(zip(shard["band"].to_pylist(), blocks, strict=True)):
            length = len(list(group))
            writer.write_table(shard.slice(start, length))
            start += length
