"""Make a survey from a user's long tables, folders and archives of light curves."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from qsoexplore.errors import UserError
from qsoexplore.progress import Progress, silent
from qsoexplore.surveys import catalogues
from qsoexplore.surveys.readers import Question, ReadOptions, archives, limits
from qsoexplore.surveys.readers.account import REPEATED, Account
from qsoexplore.surveys.readers.many import Copy, File, Read, Unread, read_files
from qsoexplore.surveys.readers.options import Absent, NoEpochs
from qsoexplore.surveys.readers.table import stem
from qsoexplore.surveys.store import SurveyInfo, create_survey, destination
from qsoexplore.surveys.survey import Survey

UNNAMED_BAND = "unknown"
MATCH_RADIUS = 1.5  # arcsec
LARGEST_STEP = 8  # mag: two files of one curve that differ by more are on different scales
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

    def add(self, account: Account, files: int) -> None:
        self.files += files
        self.rows += account.rows
        self.sources[account.source] += files
        self.columns = self.columns or account.columns
        self.dropped.update(account.dropped)
        self.notes += [note for note in account.notes if note not in self.notes and len(self.notes) < 10]

    def lines(self) -> list[str]:
        source = " and ".join(self.sources) + (f" ({self.files:,} files)" if self.files > 1 else "")
        lines = Account(source, "", self.columns, self.rows, self.dropped, self.notes, {}).lines()
        for name, reason in islice(self.skipped.items(), 10):
            lines.append(f"Skipped {name}: " + re.sub(f"^{re.escape(name)} ", "it ", reason))
        return lines + [f"Skipped {len(self.skipped) - 10:,} more; --json lists them."] * (
            len(self.skipped) > 10
        )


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

    photometry = collected.photometry(read_files(files, options), options, skip_unreadable)
    survey = create_survey(
        name, joined, photometry, SurveyInfo(title), overwrite=overwrite, progress=progress
    )
    report.dropped += Counter({REPEATED: collected.epochs - survey.epochs})  # those in another file
    return survey, report


def _files(
    paths: Sequence[str | Path], objects: str | None, report: ImportReport, progress: Progress
) -> Iterator[File]:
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
                file: f"{path.resolve().name.lstrip('.')}/{file.relative_to(path).as_posix()}"
                for file in sorted(path.rglob("*"))
                if file.is_file()
            }
            found |= {file.absolute(): name for file, name in inside.items() if wanted(name)}
        elif path.is_file():
            found[path.absolute()] = str(path)
        else:
            raise UserError(f"{path} is not an existing file or folder; check the path.")
    for done, (path, label) in enumerate(found.items()):
        progress("Reading files", done, len(found))
        if archives.is_archive(path):
            yield from (
                File(name, content) for name, content in archives.members(path, progress) if wanted(name)
            )
        else:
            limits.check_size(label, path.stat().st_size, limits.MAX_TABLE_BYTES)
            yield File(label, path.read_bytes())


class _Piece(NamedTuple):
    """What one file holds of a curve."""

    file: str
    named_by_file: bool
    start: float  # MJD
    end: float
    level: float  # the median magnitude


def _check_joinable(first: _Piece, other: _Piece, object_id: str, band: str) -> None:
    both, step = f"{first.file} and {other.file}", abs(first.level - other.level)
    if first.named_by_file and other.named_by_file:
        raise UserError(
            f"{both} would both be object {object_id!r} in band {band}; rename one, or give them a column "
            "of bands or IDs."
        )
    if band == UNNAMED_BAND and step > 0 and first.start < other.end and other.start < first.end:
        raise UserError(
            f"{both} hold object {object_id!r} over the same dates, and may be two bands; give them a column "
            "of bands, or name their one band with --band."
        )
    if step > LARGEST_STEP:
        raise UserError(
            f"{both} put object {object_id!r} {step:.1f} mag apart in band {band}; bring them to one scale "
            "(--zero-point, for a flux), or import them as two surveys."
        )


class _Collection:
    """What is learnt about the objects while their photometry streams past."""

    def __init__(self, report: ImportReport) -> None:
        self.report = report
        self.epochs = 0
        self.places: dict[str, list[float]] = {}
        self.aliases: dict[str, str] = {}
        self._first_pieces: dict[tuple[str, str], _Piece] = {}  # by object and band

    def photometry(
        self, results: Iterator[Read | Unread], options: ReadOptions, skip_unreadable: bool
    ) -> Iterator[pd.DataFrame]:
        first_error = None
        for result in results:
            if isinstance(result, Read):
                yield self._admit(result)
            elif skip_unreadable or isinstance(result.error, Absent | NoEpochs | Copy):
                first_error = first_error or result.error
                self.report.skipped[result.name] = getattr(result.error, "problem", str(result.error))
            else:
                raise _naming(*result)
            if options.reference_mag is not None and self.report.files > 1:
                raise UserError("One reference magnitude cannot serve several files; import them one by one.")
        if not self.report.files:
            raise first_error or UserError("There is no light curve in these paths; check them.")

    def _admit(self, read: Read) -> pd.DataFrame:
        epochs = read.epochs.assign(band=read.epochs["band"].replace("", UNNAMED_BAND))
        names = {stem(name): name for name in read.names}
        curves = epochs.groupby(["file", "object_id", "band"], sort=False).agg(
            start=("mjd", "min"), end=("mjd", "max"), level=("mag", "median")
        )
        objects_of = defaultdict(set)
        for (file, object_id, band), *extent in curves.itertuples():
            objects_of[file].add(object_id)
            piece = _Piece(names[file], read.named_by_file, *extent)
            if (first := self._first_pieces.setdefault((object_id, band), piece)) is not piece:
                _check_joinable(first, piece, object_id, band)
        for file, ids in objects_of.items():
            if len(ids) == 1:
                self.aliases |= dict.fromkeys([file, Path(names[file]).name], *ids)
        self.aliases |= read.account.merged
        places = epochs.groupby("object_id")[["ra", "dec"]].quantile(0.5, interpolation="lower")
        self.places |= dict(zip(places.index, places.to_numpy().tolist(), strict=True))
        self.report.add(read.account, len(read.names))
        self.epochs += len(epochs)
        return epochs


def _naming(name: str, error: UserError) -> UserError:
    if isinstance(error, Question):
        if error.option != "time_column":
            return error
        hint = "If it is no light curve, give it to --objects or pass --skip-unreadable."
        return Question(f"{error.problem} {hint}", error.option, error.choices)
    where = "" if name in str(error) else f"In {name}: "
    return UserError(f"{where}{error} Nothing was imported; --skip-unreadable leaves such files out.")
