"""What is expected of the points around one: their objectives, and whether they are feasible."""

import math

import attrs
import numpy as np

from evotell.core.arrays import Floats, Ints, Mask, Rows
from evotell.core.dominance import tilt
from evotell.core.ordering import Scores
from evotell.strategies.frontier.atlas import Atlas
from evotell.strategies.frontier.regression import Regression

_CONSTRAINTS = 30  # that are modelled: those that are nearest to being broken
_ANISOTROPY = 0.5  # the power of each axis's own spread in its unit


@attrs.frozen(eq=False)
class Frame:
    """Turns rows into offsets from a centre. A choice has a column for each value that was seen."""

    centre: Rows
    ordered: Mask
    axes: Ints
    values: Rows
    units: Floats | float = 1.0

    @staticmethod
    def around(centre: Rows, rows: Rows, unordered: Mask) -> Frame:
        """The frame in which some rows are about 1 from the centre."""
        points, axes = ((rows != centre) & unordered).nonzero()
        pairs = np.unique(axes + 1j * rows[points, axes])
        plain = Frame(centre, ~unordered, pairs.real.astype(np.int64), pairs.imag)
        squares = (plain(rows) ** 2).mean(axis=0)
        usual = squares.mean() + 1e-100
        spreads = np.sqrt(usual * (squares / usual + 1e-4) ** _ANISOTROPY)
        return attrs.evolve(plain, units=spreads * math.sqrt(len(spreads)))

    def __call__(self, rows: Rows) -> Floats:
        """The offsets of some rows."""
        offsets = np.subtract(rows, self.centre, dtype=np.float64)[:, self.ordered]
        return np.hstack([offsets, rows[:, self.axes] == self.values]) / self.units


@attrs.frozen(eq=False)
class Forecast:
    """Regressions of the objectives and the constraints, each on the points that gave it."""

    frame: Frame
    parts: list[tuple[list[int], Regression]]
    """The columns that the same points gave, and their regression."""
    objectives: int
    margins: Floats
    """How far inside each constraint a point must be expected to lie."""

    @staticmethod
    def of(atlas: Atlas, near: Ints, frame: Frame, caution: float) -> Forecast:
        """The forecast from some results. Its margins are `caution` times the usual errors."""
        scores, offsets = atlas.seen.scores[near], frame(atlas.seen.rows[near])
        places = np.where(np.isfinite(scores.objectives), atlas.scale(scores.objectives), np.nan)
        outputs = np.hstack([places, _limits(scores, atlas.constraints[near])])
        groups: dict[bytes, list[int]] = {}
        for column, given in enumerate(np.isfinite(outputs.T)):
            if given.any():
                groups.setdefault(given.tobytes(), []).append(column)
        parts, margins = [], np.zeros(outputs.shape[1])
        for key, columns in groups.items():
            given = np.frombuffer(key, np.bool_)
            part = Regression.fit(offsets[given], outputs[given][:, columns])
            parts.append((columns, part))
            margins[columns] = caution * part.errors
        return Forecast(frame, parts, places.shape[1], margins)

    def __call__(self, rows: Rows) -> tuple[Floats, Floats]:
        """The places on the front's scale, and the violations, that are expected of some rows."""
        offsets, outputs = self.frame(rows), np.zeros((len(rows), len(self.margins)))
        for columns, part in self.parts:
            outputs[:, columns] = part(offsets)
        excess = np.maximum(outputs + self.margins, 0)[:, self.objectives :]
        return tilt(outputs[:, : self.objectives]), excess.sum(axis=1)


def _limits(scores: Scores, constraints: Floats) -> Floats:
    """Columns of about unit size that should be at most 0: the constraints, and failure."""
    broken = (scores.violations > 0) & ~scores.failed
    if broken.any() and not constraints.shape[1]:
        # Of a total violation, nothing says how far inside the feasible points are.
        breaches = scores.violations[broken]
        inside = -0.3 * breaches.min() - 0.3 * np.median(breaches / 2)
        constraints = np.where(scores.violations > 0, scores.violations, inside)[:, None]
    finite = np.isfinite(constraints)
    sizes = np.abs(constraints).max(axis=0, initial=1e-100, where=finite)
    highest = constraints.max(axis=0, initial=-np.inf, where=finite) / sizes
    limits = (constraints / sizes)[:, (-highest).argsort(kind="stable")[:_CONSTRAINTS]]
    useless = ~broken & ~np.isfinite(scores.objectives).all(axis=1)
    return np.column_stack([limits, useless - 0.5]) if useless.any() else limits
