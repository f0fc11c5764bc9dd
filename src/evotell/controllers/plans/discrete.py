"""The default's plans for bits and for orders."""

from evotell.core.strategy import Strategy
from evotell.spaces.bits import BitStrings
from evotell.spaces.permutations import Orders
lazy from evotell.controllers.chain import Chain
lazy from evotell.controllers.ipop import IPOP
lazy from evotell.controllers.race.recipes import Agreement
lazy from evotell.strategies.annealing.search import Annealing
lazy from evotell.strategies.greedy.search import Greedy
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
