"""Reviews as a table, one row an object, to pass to a colleague or edit in a spreadsheet."""

import os
from collections import defaultdict
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

import pandas as pd

from qsoexplore.analysis.review.store import FORMAT, VERDICTS, Epoch, ReviewStore
from qsoexplore.errors import UserError
from qsoexplore.surveys.export import write_table
from qsoexplore.surveys.readers import read_table
from qsoexplore.surveys.readers.table import ID_NAMES, find

_SPELLINGS = {"verdict": "verdict", "tags": "tags tag", "note": "note notes", "masks": "masks mask"}
TEXT_COLUMNS = " ".join(_SPELLINGS.values()).split()
_VERDICT_BY_WORD = {word.lower(): code for code, name in VERDICTS.items() for word in (code, name)}


class Imported(NamedTuple):
    """How many objects were read in, and how many objects and masked epochs the survey does not have."""

    objects: int
    unknown_objects: int
    unknown_epochs: int

    def __str__(self) -> str:
        skipped = {"objects": self.unknown_objects, "masked epochs": self.unknown_epochs}
        notes = (f" Skipped {name} not in this survey: {n:,}." for name, n in skipped.items() if n)
        return f"Imported the reviews of {self.objects:,} object{'s' * (self.objects != 1)}." + "".join(notes)


def review_table(store: ReviewStore) -> pd.DataFrame:
    """review_format, object_id, catalogue_label, verdict, tags, note and masks (words like BAND:MJD:MAG)."""
    words: dict[str, list[str]] = defaultdict(list)
    for curve, masked in store.masks():
        words[curve.name] += [f"{quote(curve.band)}:{curve.time[i]}:{curve.mag[i]}" for i in masked]
    masks = pd.Series({name: " ".join(listed) for name, listed in words.items()}, name="masks", dtype=object)
    table = pd.concat([store.table(), masks], axis="columns").rename_axis("object_id")
    table.insert(0, "catalogue_label", store.survey.objects["label"].reindex(table.index))
    table = table.astype(object).fillna("").reset_index()
    table.insert(0, "review_format", FORMAT)  # first, so that no ID can turn its row into a comment
    return table


def export_reviews(store: ReviewStore, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
    write_table(review_table(store), path, overwrite=overwrite)


def import_reviews(store: ReviewStore, source: Any) -> Imported:
    """Add a table of reviews to those stored: all of it, or none if it has a mistake.

    Nothing is removed. Tags, notes and masks are merged, and a verdict that is replaced is kept in the note.
    """
    table = read_table(source, text_columns=TEXT_COLUMNS)
    columns = {name: column for name, words in _SPELLINGS.items() if (column := find(table, words))}
    id_column = find(table, ID_NAMES)
    if id_column is None or not columns:
        raise UserError("A table of reviews needs object_id and one of verdict, tags, note, masks; add them.")
    if (version := find(table, "review_format")) and pd.to_numeric(table[version], "coerce").max() > FORMAT:
        raise UserError("These reviews were exported by a newer qsoexplore; upgrade to import them.")
    rows = pd.DataFrame({name: table[column] for name, column in columns.items()}, table.index)
    rows = rows.reindex(columns=list(_SPELLINGS)).astype(object).fillna("").set_axis(table[id_column])
    known = rows.index.isin(store.survey.objects.index)
    if len(rows) and not known.any():
        raise UserError(f"None of these objects is in {store.survey.name}; open the survey they came from.")
    unknown_epochs = 0
    with store.together() as batch:
        for object_id, verdict, tags, note, masks in rows[known].itertuples():
            batch.add_tags(object_id, tags)
            batch.set_note(object_id, note)
            _import_verdict(batch, object_id, verdict)
            unknown_epochs += _import_masks(batch, object_id, masks)
    return Imported(rows.index[known].nunique(), int((~known).sum()), unknown_epochs)


def _import_verdict(store: ReviewStore, object_id: str, word: str) -> None:
    if not word:
        return
    if word.lower() not in _VERDICT_BY_WORD:
        raise UserError(f"Object {object_id!r} has the verdict {word!r}; use one of {', '.join(VERDICTS)}.")
    verdict, earlier = _VERDICT_BY_WORD[word.lower()], store.entry(object_id).verdict
    if earlier not in (None, verdict):
        store.set_note(object_id, f"Verdict before an import: {earlier}")
    store.set_verdict(object_id, verdict)


def _import_masks(store: ReviewStore, object_id: str, cell: str) -> int:
    """Returns how many of the epochs could not be found."""
    by_band = defaultdict(list)
    for word in cell.split():
        try:
            band, mjd, mag = word.split(":")
            by_band[unquote(band)].append(Epoch(float(mjd), float(mag)))
        except ValueError:
            raise UserError(
                f"Object {object_id!r} has the mask {word[:60]!r}; write it as BAND:MJD:MAG."
            ) from None
    unknown = 0
    for band, epochs in by_band.items():
        if band not in store.survey.bands:
            unknown += len(epochs)
            continue
        curve = store.survey.lightcurve(object_id, band)
        found = [epoch.find(curve) for epoch in epochs]
        store.mask(curve, [index for indices in found for index in indices])
        unknown += sum(not len(indices) for indices in found)
    return unknown
