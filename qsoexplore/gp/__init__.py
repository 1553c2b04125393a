"""The compiled Gaussian-process solver for sums of Ornstein-Uhlenbeck terms."""

from qsoexplore.gp.simulation import simulate
from qsoexplore.gp.solver import Solver
from qsoexplore.gp.terms import Terms

__all__ = ["Solver", "Terms", "simulate"]
