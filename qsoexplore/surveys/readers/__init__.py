"""Read light curves and tables as users bring them."""

from qsoexplore.surveys.readers.curve import Reading, read, read_lightcurve
from qsoexplore.surveys.readers.files import read_table
from qsoexplore.surveys.readers.options import Question, ReadOptions

__all__ = ["Question", "ReadOptions", "Reading", "read", "read_lightcurve", "read_table"]
