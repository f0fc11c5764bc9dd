"""Moves on the models: to their optimum, towards what is feasible, and away from the edge."""

import math

import numpy as np

from evotell.core.arrays import Floats
from evotell.strategies.local.modelled.landscape import Landscape
from evotell.strategies.local.planes import Region, Step

_ITERATIONS = 5
_SETTLED = 1e-2  # a share of the move
_ELASTIC = 100  # the most constraints that a move towards what is feasible heeds


def optimum(land: Landscape) -> Step | None:
    """Sequential quadratic programming on the models. None if no move meets the constraints."""
    move, prices = np.zeros(len(land.low)), np.zeros(len(land.units))
    steps: list[Step] = []
    for _ in range(_ITERATIONS):
        if (step := _newton(land, move, prices)) is None:
            break
        further, prices = step
        # Far from the centre, a step of Gauss and Newton may overshoot.
        while land.squares and not len(prices) and further.dot(further) > 1e-4 * land.radius**2:
            if land.value(land.goals(move + further)) < land.value(land.goals(move)):
                break
            further = further / 2
        steps.append(Step(move := move + further, prices))
        if further.dot(further) <= _SETTLED**2 * move.dot(move):
            break
    if not steps:
        return None
    penalties = 2 * np.max([step.prices for step in steps], axis=0)
    return min(
        steps,
        key=lambda s: land.value(land.goals(s.move)) + penalties.dot(land.rules(s.move).clip(0)),
    )


def _newton(land: Landscape, move: Floats, prices: Floats) -> Step | None:
    slopes, hessian = land.expansion(move)
    region, unit = land.region(move), math.hypot(*slopes)
    if not 0 < unit < math.inf:
        return region.shortest()
    hessian = hessian / unit
    if prices.any():
        hessian += land.rules.hessian(prices / unit)
        # Curvature across the active constraints moves no optimum, and makes the rest convex.
        active = region.normals[prices > 0]
        hessian += 3 * np.abs(hessian).max() * active.T @ active
    if not np.isfinite(hessian).all():
        return None
    curvatures, axes = np.linalg.eigh(hessian)
    curvatures = np.maximum(np.maximum(curvatures, -0.1 * curvatures), 1e-6 / land.radius)
    slopes = slopes / unit
    if land.squares and not len(prices):
        damping = _damping(land, move, slopes, hessian)
        slopes, curvatures = slopes + damping * move, curvatures + damping
    step = region.lowest(slopes, curvatures, axes)
    return Step(step.move, unit * step.prices) if step else None


def _damping(land: Landscape, move: Floats, slopes: Floats, hessian: Floats) -> float:
    """Levenberg's, which keeps a fit within a ball. A box would send it far in idle directions."""
    pull = hessian.dot(move) - slopes
    free = np.where(pull > 0, land.high, -land.low) > 0.01 * land.radius
    curvatures, axes = np.linalg.eigh(hessian[free][:, free])
    pull, curvatures, damping = pull[free].dot(axes), curvatures.clip(0), 1e-9 / land.radius
    for _ in range(10):  # Newton's method on the reciprocal of the length (Moré, 1978)
        step = pull / (curvatures + damping)
        if not (length := math.hypot(*step)) > 1.02 * land.radius:
            break
        damping += (length / land.radius - 1) * length**2 / step.dot(step / (curvatures + damping))
    return damping


def inside(land: Landscape, move: Floats, margins: Floats) -> Floats | None:
    """The nearest move that is inside each modelled constraint by a margin, if there is one."""
    for _ in range(4):
        region = land.region(move, margins)
        if (region.room >= -0.1 * margins).all():
            break
        if (step := region.shortest()) is None:
            return None
        move = move + step.move
    return move


def restoring(land: Landscape) -> Floats:
    """The move that breaks the modelled constraints least, by their sum of squares."""
    width = len(land.low)
    moves = [move := np.zeros(width)]
    # Where broken constraints spare the evaluation, those that are met must stay so.
    firm = land.fenced & (land.rules.values <= 0)
    for _ in range(3):
        low, high, normals, room = land.region(move, -0.3 * land.rules.values * firm)
        worst = room.argsort(kind="stable")[:_ELASTIC]
        slack = np.full(len(worst), 1e3 * (width + np.abs(room[worst]).max()))
        normals = np.hstack([normals[worst], -np.diag(1.0 - firm[worst])])
        elastic = Region(np.append(low, -slack), np.append(high, slack), normals, room[worst])
        ease = math.sqrt(land.radius / max(-room.min(), 1e-300)) * 10
        root = np.diag(np.append(np.full(width, min(ease, 1e3)), np.ones(len(worst))))
        if (step := elastic.nearest(np.zeros(len(root)), root)) is None:
            break
        moves.append(move := move + step.move[:width])
    return min(moves, key=land.breach)


def probing(land: Landscape, margins: Floats | None, turn: int) -> Floats:
    """A move that shows the least certain slope. With margins, it keeps to what is feasible."""
    blind = land.design.blind
    moves = [(sign * land.radius * blind).clip(land.low, land.high) for sign in (turn, -turn)]
    if margins is not None:
        kept = [inside(land, move, margins) for move in moves]
        moves = [move for move in kept if move is not None] or moves
    first, last = moves[0], moves[-1]
    return first if abs(first.dot(blind)) >= 0.5 * abs(last.dot(blind)) else last
