"""A quasi-Newton descent, from differences of values."""

import math

import numpy as np
from pydantic import Field

from evotell.core.arrays import Floats, Rows
from evotell.core.blas import one_core
from evotell.core.domain import Domain
from evotell.core.ordering import FAILED, Score
from evotell.core.reason import Reason
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Proposal, Scored, Setup
from evotell.core.stream import Stream
from evotell.spaces.cube import Cube
from evotell.strategies.local.directions import Directions
from evotell.strategies.local.handover import Handover
from evotell.strategies.local.line_search import LineSearch
from evotell.strategies.local.probes import Probes
from evotell.strategies.local.single import Local, LocalSearch, Origin, quietly
from evotell.strategies.shared.arithmetic import lead, rounding

MAX_MODELLED = 100
"""The most reals for a descent under constraints or by residuals. Its time grows with the cube."""

_DIFFERENCE = 1e-3  # a share of the last step
_STEPS_TO_EARN_A_SURVEY = 3
_HOPELESS = 0.3  # a share of the rival's lead


class QuasiNewton(Local):
    """Descends to the nearest optimum of a smooth function, and gives up early on any other.

    It starts from the best known point or else from a random one, and moves only real variables.
    With up to 100 of those it follows smooth constraints too, and models a fit's residuals.
    """

    step_size: float = Field(default=0.1, gt=0, le=0.25)
    """How far it looks along each axis at first, as a share of the variable's range."""
    hasty: bool = False
    """Whether a fit gives up if it crawls with a pattern in its residuals, as at a poor optimum."""

    def check(self, domain: Domain, /) -> None:
        """Refuse a space without reals."""
        super().check(domain)
        if 1 < domain.cardinality < math.inf:
            raise ValueError("QuasiNewton needs a real variable, and this space has none")

    def _begin(self, domain: Cube, origin: Origin, setup: Setup, stream: Stream) -> AnySearch:
        point, score, reals = origin
        basis = np.eye(domain.width)[reals]
        if setup.shape is not None:
            shape = setup.shape[reals][:, reals]
            with one_core(shape.size * domain.width):
                basis = np.linalg.cholesky(shape + 1e-12 * np.diag(shape.diagonal())).T @ basis
            basis /= np.abs(basis).max()
        directions = Directions(basis, np.zeros(domain.width, np.bool_), np.zeros(len(basis)))
        radius = self.step_size * min(1, setup.scale)
        allowance = 0 if score != FAILED else 20 + 10 * domain.width
        search = QuasiNewtonSearch(point, score, domain, directions, radius, setup.rival, allowance)
        if len(basis) > MAX_MODELLED:
            return search
        handover = Handover(search, reals, setup.rival, radius, self.hasty)
        handover.notice(search.score.violation)
        return handover


@state
class QuasiNewtonSearch(LocalSearch[None]):
    """Takes turns to measure slopes and to search along the Newton direction."""

    domain: Cube
    directions: Directions
    radius: float
    """The length of the differences, in units of the directions."""
    rival: Score
    allowance: int
    """The new random starts that it may try, while it meets only failures or a plateau."""
    restarts: int = 0
    plateau: Score = FAILED
    """What a start must beat. It is often a penalty, so it later counts as a failure."""
    survey: bool = True
    """Whether to look both ways next, and to rescale the directions by what is seen."""
    probes: Probes | None = None
    line: LineSearch | None = None
    gain: float = math.inf
    iterations: int = 0
    streak: int = 0
    """Line searches since the last that found nothing."""

    @quietly
    def ask(self, stream: Stream, /) -> Proposal[None]:
        """The start, a trial along the line, or the points for the slopes."""
        if self.score >= self.plateau:
            start = self.domain.sample(1, stream) if self.restarts else self.point[None]
            return Proposal(start, None)
        if self.line:
            return Proposal(self._along(self.line.length)[None], None)
        if self.probes is None:
            self.probes = Probes.at(
                self.directions.offsets(self.point, self.radius, twice=self.survey)
            )
        return Proposal(self.probes.rows(self.point, self.directions.basis), None)

    @quietly
    def tell(self, scored: Scored[None], /) -> None:
        """Learn the slopes, a trial's value, or the start's."""
        score = scored.scores.at(0)
        if probes := self.probes:
            usable = scored.scores.usable & ~scored.scores.ties(self.plateau)
            if not probes.take(np.where(usable, scored.scores.values - self.score.value, np.nan)):
                self.probes = None
                self._measure(probes.offsets, probes.changes)
        elif self.line:
            if not self.line.advance(score.value if score.usable else math.inf):
                self._step(*self.line.best())
        elif score < self.plateau and (score.usable or score.violation):
            self.move(scored.rows[0], score)
        else:
            self._start_again(self.plateau)

    def shape(self) -> Floats | None:
        """The inverse Hessian, once it has had the steps to learn it."""
        basis = self.directions.basis
        if self.iterations <= len(basis):
            return None
        with np.errstate(all="ignore"), one_core(len(basis) ** 3):
            basis = basis / np.abs(basis).max()
            shape: Floats = basis.T @ basis
        return shape if np.count_nonzero(shape.diagonal() > 1e-30) == len(basis) else None

    def _start_again(self, plateau: Score) -> None:
        self.plateau, self.restarts = plateau, self.restarts + 1
        if self.restarts > self.allowance:
            self.reason: Reason | None = Reason.FLAT if plateau.usable else Reason.STAGNATED

    def _along(self, length: float) -> Rows:
        step = self.directions.newton_step().dot(self.directions.basis)
        row: Rows = np.fmin(np.fmax(self.point + length * step, 0), 1)
        return row

    def _measure(self, offsets: Floats, changes: Floats) -> None:
        value, directions = self.score.value, self.directions
        level = self.survey and not changes.any()
        if level and not self.iterations:
            self._start_again(self.score)
            return
        if level or np.isnan(changes).any():
            self.reason = Reason.STAGNATED
            return
        if self.survey:
            directions.rescale(offsets, changes)
        else:
            directions.update(offsets[0], changes[0])
        step = directions.newton_step()
        promise, reach = float(step.dot(step)), float(np.abs(step.dot(directions.basis)).max())
        hopeless = max(promise, self.gain) < _HOPELESS * lead(self.rival, value)
        if hopeless or not math.isfinite(promise + reach):
            self.reason = Reason.STAGNATED
        elif promise <= rounding(value) or reach < 1e-12:
            self.reason = Reason.CONVERGED
        else:
            self.line, self.survey = LineSearch(-promise, [(0.0, value)], min(1, 1 / reach)), False

    def _step(self, length: float, value: float) -> None:
        self.line, self.iterations = None, self.iterations + 1
        directions, first = self.directions, self.iterations == 1
        step = directions.newton_step()
        size = math.sqrt(step.dot(step))
        # The first slopes span a wide stretch, so they say nothing of the local curvature.
        directions.moved = step * length if length and not first else None
        if not length:
            if not first and self.streak < _STEPS_TO_EARN_A_SURVEY:
                self.reason = Reason.STAGNATED
            self.survey, self.streak = not first, 0
            self.radius = size * _DIFFERENCE * (1 if first else 10)
            return
        self.gain, self.streak = self.score.value - value, self.streak + 1
        self.move(self._along(length), Score(0.0, value))
        shortest = 4 * math.sqrt(math.ulp(value))
        self.radius = max(_DIFFERENCE * min(math.sqrt(self.gain), size * length), shortest)
        with one_core(directions.basis.size * len(self.point)):
            directions.hold(self.point)
        if self.iterations > 100 + 20 * len(step):
            self.reason = Reason.STAGNATED
