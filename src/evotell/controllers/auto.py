"""The default strategy."""

from typing import cast

from evotell.controllers.ipop import IPOP
from evotell.core.domain import Domain
from evotell.core.strategy import AnySearch, Setup, Strategy
from evotell.core.stream import Stream
from evotell.spaces.cube import Cube
from evotell.strategies.cma.search import CMAES
from evotell.strategies.ga import GA


class Auto(Strategy[Domain]):
    """Chooses a strategy for the space."""

    self_stop: bool = True
    """Whether it may end the run before the budget is spent."""

    def plan(self, domain: Domain, /) -> Strategy[Domain]:
        """The composition that it runs on a domain."""
        inner = cast("Strategy[Domain]", CMAES() if isinstance(domain, Cube) else GA())
        return IPOP(inner=inner, restarts=6 if self.self_stop else None)

    def default_size(self, domain: Domain, /) -> int:
        """That of its plan."""
        return self.plan(domain).first_size(domain)

    def start(self, domain: Domain, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run."""
        return self.plan(domain).start(domain, setup, stream)
