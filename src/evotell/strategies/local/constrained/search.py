"""The loop of a descent along constraints: step, repair, and doubt."""

import math

import numpy as np

from evotell.core.arrays import Floats, Mask, Rows
from evotell.core.blas import one_core
from evotell.core.ordering import FAILED, Score
from evotell.core.reason import Reason
from evotell.core.state import state
from evotell.core.strategy import Proposal, Scored
from evotell.core.stream import Stream
from evotell.strategies.local.constrained.cuts import Cuts
from evotell.strategies.local.constrained.steps import Bowl, shortest
from evotell.strategies.local.planes import Step
from evotell.strategies.local.single import LocalSearch, quietly
from evotell.strategies.shared.arithmetic import lead, rounding

# Shares of the variables' ranges:
_FIRST_STEP, _LAST_STEP = 0.2, 1e-11
_GRAINS = 1e-5, 2e-4
# Shares of a step's length:
_DIFFERENCE = 1e-7
_MARGIN = 3e-6  # inside the cuts, so that rounding breaks no straight constraint
_BEYOND = 0.2  # a doubted cut
_STALE = 10  # from a cut's anchor

_SHARP, _ROUGH, _USELESS = 1e-4, 0.01, 0.15  # shares of the changes along the axes
_TRUSTED = 0.3  # a share of the expected gain
_HOPELESS = 0.003  # a share of the rival's lead


