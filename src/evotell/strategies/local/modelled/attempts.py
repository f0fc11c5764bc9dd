"""Choosing the next point by the models, and the measure by which it will be judged."""

import math

import numpy as np

from evotell.core.arrays import Floats
from evotell.core.state import state
from evotell.strategies.local.modelled import moves
from evotell.strategies.local.modelled.landscape import Landscape
from evotell.strategies.local.modelled.samples import Samples

HAIR = 1e-14
"""How far inside each constraint a move ends at least, so that rounding breaks no straight one."""

_CAUTION = 0.3  # the share of a gain that may go to margins


@state
class Attempt:
    """Points to evaluate, and what the models said of the first."""

    points: Floats
    promise: float = 0.0
    """The gain in merit. It is 0 for points that only serve the models."""
    constraints: Floats | None = None


@state
class Merit:
    """The value plus a penalty on each broken constraint, or else the distance from feasible."""

    penalties: Floats
    errors: Floats
    """How far off each constraint's model lately was. A move keeps as far inside, if it can."""
    stride: float = 1.0
    """The length of the move that those errors were of."""
    units: Floats | None = None
    """Those of the constraints, while the models show no feasible point within reach."""

    def of(self, samples: Samples) -> Floats:
        """Each one's. A point that was not evaluated counts only if none was."""
        excess, whole = samples.constraints.clip(0), samples.whole()
        if self.units is None:
            merits: Floats = samples.values() + excess @ self.penalties
        else:
            merits = np.linalg.norm(np.nan_to_num(excess) / self.units, axis=1)
        merits[np.isnan(merits) | (~whole & whole.any())] = np.inf
        return merits

    def check(self, expected: Floats, found: Floats, length: float) -> None:
        """Compare the models of the constraints with the result of a move."""
        errors = np.nan_to_num(np.abs(found - expected), posinf=0)
        self.errors, self.stride = np.maximum(errors, 0.3 * self._errors(length)), length

    def attempt(self, land: Landscape) -> Attempt:
        """The best move by the models. It sets the penalties that make that move a gain."""
        step, start = moves.optimum(land), np.zeros(len(land.centre))
        if step is None and (land.rules.values <= 0).all():
            self.units = None
            return Attempt(land.centre[None])
        move = step.move if step else moves.restoring(land)
        length = float(np.abs(move).max())
        margins = self._errors(length) / land.units
        if step and land.evaluated:
            least = 0.1 * math.hypot(*land.expansion(start)[0])
            prices = np.maximum(2 * step.prices, least) / land.units
            self.penalties, self.units = np.maximum(prices, (self.penalties + prices) / 2), None
            if (cost := step.prices.dot(margins)) > 0:
                margins *= min(1, _CAUTION * max(0, self._gain(land, move)) / cost)
        else:
            self.units, margins = land.units, margins + 0.1 * length
        # The two sides of an equality leave little room for margins.
        for share in (1, 0.03, 0) if step and len(margins) else ():
            safer = moves.inside(land, move, share * margins + HAIR)
            if safer is not None and (self._gain(land, safer) > 0 or not share):
                move = safer
                break
        gain = self._gain(land, move)
        return Attempt((land.centre + move)[None], gain, land.rules(move) * land.units)

    def probe(self, land: Landscape, turn: int) -> Attempt:
        """A point that serves the models most, among the feasible if others are not evaluated."""
        margins = self.errors / land.units + 0.02 * land.radius if land.fenced else None
        return Attempt((land.centre + moves.probing(land, margins, turn))[None])

    def _errors(self, length: float) -> Floats:
        return self.errors * math.pow(length / self.stride if length < self.stride else 1, 1.5)

    def _gain(self, land: Landscape, move: Floats) -> float:
        if self.units is not None:
            return land.breach(0 * move) - land.breach(move)
        relief = land.rules.values.clip(0) - land.rules(move).clip(0)
        fall = land.value(land.goals.values) - land.value(land.goals(move))
        return fall + float(relief.dot(self.penalties * land.units))
