"""Read many files quickly: text files that open alike are parsed as one table, on all cores."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from qsoexplore.errors import UserError
from qsoexplore.surveys.readers import limits
from qsoexplore.surveys.readers.account import Account
from qsoexplore.surveys.readers.epochs import read_epochs
from qsoexplore.surveys.readers.files import parse_table, plain_lines
from qsoexplore.surveys.readers.identity import ANONYMOUS_WITHIN
from qsoexplore.surveys.readers.options import ReadOptions
from qsoexplore.surveys.readers.table import Table, stem
from qsoexplore.surveys.readers.text import count_rows

BATCH_FILES, BATCH_BYTES = 200, 10 * limits.MEGABYTE
BATCHES_AT_ONCE = 16


class File(NamedTuple):
    name: str
    content: bytes


class Read(NamedTuple):
    """The epochs of one or more files. Their `file` column holds each file's stem."""

    names: list[str]
    epochs: pd.DataFrame
    account: Account
    named_by_file: bool  # there were no IDs inside


class Unread(NamedTuple):
    name: str
    error: UserError


class Copy(UserError):
    """The file repeats another's objects exactly."""


def read_files(files: Iterator[File], options: ReadOptions) -> Iterator[Read | Unread]:
    """What each file holds, as if it had been read alone."""
    batches = _batches(files)
    for batch in islice(batches, 2):  # a few files are read before workers could start
        yield from _read_batch(*batch, options)
    if (following := next(batches, None)) is None:
        return
    from joblib import Parallel, delayed

    batches = chain([following], batches)
    with Parallel(n_jobs=-1) as parallel:
        while some := _some(batches):
            yield from chain(*parallel(delayed(_read_batch)(*batch, options) for batch in some))


_Batch = tuple[list[File], dict[str, str]]  # files, and the earlier file that any of them is a copy of


def _batches(files: Iterator[File]) -> Iterator[_Batch]:
    first_with: dict[bytes, str] = {}
    batch, copies, size = [], {}, 0
    for file in files:
        if (digest := hashlib.sha256(file.content).digest()) in first_with:
            copies[file.name] = first_with[digest]
        first_with.setdefault(digest, file.name)
        batch.append(file)
        size += len(file.content)
        if len(batch) == BATCH_FILES or size > BATCH_BYTES:
            yield batch, copies
            batch, copies, size = [], {}, 0
    if batch:
        yield batch, copies


def _some(batches: Iterator[_Batch]) -> list[_Batch]:
    """As many as are comfortable to hold in memory."""
    some: list[_Batch] = []
    size = 0
    while (
        size < BATCHES_AT_ONCE * BATCH_BYTES
        and len(some) < BATCHES_AT_ONCE
        and (batch := next(batches, None))
    ):
        some.append(batch)
        size += sum(len(file.content) for file in batch[0])
    return some


def _read_batch(files: list[File], copies: dict[str, str], options: ReadOptions) -> list[Read | Unread]:
    """All at once if that works, else in parts, so that an odd file slows only its neighbours."""
    if len(files) == 1:
        return [_read_alone(files[0], copies.get(files[0].name), options)]
    with suppress(UserError):
        together = _read_together(files, options)
        if together and (together.named_by_file or not any(file.name in copies for file in files)):
            return [together]
    step = len(files) // 8 if len(files) > 30 else 1
    parts = (files[start : start + step] for start in range(0, len(files), step))
    return [result for part in parts for result in _read_batch(part, copies, options)]


def _parse(file: File, options: ReadOptions) -> Table:
    return parse_table(file.name, file.content, text_columns=[options.id_column or "id"])


def _read_alone(file: File, original: str | None, options: ReadOptions) -> Read | Unread:
    try:
        epochs, account = read_epochs(_parse(file, options), options, one_curve=False)
    except UserError as error:
        return Unread(file.name, error)
    if anonymous := epochs["object_id"].iloc[0] == "":
        epochs = epochs.assign(object_id=stem(file.name).removeprefix(account.file_prefix))
    elif original:
        return Unread(file.name, Copy(f"it is a copy of {original}."))
    return Read([file.name], epochs.assign(file=stem(file.name)), account, anonymous)


def _read_together(files: list[File], options: ReadOptions) -> Read | None:
    """None wherever reading the files one by one might give something else."""
    first, stems = _parse(files[0], options), [stem(file.name) for file in files]
    opening = first.opening
    contents = [plain_lines(*file) for file in files]
    if (
        opening is None
        or len(set(stems)) < len(stems)
        or not all(text.startswith(opening) for text in contents)
    ):
        return None
    bodies = [content.removeprefix(opening) for content in contents]
    counts = [count_rows(body) for body in bodies]
    table = _parse(File(files[0].name, opening + b"\n".join(bodies)), options)
    if table.opening != opening or len(table.frame) != sum(counts) + table.commented_out:
        return None
    row_files = np.repeat([*stems, stems[0]], [*counts, table.commented_out])
    epochs, account = read_epochs(replace(table, row_files=row_files), options, one_curve=False)

    # A file with another origin of time or kind of flux shows as one of these, or as having no epochs.
    symptoms = {"no valid time", "flux is not positive"} & set(account.dropped)
    if symptoms or epochs["file"].nunique() < len(files):
        return None
    alone = read_epochs(first, options, one_curve=False)[1]
    read_alike = (alone.source, alone.columns) == (account.source, account.columns)
    if not read_alike or (epochs["object_id"] == "").any():
        return None
    anonymous = "object" not in account.columns
    places = epochs.groupby("file")[["ra", "dec"]]
    if anonymous and (places.max() - places.min() > ANONYMOUS_WITHIN / 3600).any(axis=None):
        return None
    return Read([file.name for file in files], epochs, account, anonymous)
