"""`Survey`: a stored catalogue and its photometry, with the fits and features made from them."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa

from qsoexplore import paths
from qsoexplore.errors import UserError
from qsoexplore.features import FeatureGroup, feature_groups
from qsoexplore.lightcurve import LightCurve
from qsoexplore.progress import Progress, silent
from qsoexplore.surveys import files
from qsoexplore.surveys.photometry import NO_EPOCHS, Epochs, as_text
from qsoexplore.surveys.results import Results
from qsoexplore.surveys.tables import SurveyInfo, Tables
from qsoexplore.surveys.tasks import Task, feature_task, fit_task
from qsoexplore.surveys.worker import Job

if TYPE_CHECKING:
    from qsoexplore.models.base import Model

__all__ = ["Survey", "SurveyInfo", "Task"]

Ids = Iterable[str] | None

_BAND_ORDER = {band: place for place, band in enumerate("uUBgVrRiIzyYJHK")}


class Survey:
    """Made by `Survey.open`. Tables are indexed by object_id, in the catalogue's order or that of `ids`.

    Methods that compute store their results as they go, and skip what is already stored. They use `workers`
    processes (by default one a core), or the Dask `scheduler`, an address or a Client.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.name = self.folder.name
        self._tables = Tables(self.folder)
        self.info = self._tables.info
        self._results: dict[str, Results] = {}

    @classmethod
    def open(cls, name_or_folder: str | os.PathLike[str]) -> "Survey":
        """An installed survey by its name, or the survey in a folder."""
        if (folder := cls.locate(name_or_folder)) is None:
            raise UserError(
                f"There is no survey {str(name_or_folder)!r}. Choose from {', '.join(cls.installed())}, "
                "give a survey's folder, or make one with `qsoexplore fetch` or `qsoexplore import`."
            )
        return cls(folder)

    @staticmethod
    def locate(name_or_folder: str | os.PathLike[str]) -> Path | None:
        """The folder that `open` would read, if there is one."""
        places = [Path(os.path.expanduser(name_or_folder))]  # noqa: PTH111 (Path's raises for an unknown user)
        if isinstance(name_or_folder, str) and files.is_safe_name(name_or_folder):
            parent = paths.DATA if name_or_folder == files.DEMO else files.surveys_folder()
            places.insert(0, parent / name_or_folder)
        return next((place for place in places if os.path.isfile(place / files.MANIFEST)), None)  # noqa: PTH113

    @staticmethod
    def installed() -> list[str]:
        """The names that `open` accepts, with the demo last."""
        names = {path.parent.name for path in files.surveys_folder().glob(f"*/{files.MANIFEST}")}
        return [*sorted(filter(files.is_safe_name, names - {files.DEMO})), files.DEMO]

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return type(self), (self.folder,)

    def __len__(self) -> int:
        return self._tables.size

    def __repr__(self) -> str:
        kind = "simulated objects" if self.info.simulated else "objects"
        return f"Survey({self.name!r}, {len(self):,} {kind}, bands {' '.join(self.bands)})"

    @property
    def objects(self) -> pd.DataFrame:
        """The catalogue. It always has a `label` column: QSO, STAR, GALAXY or missing."""
        return self._tables.objects.copy(deep=False)

    @property
    def bands(self) -> tuple[str, ...]:
        """From blue to red, as far as the names tell."""
        return tuple(sorted(self._tables.curves, key=lambda band: (_BAND_ORDER.get(band, 99), band)))

    @property
    def default_band(self) -> str:
        """r, or else the band with the most curves."""
        return "r" if "r" in self.bands else max(self.bands, key=self._tables.curves.__getitem__)

    @property
    def epochs(self) -> int:
        """The number of valid epochs in all bands."""
        return self._tables.epochs

    @property
    def dropped(self) -> int:
        """The number of invalid epochs that were left out when the survey was made."""
        return self._tables.dropped

    @property
    def state_folder(self) -> Path:
        """A writable folder for results and notes: the survey's own, unless that is bundled or read-only."""
        folder = self._writable_folder
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    @property
    def _writable_folder(self) -> Path:
        if self.folder.is_relative_to(paths.DATA.resolve()):
            return paths.home() / "state" / self.name
        if os.access(self.folder, os.W_OK):
            return self.folder
        return paths.home() / "state" / f"{self.name}-{files.digest(str(self.folder))}"

    def check_band(self, band: str | None) -> str:
        """`band` if the survey has it, or the default band for None."""
        if band is not None and band not in self._tables.curves:
            raise UserError(f"{self.name} has no band {band!r}; choose from {', '.join(self.bands)}.")
        return self.default_band if band is None else band

    def lightcurve(self, object_id: str, band: str | None = None) -> LightCurve:
        """One object's curve, read without the rest. It is empty if the object has no epochs in the band."""
        object_id, band = str(object_id), self.check_band(band)
        curves = self._tables.read(band, [object_id])
        if not curves:
            self._ids([object_id])
        return _curve(object_id, band, curves.get(object_id, NO_EPOCHS))

    def lightcurves(self, band: str | None = None, ids: Ids = None) -> Iterator[tuple[str, LightCurve]]:
        """Stream (object_id, curve) for each object with epochs in the band, in order of ID as text."""
        band, wanted = self.check_band(band), sorted(self._ids(ids))
        size = self._tables.block_size
        for start in range(0, len(wanted), size):
            for object_id, epochs in self._tables.read(band, wanted[start : start + size]).items():
                if len(epochs.mjd):
                    yield object_id, _curve(object_id, band, epochs)

    def fits(
        self,
        model: "Model | str" = "infinite-ou",
        band: str | None = None,
        *,
        ids: Ids = None,
        seed: int = 0,
        workers: int | None = None,
        scheduler: Any = None,
        progress: Progress = silent,
    ) -> pd.DataFrame:
        """`qx.fit(curve, model, seed=seed).row()` for each object, and a `reason` where there was trouble.

        A curve that cannot be fitted has NaN estimates. A fit that did not converge keeps its estimates.
        Both have `converged` False.
        """
        if not (isinstance(seed, Integral) and seed >= 0):
            raise UserError(f"A survey's seed must be a whole number, 0 or more, not {seed!r}.")
        task = fit_task(_model(model), seed)
        label = f"Fitting {task.name}"
        return _fit_table(self._compute(task, band, ids, workers, scheduler, progress, label))

    def stored_fits(
        self, model: "Model | str" = "infinite-ou", band: str | None = None, *, seed: int = 0
    ) -> pd.DataFrame:
        """The rows of `fits` that exist so far, those of a run in progress included. It never computes."""
        return _fit_table(self.stored(fit_task(_model(model), seed), band))

    def features(
        self,
        band: str | None = None,
        *,
        groups: Iterable[str | FeatureGroup] | None = None,
        ids: Ids = None,
        seed: int = 0,
        workers: int | None = None,
        scheduler: Any = None,
        progress: Progress = silent,
    ) -> pd.DataFrame:
        """The features of the named groups, by default all; NaN where one cannot be measured."""
        index = self._ids(ids)
        tables = [pd.DataFrame(index=index)]
        for group in feature_groups(groups):
            task, label = feature_task(group, seed), f"Measuring {group.name} features"
            table = self._compute(task, band, index, workers, scheduler, progress, label)
            tables.append(table.drop(columns="reason"))
        return pd.concat(tables, axis="columns")

    def compute(
        self,
        task: Task,
        band: str | None = None,
        *,
        ids: Ids = None,
        workers: int | None = None,
        scheduler: Any = None,
        progress: Progress = silent,
    ) -> pd.DataFrame:
        """The task's row for each object. A failed one has NaN numbers, False flags and a `reason`."""
        return self._compute(task, band, ids, workers, scheduler, progress, f"Computing {task.name}")

    def stored(self, task: Task, band: str | None = None) -> pd.DataFrame:
        """The rows of `compute` that exist so far."""
        return _arrange(self._results_of(task, self.check_band(band)).table(self._ids(None)), task)

    def results_folder(self, task: Task, band: str | None = None) -> Path:
        """Where `compute` stores the task's rows."""
        return self._results_of(task, self.check_band(band)).folder

    def cached(
        self, name: str, settings: Mapping[str, Any], make: Callable[[], pd.DataFrame]
    ) -> pd.DataFrame:
        """`make()`, stored until the photometry, the catalogue, the fitter or `settings` change."""
        from qsoexplore.inference import VERSION

        content = [files.FORMAT, VERSION, self._tables.photometry_digest, self._tables.catalogue_digest]
        key = files.digest([content, dict(settings)])
        path = self._writable_folder / "cache" / f"{files.safe_name(name)}-{key}.parquet"
        with suppress(OSError, pa.ArrowException):
            return pd.read_parquet(path)
        table = make()
        with files.replacing(path) as draft:
            table.to_parquet(draft)
        return pd.read_parquet(path)

    def attach(self, name: str, table: pd.DataFrame) -> None:
        """Keep per-object columns apart from the catalogue. Rows replace earlier ones of the same objects."""
        from filelock import FileLock

        table = table.set_index("object_id") if "object_id" in table else table
        ids = as_text(table.index, "object_id").to_pylist()
        if len(index := self._ids(ids)) < len(ids):
            raise UserError("The table lists an object twice; keep one row an object.")
        path = self._writable_folder / _attachment(name)
        with FileLock(self.state_folder / ".lock"), files.replacing(path) as draft:
            table = table.set_axis(index)
            if path.exists():
                table = pd.concat([pd.read_parquet(path).drop(index, errors="ignore"), table])
            table.attrs = {"format": files.FORMAT}
            table.to_parquet(draft)

    def attached(self, name: str) -> pd.DataFrame:
        """What `attach` has kept under this name; an empty table if nothing."""
        index = self._ids(None)
        places = [
            folder / _attachment(name) for folder in dict.fromkeys([self.folder, self._writable_folder])
        ]
        tables = [pd.read_parquet(path) for path in places if path.exists()]
        table = pd.concat(tables) if tables else pd.DataFrame(index=index[:0])
        table = table[~table.index.duplicated(keep="last")]
        return table.loc[index.intersection(table.index, sort=False)]

    def _ids(self, ids: Ids) -> pd.Index:
        known = self._tables.objects.index
        if ids is None:
            return known
        wanted = list(dict.fromkeys(map(str, [ids] if isinstance(ids, str | Integral) else ids)))
        places = known.get_indexer(wanted)
        if (places < 0).any():
            raise UserError(
                f"{self.name} has no object {wanted[places.argmin()]!r}; its IDs look like {known[0]!r}."
            )
        return known[places]

    def _results_of(self, task: Task, band: str) -> Results:
        settings: dict[str, Any] = {"task": task.name, "band": band, "settings": dict(task.settings)}
        settings["photometry"] = self._tables.photometry_digest
        if task.uses_catalogue:
            settings["catalogue"] = self._tables.catalogue_digest
        if task.fits:
            settings["fits"] = [fit_task(_model(name), task.seed).settings for name in task.fits]
        title = re.sub(r"[^A-Za-z0-9+-]", "_", f"{task.name}-{band}")[:60]
        place = Path("results", f"{title}-{files.digest([files.FORMAT, settings])}")
        results = Results(self._writable_folder / place, self.folder / place, settings)
        return self._results.setdefault(place.name, results)

    def _compute(
        self,
        task: Task,
        band: str | None,
        ids: Ids,
        workers: int | None,
        scheduler: Any,
        progress: Progress,
        label: str,
    ) -> pd.DataFrame:
        from qsoexplore.surveys.batch import Run

        if workers is not None and not (isinstance(workers, Integral) and workers >= 1):
            raise UserError(f"workers must be 1 or more, not {workers!r}; leave it out to use every core.")
        band, index = self.check_band(band), self._ids(ids)
        results = self._results_of(task, band)
        while missing := results.missing(index):
            options: dict[str, Any] = {"workers": workers, "scheduler": scheduler, "progress": progress}
            fits = {name: self.fits(name, band, ids=missing, seed=task.seed, **options) for name in task.fits}

            load = partial(self._jobs, task, band, fits)

            def report(left: int) -> None:
                progress(f"{label} in {band}", len(index) - left, len(index))

            if task.prepare and scheduler is None:
                task.prepare(progress)
            Run(task, missing, load, self._tables.block_size, results, report).finish(workers, scheduler)
            results.compact(added=len(missing))
        return _arrange(results.table(index), task)

    def _jobs(self, task: Task, band: str, fits: dict[str, pd.DataFrame], block: list[str]) -> list[Job]:
        properties: list[dict[str, Any]] = [{} for _ in block]
        if task.uses_catalogue:
            for name, column in self._tables.objects.loc[block].reset_index(drop=True).items():
                for place, value in column.dropna().items():
                    properties[place][name] = value
        for name, table in fits.items():
            rows = table.loc[block].drop(columns="reason").to_dict("records")
            for known, row in zip(properties, rows, strict=True):
                known[name] = row
        curves = self._tables.read(band, block)
        return [
            Job(object_id, band, known, *curves.get(object_id, NO_EPOCHS))
            for object_id, known in zip(block, properties, strict=True)
        ]


def _attachment(name: str) -> Path:
    return Path("attached", f"{files.safe_name(name)}.parquet")


def _curve(object_id: str, band: str, epochs: Epochs) -> LightCurve:
    return LightCurve(epochs.mjd, epochs.mag, epochs.err, name=object_id, band=band, dropped=epochs.dropped)


def _model(model: "Model | str") -> "Model":
    from qsoexplore import models

    if not isinstance(model, str | models.Model):
        raise UserError(f"{model!r} is not a model; give one such as qx.DRW(), or its name.")
    return models.by_name(model) if isinstance(model, str) else model


def _arrange(table: pd.DataFrame, task: Task) -> pd.DataFrame:
    names = dict.fromkeys([*task.columns, *table.columns])
    return pd.DataFrame({name: table.get(name, float("nan")) for name in names}, table.index, copy=False)


def _fit_table(table: pd.DataFrame) -> pd.DataFrame:
    """The same types whether or not any fit failed."""
    return table.assign(converged=table["converged"].eq(True), epochs=table["epochs"].astype(float))
