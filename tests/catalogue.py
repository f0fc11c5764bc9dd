"""Every strategy and controller, each on a small space that suits it."""

from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, Field

import evotell as et
from tests.pages import shrink


class Mixed(BaseModel):
    rate: Annotated[float, Field(ge=1e-3, le=10), et.Log()]
    shift: Annotated[float, Field(ge=-1, le=1)]
    count: Annotated[int, Field(ge=0, le=3)]
    kind: Literal["a", "b", "c"]


class Plain(BaseModel):
    on: bool


class Scaled(BaseModel):
    gain: Annotated[float, Field(ge=0, le=1), et.Log(smallest=1e-3)]


class Branching(BaseModel):
    part: Plain | Scaled | None
    steps: Annotated[list[Annotated[int, Field(ge=1, le=5)]], Field(max_length=2)]


class Plan(BaseModel):
    order: Annotated[tuple[int, ...], et.Permutations(4)]
    sites: Annotated[tuple[int, ...], et.Subsets(5, size=2)] | None
    offset: Annotated[float, et.Around(3, scale=1)]


SPACES = {
    "box": et.Box(low=[-5, 1, 0], high=[5, 1, 1e9]),
    "one variable": et.Box(low=0, high=1, dim=1),
    "lattice": et.Lattice(low=-1, high=1, step=0.1, dim=3),
    "mixed": et.Params(Mixed),
    "branching": et.Params(Branching),
    "plan": et.Params(Plan),
    "open": et.Around([0, 1], scale=1, low=[-np.inf, 0]),
    "shares": et.Shares(3),
    "subsets": et.Subsets(12, size=3),
    "bits": et.Bits(20),
    "one bit": et.Bits(1),
    "tours": et.Permutations(9),
    "two cities": et.Permutations(2),
    "trees": et.Trees(
        [np.add, np.multiply, np.sin], variables=["x"], constants=[1, 2], max_size=12
    ),
}
REALS = ("box", "one variable", "mixed")
NUMBERS = (*REALS, "lattice")
GENES = (*NUMBERS, "bits", "one bit", "tours", "two cities")
COMPOUND = ("branching", "plan", "open", "shares", "subsets")

STRATEGIES = [
    (et.CMAES(), (*NUMBERS, "open")),
    (et.CMAES(diagonal=True, size=2), NUMBERS),
    (et.DE(size=6), NUMBERS),
    (et.PacedDE(), NUMBERS),
    (et.ES(size=6), NUMBERS),
    (et.EP(size=6), NUMBERS),
    (et.QuasiNewton(), (*REALS, "open")),
    (et.TrustRegion(), REALS),
    (et.Bayes(), ("mixed", "branching")),
    (et.Sweep(probes=10), NUMBERS),
    (shrink()(size=6), NUMBERS),
    (et.GA(size=6), ("tours", *GENES, "plan", "shares")),
    (et.SteadyStateDE(size=6), (*GENES, "branching", "subsets")),
    (et.GEA(), ("lattice", *GENES, "plan")),
    (et.P3(), ("bits", "one bit", "lattice")),
    (et.Annealing(), ("tours", "two cities", "subsets")),
    (et.Greedy(), ("bits", "one bit", "tours", "two cities")),
    (et.GP(size=10), ("trees",)),
    (et.Auto(), tuple(SPACES)),
]
"""Each with the names of its spaces. The first is the one to use where one is enough."""

CONTROLLERS = {
    "IPOP": lambda inner: et.IPOP(inner=inner),
    "BIPOP": lambda inner: et.BIPOP(inner=inner),
    "ParameterLess": lambda inner: et.ParameterLess(inner=inner),
    "Coupled": lambda inner: et.Coupled(inner=inner, replicas=3),
    "Agreement": lambda inner: et.Agreement(inner=inner, runs=2, scouts=(inner,), challenger=inner),
    "Portfolio": lambda inner: et.Portfolio(lanes=(inner, inner), runs=2, challenger=inner),
    "Chain": lambda inner: et.Chain(stages=(inner, inner)),
    "Remember": lambda inner: et.Remember(inner=inner),
    "Noisy": lambda inner: et.Noisy(inner=inner),
    "Surrogate": lambda inner: et.Surrogate(inner=inner),
    "Hop": lambda inner: et.Hop(inner=inner),
    "Opening": lambda inner: et.Opening(explorer=inner, turns=5, finisher=inner),
    "Kick": lambda inner: et.Kick(inner=inner),
}
_FOR_NUMBERS = ("Surrogate", "Hop", "Kick", "Opening")


def controllers_for(space):
    """The names of the controllers that suit a space."""
    cube = space in NUMBERS or space in COMPOUND
    return [name for name in CONTROLLERS if cube or name not in _FOR_NUMBERS]


def bowl(space):
    """An objective for any space."""
    goal = space.domain.points(np.full((1, space.domain.draws), 0.3))[0].astype(float)
    weights = np.arange(1, len(goal) + 1)
    return lambda x: float(weights @ (space.encode(x) - goal) ** 2)


def work(opt, space, turns):
    """Act as workers that finish out of order. Gives the ids and rows of what was asked."""
    f, asked = bowl(space), []
    for turn in turns:
        rng = np.random.default_rng(turn)
        asked += [(c.id, space.encode(c.x).tolist()) for c in opt.ask(int(rng.integers(1, 16)))]
        pending = opt.pending()
        assert pending or opt.done
        if not pending:
            break
        for index in rng.permutation(len(pending))[: 1 + 2 * len(pending) // 3].tolist():
            opt.tell(pending[index], f(pending[index].x))
    return asked
