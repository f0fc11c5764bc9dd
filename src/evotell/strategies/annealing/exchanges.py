"""Chooses which member of a subset to exchange for which other item."""

import attrs
import numpy as np

from evotell.core.arrays import Floats, Mask, pick
from evotell.core.state import state
from evotell.core.stream import Stream
from evotell.strategies.annealing.models import MAX_RISE, PairTable

_SCREENED = 32  # exchanges looked at for one evaluation
_UNSCREENED = 0.1


@state
class Exchanges:
    """Predicts an exchange's rise from a cost for each item, and one for the pair.

    The pair's cost holds what is peculiar to it, such as that one site can stand in for another.
    """

    costs: Floats
    pairs: PairTable
    tried: PairTable
    """Until when an exchange is left alone."""
    clock: int = 0

    @staticmethod
    def blank(items: int) -> Exchanges:
        """One that knows nothing of the items."""
        return Exchanges(np.zeros(items), PairTable.blank(items), PairTable.blank(items))

    def propose(self, chosen: Mask, temperature: float, stream: Stream) -> Exchange:
        """The most promising of some random exchanges, or now and then any of them."""
        members, others = np.flatnonzero(chosen), np.flatnonzero(~chosen)
        uniforms = stream.uniform((4, _SCREENED))
        leaving = members[pick(uniforms[0], len(members))]
        entering = others[pick(uniforms[1], len(others))]
        keys = self.pairs.keys(leaving, entering)
        allowances = -temperature * np.log1p(-uniforms[2])
        rises = self.costs[entering] - self.costs[leaving] + self.pairs.costs[keys]
        excess = np.where(self.tried.costs[keys] > self.clock, np.inf, rises - allowances)
        at = 0 if uniforms.item(3, 0) < _UNSCREENED else int(excess.argmin())
        self.clock += 1
        self.tried.costs[keys[at]] = self.clock + len(members) * len(others) / 2
        return Exchange(self, leaving.item(at), entering.item(at), allowances.item(at))

    def learn(self, leaving: int, entering: int, rise: float) -> None:
        """Make the least change to the costs that explains a rise."""
        if not abs(rise) < MAX_RISE:
            return
        ends = np.array([leaving, entering])
        key, back = self.pairs.keys(ends, ends[::-1])
        step = (rise - self.costs[entering] + self.costs[leaving] - self.pairs.costs[key]) / 3
        self.costs[ends] += -step, step
        self.pairs.costs[key] += step
        self.pairs.costs[back] -= step


@state
@attrs.frozen(eq=False)
class Exchange:
    """One item for another."""

    source: Exchanges
    leaving: int
    entering: int
    allowance: float
    """The greatest rise with which it is accepted."""

    @property
    def drawn(self) -> int:
        """How many moves it stands for."""
        return 1

    def teach(self, rise: float) -> None:
        """Let its source take in the rise that it caused."""
        self.source.learn(self.leaving, self.entering, rise)
