"""The default strategy."""

from typing import cast

from evotell.core.domain import Domain
from evotell.core.space import Space
from evotell.core.strategy import AnySearch, Setup, Strategy
from evotell.core.stream import Stream
from evotell.spaces.bits import BitStrings
from evotell.spaces.cube import Cube
from evotell.spaces.permutations import Orders
from evotell.spaces.trees.grammar import Grammar
lazy from evotell.controllers.ipop import IPOP
lazy from evotell.controllers.plans.discrete import for_arrangements, for_bits, for_orders
lazy from evotell.controllers.plans.numbers import for_numbers
lazy from evotell.controllers.remember import Remember
lazy from evotell.strategies.cma.search import CMAES
lazy from evotell.strategies.ga import GA
lazy from evotell.strategies.gea import GEA
lazy from evotell.strategies.gp import GP

_TINY = 5040  # points
_RUNS = 4


class Auto(Strategy[Domain]):
    """Composes a strategy for the space, from public parts. `plan` shows which."""

    self_stop: bool = True
    """Whether it ends as `agreed`, once independent runs have found the same best."""

    def plan[D: Domain, X](self, space: Space[D, X], /) -> Strategy[D]:
        """The strategy that it runs on a space, to print, copy or alter."""
        return self._plan(space.domain)

    def default_size(self, domain: Domain, /) -> int:
        """That of its plan."""
        return self._plan(domain).first_size(domain)

    def start(self, domain: Domain, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run. Under declared noise, it is one of plain restarts."""
        plan = _under_noise(domain) if setup.noisy else self._plan(domain)
        return plan.start(domain, setup, stream)

    def _plan(self, domain: Domain) -> Strategy[Domain]:
        runs, tiny = _RUNS if self.self_stop else None, domain.cardinality <= _TINY
        plan: object
        if isinstance(domain, Cube):
            plan = (for_arrangements if domain.arrangements else for_numbers)(domain, runs)
            # Points that differ only in axes out of use are one, so those recur as well.
            tiny = bool(domain.levels.all() or domain.conditions)
        elif isinstance(domain, BitStrings):
            plan = for_bits(domain, runs)
        elif isinstance(domain, Orders):
            plan = for_orders(domain, runs)
        elif isinstance(domain, Grammar):
            # Many formulas fit equally well, so runs that agree would prove little.
            plan = IPOP(inner=GP(), growth=1)
        else:
            plan = IPOP(inner=GEA())
        strategy = cast("Strategy[Domain]", plan)
        return Remember(inner=strategy) if tiny else strategy


def _under_noise(domain: Domain) -> Strategy[Domain]:
    inner: object
    match domain:
        case Cube(arrangements=[]):
            inner = CMAES()
        case Cube() | BitStrings() | Orders():
            inner = GA()
        case Grammar():
            inner = GP()
        case _:
            inner = GEA()
    return IPOP(inner=cast("Strategy[Domain]", inner))
