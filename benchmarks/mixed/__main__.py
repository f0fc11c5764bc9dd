"""Errors and stops on mixed problems: python -m benchmarks.mixed"""

from benchmarks.mixed.tables import errors, stops
from benchmarks.pages import command

if __name__ == "__main__":
    command(__doc__, "results/mixed.md", {"errors": errors, "stops": stops})
