"""Two searches of ten lines each. They give the score of every point that they evaluate."""

import numpy as np

import evotell as et


def random_point(space, rng):
    n = space.dim
    return rng.integers(0, 2, n) if isinstance(space, et.Bits) else rng.permutation(n)


def neighbour(space, x, rng):
    """Flips each bit with a chance of 1 in n, and at least one. Swaps two items, or moves one."""
    y, n = x.copy(), len(x)
    if isinstance(space, et.Bits):
        y[rng.choice(n, max(1, rng.binomial(n, 1 / n)), replace=False)] ^= 1
        return y
    i, j = rng.choice(n, 2, replace=False)
    if rng.random() < 0.5:
        y[i], y[j] = x[j], x[i]
        return y
    return np.concatenate([(rest := np.delete(x, i))[:j], x[i : i + 1], rest[j:]])


def one_plus_one(space, score, budget, rng):
    yield (fx := score(x := random_point(space, rng)))
    for _ in range(1, budget):
        yield (fy := score(y := neighbour(space, x, rng)))
        if fy <= fx:
            x, fx = y, fy


def annealing(space, score, budget, rng):
    """Cools from 0.5 to 0.02 of the typical change in value between neighbours."""
    yield (fx := score(x := random_point(space, rng)))
    yield from (around := [score(neighbour(space, x, rng)) for _ in range(20)])
    scale = np.mean([abs(value - fx[1]) for _, value in around]) + 1e-12
    for spent in range(22, budget + 1):
        yield (fy := score(y := neighbour(space, x, rng)))
        if fy <= (fx[0], fx[1] + rng.exponential(scale * 0.5 * 0.04 ** (spent / budget))):
            x, fx = y, fy