@state
class ConstrainedSearch(LocalSearch[None]):
    """Goes from one feasible point to a better one, by trials at which it measures slopes.

    A step leads to the lowest point of a model within the cuts. If that is infeasible, it gives a
    new cut, and is repaired: moved back inside them all. The first feasible point comes of repairs.
    """

    reals: Mask
    trial: Floats
    """Its reals. The other variables are the point's."""
    cuts: Cuts
    rival: Score
    bowl: Bowl | None = None
    """There is none until a point is feasible."""
    length: float = _FIRST_STEP
    """Of the last step. It falls at most tenfold at a time."""
    stride: float = _FIRST_STEP
    """Of recent steps, leaving out what doubt added."""
    promise: float = 0
    """The gain that the last step was expected to bring."""
    pace: float = 0
    """That of recent steps."""
    repairs: int = 0
    """Since the last step."""
    trials: int = 0
    grain: float = 0
    """The shortest difference that shows true slopes, if results are rounded or noisy."""

    @staticmethod
    def at(point: Rows, reals: Mask, rival: Score) -> ConstrainedSearch:
        """A search that has yet to evaluate its first point."""
        trial = point[reals]
        return ConstrainedSearch(point, FAILED, reals, trial, Cuts.none(len(trial)), rival)

    def ask(self, stream: Stream, /) -> Proposal[None]:
        """The trial, a point beside it along each axis, and at first one that tests the slopes."""
        offsets = self._offsets()
        moves = [0 * offsets, np.diag(offsets)]
        if not self.trials:
            moves.append(_mix(len(offsets)) * offsets)
        reals = self.trial + np.vstack(moves)
        rows = np.tile(self.point, (len(reals), 1))
        rows[:, self.reals] = reals
        return Proposal(rows, None)

    @quietly
    def tell(self, scored: Scored[None], /) -> None:
        """Learn from the trial, and choose the next."""
        scores, width = scored.scores, len(self.trial)
        score = scores.at(0)
        results = scores.violations if score.violation else scores.values
        blur = 0 if self.trials else max(_blur(scores.values), _blur(scores.violations))
        bearable = _ROUGH if self.grain < _GRAINS[-1] else _USELESS
        rough = blur > bearable or not (self.trials or np.ptp(results))
        if rough and self.grain < _GRAINS[-1]:
            self.grain = next(grain for grain in _GRAINS if grain > self.grain)
            return
        self.trials += 1
        if rough or self.trials > 200 + 20 * width:
            self.reason: Reason | None = Reason.STAGNATED
            return
        slopes = (results[1 : 1 + width] - results[0]) / (offsets := self._offsets())
        # Later differences are shorter, and a blur that does no harm here would drown them.
        self.grain = max(self.grain, min(abs(offsets.item(0)) * blur / _SHARP, _GRAINS[0]))
        self.cuts = self.cuts.true_of(self.trial, score.violation, _MARGIN * self.length)
        with one_core(6 * width**3):
            self.reason = self._advance(scored.rows[0], score, slopes)

    def _offsets(self) -> Floats:
        """How far beside the trial to look, towards the middle, as floats can hold it."""
        length = max(_DIFFERENCE * self.length, _LAST_STEP, self.grain)
        offsets = np.copysign(length, 0.5 - self.trial)
        return (self.trial + offsets) - self.trial

    def _advance(self, row: Rows, score: Score, slopes: Floats) -> Reason | None:
        sloped = 0 < math.hypot(*slopes) < math.inf
        if sloped and score.violation and self._repair(score.violation, slopes):
            return None
        if sloped and score.usable and score < self.score:
            return self._step(self._arrive(row, score, slopes))
        if self.bowl is None or (score.usable and not sloped):
            return Reason.STAGNATED
        self.bowl.stiffness *= 3  # the step has failed, so the next is shorter
        return self._step(self.bowl)

    def _repair(self, violation: float, slopes: Floats) -> bool:
        """Move the trial inside the cuts, further at each attempt, and say whether it could."""
        trial, self.cuts = self.trial, self.cuts.excluding(self.trial, violation, slopes)
        if self.repairs >= (5 + len(trial) if self.bowl else 30 + 3 * len(trial)):
            return False
        depth = min(1, self.cuts.depths.item(-1))
        overshoot = min(1, min(0.1, math.cbrt(depth)) * 2**self.repairs)
        margin = max(overshoot * depth, _MARGIN * self.length)
        self.repairs += 1
        while len(self.cuts):
            normals, room = self.cuts.normals, self.cuts.room(trial)
            if step := shortest(trial, normals, room - margin) or shortest(trial, normals, room):
                self.trial = (trial + step.move).clip(0, 1)
                return True
            if self.bowl:
                return False
            # With no feasible point to refute them, the oldest cuts give way.
            self.cuts = self.cuts[1:]
        self.trial = (trial - depth * slopes / math.hypot(*slopes)).clip(0, 1)
        return not np.array_equal(trial, self.trial)

    def _arrive(self, row: Rows, score: Score, slopes: Floats) -> Bowl:
        if self.bowl is None:
            self.bowl = Bowl.of(slopes, _FIRST_STEP)
        else:
            self.bowl.follow(self.trial - self.point[self.reals], slopes)
            if self.score.value - score.value > _TRUSTED * self.promise:
                self.bowl.stiffness /= 2
        self.move(row, score)
        return self.bowl

    def _step(self, bowl: Bowl) -> Reason | None:
        point, margin = self.point[self.reals], _MARGIN * self.length
        self.cuts = self.cuts.true_of(point, 0, margin)
        room = self.cuts.room(point).clip(0) - margin
        step = bowl.lowest(point, self.cuts.normals, room)
        if step is None or bowl.gain(step.move) <= 0:
            room += margin
            step = bowl.lowest(point, self.cuts.normals, room)
        if step is None:
            return Reason.STAGNATED
        move = self._doubting(bowl, step, room).move
        self.trial, self.repairs = (point + move).clip(0, 1), 0
        self.length = max(self.length / 10, math.hypot(*move))
        self.promise, self.pace = bowl.gain(step.move), max(self.pace / 2, bowl.gain(move))
        if self.length < _LAST_STEP or self.pace < rounding(self.score.value):
            return Reason.CONVERGED
        hopeless = self.pace < _HOPELESS * lead(self.rival, self.score.value)
        return Reason.STAGNATED if hopeless else None

    def _doubting(self, bowl: Bowl, step: Step, room: Floats) -> Step:
        """A step beyond one stale cut that is in the way, so that it is refuted or renewed."""
        point, cuts, length = self.point[self.reals], self.cuts, math.hypot(*step.move)
        self.stride = max(self.stride / 2, length)
        distances = np.linalg.norm(cuts.anchors - point, axis=1)
        stale = step.blocked & (distances > _STALE * length)
        if not stale.any():
            return step
        doubted = np.arange(len(cuts)) == stale.argmax()
        self.cuts = cuts[doubted.argsort(kind="stable")]  # it goes last
        wider = room + doubted * _BEYOND * np.minimum(distances, self.stride)
        return bowl.lowest(point, cuts.normals, wider) or step


def _mix(width: int) -> Floats:
    """Factors on the moves. With whole ones, errors of rounding would often cancel."""
    return np.sqrt(np.linspace(2, 5, width))


def _blur(results: Floats) -> float:
    """By what share the last result, of all the moves at once, belies the slopes of the others."""
    along, test = results[1:-1] - results[0], results[-1] - results[0]
    blur = abs(test - along @ _mix(len(along))) / 2 / np.hypot.reduce(np.abs(along))
    return 0.0 if math.isnan(blur) else float(blur)
