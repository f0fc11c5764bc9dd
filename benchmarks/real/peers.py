"""The peers, each in a process that has both minionpy and fcmaes."""

import numpy as np

from benchmarks.real.problems import bounds, values

BUDGETS = (300, 1000, 3000, 10_000, 30_000)


def _biteopt(f, low, high, budget, seed):
    from fcmaes import bitecpp
    from scipy.optimize import Bounds

    random = np.random.default_rng(seed)
    bitecpp.minimize(f, Bounds(low, high), max_evaluations=budget, rg=random)


def _arrde(f, low, high, budget, seed):
    import minionpy

    settings = {"maxevals": budget, "seed": seed, "options": {"x_tol": -1.0, "f_tol": -1.0}}
    box = list(zip(low, high, strict=True))
    minionpy.Minimizer(lambda points: [*map(f, points)], box, algo="ARRDE", **settings).optimize()


def _annealing(f, low, high, budget, seed):
    from scipy.optimize import dual_annealing

    dual_annealing(f, list(zip(low, high, strict=True)), maxiter=budget, maxfun=budget, rng=seed)


PEERS = {"BiteOpt": _biteopt, "ARRDE": _arrde, "dual annealing": _annealing}
_PACED = {"ARRDE"}


def bests(peer, name, seed):
    """The best value within each budget. A peer that heeds the budget has a run for each."""

    def run(budget):
        seen = []

        def f(x):
            seen.append(values(name, [x]).item())
            return seen[-1]

        PEERS[peer](f, *bounds(name), budget, seed)
        return seen

    longest = run(BUDGETS[-1])
    return [min((run(n) if peer in _PACED else longest)[:n]) for n in BUDGETS]
