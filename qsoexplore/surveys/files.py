"""Where surveys are kept, and writing that a crash cannot leave half done."""

import hashlib
import json
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from qsoexplore import paths
from qsoexplore.errors import UserError

FORMAT = 1
MANIFEST = "survey.json"
DEMO = "demo"

_SAFE_NAME = re.compile(r"[^\W_][\w.+-]{0,63}(?<!\.)")


def surveys_folder() -> Path:
    return paths.home() / "surveys"


def datasets_folder() -> Path:
    """Where fetched data that is no survey is kept."""
    return paths.home() / "datasets"


def is_safe_name(name: str) -> bool:
    return _SAFE_NAME.fullmatch(name) is not None


def safe_name(name: str) -> str:
    """`name`, if it can name a file without leaving its folder."""
    if not is_safe_name(name):
        raise UserError(
            f"{name!r} cannot be a name: use up to 64 letters, digits and the signs . _ + -, "
            "starting with a letter or digit."
        )
    return name


def digest(value: Any) -> str:
    """A short fingerprint of anything that JSON can hold, NumPy values included."""
    text = json.dumps(value, sort_keys=True, default=_jsonable)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _jsonable(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise TypeError(f"Settings hold numbers, text, lists and dicts, not {type(value).__name__}.")
    return value.tolist()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def flush_to_disk(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which becomes `path` in one step if the block ends without an error."""
    draft = path.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            flush_to_disk(draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(path.parent, error) from error


def cannot_write(folder: Path, error: OSError) -> UserError:
    cause = os.strerror(error.errno) if error.errno else error
    return UserError(
        f"Cannot write in {folder}: {cause}. Make room or check the folder and its permissions, then run "
        "this again; what was already stored is kept."
    )


def write_json(path: Path, content: dict[str, Any]) -> None:
    with replacing(path) as draft:
        text = json.dumps({"format": FORMAT, **content}, indent=1, default=_jsonable)
        draft.write_text(text + "\n", encoding="utf-8")
