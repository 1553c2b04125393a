"""The compiled Gaussian-process solver for sums of Ornstein-Uhlenbeck terms."""

from qsoexplore.gp.resolution import TOLERANCE
from qsoexplore.gp.simulation import simulate
from qsoexplore.gp.solver import Solver
from qsoexplore.gp.terms import Terms

__all__ = ["TOLERANCE", "Solver", "Terms", "simulate"]
