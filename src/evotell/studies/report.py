"""A study's tables and plots, as files."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from evotell.reports.files import write_whole
from evotell.studies import plots
from evotell.studies.intervals import Interval
from evotell.studies.summaries import Summary, compare, curve, summarize
from evotell.studies.tables import Table
from evotell.studies.trials import Trial, Trials

_RUN = ("problem", "strategy", "seed", "f", "evaluations", "failures", "reason")
_TEST = ("problem", "first", "second", "superiority", "p", "winner")
_CURVE = ("evaluations", "mean", "median", "lower_quartile", "upper_quartile")
_SUMMARY = ("problem", "strategy", "runs", "median", "best", "worst")
_INTERVALS = ("mean", "success", "expected_evaluations")


def write_report(
    trials: Iterable[Trial], folder: str | PathLike[str], *, pictures: bool = True
) -> None:
    """Write runs.csv, summary.csv, comparisons.csv and curves.csv, and a plot of each problem."""
    runs, home = Trials(trials), Path(folder)
    tables = {
        "runs": _fields(runs, _RUN),
        "summary": _summaries(summarize(runs)),
        "comparisons": _fields(compare(runs), _TEST),
        "curves": _curves(runs),
    }
    for name, table in tables.items():
        write_whole(home / f"{name}.csv", table.csv())
    for problem, group in runs.by_problem().items() if pictures else ():
        figure = plots.new_figure()
        plots.convergence(group, ax=figure.add_subplot())
        (home / "plots").mkdir(exist_ok=True)
        figure.savefig(home / "plots" / f"{problem}.png")


def overview(trials: Trials) -> Table:
    """The runs on one problem, as people want to read them."""
    tests, summaries = compare(trials), summarize(trials)
    shown = ["strategy", "runs", "median", "mean"]
    if summaries[0].success:
        shown += ["success", "expected_evaluations"]
    rows = []
    for summary, row in zip(summaries, _fields(summaries, shown).rows, strict=True):
        won = [test for test in tests if test.winner == summary.strategy]
        rows.append([*row, ", ".join(t.second if t.winner == t.first else t.first for t in won)])
    return Table([name.replace("_", " ") for name in (*shown, "beats")], rows)


def _fields(records: Iterable[object], names: Iterable[str]) -> Table:
    header = list(names)
    return Table(header, [[getattr(record, name) for name in header] for record in records])


def _summaries(summaries: list[Summary]) -> Table:
    header = [*_SUMMARY, *(name + end for name in _INTERVALS for end in ("", "_low", "_high"))]
    rows = []
    for summary in summaries:
        row: list[object] = [getattr(summary, name) for name in _SUMMARY]
        for name in _INTERVALS:
            row += getattr(summary, name) or [None] * len(Interval._fields)
        rows.append(row)
    return Table(header, rows)


def _curves(trials: Trials) -> Table:
    rows = []
    for problem, group in trials.by_problem().items():
        for strategy, runs in group.by_strategy().items():
            found = curve(runs)
            points = Table.of_columns({name: getattr(found, name) for name in _CURVE}).rows
            rows += [(problem, strategy, *point) for point in points]
    return Table(("problem", "strategy", *_CURVE), rows)
