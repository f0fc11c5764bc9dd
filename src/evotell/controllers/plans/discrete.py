"""The default's plans for bits, orders and subsets."""

from evotell.core.strategy import Strategy
from evotell.spaces.bits import BitStrings
from evotell.spaces.cube import Cube
from evotell.spaces.permutations import Orders
lazy from evotell.controllers.chain import Chain
lazy from evotell.controllers.ipop import IPOP
lazy from evotell.controllers.race.recipes import Agreement
lazy from evotell.strategies.annealing.search import Annealing
lazy from evotell.strategies.greedy.search import Greedy
lazy from evotell.strategies.local.quasi_newton import QuasiNewton
lazy from evotell.strategies.local.single import MAX_VARIABLES
lazy from evotell.strategies.p3.search import P3


def for_bits(domain: BitStrings, runs: int | None) -> Strategy[BitStrings]:
    """`Greedy` for as long as single flips gain, and then `P3`, which they cannot mislead."""
    run = Chain[BitStrings](stages=(Greedy(), P3(self_stop=runs is not None)))
    return Agreement(inner=run, runs=runs, growth=1.25) if runs else run


def for_orders(domain: Orders, runs: int | None) -> Strategy[Orders]:
    """`Annealing`, whose short runs are nearly greedy."""
    if runs:
        return Agreement(inner=Annealing(self_stop=True), runs=runs)
    return IPOP(inner=Annealing(), growth=1)  # a run may end before the budget is spent


def for_arrangements(domain: Cube, runs: int | None) -> Strategy[Cube]:
    """`Annealing` on orders, subsets and the numbers beside them, and a descent on the reals."""
    run: Strategy[Cube] = Annealing(self_stop=True)
    if not domain.levels.all() and domain.width <= MAX_VARIABLES:
        run = Chain(stages=(Annealing(self_stop=True, reserve=0.15), QuasiNewton(step_size=0.02)))
    return Agreement(inner=run, runs=runs)
