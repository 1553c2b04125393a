"""The published data that `qsoexplore fetch` installs. data/downloads.toml lists the files."""

import os
import shutil
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from filelock import FileLock, Timeout

from qsoexplore import paths
from qsoexplore.errors import UserError
from qsoexplore.progress import Progress, silent
from qsoexplore.surveys.datasets import stripe82
from qsoexplore.surveys.datasets.download import PublishedFile, obtain
from qsoexplore.surveys.files import datasets_folder, replacing, surveys_folder
from qsoexplore.surveys.store import SurveyInfo, create_survey
from qsoexplore.surveys.survey import Survey

MIRROR_VARIABLE = "QSOEXPLORE_MIRROR"
_BUILDERS = {"stripe82-sample": stripe82.sample, "stripe82": stripe82.whole}


@dataclass(frozen=True)
class Dataset:
    name: str
    title: str
    description: str
    megabytes: int  # to download
    credit: str
    files: list[PublishedFile]
    caveat: str = ""

    @property
    def is_survey(self) -> bool:
        return self.name in _BUILDERS

    @property
    def folder(self) -> Path:
        return (surveys_folder() if self.is_survey else datasets_folder()) / self.name

    @property
    def installed(self) -> bool:
        if self.is_survey:
            return self.name in Survey.installed()
        return all((self.folder / file.name).is_file() for file in self.files)


@cache
def available() -> dict[str, Dataset]:
    listing = tomllib.loads((paths.DATA / "downloads.toml").read_text(encoding="utf-8"))
    files = {name: PublishedFile(name, **entry) for name, entry in listing["files"].items()}
    return {
        name: Dataset(name, **entry | {"files": [files[file] for file in entry["files"]]})
        for name, entry in listing["datasets"].items()
    }


def by_name(name: str) -> Dataset:
    if name not in available():
        raise UserError(f"There is no data set {name!r}; choose one of {', '.join(available())}.")
    return available()[name]


def folder(name: str) -> Path:
    """The folder of a data set that has been fetched."""
    dataset = by_name(name)
    if not dataset.installed:
        raise UserError(f"The data set {name} is not installed; run `qsoexplore fetch {name}`.")
    return dataset.folder


def fetch(
    name: str, source: str | Path | None = None, progress: Progress = silent, *, overwrite: bool = False
) -> Path:
    """Install a data set, unless it is there already, and return its folder.

    `source` is a folder or the address of a mirror with the files under their own names. Without it,
    $QSOEXPLORE_MIRROR is used, and failing that the publishers' addresses.
    """
    dataset = by_name(name)
    if dataset.installed and not overwrite:
        return dataset.folder
    downloads = paths.home() / "downloads"
    downloads.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(downloads / f"{name}.lock", blocking=False):
            _install(dataset, str(source or os.environ.get(MIRROR_VARIABLE, "")), downloads / name, progress)
    except Timeout as error:
        raise UserError(f"{name} is already being fetched; wait for that to finish.") from error
    return dataset.folder


def _install(dataset: Dataset, source: str, downloads: Path, progress: Progress) -> None:
    # If a download fails, those before it stay for the next attempt.
    files = {file.name: obtain(file, source or None, downloads, progress) for file in dataset.files}
    try:
        if dataset.is_survey:
            objects, photometry = _BUILDERS[dataset.name](files, progress)
            info = SurveyInfo(dataset.title, credit=dataset.credit, caveat=dataset.caveat)
            create_survey(dataset.name, objects, photometry, info, overwrite=True, progress=progress)
        else:
            dataset.folder.mkdir(parents=True, exist_ok=True)
            for name, path in files.items():
                with replacing(dataset.folder / name) as draft:
                    shutil.copyfile(path, draft)
    finally:
        shutil.rmtree(downloads, ignore_errors=True)
