"""Check the TSPLIB reader against known tour lengths: python -m benchmarks.tsplib_lengths FOLDER.

The folder holds .tsp files and a lengths.csv with the columns name and file_order_tour.
"""

import csv
import sys
from pathlib import Path

from evotell.problems import read_tsplib


def main(folder: Path) -> int:
    with (folder / "lengths.csv").open(newline="") as file:
        expected = {row["name"]: int(row["file_order_tour"]) for row in csv.DictReader(file)}
    matched = 0
    for name, length in expected.items():
        problem = read_tsplib(folder / f"{name}.tsp")
        found = problem(range(problem.space.dim))
        matched += found == length
        print(f"{name:10} {length:12,} {found:12,.0f} {'' if found == length else 'DIFFERS'}")
    print(f"{matched} of {len(expected)} match")
    return int(matched < len(expected))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
