"""The dashboard: one state object without widgets, and thin panels that watch it."""

from importlib.resources import files
from pathlib import Path

STATIC = Path(__file__).parent / "static"
PLOTLY_JS = Path(str(files("plotly") / "package_data" / "plotly.min.js"))
SURVEY_VARIABLE = "QSOEXPLORE_SURVEY"  # how `qsoexplore app SURVEY` tells its kernels
