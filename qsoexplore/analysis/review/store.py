"""Verdicts, tags, notes and masks, in one SQLite file a survey.

Each edit is its own transaction and touches only what it names, so several reviewers can work at once.
"""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from qsoexplore.errors import UserError
from qsoexplore.lightcurve import LightCurve
from qsoexplore.surveys.survey import Survey

FORMAT = 1
FILE = "review.sqlite"
VERDICTS = {"QSO": "Quasar", "STAR": "Star", "GALAXY": "Galaxy", "UNSURE": "Unsure"}
MAX_NOTE, MAX_TAG = 5000, 60  # characters
SAME_TIME = 1e-4  # days; a time rounded to four decimals still finds its epoch

_SCHEMA = (
    "CREATE TABLE reviews (object_id TEXT PRIMARY KEY, verdict TEXT, note TEXT NOT NULL DEFAULT '')",
    "CREATE TABLE tags (object_id TEXT, tag TEXT, PRIMARY KEY (object_id, tag))",
    # A log, so that a step can be undone: an epoch is masked if its last row says so.
    "CREATE TABLE masks (object_id TEXT, band TEXT, step INTEGER, mjd REAL, mag REAL, masked INTEGER)",
    "CREATE INDEX masks_by_curve ON masks (object_id, band)",
    f"PRAGMA user_version = {FORMAT}",
)


class Epoch(NamedTuple):
    """An epoch is named by its time, not its row, so a mask outlives a new import of the photometry."""

    mjd: float
    mag: float

    def find(self, curve: LightCurve) -> np.ndarray:
        """Its indices in `curve`: none if it is gone. The magnitude only decides between repeated times."""
        lag = np.abs(curve.time - self.mjd)
        found = np.flatnonzero((lag <= SAME_TIME) & (lag == lag.min(initial=np.inf)))
        offset = np.abs(curve.mag[found] - self.mag)
        return found[offset == offset.min(initial=np.inf)]


@dataclass(frozen=True)
class Entry:
    """What has been said about one object."""

    verdict: str | None = None
    tags: tuple[str, ...] = ()
    note: str = ""


