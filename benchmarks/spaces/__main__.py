"""Errors and costs on the structured spaces: python -m benchmarks.spaces"""

import warnings
from functools import partial

from benchmarks.continuous.runs import cached_run, cases, cost, reached, run
from benchmarks.pages import command, table
from benchmarks.spaces import conditional, encoded, unbounded
from benchmarks.spaces.errors import LOSS, Contest, summary

_INSTANCES = range(101, 103)


def conditions(arguments):
    contest = Contest(conditional.problem, conditional.tpe, (100, 300))
    return _versus("TPE", dict.fromkeys(conditional.FAMILIES, contest), conditional, arguments)


def encodings(arguments):
    contests = {}
    for family in encoded.FAMILIES:
        budgets = (300, 1000, 3000) if "order" in family else (100, 300, 1000)
        contests[family] = Contest(encoded.problem, encoded.pycma, budgets)
    return _versus("pycma", contests, encoded, arguments)


def _versus(peer, contests, suite, arguments):
    rows = []
    for family, contest in contests.items():
        names = suite.FAMILIES[family]
        errors = arguments.map(contest.errors, names)
        rows += [[family, *row] for row in summary(names, contest.budgets, errors)]
    return table(["Problems", "Budget", "`Auto()`", peer, "Ratio", "By means", "Loses on"], rows)


def around(arguments):
    problems = cases("bbob", 5, _INSTANCES)
    ours = arguments.map(partial(run, unbounded.ours), problems)
    theirs = arguments.map(_bipop, problems)
    rows = [
        [name, f"{cost(runs):,.0f}", f"{reached(runs):.3f}"]
        for name, runs in (("`Auto(self_stop=False)`", ours), ("pycma BIPOP", theirs))
    ]
    losses = []
    for start in range(0, len(problems), len(_INSTANCES)):
        one = slice(start, start + len(_INSTANCES))
        if (ratio := cost(ours[one]) / cost(theirs[one])) > LOSS:
            losses.append(f"f{problems[start].function} ({ratio:.1f}×)")
    text = table(["Solver", "Cost", "Reached"], rows)
    return f"{text}\n\nLoses on: {', '.join(losses) or 'none'}."


def _bipop(case):
    with warnings.catch_warnings(action="ignore"):
        return cached_run("pycma BIPOP, no bounds", unbounded.bipop, case)


if __name__ == "__main__":
    tables = {"conditions": conditions, "encodings": encodings, "around": around}
    command(__doc__, "results/spaces.md", tables)
