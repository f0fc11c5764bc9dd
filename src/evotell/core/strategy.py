"""The contract of an algorithm: a frozen `Strategy` starts a live `Search`."""

from abc import ABC, abstractmethod
from typing import Annotated, Any, ClassVar, Generic, Literal, TypeVar

import attrs
from pydantic import Field

from evotell.core.arrays import Floats, Rows
from evotell.core.config import Config
from evotell.core.details import Details
from evotell.core.domain import Domain, Domains
from evotell.core.ordering import FAILED, Population, Score
from evotell.core.reason import Reason
from evotell.core.report import Report
from evotell.core.several import AnyDomain
from evotell.core.state import state
from evotell.core.stream import Stream

DomainT = TypeVar("DomainT", bound=Domain, contravariant=True, default=Domain)  # noqa: PLC0105
AnyDomainT = TypeVar("AnyDomainT", bound=AnyDomain, contravariant=True, default=Domain)  # noqa: PLC0105
"""For what serves several objectives as well as one."""

MAX_SIZE = 1_000_000
"""The largest population that can be asked for."""

type Size = Annotated[int, Field(ge=1, le=MAX_SIZE)]
type Serves = Literal["one", "several", "any"]


@state
@attrs.frozen(eq=False)
class Setup:
    """All that a search is told about its place in the run."""

    size: int
    """The size of its population."""
    known: Population
    """Points that have been evaluated already, the best first. Often there are none."""
    budget: int | None = None
    """The evaluations left in the whole run, if there is a limit."""
    scale: float = 1.0
    """A factor on the length of its first steps."""
    shape: Floats | None = None
    """On reals: a covariance that suits the best known point's basin, up to a factor."""
    rival: Score = FAILED
    """A result from elsewhere. A search that is settling on something worse may stop early."""
    noisy: bool = False
    """Whether the same point can give different values."""

    def origin(self, domain: Domain, stream: Stream) -> tuple[Rows, Score | None]:
        """Where a search from one point starts: the best known, or a random one with no score."""
        if len(self.known):
            return self.known.rows[0], self.known.scores.at(0)
        return domain.sample(1, stream)[0], None


@state
class Proposal[NoteT = None]:
    """Points to evaluate, with whatever the search needs to see again beside their results.

    Nobody writes to the rows afterwards. There may be none: a step that evaluates nothing.
    """

    rows: Rows
    note: NoteT


@state
class Scored[NoteT = None](Population):
    """A whole proposal with its results, in its first order. Its arrays are not to be changed."""

    note: NoteT
    staleness: int = 0
    """How many other proposals the search has been told since it made this one."""
    details: Details | None = None
    """Each constraint and each residual, where the user gives them."""


class Search[NoteT = None](ABC):
    """The live state of one run of an algorithm. Mark subclasses with `@state`."""

    __slots__ = ()

    overlap: ClassVar[bool] = False
    """Whether it may be asked again before it has been told."""
    memoryless: ClassVar[bool] = False
    """Whether its population is its whole state, so that equal populations stay equal."""

    @abstractmethod
    def ask(self, stream: Stream, /) -> Proposal[NoteT] | None:
        """The next points, or None if it must wait for results or has just stopped."""

    @abstractmethod
    def tell(self, scored: Scored[NoteT], /) -> None:
        """Learn from one proposal."""

    @abstractmethod
    def population(self) -> Population:
        """Its current members. Empty before the first results."""

    def stop(self) -> Reason | None:
        """Why it has ended, if it has. Without this method, a rule on stagnation stands in."""
        return None

    def stalled(self) -> Reason | None:
        """Why a holder that restarts or ends idle runs should end this one, if it should.

        It is for a search with a `stop` that holds a search with none.
        """
        return None

    def learn(self, scored: Population, /) -> None:
        """Hear the results of points that others proposed. It is free to use them, or not."""

    def replan(self, left: int, /) -> None:
        """Hear how many more results it can now expect, since that has changed."""

    def hint(self, row: Rows, /) -> None:
        """Hear of a point that may be good. It is free to propose it, or not."""

    def shape(self) -> Floats | None:
        """On reals: what it has learnt of its basin, as a covariance up to a factor."""
        return None

    def report(self) -> Report:
        """What users may want to know about its work."""
        return Report()


type AnySearch = Search[Any]
"""A search whose notes are its own business."""


class Part(Config):
    """Settings that suit only some domains: a strategy or an operator."""

    domains: ClassVar[Domains] = (Domain,)
    """What it can work on. This is the run-time twin of its type parameter."""

    def check(self, domain: Domain, /) -> None:
        """Raise a TypeError or ValueError that names the cause, if it cannot work on a domain."""
        if not isinstance(domain, self.domains):
            suits = " or ".join(kind.searched_as for kind in self.domains)
            raise TypeError(f"{self.kind} cannot search {domain.searched_as}: it needs {suits}")


class Strategy(Part, Generic[AnyDomainT]):
    """The recipe of an algorithm: frozen, comparable, and loadable by its `kind`."""

    serves: ClassVar[Serves] = "one"
    """How many objectives. This too is a run-time twin of its type parameter."""

    size: Size | None = None
    """The size of the first population. By default it follows from the space."""

    @abstractmethod
    def start(self, domain: AnyDomainT, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run. The stream is its own, and it may keep it."""

    def check_objectives(self, count: int, /) -> None:
        """Raise a TypeError that names the cause, if it cannot serve so many objectives."""
        if count > 1 and self.serves == "one":
            raise TypeError(
                f"{self.kind} cannot serve several objectives: give no strategy for the default, "
                "or give NSGA2, alone or inside ParameterLess or IPOP"
            )
        if count == 1 and self.serves == "several":
            raise TypeError(f"{self.kind} needs several objectives: use ParetoOptimizer or pareto")

    def default_size(self, domain: AnyDomainT, /) -> int:
        """The size to use when none is set."""
        return 20

    def first_size(self, domain: AnyDomainT, /) -> int:
        """The size that is set, or else the default."""
        return self.size or self.default_size(domain)

    @property
    def paced(self) -> bool:
        """Whether it plans its run to end with the budget that it is told."""
        return False

    @property
    def noisy(self) -> bool:
        """Whether it, or a strategy in it, takes the objective to be noisy."""
        _, *inner = self.parts()
        return any(isinstance(part, Strategy) and part.noisy for part in inner)


class Controller(Strategy[AnyDomainT]):
    """A strategy around another one."""

    inner: Strategy[AnyDomainT]

    def default_size(self, domain: AnyDomainT, /) -> int:
        """The inner strategy's first size."""
        return self.inner.first_size(domain)
