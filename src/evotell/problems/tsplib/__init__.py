"""The reader of TSPLIB's symmetric problems (G. Reinelt, 1991)."""

from evotell.problems.tsplib.file import TSPLIBError
from evotell.problems.tsplib.reader import read_tsplib

__all__ = ["TSPLIBError", "read_tsplib"]
