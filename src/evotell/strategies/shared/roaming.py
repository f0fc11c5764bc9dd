"""Lets a search that needs bounds work on open axes, through a window that follows it."""

import attrs
import numpy as np

from evotell.core.arrays import Floats, Mask, Rows
from evotell.core.child import Child, Ticket
from evotell.core.ordering import Population
from evotell.core.report import Report, Slopes
from evotell.core.state import state
from evotell.core.strategy import Proposal, Scored, Setup, Strategy
from evotell.core.stream import Stream
from evotell.core.wrapper import Wrapper
from evotell.spaces.compound import closed
from evotell.spaces.cube import Cube
from evotell.spaces.extent import Extent

_EDGE = 0.01  # a share of the window
_GROWTH = 3
_KEPT = 200  # results


@state
class Window:
    """A box on a cube with open axes, which a search takes for the whole unit cube."""

    extent: Extent
    starts: Floats
    lengths: Floats

    @staticmethod
    def around(extent: Extent, row: Rows, sizes: Floats | float) -> Window:
        """One with a point as near its middle as the bounds allow."""
        lengths = np.minimum(sizes, extent.lengths)
        starts = (row - lengths / 2).clip(extent.low, extent.high - lengths)
        return Window(extent, starts, lengths)

    def following(self, row: Rows) -> Window:
        """One around a point, wider as far as that has moved. Other axes may bear no wide steps."""
        moved = np.abs(2 * self.inner(row) - 1)
        return Window.around(self.extent, row, self.lengths * np.maximum(_GROWTH * moved, 1))

    def outer(self, rows: Rows) -> Rows:
        """The points that the search's rows stand for."""
        outer: Rows = self.starts + rows * self.lengths
        return outer.clip(self.extent.low, self.extent.high)

    def inner(self, rows: Rows) -> Rows:
        """The search's rows for some points, which are beyond 0 or 1 if it cannot see them."""
        inner: Rows = (rows - self.starts) / self.lengths
        return inner

    def within(self, points: Population) -> Population:
        """Those of some results that the search can see, in its rows."""
        rows = self.inner(points.rows)
        seen: Mask = (np.abs(rows - 0.5) <= 0.5 + 1e-9).all(axis=1)
        return Population(rows[seen].clip(0, 1), points.scores[seen])

    def hems_in(self, row: Rows) -> bool:
        """Whether a point is at an edge of it, or beyond, where the axis goes on."""
        inner, extent = self.inner(row), self.extent
        below = (inner < _EDGE) & (self.starts > extent.low)
        above = (inner > 1 - _EDGE) & (self.starts < extent.high - self.lengths)
        return bool((below | above).any())


@state
class Roaming(Wrapper[Proposal[Ticket]]):
    """Starts the search anew, in a larger window around the best point, when that is at an edge."""

    recipe: Strategy[Cube]
    domain: Cube
    """As the search sees it."""
    setup: Setup
    """With the best results so far as its known points."""
    stream: Stream
    window: Window
    moves: int = 0

    @staticmethod
    def begin(
        recipe: Strategy[Cube], domain: Cube, extent: Extent, setup: Setup, stream: Stream
    ) -> Roaming:
        """Begin a run, in a window around the best known point or else where searches begin."""
        middle = setup.known.rows[0] if len(setup.known) else np.full(domain.width, 0.5)
        window, domain = Window.around(extent, middle, 1), closed(domain)
        first = Child.start(recipe, domain, _through(window, setup), stream.child(0))
        return Roaming(first, recipe, domain, setup, stream, window)

    def ask(self, stream: Stream, /) -> Proposal[Proposal[Ticket]] | None:
        """The search's points."""
        proposal = self.inner.ask(stream)
        return Proposal(self.window.outer(proposal.rows), proposal) if proposal else None

    def tell(self, scored: Scored[Proposal[Ticket]], /) -> None:
        """Pass the results to the search that asked for them or, if that is gone, to the next."""
        ticket = scored.note.note
        if ticket.child is self.inner:
            ticket.tell(scored.note.rows, scored.scores, scored.details)
            self._follow(scored)
        else:
            self.learn(scored)

    def learn(self, scored: Population, /) -> None:
        """Pass on the results that the search can see."""
        self.inner.learn(self.window.within(scored))
        self._follow(scored)

    def _follow(self, scored: Population) -> None:
        known = Population.join(self.setup.known, scored)
        known = known[~known.scores.failed].fittest(_KEPT)
        self.setup = attrs.evolve(self.setup, known=known)
        if len(known) and self.window.hems_in(known.rows[0]):
            setup, self.moves = attrs.evolve(self.setup, shape=self.shape()), self.moves + 1
            self.window = self.window.following(known.rows[0])
            self.inner: Child = Child.start(
                self.recipe,
                self.domain,
                _through(self.window, setup),
                self.stream.child(self.moves),
            )

    def hint(self, row: Rows, /) -> None:
        """Pass on a point that may be good, or the nearest one that the search can see."""
        super().hint(self.window.inner(row).clip(0, 1))

    def population(self) -> Population:
        """The search's members."""
        members = super().population()
        return Population(self.window.outer(members.rows), members.scores)

    def shape(self) -> Floats | None:
        """What the search has learnt of its basin."""
        shape, lengths = super().shape(), self.window.lengths
        return None if shape is None else shape * np.outer(lengths, lengths)

    def report(self) -> Report:
        """The slopes of a fit, which is all that such a search has to say."""
        if (slopes := super().report().slopes) is None:
            return Report()
        lengths = self.window.lengths[slopes.measured]
        factor, error = slopes.factor / lengths, slopes.error / lengths.max(initial=1)
        return Report(slopes=Slopes(self.window.outer(slopes.row), slopes.measured, factor, error))


def _through(window: Window, setup: Setup) -> Setup:
    lengths = window.lengths
    shape = None if setup.shape is None else setup.shape / np.outer(lengths, lengths)
    return attrs.evolve(setup, known=window.within(setup.known), shape=shape)
