"""Print the table of time ratios as Markdown.

python -m benchmarks.timing [--write] [GROUP ...]
"""

import argparse

from threadpoolctl import threadpool_limits

from benchmarks.pages import publish
from benchmarks.timing.groups import GROUPS
from benchmarks.timing.meter import fastest

HEADER = "| Case | evotell | Fastest peer | Ratio |\n|---|--:|---|--:|"


def duration(seconds):
    factor, unit = (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{float(f'{seconds * factor:.3g}'):g} {unit}"


def row(comparison):
    mine, *theirs = fastest([comparison.ours, *comparison.peers.values()])
    cells = [comparison.label, duration(mine), "", ""]
    if theirs:
        least, name = min(zip(theirs, comparison.peers, strict=True))
        ratio = mine / least
        shown = f"{ratio:.2f}" if ratio >= 0.1 else f"{ratio:.2g}"
        missed = comparison.goal and ratio > comparison.goal
        cells[2:] = name, f"**{shown}**" if missed else shown
    return f"| {' | '.join(cells)} |"


def lines(groups):
    yield HEADER
    for group in groups:
        yield f"| **{group}** |"
        yield from map(row, GROUPS[group]())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"by default all of: {', '.join(GROUPS)}")
    parser.add_argument("--write", action="store_true", help="put the whole table in the docs")
    arguments = parser.parse_args()
    if unknown := set(arguments.groups) - set(GROUPS):
        parser.error(f"unknown groups: {', '.join(unknown)}")
    if arguments.write and arguments.groups:
        parser.error("--write needs every group, since only figures from one run compare")
    table = []
    with threadpool_limits(1):
        for line in lines(arguments.groups or GROUPS):
            print(line, flush=True)
            table.append(line)
    if arguments.write:
        publish("results/time.md", "table", "\n".join(table))


if __name__ == "__main__":
    main()
