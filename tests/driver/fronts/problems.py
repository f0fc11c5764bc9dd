import numpy as np

import evotell as et

BOX = et.Box(low=-2, high=2, dim=3)
SMALL = et.NSGA2(size=10)


def bowls(x):
    """Its best points lie between 0 and (1, 1, 1), where the roots of the two add up to √3."""
    return float(x @ x), float((x - 1) @ (x - 1))


def run(opt, f=bowls):
    while not opt.done:
        batch = opt.ask()
        opt.tell(batch, [f(candidate.x) for candidate in batch])
    return opt.result()


def undominated(values):
    """The distinct rows that no other dominates, by the definition."""
    values = np.unique(values, axis=0)
    return values[(values[:, None] >= values).all(axis=2).sum(axis=1) == 1]


def same(first, second):
    return np.array_equal(first.f, second.f) and np.array_equal(first.x, second.x)
