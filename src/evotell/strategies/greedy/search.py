"""The recipe of `Greedy`. On bits it is a tabu search, and on orders annealing with no heat."""

from typing import ClassVar

from evotell.core.domain import Domains
from evotell.core.strategy import AnySearch, Setup, Strategy
from evotell.core.stream import Stream
from evotell.spaces.bits import BitStrings
from evotell.spaces.permutations import Orders
from evotell.strategies.annealing.proposer import Proposer
from evotell.strategies.annealing.search import Cooling, neighbours
from evotell.strategies.greedy.flips import Flipping


class Greedy(Strategy[BitStrings | Orders]):
    """Changes one point a little at a time, and keeps every change that is no worse.

    It learns which changes pay, and tries those first. On bits it also walks out of local optima,
    and along the edge of the feasible region. Its `size` is its patience: it ends after so many
    times n trials without a gain on n bits, or n² on n items.
    """

    domains: ClassVar[Domains] = (BitStrings, Orders)

    def default_size(self, domain: BitStrings | Orders, /) -> int:
        """The patience."""
        return 8 if isinstance(domain, BitStrings) else 4

    def start(self, domain: BitStrings | Orders, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run, from the best known point if there is one."""
        search: AnySearch
        if isinstance(domain, BitStrings):
            search = Flipping.begin(domain, setup.size * domain.length, stream)
        else:
            patience = setup.size * neighbours(domain)
            search = Cooling(domain, 1, patience, Proposer.blank(domain.length))
        search.learn(setup.known)
        return search
