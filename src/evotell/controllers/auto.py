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
lazy from evotell.controllers.race.recipes import Agreement, Portfolio
lazy from evotell.controllers.chain import Chain
lazy from evotell.controllers.hop import Hop
lazy from evotell.controllers.ipop import IPOP
lazy from evotell.controllers.kick import Kick
lazy from evotell.controllers.remember import Remember
lazy from evotell.controllers.surrogate.search import Surrogate
lazy from evotell.strategies.annealing.search import Annealing
lazy from evotell.strategies.cma.search import CMAES
lazy from evotell.strategies.ga import GA
lazy from evotell.strategies.gea import GEA
lazy from evotell.strategies.gp import GP
lazy from evotell.strategies.local.quasi_newton import QuasiNewton
lazy from evotell.strategies.local.sweep import Sweep
lazy from evotell.strategies.paced_de.search import PacedDE
lazy from evotell.strategies.p3.search import P3

_MODELLED = 12  # variables; the time of a fit grows with their sixth power
_LOCAL = 500
_TINY = 5040  # points
_RUNS = 4
_STEP_SIZE = 0.12  # for the stages of a chain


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
            plan, tiny = _for_numbers(domain, runs), bool(domain.levels.all())
        elif isinstance(domain, BitStrings):
            plan = Agreement(inner=P3(self_stop=True), growth=1.25) if runs else P3()
        elif isinstance(domain, Orders):
            whole = IPOP(inner=Annealing(), growth=1)  # a run may cool before the budget is spent
            plan = Agreement(inner=Annealing(self_stop=True)) if runs else whole
        elif isinstance(domain, Grammar):
            # Many formulas fit equally well, so runs that agree would prove little.
            plan = IPOP(inner=GP(), growth=1)
        else:
            plan = IPOP(inner=GEA())
        strategy = cast("Strategy[Domain]", plan)
        return Remember(inner=strategy) if tiny else strategy


def _for_numbers(domain: Cube, runs: int | None) -> Strategy[Cube]:
    def screened(cma: CMAES) -> Strategy[Cube]:
        return Surrogate(inner=cma) if domain.width <= _MODELLED else cma

    paced = PacedDE(self_stop=True)
    if domain.width > _LOCAL:
        return Portfolio(lanes=(CMAES(), paced), runs=runs)
    onward = screened(CMAES(step_size=_STEP_SIZE))
    if domain.continuous or domain.levels.all():
        local = (QuasiNewton(), Sweep()) if domain.continuous else (Sweep(),)
        return Portfolio(
            lanes=(screened(CMAES()), paced),
            # What the local searches leave unsolved is rough, and calls for a larger population.
            size=3 * CMAES().first_size(domain) // 2,
            growth=1.6,
            runs=runs,
            first=Chain(stages=(*local, onward)),
            scouts=(Chain(stages=local), CMAES()),
            challenger=Kick(inner=QuasiNewton() if domain.continuous else CMAES()),
        )
    rough, hop = CMAES(step_size=_STEP_SIZE, tolerance=0.025), Hop(inner=QuasiNewton())
    return Portfolio(
        lanes=(Chain(stages=(rough, hop, onward)), paced),
        runs=runs,
        first=Chain(stages=(Sweep(), rough, hop, onward)),
        scouts=(Chain(stages=(Sweep(), hop)),),
    )


def _under_noise(domain: Domain) -> Strategy[Domain]:
    inner: object
    match domain:
        case Cube():
            inner = CMAES()
        case BitStrings() | Orders():
            inner = GA()
        case Grammar():
            inner = GP()
        case _:
            inner = GEA()
    return IPOP(inner=cast("Strategy[Domain]", inner))
