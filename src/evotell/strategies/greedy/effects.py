"""What flipping each bit did when it was last tried, and how fast that goes out of date."""

import math

import numpy as np

from evotell.core.arrays import Floats, Mask
from evotell.core.ordering import Score
from evotell.core.state import state

_DOUBT = 4.0  # times the error to expect in an effect
_MEMORY = 0.99
_OWN_GAIN = 0.05  # of a bit's own drift
_SCALE_GAIN = 0.02
_PRESSURE = 1.3
_PRESSURES = 1e-3, 1e3
_HUGE = 1e100  # beyond this a result takes no part in arithmetic, so that nothing overflows


def readable(number: float) -> bool:
    """Whether a value or a violation can be reckoned with."""
    return abs(number) < _HUGE


@state
class Effects:
    """For each bit, the change in value and in violation that flipping it should cause now."""

    rises: Floats
    valued: Mask
    """Whether a rise has been seen: an infeasible point need not have a value."""
    strains: Floats
    """The changes in violation, as if that went on below 0."""
    tried_at: Floats
    drifts: Floats
    """How fast each bit's effect changes, as a multiple of the mean."""
    errors: float = 0.0
    ages: float = 0.0
    """Recent sums, whose ratio is the mean change in an effect for each step taken."""
    rise: float = 0.0
    strain: float = 0.0
    """The usual sizes."""
    pressure: float = 1.0
    """What a usual strain costs, in usual rises."""

    @staticmethod
    def blank(bits: int) -> Effects:
        """No effect is known."""
        zeros = np.zeros(bits)
        return Effects(zeros.copy(), zeros > 0, zeros.copy(), zeros - 1, zeros + 1)

    @property
    def price(self) -> float:
        """The value that it would give for a unit of violation."""
        return self.pressure * (self.rise or 1) / self.strain if self.strain else 0.0

    def doubts(self, step: int) -> Floats:
        """By how much each flip may have become better since it was tried."""
        rate = _DOUBT * self.errors / self.ages if self.ages else 0.0
        return (step - self.tried_at) * self.drifts * rate

    def learn(self, bit: int, before: Score, after: Score, step: int) -> None:
        """Take in the results on both sides of a flip, made at some step."""
        old_rise, old_strain = self.rises.item(bit), self.strains.item(bit)
        rise, strain = after.value - before.value, after.violation - before.violation
        if readable(rise):
            self.rise += _SCALE_GAIN * (abs(rise) - self.rise)
            self.valued[bit] = True
        else:
            rise = old_rise
        if readable(strain) and (before.violation or after.violation):
            self.strain += _SCALE_GAIN * (abs(strain) - self.strain)
            if not (before.violation and after.violation):  # the slack hides a part of it
                strain = math.copysign(max(abs(strain), old_strain * np.sign(strain)), strain)
        else:
            strain = old_strain
        if 0 <= (tried_at := self.tried_at.item(bit)) < step:
            error = abs(rise - old_rise) + self.price * abs(strain - old_strain)
            self._drifted(bit, error, step - tried_at)
        self.rises[bit], self.strains[bit], self.tried_at[bit] = rise, strain, step

    def _drifted(self, bit: int, error: float, age: float) -> None:
        self.errors, self.ages = _MEMORY * self.errors + error, _MEMORY * self.ages + age
        if self.errors:
            drift = error / self.errors * self.ages / age
            self.drifts[bit] += _OWN_GAIN * (drift - self.drifts.item(bit))

    def turn(self, bits: int | Mask) -> None:
        """Some bits have changed, so flipping them now does the opposite."""
        self.rises[bits] *= -1
        self.strains[bits] *= -1

    def flipped(self, bit: int, step: int, *, feasible: bool) -> None:
        """Follow a step. The price of violation moves so as to push it back across the edge."""
        self.turn(bit)
        self.tried_at[bit] = step
        if self.strain:
            pressure = self.pressure / _PRESSURE if feasible else self.pressure * _PRESSURE
            self.pressure = min(max(pressure, _PRESSURES[0]), _PRESSURES[1])
