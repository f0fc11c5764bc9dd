"""The modelled problem around a centre, in units that make its constraints alike."""

import math

import numpy as np
lazy from scipy.linalg.lapack import dgeqrt

from evotell.core.arrays import Floats
from evotell.strategies.local.modelled.model import Design, Quadratics
from evotell.strategies.local.modelled.samples import Samples
from evotell.strategies.local.planes import Region


class Landscape:
    """The models, within a box around the centre. Each constraint is in units of its slope."""

    def __init__(self, samples: Samples, radius: float, scales: Floats) -> None:
        self.centre: Floats = samples.points[0]
        self.squares: bool = samples.squares
        self.radius: float = radius
        self.low: Floats = np.maximum(-self.centre, -radius)
        self.high: Floats = np.minimum(1 - self.centre, radius)
        whole, moves = samples.whole(), samples.points[1:] - self.centre
        self.evaluated: bool = bool(whole[0])
        """If not, only the constraints that spared the evaluation are known."""
        self.fenced: bool = self.evaluated and not whole.all()
        """Whether it is known that a move which breaks a constraint may not be evaluated."""
        used = whole | (not self.evaluated)
        goals = samples.goals[used] if self.evaluated else np.zeros((len(samples), 1))
        if goals.shape[1] > len(goals):
            goals = _rotated(goals)
        self.design: Design = Design(
            moves[used[1:]], radius, scales, _wildness(goals[1:]) if self.squares else 1
        )
        self.goals: Quadratics = self.design.fit(goals)

        table = samples.constraints
        known = np.isfinite(table[used]).all(axis=0)
        rules = self.design.fit(np.where(known, table[used], -1))
        if self.fenced:  # some constraints are known at more points than the goals are
            always = np.isfinite(table).all(axis=0)
            wider = Design(moves, radius, scales).fit(np.where(always, table, 0))
            wider.weights[used[1:]] += rules.weights * ~always
            rules = wider._replace(
                values=rules.values, slopes=wider.slopes + rules.slopes * ~always
            )
        units = np.hypot.reduce(np.abs(rules.slopes), axis=0, initial=0)
        self.units: Floats = np.where(units > 0, units, 1)
        values, slopes, weights = (part / self.units for part in rules[:3])
        self.rules: Quadratics = Quadratics(values, slopes, weights, rules.directions)

    def finite(self) -> bool:
        """Whether floats could hold it."""
        return all(np.isfinite(part).all() for part in (*self.goals, *self.rules, self.units))

    def value(self, goals: Floats) -> float:
        """The objective, from the residuals or from itself."""
        return float(goals.dot(goals) if self.squares else goals[0])

    def expansion(self, move: Floats) -> tuple[Floats, Floats]:
        """The objective's slopes and curvature after a move."""
        jacobian = self.goals.jacobian(move)
        if not self.squares:
            return jacobian[0], self.goals.hessian(np.ones(1))
        residuals, gauss = self.goals(move), jacobian.T @ jacobian
        newton = gauss + self.goals.hessian(residuals)
        convex = np.isfinite(newton).all() and np.linalg.eigvalsh(newton)[0] > 0
        return 2 * residuals.dot(jacobian), 2 * (newton if convex else gauss)

    def scales(self) -> Floats:
        """A fit's residuals are likely to bend most along the axes on which they are steepest."""
        steepness = np.linalg.norm(self.goals.slopes, axis=1)
        if not (self.squares and 0 < steepness.max() < np.inf):
            return np.ones(len(steepness))
        powers = 0.3 * np.log((steepness / steepness.max()).clip(1e-3))
        scales: Floats = np.exp(powers - powers.mean())
        return scales

    def region(self, move: Floats, margins: Floats | float = 0.0) -> Region:
        """The further steps that stay inside each constraint by a margin, to first order."""
        normals, room = self.rules.jacobian(move), -self.rules(move) - margins
        idle = ~normals.any(axis=1) & (room + margins >= 0)
        normals[idle], room[idle] = 1, len(move)  # a plane that is out of reach
        return Region(self.low - move, self.high - move, normals, room)

    def breach(self, move: Floats) -> float:
        """Roughly how far from feasible a move ends."""
        return math.hypot(*self.rules(move).clip(0))


def _rotated(residuals: Floats) -> Floats:
    """As many residuals as there are points, by a rotation, which keeps every sum of squares."""
    points = len(residuals)
    factors, _, _ = dgeqrt(min(16, points), residuals.T)  # in blocks: twice as fast as numpy's QR
    return np.triu(factors[:points]).T


def _wildness(residuals: Floats) -> Floats | float:
    """Residuals that are far above the usual have blown up, and a quadratic cannot follow them."""
    sizes = np.linalg.norm(residuals, axis=1)
    usual = 2 * np.sort(sizes)[len(sizes) // 2] if len(sizes) else 0
    return (sizes / usual).clip(1, 1e4) if 0 < usual < math.inf else 1.0
