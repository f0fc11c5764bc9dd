"""How often `agreed` is right: python -m benchmarks.claims"""

import argparse
from functools import partial
from statistics import geometric_mean
from zlib import crc32

import numpy as np

import evotell as et
from benchmarks.claims import problems
from benchmarks.pages import command, table

BUDGET, RIGHT = 20_000, 1e-4
DISGUISES = [
    "wide bounds",
    "sentinel",
    "wall",
    "shift and scale",
    "6 digits",
    "grid",
    "big integers",
]
GROUPS = {
    "plain": [partial(problems.numbers, shape, None) for shape in problems.SHAPES] * 7,
    **{
        disguise: [partial(problems.numbers, shape, disguise) for shape in problems.SHAPES]
        for disguise in DISGUISES
    },
    "mixed": [partial(problems.mixed, shape) for shape in problems.SHAPES],
    "bits": [partial(problems.bits, kind) for kind in ("quadratic", "knapsack", "NK")] * 3,
    "orders": [partial(problems.orders, kind) for kind in ("tour", "flow shop", "tardiness")] * 3,
}
"""Each plain problem comes again under one of the disguises."""


def seed_of(group, index, round_):
    """A disguised problem has the seed of its plain twin."""
    if group == "plain":
        group, index = DISGUISES[index // len(problems.SHAPES)], index % len(problems.SHAPES)
    return crc32(f"{group} {index} {round_}".encode())


def attempt(case):
    group, index, _ = case
    problem = GROUPS[group][index](np.random.default_rng(seed := seed_of(*case)))
    with np.errstate(all="ignore"):
        result = et.minimize(
            problem.value or problem.error, problem.space, seed=seed, budget=BUDGET
        )
        return result.reason == "agreed", problem.error(result.x) <= RIGHT, result.evaluations


def claims(arguments):
    rows = []
    for group, makers in GROUPS.items():
        rounds = range(arguments.first, arguments.first + arguments.rounds)
        cases = [(group, index, round_) for index in range(len(makers)) for round_ in rounds]
        claimed, solved, spent = zip(*arguments.map(attempt, cases), strict=True)
        right = np.logical_and(claimed, solved).sum()
        typical = f"{geometric_mean(spent):,.0f}"
        rows.append([group, len(cases), sum(solved), sum(claimed), right, typical])
    return table(["Group", "Runs", "Solved", "Claims", "Right", "Evaluations"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--first", type=int, default=111, help="the rules were chosen below this")
    parser.add_argument("--rounds", type=int, default=3)
    command(__doc__, "results/claims.md", {"claims": claims}, parser)
