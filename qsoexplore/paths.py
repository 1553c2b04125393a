"""Where bundled files are read from and where users' files are kept."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parent
# A wheel carries the repository's `data/` and `app.ipynb` inside the package.
_BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

DATA = _BUNDLED / "data"
NOTEBOOK = _BUNDLED / "app.ipynb"


def home() -> Path:
    """The folder of the user's surveys, fits and review notes. It may not exist yet."""
    return Path(os.environ.get("QSOEXPLORE_HOME") or platformdirs.user_data_dir("qsoexplore")).expanduser()
