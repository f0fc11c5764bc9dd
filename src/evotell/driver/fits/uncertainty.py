"""The covariance of a fit's parameters, from the residuals' slopes at its best point."""

from typing import Literal, NamedTuple

import numpy as np

from evotell.core.arrays import Floats, Mask, Rows
from evotell.core.domain import Domain
from evotell.core.report import Slopes
from evotell.core.space import Space
from evotell.driver.records.bounds import AT_BOUND
from evotell.driver.records.history import OWN_COLUMNS
from evotell.spaces.blocks import Mixture
from evotell.spaces.cube import Cube
from evotell.spaces.extent import Extent

type Doubt = Literal["undetermined", "at a bound", "at a constraint", "not a real", "not measured"]

# Shares of the ranges:
_STEP, _NEAR = 1e-6, 1e-3
_NOISE = 10  # times the slopes' error: a direction that is less steep may be level


class Spread(NamedTuple):
    """A covariance in the user's units, and why some of its rows hold no number."""

    names: list[str]
    covariance: Floats
    doubts: dict[str, Doubt]


@np.errstate(all="ignore")
def spread_of[X](
    space: Space[Domain, X], row: Rows, slopes: Slopes | None, misfit: float, count: int
) -> Spread:
    """That of a point at which the squares of `count` residuals add up to a misfit."""
    domain = space.domain
    names = [f"x.{name}" if name in OWN_COLUMNS else name for name in space.columns(row[None])]
    reals = domain.reals(row) if isinstance(domain, Cube) else np.zeros(len(row), np.bool_)
    covariance = np.zeros((len(row), len(row)))
    axes: dict[Doubt, Mask] = {"not measured": reals}
    if slopes and domain.close(row, slopes.row, _NEAR):
        if (held := _largest_weights(domain, slopes.row) & reals).any():
            row, reals, slopes = slopes.row, reals & ~held, _without(slopes, held)
        extent = (isinstance(domain, Cube) and domain.extent) or Extent.unit(len(row))
        bound = reals & (np.minimum(row - extent.low, extent.high - row) < AT_BOUND)
        covariance, level = _covariance(slopes, bound, misfit, count)
        axes = {
            "at a constraint": reals & ~slopes.measured,
            "at a bound": bound,
            "undetermined": level,
        }
    units = _units(space, row, reals, len(names))
    doubted: dict[Doubt, Mask] = {"not a real": ~units.any(axis=1)}
    doubted |= {doubt: units[:, which].any(axis=1) for doubt, which in axes.items()}
    if "at a bound" in axes:  # every share changes with one that is 0, and yet has room to move
        shares = np.abs(units) / np.abs(units).sum(axis=1, keepdims=True)
        doubted["at a bound"] = shares @ axes["at a bound"] > 1 - _STEP
    doubts = {n: d for at, n in enumerate(names) for d, which in doubted.items() if which[at]}
    covariance = units @ covariance @ units.T
    for at, name in enumerate(names):
        if name in doubts:
            covariance[at] = covariance[:, at] = np.nan
            covariance[at, at] = np.inf if doubts[name] == "undetermined" else np.nan
    return Spread(names, covariance, doubts)


def _largest_weights(domain: Domain, row: Rows) -> Mask:
    """One axis of each mixture. Only the ratios of its weights count, so that one is held."""
    held = np.zeros(len(row), np.bool_)
    for block in domain.blocks if isinstance(domain, Cube) else ():
        held[block.start + row[block.axes].argmax()] = isinstance(block, Mixture)
    return held


def _without(slopes: Slopes, axes: Mask) -> Slopes:
    factor = slopes.factor[:, ~axes[slopes.measured]]
    return Slopes(slopes.row, slopes.measured & ~axes, factor, slopes.error)


def _covariance(slopes: Slopes, bound: Mask, misfit: float, count: int) -> tuple[Floats, Mask]:
    """On the cube, with the axes at a bound held there. And the axes that are not determined."""
    measured, width = slopes.measured, len(bound)
    level, covariance = np.zeros(width, np.bool_), np.zeros((width, width))
    steepness, ways, idle = _directions(slopes.factor, slopes.error)
    # A slope's error tilts a level direction towards the others, by about this much.
    tilt = _NOISE * slopes.error * np.linalg.norm(ways[~idle] / steepness[~idle, None], axis=0)
    level[measured] = np.linalg.norm(ways[idle], axis=0) > tilt.clip(1e-6, 0.1)
    free = measured & (level | ~bound)
    steepness, ways, idle = _directions(slopes.factor[:, free[measured]], slopes.error)
    root = ways[~idle] / steepness[~idle, None]
    if (freedom := count - len(root)) <= 0:
        return covariance, free
    covariance[np.ix_(free, free)] = misfit / freedom * root.T @ root
    return covariance, level


def _directions(factor: Floats, error: float) -> tuple[Floats, Floats, Mask]:
    """The Jacobian's singular values and vectors, and which of them may be level."""
    square = np.vstack([factor, np.zeros((factor.shape[1],) * 2)])
    _, steepness, ways = np.linalg.svd(square, full_matrices=False)
    return steepness, ways, steepness <= max(_NOISE * error, 1e-10 * steepness.max(initial=0))


def _units[X](space: Space[Domain, X], row: Rows, reals: Mask, count: int) -> Floats:
    """How each of the user's values changes along each real axis."""
    units = np.zeros((count, len(row)))
    if reals.any():
        moves = _STEP * np.eye(len(row))[reals]
        above, below = space.domain.snap(row + moves), space.domain.snap(row - moves)
        for at, column in enumerate(space.columns(np.vstack([above, below])).values()):
            if isinstance(column, np.ndarray) and column.dtype == np.float64:
                units[at, reals] = np.subtract(*np.split(column, 2)) / (above - below).sum(axis=1)
    return np.nan_to_num(units)  # a field that is not in use is NaN
