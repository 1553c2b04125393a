"""The dashboard: one state object without widgets, and thin panels that watch it."""

from pathlib import Path

STATIC = Path(__file__).parent / "static"
SURVEY_VARIABLE = "QSOEXPLORE_SURVEY"  # how `qsoexplore app SURVEY` tells its kernels