class ReviewStore:
    """A survey's reviews. The catalogue and the photometry are never changed."""

    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self._open: sqlite3.Connection | None = None

    def entry(self, object_id: str) -> Entry:
        rows = self._read("SELECT verdict, note FROM reviews WHERE object_id = ?", object_id)
        tags = self._read("SELECT tag FROM tags WHERE object_id = ? ORDER BY rowid", object_id)
        verdict, note = rows[0] if rows else (None, "")
        return Entry(verdict, tuple(tag for (tag,) in tags), note)

    def table(self) -> pd.DataFrame:
        """verdict, tags (joined by commas) and note, for each object that has any of them."""
        rows = self._read(
            "SELECT object_id, verdict, (SELECT coalesce(group_concat(tag, ', '), '') FROM tags "
            "WHERE tags.object_id = reviews.object_id) AS joined, note FROM reviews "
            "WHERE verdict IS NOT NULL OR joined != '' OR note != '' ORDER BY rowid"
        )
        return pd.DataFrame(rows, columns=["object_id", "verdict", "tags", "note"]).set_index("object_id")

    def tags(self) -> list[str]:
        """Every tag in use, the commonest first."""
        return [tag for (tag,) in self._read("SELECT tag FROM tags GROUP BY tag ORDER BY count(*) DESC, tag")]

    def labels(self) -> pd.Series:
        """A copy of the catalogue's labels with the verdicts in their place. UNSURE leaves no label."""
        labels = self.survey.objects["label"].astype(object)
        verdicts = self.table()["verdict"].reindex(labels.index)
        return labels.where(verdicts.isna(), verdicts).where(verdicts != "UNSURE")

    def set_verdict(self, object_id: str, verdict: str | None) -> None:
        """Record one of VERDICTS, or None to withdraw it."""
        if verdict is not None and verdict not in VERDICTS:
            raise UserError(f"A verdict is one of {', '.join(VERDICTS)}, not {verdict!r}.")
        with self._editing(object_id) as database:
            database.execute("UPDATE reviews SET verdict = ? WHERE object_id = ?", (verdict, object_id))

    def add_tags(self, object_id: str, text: str) -> None:
        """Add the tags in `text`, which commas separate."""
        tags = [tag for part in text.split(",") if (tag := _one_line(part, MAX_TAG, "tag"))]
        with self._editing(object_id) as database:
            database.executemany("INSERT OR IGNORE INTO tags VALUES (?, ?)", [(object_id, t) for t in tags])

    def remove_tag(self, object_id: str, tag: str) -> None:
        with self._editing(object_id) as database:
            database.execute("DELETE FROM tags WHERE object_id = ? AND tag = ?", (object_id, tag))

    def set_note(self, object_id: str, text: str, *, replacing: str = "") -> str:
        """Put `text` in place of the note `replacing`, and return the note as stored.

        Whatever else the stored note holds, such as another reviewer's words, is kept before it.
        """
        text, replacing = _one_line(text, MAX_NOTE, "note"), " ".join(replacing.split())
        with self._editing(object_id) as database:
            (stored,) = database.execute(
                "SELECT note FROM reviews WHERE object_id = ?", (object_id,)
            ).fetchone()
            others = [part for part in stored.split(" // ") if part not in replacing.split(" // ")]
            note = " // ".join(filter(None, [*(part for part in others if not _holds(text, part)), text]))
            database.execute("UPDATE reviews SET note = ? WHERE object_id = ?", (note, object_id))
        return note

    def masked(self, curve: LightCurve) -> np.ndarray:
        """The indices of the masked epochs of one of the survey's curves."""
        flags = np.zeros(len(curve), bool)
        query = "SELECT mjd, mag, masked FROM masks WHERE object_id = ? AND band = ? ORDER BY rowid"
        for mjd, mag, masked in self._read(query, curve.name, curve.band):
            flags[Epoch(mjd, mag).find(curve)] = masked
        return np.flatnonzero(flags)

    def masks(self) -> Iterator[tuple[LightCurve, np.ndarray]]:
        """Each whole curve that has masked epochs, with their indices."""
        known = self.survey.objects.index
        for object_id, band in self._read("SELECT DISTINCT object_id, band FROM masks"):
            if object_id in known and band in self.survey.bands:
                curve = self.survey.lightcurve(object_id, band)
                if len(masked := self.masked(curve)):
                    yield curve, masked

    def mask(self, curve: LightCurve, epochs: Iterable[int], masked: bool = True) -> None:
        """Mask or unmask the epochs at these indices of `survey.lightcurve(...)`, as one step."""
        wanted = set(map(int, epochs))
        if not wanted <= set(range(len(curve))):
            raise UserError(f"The curve's epochs are numbered 0 to {len(curve) - 1}; mask only those.")
        with self.together() as inner, inner._editing(curve.name) as database:
            already = set(inner.masked(curve).tolist())
            (step,) = database.execute("SELECT coalesce(max(rowid), 0) + 1 FROM masks").fetchone()
            rows = [
                (curve.name, curve.band, step, curve.time[epoch], curve.mag[epoch], masked)
                for epoch in sorted(wanted - already if masked else wanted & already)
            ]
            database.executemany("INSERT INTO masks VALUES (?, ?, ?, ?, ?, ?)", rows)

    def undo_mask(self, curve: LightCurve) -> bool:
        """Take back the curve's last masking or unmasking. False if there was none."""
        with self._editing(curve.name) as database:
            last = "SELECT max(step) FROM masks WHERE object_id = ? AND band = ?"
            deleted = database.execute(f"DELETE FROM masks WHERE step = ({last})", (curve.name, curve.band))
            return deleted.rowcount > 0

    @contextmanager
    def together(self) -> Iterator["ReviewStore"]:
        """A store whose edits are all kept when the block ends, or none of them if it raises."""
        if self._open:
            yield self
            return
        with self._connect() as database, database:
            database.execute("BEGIN IMMEDIATE")
            if not _version(database):
                for statement in _SCHEMA:
                    database.execute(statement)
            inner = ReviewStore(self.survey)
            inner._open = database
            yield inner

    @contextmanager
    def _editing(self, object_id: str) -> Iterator[sqlite3.Connection]:
        if object_id not in self.survey.objects.index:
            raise UserError(f"{self.survey.name} has no object {object_id!r}; give its ID as text.")
        with self.together() as inner:
            assert inner._open
            inner._open.execute("INSERT OR IGNORE INTO reviews (object_id) VALUES (?)", (object_id,))
            yield inner._open

    def _read(self, query: str, *values: object) -> list[tuple]:
        if self._open:
            return self._open.execute(query, values).fetchall()
        if not (self.survey.state_folder / FILE).exists():
            return []
        with self._connect() as database:
            return database.execute(query, values).fetchall() if _version(database) else []

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        path = self.survey.state_folder / FILE
        try:
            with closing(sqlite3.connect(path, timeout=20, isolation_level=None)) as database:
                if _version(database) > FORMAT:
                    raise UserError(f"{path} was written by a newer qsoexplore; upgrade to read it.")
                yield database
        except sqlite3.Error as error:
            raise UserError(
                f"Cannot use the reviews in {path} ({error}); check the disk and the file, then try again."
            ) from error


def _version(database: sqlite3.Connection) -> int:
    return database.execute("PRAGMA user_version").fetchone()[0]


def _holds(text: str, words: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(words)}(?!\w)", text) is not None


def _one_line(text: str, limit: int, what: str) -> str:
    if len(text) > limit:
        raise UserError(f"A {what} holds at most {limit:,} characters, not {len(text):,}; shorten it.")
    return " ".join(re.sub(r"[\x00-\x1f]", " ", text).split())
