"""The ways to call evotell. Each takes a strategy, a space, a meter and a seed."""

import evotell as et

BUDGET = 10**9  # the meter ends a run


def batches(strategy, space, meter, seed):
    opt = et.Optimizer(space, strategy, seed=seed, budget=BUDGET)
    while not opt.done:
        batch = opt.ask()
        x = batch.x
        opt.tell(batch, meter(x, len(x)))


def candidates(strategy, space, meter, seed):
    """Whole batches, of values that are not vectors."""
    opt = et.Optimizer(space, strategy, seed=seed, budget=BUDGET)
    while not opt.done:
        batch = opt.ask()
        opt.tell(batch, [meter(candidate.x) for candidate in batch])


def singly(strategy, space, meter, seed):
    opt = et.Optimizer(space, strategy, seed=seed, budget=BUDGET)
    while not opt.done:
        for candidate in opt.ask(1):
            opt.tell(candidate, meter(candidate.x))
