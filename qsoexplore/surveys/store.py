"""Making a survey. It appears whole or not at all; docs/surveys.md describes the folder."""

import shutil
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

import pandas as pd
import pyarrow as pa
from filelock import FileLock

from qsoexplore.errors import UserError
from qsoexplore.progress import Progress, silent
from qsoexplore.surveys import files
from qsoexplore.surveys.photometry import as_text, write_shards
from qsoexplore.surveys.survey import Survey
from qsoexplore.surveys.tables import OBJECTS, SurveyInfo, Tables

__all__ = ["LABELS", "SurveyInfo", "create_survey", "destination"]

LABELS = ("QSO", "STAR", "GALAXY")


def destination(name: str | Path, *, overwrite: bool = False) -> Path:
    """The folder of a survey that is about to be made. Call it to refuse a name before slow work."""
    if isinstance(name, Path):
        folder = name.resolve()
    elif name.casefold() == files.DEMO:
        raise UserError(f"{name!r} is the built-in survey; choose another name.")
    else:
        folder = files.surveys_folder() / files.safe_name(name)
    if (folder / files.MANIFEST).exists():
        if not overwrite:
            raise UserError(
                f"The survey {folder.name!r} already exists; choose another name, or ask to overwrite it "
                "(--overwrite)."
            )
    elif folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} exists and is not a survey; move it, or choose another name.")
    return folder


def create_survey(
    name: str | Path,
    objects: pd.DataFrame | Callable[[], pd.DataFrame] | None,
    photometry: Iterable[pd.DataFrame],
    info: SurveyInfo,
    *,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Survey:
    """Store a survey under a name, or in a folder given as a Path, holding a million epochs at a time.

    `photometry` yields tables of object_id, band, mjd, mag and err in any order; invalid epochs and exact
    copies are dropped and counted. `objects` has object_id as its index or a column. It may be a function,
    called once the photometry has been read. Every row of it is kept; objects that it lacks get an empty row.
    Overwriting keeps the review notes, and also the fits if the photometry is the same.
    """
    folder = destination(name, overwrite=overwrite)
    if not callable(objects):
        objects = _catalogue(objects)
    with _staging(folder.parent) as staged:
        tables = staged / "tables"
        tables.mkdir()
        written = write_shards(photometry, tables, progress)
        catalogue = _catalogue(objects()) if callable(objects) else objects
        unlisted = pd.Index(written.object_ids, name="object_id").difference(catalogue.index)
        catalogue = catalogue.reindex(catalogue.index.append(unlisted))
        try:
            catalogue.to_parquet(tables / OBJECTS, compression="zstd")
        except (pa.ArrowInvalid, pa.ArrowTypeError) as error:
            raise UserError(f"Each column of the objects must hold one kind of value: {error}.") from error

        digests = {}
        for path in sorted(tables.iterdir()):
            files.flush_to_disk(path)
            digests[path.name] = files.file_digest(path)
        tables = tables.rename(staged / f"tables-{files.digest(digests)}")
        manifest = {
            "info": asdict(info),
            "objects": len(catalogue),
            "curves": dict(written.curves),
            "epochs": written.epochs,
            "dropped": written.dropped,
            "tables": tables.name,
            "first_ids": written.first_ids,
            "digests": digests,
            "modified": {name: (tables / name).stat().st_mtime_ns for name in digests},
        }
        files.write_json(staged / files.MANIFEST, manifest)
        with suppress(OSError):
            folder.rmdir()  # only if it is empty
        if destination(name, overwrite=overwrite).exists():
            _replace(folder, tables)
        else:
            staged.rename(folder)
    return Survey.open(folder)


def _catalogue(objects: pd.DataFrame | None) -> pd.DataFrame:
    """The objects, indexed by distinct text IDs, with a label column that holds only LABELS."""
    if objects is None:
        objects = pd.DataFrame({"object_id": []})
    if objects.columns.has_duplicates:
        raise UserError("Two columns of the objects have the same name; rename one.")
    if "object_id" in objects:
        objects = objects.set_index("object_id")
    elif objects.index.name is None and isinstance(objects.index, pd.RangeIndex):
        raise UserError("The objects have no IDs; give them an object_id column.")
    ids = pd.Index(as_text(objects.index, "object_id").to_pandas(), name="object_id")
    if ids.has_duplicates:
        raise UserError(f"Object {ids[ids.duplicated()][0]!r} is listed twice; keep one row an object.")
    objects = objects.set_axis(ids).rename(columns=str)
    labels = objects.get("label", pd.Series(index=ids, dtype=object)).astype(object)
    if len(odd := labels[labels.notna() & ~labels.isin(LABELS)]):
        raise UserError(
            f"The label {odd.iloc[0]!r} is not one of {', '.join(LABELS)}; map it or leave it out."
        )
    return objects.assign(label=labels.astype(pd.StringDtype(na_value=float("nan"))))


@contextmanager
def _staging(parent: Path) -> Iterator[Path]:
    """A hidden folder beside the surveys, which is removed afterwards. So are those of killed processes."""
    for abandoned in parent.glob(".partial-*"):
        with suppress(OSError):  # which includes the timeout of a lock that is still held
            if time.time() - abandoned.stat().st_mtime > 60:
                FileLock(abandoned / "lock").acquire(blocking=False).lock.release()
                shutil.rmtree(abandoned)
    work = parent / f".partial-{uuid.uuid4().hex}"
    try:
        (work / "survey").mkdir(parents=True)
        with FileLock(work / "lock"):
            yield work / "survey"
    finally:
        shutil.rmtree(work, ignore_errors=True)


def _replace(folder: Path, tables: Path) -> None:
    """Move new tables into an existing survey. Replacing the manifest is the one step that switches over."""
    with FileLock(folder / ".lock"):
        old_photometry = None
        with suppress(UserError):
            old_photometry = Tables(folder).photometry_digest
        (folder / tables.name).mkdir(exist_ok=True)
        for path in list(tables.iterdir()):
            path.replace(folder / tables.name / path.name)
        (tables.parent / files.MANIFEST).replace(folder / files.MANIFEST)
        stale = [path for path in folder.glob("tables-*") if path.name != tables.name]
        if Tables(folder).photometry_digest != old_photometry:
            stale += [folder / "results", folder / "cache"]
        for path in stale:
            shutil.rmtree(path, ignore_errors=True)
