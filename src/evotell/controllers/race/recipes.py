"""`Portfolio`, which races strategies side by side, and `Agreement`, whose runs take turns."""

import attrs
from pydantic import Field

from evotell.controllers.race.lanes import Lane, Role
from evotell.controllers.race.optima import Optima
from evotell.controllers.race.search import AgreementSearch
from evotell.controllers.race.vote import Vote
from evotell.core.domain import Domain
from evotell.core.family import Family
from evotell.core.ordering import FAILED, Population
from evotell.core.strategy import AnySearch, Controller, DomainT, Setup, Strategy
from evotell.core.stream import Stream
from evotell.spaces.cube import Cube

_EFFORT = 1000  # times the domain's moves


class Racing(Strategy[DomainT]):
    """The settings that the two share."""

    runs: int | None = Field(default=4, ge=2)
    """How many must agree. As many main runs must have ended, or one fewer if no run ended
    elsewhere. With None it makes no claim, and goes on."""
    growth: float = Field(default=1.7, ge=1, le=100)
    """The factor on the size from each main run to the next of its strategy."""
    first: Strategy[DomainT] | None = None
    """What takes the place of the first main run."""
    scouts: tuple[Strategy[DomainT], ...] = ()
    """Small runs, whose first steps are up to 100 times shorter than usual. A claim also waits
    until the first scout has had 25 runs, or 150 evaluations a variable, for each of `runs`."""
    challenger: Strategy[DomainT] | None = None
    """Small runs that are told the optima so far, once there are two, and look for a better one.
    Only a run that finds one counts. A claim waits for half as many as of the first scout."""
    effort: int | None = Field(default=None, ge=1)
    """After so many evaluations it ends as `undecided`. By default it runs to the budget or,
    without one, to 25,000 for each number, 5,000 for each bit, or 500·n² for n items."""

    def _race(
        self, family: Family[DomainT], mains: tuple[Strategy[DomainT], ...], *, in_turn: bool
    ) -> AnySearch:
        roles: list[tuple[Role, Strategy[DomainT] | None]] = [
            *(("main", main) for main in mains),
            ("challenger", self.challenger),
            *(("scout", scout) for scout in self.scouts),
        ]
        domain, setup = family.domain, family.setup
        lanes = [Lane(s, role, s.first_size(domain)) for role, s in roles if s]
        # An outer controller may have changed the size, and then the other runs follow in ratio.
        for lane in lanes[1 : len(mains)]:
            lane.size *= setup.size / self.first_size(domain)
        lanes[0].size, first = setup.size, None
        if self.first:
            size = self.first.first_size(domain) * setup.size // self.default_size(domain)
            first = Lane(self.first, "main", max(1, size))
        best = setup.known.scores.at(0) if len(setup.known) else FAILED
        vote = Vote(
            Optima(domain), self.runs, best, setup.noisy, len(mains) if self.challenger else 0
        )
        effort = self.effort or (_EFFORT * domain.moves if setup.budget is None else None)
        return AgreementSearch(family, lanes, first, vote, self.growth, effort, in_turn)


class Portfolio(Racing[DomainT]):
    """Races strategies side by side, each in a lane of independent runs that grow in size.

    Lanes get evaluations by the optima that they have found. A budget that is too small for many
    runs goes mostly to the lanes that pace themselves to end with it. It ends as `agreed` once
    enough runs have found the same best.
    """

    lanes: tuple[Strategy[DomainT], ...] = Field(min_length=1)
    """The strategies of the main runs. The first has a head start."""

    def default_size(self, domain: DomainT, /) -> int:
        """That of the first lane."""
        return self.lanes[0].first_size(domain)

    def start(self, domain: DomainT, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run."""
        return self._race(_family(domain, setup, stream), self.lanes, in_turn=False)


class Agreement(Racing[DomainT], Controller[DomainT]):
    """Starts independent runs of growing size, and ends as `agreed` once enough found one best.

    The main runs are those of the inner strategy. One run goes at a time, unless workers are idle.
    """

    def start(self, domain: DomainT, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run."""
        return self._race(_family(domain, setup, stream), (self.inner,), in_turn=True)


def _family[D: Domain](domain: D, setup: Setup, stream: Stream) -> Family[D]:
    """With nothing known, the first run starts from the centre of an `Around`."""
    if isinstance(domain, Cube) and domain.extent and not len(setup.known):
        centre = Population.single(domain.snap(domain.extent.centre), FAILED)
        setup = attrs.evolve(setup, known=centre)
    return Family(domain, setup, stream)
