"""Make a survey from a user's long tables, folders and archives of light curves."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from qsoexplore.errors import UserError
from qsoexplore.progress import Progress, silent
from qsoexplore.surveys import catalogues
from qsoexplore.surveys.readers import Question, ReadOptions, archives, limits
from qsoexplore.surveys.readers.files import parse_table
from qsoexplore.surveys.readers.options import Absent, NoEpochs
from qsoexplore.surveys.readers.photometry import Account, read_photometry
from qsoexplore.surveys.store import SurveyInfo, create_survey, destination
from qsoexplore.surveys.survey import Survey

UNNAMED_BAND = "unknown"
MATCH_RADIUS = 1.5  # arcsec
FILES_BEFORE_WORKERS = 200  # fewer are read in less time than worker processes take to start
_HIDDEN = re.compile(r"(^|/)(\.[^/.]|__MACOSX/)")
_NOT_A_CURVE = re.compile(
    r"(?i)(readme|licen[cs]e|thumbs\.db)[^/]*$|\.(md|pdf|png|jpe?g|svg|py|ipynb|sh|log)$"
)


@dataclass
class ImportReport:
    files: int = 0
    rows: int = 0
    sources: Counter[str] = field(default_factory=Counter)  # files by source
    columns: dict[str, str] = field(default_factory=dict)  # of the first file
    dropped: Counter[str] = field(default_factory=Counter)  # rows by reason
    skipped: dict[str, str] = field(default_factory=dict)  # files, with the reason
    notes: list[str] = field(default_factory=list)

    def add(self, account: Account) -> None:
        self.files += 1
        self.rows += account.rows
        self.sources[account.source] += 1
        self.columns = self.columns or account.columns
        self.dropped.update(account.dropped)
        self.notes += [note for note in account.notes if note not in self.notes and len(self.notes) < 10]

    def lines(self) -> list[str]:
        source = " and ".join(self.sources) + (f" ({self.files:,} files)" if self.files > 1 else "")
        lines = Account(source, "", self.columns, self.rows, self.dropped, self.notes, {}).lines()
        lines += [f"Skipped {name}: {reason}" for name, reason in islice(self.skipped.items(), 10)]
        return lines + [f"Skipped {len(self.skipped) - 10:,} more; --json lists them."] * (
            len(self.skipped) > 10
        )


class _File(NamedTuple):
    name: str
    content: bytes


class _Read(NamedTuple):
    epochs: pd.DataFrame
    account: Account
    places: dict[str, tuple[float, float]]
    named_by_file: list[str]  # the bands of a file that has no IDs inside
    digest: bytes


def import_survey(
    paths: Sequence[str | Path],
    name: str | Path,
    *,
    objects: Any = None,
    options: ReadOptions | None = None,
    match: str | None = None,
    radius: float = MATCH_RADIUS,
    skip_unreadable: bool = False,
    overwrite: bool = False,
    progress: Progress = silent,
) -> tuple[Survey, ImportReport]:
    """Store the curves in `paths` as a survey. If anything fails, nothing is stored.

    A file without a column of IDs is one object, named after the file. `objects` is a table or its path,
    joined by ID if it shares any with the curves and otherwise by position within `radius` arcseconds;
    `match` ("id" or "position") forces one way.
    """
    options = options or ReadOptions()
    if match not in (None, *catalogues.MATCHES):
        raise Question(f"{match!r} is not a way of matching.", "match", catalogues.MATCHES)
    if not 0 < radius <= 3600:
        raise UserError("The matching radius is in arcseconds, above 0 and up to 3600.")
    if options.object_id is not None:
        raise UserError("An import takes every object; leave out the object ID.")
    title = destination(name, overwrite=overwrite).name
    report, catalogue = ImportReport(), None
    if objects is not None:
        catalogue, report.notes = catalogues.read_catalogue(objects, options.id_column)
    objects_name = Path(objects).name if isinstance(objects, str | Path) else None
    files = _files(paths, objects_name, report, progress)
    collected = _Collection(report)

    def joined() -> pd.DataFrame:
        places = pd.DataFrame.from_dict(collected.places, orient="index", columns=["ra", "dec"])
        places = places.rename_axis("object_id").assign(ra=places["ra"] % 360)
        if catalogue is not None:
            places, summary = catalogues.join(places, collected.aliases, catalogue, match, radius)
            report.notes.append(summary)
        return places.drop(columns=["ra", "dec"]) if places["ra"].isna().all() else places

    photometry = collected.photometry(_read_all(files, options), options, skip_unreadable)
    survey = create_survey(
        name, joined, photometry, SurveyInfo(title), overwrite=overwrite, progress=progress
    )
    return survey, report


def _files(
    paths: Sequence[str | Path], objects: str | None, report: ImportReport, progress: Progress
) -> Iterator[_File]:
    def wanted(name: str) -> bool:
        if _HIDDEN.search(name) or name.rpartition("/")[2] == objects:
            return False
        if _NOT_A_CURVE.search(name):
            report.skipped[name] = "by its name, it is not a light curve."
        return name not in report.skipped

    found: dict[Path, str] = {}
    for path in (Path(path).expanduser() for path in paths):
        if path.is_dir():
            inside = {
                file: file.relative_to(path).as_posix() for file in sorted(path.rglob("*")) if file.is_file()
            }
            found |= {file.absolute(): f"{path.name}/{name}" for file, name in inside.items() if wanted(name)}
        elif path.is_file():
            found[path.absolute()] = str(path)
        else:
            raise UserError(f"{path} is not an existing file or folder; check the path.")
    for done, (path, label) in enumerate(found.items()):
        progress("Reading files", done, len(found))
        if archives.is_archive(path):
            yield from (
                _File(name, content) for name, content in archives.members(path, progress) if wanted(name)
            )
        else:
            limits.check_size(label, path.stat().st_size, limits.MAX_TABLE_BYTES)
            yield _File(label, path.read_bytes())


def _read(file: _File, options: ReadOptions) -> tuple[str, _Read | UserError]:
    try:
        table = parse_table(file.name, file.content, text_columns=[options.id_column or "id"])
        epochs, account = read_photometry(table, options, one_curve=False)
    except UserError as error:
        return file.name, error
    bands = list(epochs["band"].unique())
    if bands == [""]:
        epochs["band"], bands = UNNAMED_BAND, [UNNAMED_BAND]
    if anonymous := epochs["object_id"].iloc[0] == "":
        epochs["object_id"] = account.file_id
    firsts = epochs.groupby("object_id", sort=False)[["ra", "dec"]].quantile(0.5, interpolation="lower")
    places = dict(zip(firsts.index, map(tuple, firsts.to_numpy()), strict=True))
    digest = hashlib.sha256(file.content).digest()
    return file.name, _Read(epochs, account, places, bands if anonymous else [], digest)


def _read_all(files: Iterator[_File], options: ReadOptions) -> Iterator[tuple[str, _Read | UserError]]:
    for file in islice(files, FILES_BEFORE_WORKERS):
        yield _read(file, options)
    if (following := next(files, None)) is None:
        return
    from joblib import Parallel, delayed

    files = chain([following], files)
    with Parallel(n_jobs=-1) as parallel:
        while batch := _some(files):
            yield from parallel(delayed(_read)(file, options) for file in batch)


def _some(files: Iterator[_File]) -> list[_File]:
    """The next files, as many as are comfortable to hold in memory."""
    batch, size = [], 0
    for file in files:
        batch.append(file)
        size += len(file.content)
        if len(batch) == FILES_BEFORE_WORKERS or size > 200 * limits.MEGABYTE:
            break
    return batch


class _Collection:
    """What is learnt about the objects while their photometry streams past."""

    def __init__(self, report: ImportReport) -> None:
        self.report = report
        self.places: dict[str, tuple[float, float]] = {}
        self.aliases: dict[str, str] = {}
        self._claims: dict[object, str] = {}  # the file that each curve or content came from

    def photometry(
        self, results: Iterator[tuple[str, _Read | UserError]], options: ReadOptions, skip_unreadable: bool
    ) -> Iterator[pd.DataFrame]:
        first_error, held = None, []
        for name, result in results:
            if isinstance(result, UserError):
                if not (skip_unreadable or isinstance(result, Absent | NoEpochs)):
                    raise _naming(name, result)
                first_error = first_error or result
                self.report.skipped[name] = getattr(result, "problem", str(result))
            elif self._admit(name, result, options):
                held.append(result.epochs)
                if len(held) == 100 or len(result.epochs) > 10_000:
                    yield pd.concat(held)
                    held = []
        if not self.report.files:
            raise first_error or UserError("There is no light curve in these paths; check them.")
        yield from [pd.concat(held)] if held else []

    def _admit(self, name: str, result: _Read, options: ReadOptions) -> bool:
        file_id = result.account.file_id
        if not result.named_by_file and result.digest in self._claims:
            self.report.skipped[name] = f"it is a copy of {self._claims[result.digest]}."
            return False
        self._claims[result.digest] = name
        for band in result.named_by_file:
            if (file_id, band) in self._claims:
                raise UserError(
                    f"{self._claims[file_id, band]} and {name} would both be object {file_id!r} in band {band}; "
                    "rename one, or give them a column of bands or IDs."
                )
            self._claims[file_id, band] = name
        if options.reference_mag is not None and self.report.files:
            raise UserError("One reference magnitude cannot serve several files; import them one by one.")
        self.report.add(result.account)
        self.places |= result.places
        self.aliases |= result.account.merged
        if len(result.places) == 1:
            self.aliases |= dict.fromkeys([file_id, name.rpartition("/")[2]], *result.places)
        return True


def _naming(name: str, error: UserError) -> UserError:
    if isinstance(error, Question):
        return error
    where = "" if name in str(error) else f"In {name}: "
    return UserError(f"{where}{error} Nothing was imported; --skip-unreadable leaves such files out.")
