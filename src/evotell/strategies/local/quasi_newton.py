"""BFGS from differences along its own conjugate directions (after I. D. Coope, 1987).

The directions are scaled to unit curvature, so one step length suits them all and the precision
does not suffer from ill conditioning.
"""

import math

import numpy as np
from pydantic import Field

from evotell.core.arrays import Floats, Mask, Rows
from evotell.core.blas import one_core
from evotell.core.ordering import FAILED, Population, Score
from evotell.core.reason import Reason
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Proposal, Scored, Search, Setup, Strategy
from evotell.core.stream import Stream
from evotell.spaces.cube import Cube
from evotell.strategies.local.line_search import LineSearch

MAX_VARIABLES = 2000

P = dict(kappa=1e-3, fails=3, self=1, cap=1e9, worth=0.05, hopeless=1e-2, its=20, wide=0.0)


class QuasiNewton(Strategy[Cube]):
    """Descends to the nearest optimum of a smooth function, and gives up early on any other.

    It starts from the best known point or else from a random one, and moves only real variables.
    """

    domains = (Cube,)

    step_size: float = Field(default=0.1, gt=0, le=0.25)
    """How far it looks along each axis at first, as a share of the variable's range."""

    def check(self, domain: object, /) -> None:
        pass

    def default_size(self, domain: Cube, /) -> int:
        """It has one point."""
        return 1

    def start(self, domain: Cube, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run."""
        point, score = setup.origin(domain, stream)
        basis = np.eye(domain.width)[domain.levels == 0]
        radius = self.step_size * min(1, setup.scale)
        return QuasiNewtonSearch(point, score, basis, radius, setup.rival, (point < 0))


@state
class QuasiNewtonSearch(Search[Floats | None]):
    """Takes turns to measure slopes and to search along the Newton direction."""

    point: Rows  # x
    score: Score | None
    basis: Floats  # Z, with a row for each direction: the inverse Hessian is ZᵀZ
    radius: float
    """The length of the differences, in units of the directions."""
    rival: Score
    held: Mask
    """The variables at a bound. The first directions lead inwards from them, one from each."""
    survey: bool = True
    """Whether to look both ways next, and to rescale the directions by what is seen."""
    slopes: Floats | None = None  # g
    step: Floats | None = None  # s
    line: LineSearch | None = None
    length: float = 1.0
    gain: float = math.inf
    iterations: int = 0
    setbacks: int = 0
    reason: Reason | None = None

    def ask(self, stream: Stream, /) -> Proposal[Floats | None]:
        """The start, the points for the slopes, or a trial along the line."""
        if self.score is None:
            return Proposal(self.point[None], None)
        if self.line:
            return Proposal(self._along(self.length)[None], None)
        offsets = self._offsets()
        rows = self.point + (offsets[:, :, None] * self.basis).reshape(-1, len(self.point))
        return Proposal(rows.clip(0, 1), offsets)

    def _offsets(self) -> Floats:
        """How far to go in each direction: once, or twice in a survey. All stay in the cube."""
        reach = np.abs(self.basis).max(axis=1)
        radius = np.minimum(np.maximum(self.radius, 1e-13 / reach), 0.25 / reach)
        moves = radius[:, None] * self.basis
        ahead = (np.abs(self.point + moves - 0.5) <= 0.5).all(axis=1)
        first = np.where(ahead, radius, -radius)
        if not self.survey:
            return first[None]
        behind = (np.abs(self.point - moves - 0.5) <= 0.5).all(axis=1)
        return np.array([first, np.where(ahead & behind, -first, 2 * first)])

    def _along(self, length: float) -> Rows:
        assert self.step is not None
        return (self.point + length * self.step.dot(self.basis)).clip(0, 1)

    def tell(self, scored: Scored[Floats | None], /) -> None:
        """Learn the start's value, the slopes, or a trial's value."""
        if self.score is None:
            self.score = scored.scores.at(0)
            if not self.score.usable:
                self.reason = Reason.STAGNATED
        elif self.line:
            score = scored.scores.at(0)
            self.line.add(self.length, score.value - self.score.value if score.usable else math.inf)
            if length := self.line.next_length():
                self.length = length
            else:
                self._move(*self.line.best())
        elif scored.scores.usable.all() and self.score.usable:
            changes = (scored.scores.values - self.score.value).reshape(scored.note.shape)
            if self.survey:
                self._rescale(scored.note, changes)
            else:
                self._update(changes[0] / scored.note[0] - scored.note[0] / 2)
            if not self.reason:
                self._aim()
        else:
            self.reason = Reason.STAGNATED

    def _rescale(self, offsets: Floats, changes: Floats) -> None:
        secants = changes / offsets
        curvatures = 2 * (secants[0] - secants[1]) / (offsets[0] - offsets[1])
        slopes = secants[0] - curvatures * offsets[0] / 2
        # Where it is straight or concave, the step is to cross the whole range.
        curvatures = np.maximum(np.abs(curvatures), np.abs(slopes) * np.abs(self.basis).max(axis=1))
        if not curvatures.any():
            self.reason = Reason.STAGNATED if self.iterations else Reason.FLAT
            return
        factors = 1 / np.sqrt(np.where(curvatures, curvatures, curvatures.max()))
        self.basis = self.basis * factors[:, None]
        self.slopes, self.survey = slopes * factors, False

    def _update(self, slopes: Floats) -> None:
        if self.slopes is not None:
            step, change = self.step, slopes - self.slopes  # s, y
            if (curvature := step.dot(change)) > 0:
                g = step.dot(step) / curvature
                if P["self"] == 2: g = curvature / change.dot(change)
                if P["self"] and g > 1:
                    g = math.sqrt(min(g, P["cap"]))
                    self.basis = self.basis * g
                    slopes, step, change = slopes * g, step / g, change * g
                v = step / math.sqrt(curvature * step.dot(step)) - change / curvature
                self.basis = self.basis + v[:, None] * step.dot(self.basis)
                slopes = slopes + v * step.dot(slopes)
        self.slopes = slopes

    def _aim(self) -> None:
        self.step = -self.slopes
        inwards = self.step[: self.held.sum()]
        np.maximum(inwards, 0, out=inwards)
        promise = self.step.dot(self.step)
        value = self.score.value
        reach = np.abs(self.step.dot(self.basis)).max()
        hopeless = self.rival.usable and max(promise, self.gain) < P["hopeless"] * (value - self.rival.value)
        if promise <= 4 * math.ulp(value) or reach < 1e-12 or hopeless:
            self.reason = Reason.CONVERGED
        self.line = LineSearch(-promise, [(0.0, 0.0)])
        self.length = min(1, 1 / max(reach, 1e-300))

    def _move(self, length: float, change: float) -> None:
        self.line = None
        self.iterations += 1
        if not length:
            self.survey = self.iterations > 1
            self.radius = math.sqrt(self.step.dot(self.step)) * (1e-2 if self.survey else P["kappa"])
            self.slopes = None
            if self.iterations > 1 and self.setbacks < P["fails"]:
                self.reason = Reason.STAGNATED
            self.setbacks = 0
            return
        self.setbacks += 1
        self.point = self._along(length)
        self.score = Score(0.0, self.score.value + change)
        self.step = self.step * length
        self.gain = -change
        self.radius = max(P["kappa"] * math.sqrt(min(self.gain, self.step.dot(self.step))), 4 * math.sqrt(math.ulp(self.score.value)))
        if self.iterations == 1 :
            self.slopes = None
        if self.iterations > P["its"] * (5 + len(self.basis)):
            self.reason = Reason.STAGNATED
        held = (self.point == 0) | (self.point == 1)
        if (held != self.held).any():
            self._hold(held)

    def _hold(self, held: Mask) -> None:
        """Turn the directions so that only one moves each variable that is at a bound."""
        axes = np.flatnonzero(held)
        scales = np.linalg.norm(self.basis[:, axes], axis=0)
        self.basis = np.linalg.qr(self.basis[:, axes], "complete").Q.T @ self.basis
        self.basis[: len(axes)] = self.basis[:, axes] = 0
        self.basis[np.arange(len(axes)), axes] = np.where(self.point[axes], -scales, scales)
        self.held, self.slopes = held, None

    def population(self) -> Population:
        """Its point."""
        return Population.single(self.point, self.score or FAILED)[: 1 if self.score else 0]

    def stop(self) -> Reason | None:
        """Why it has ended, if it has."""
        return self.reason

    def shape(self) -> Floats | None:
        """The inverse Hessian."""
        return self.basis.T @ self.basis if self.iterations > len(self.basis) else None
