"""The default's error on everyday problems, beside those of two textbook searches."""

import math
from functools import partial

import numpy as np

import evotell as et
from benchmarks.discrete import textbook
from benchmarks.discrete.problems import make
from benchmarks.pages import cached, table

BUDGETS, SEEDS = (1000, 5000, 20_000), range(5)
FLOOR = 1e-3


def by_default(name, seed, budget):
    space, f = make(name)
    opt = et.Optimizer(space, seed=seed, budget=budget)
    while not opt.done:
        batch = opt.ask()
        values, violations = zip(*map(f, batch.x), strict=True)
        opt.tell(batch, values, violation=violations)
    result = opt.result()
    return math.inf if result.violation else result.f


def by_textbook(search, name, seed, budget):
    space, f = make(name)

    def score(x):
        value, violation = f(x)
        return max(violation, 0.0), value

    violation, value = min(search(space, score, budget, np.random.default_rng(seed)))
    return math.inf if violation else value


def best_values(solve, name, map_=map):
    """A row for each budget, and a column for each seed. Each run knows its budget."""
    run = partial(solve, name)
    return [list(map_(run, SEEDS, [budget] * len(SEEDS))) for budget in BUDGETS]


def textbook_values(name, map_=map):
    return [
        cached(
            f"discrete {search.__name__} {name}",
            partial(best_values, partial(by_textbook, search), name, map_),
        )
        for search in (textbook.one_plus_one, textbook.annealing)
    ]


def errors(name, values):
    """The mean distance to the best value found, as a share of a random point's.

    Under a constraint, the point with no bit set stands in for the random one.
    """
    (space, f), rng = make(name), np.random.default_rng(0)
    points = [textbook.random_point(space, rng) for _ in range(51)]
    random, violations = zip(*map(f, points), strict=True)
    start = f(0 * points[0])[0] if any(violations) else np.median(random)
    best = np.min(values)
    return np.clip((np.mean(values, axis=-1) - best) / (start - best), FLOOR, 1)


def compare(names, arguments):
    """A table of the errors in percent: the default's, and the better textbook search's."""
    found = {
        name: errors(
            name,
            [best_values(by_default, name, arguments.map), *textbook_values(name, arguments.map)],
        )
        for name in names
    }
    found["**Geometric mean**"] = np.exp(np.log(list(found.values())).mean(axis=0))
    rows = [
        [name, *(f"{a:.2%} / {b:.2%}" for a, b in zip(ours, np.min(theirs, axis=0), strict=True))]
        for name, (ours, *theirs) in found.items()
    ]
    ours, *theirs = found["**Geometric mean**"]
    rows.append(["**Ratio**", *(f"**{ratio:.2f}**" for ratio in ours / np.min(theirs, axis=0))])
    return table(["Problem", *(f"{budget:,}" for budget in BUDGETS)], rows)
