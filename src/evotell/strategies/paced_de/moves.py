"""The steps from which `PacedDE` makes its trials. Members come sorted, the best first."""

import numpy as np

from evotell.core.arrays import Floats, Ints, Rows, pick
from evotell.core.stream import Stream
from evotell.spaces.cube import Cube

_LEADERS = 0.08  # p
_LONGEST, _SHORTEST = 0.4, 0.02  # nudges, as shares of the ranges


def differences(members: Rows, archive: Rows, stream: Stream, count: int) -> tuple[Ints, Floats]:
    """For each trial: a leader, and a difference from any point towards a better member."""
    uniforms, size = stream.uniform((3, count)), len(members)
    leaders = (uniforms[0] * max(2, _LEADERS * size)).astype(np.int64)
    better = pick(1 - np.sqrt(1 - uniforms[1]), size)
    pool = np.concatenate([members, archive])
    other = (better + 1 + pick(uniforms[2], len(pool) - 1)) % len(pool)
    return leaders, members[better] - pool[other]


def nudges(count: int, width: int, stream: Stream) -> Floats:
    """Normal steps of any length in a few variables, and mostly in one."""
    uniforms = stream.uniform((count, width + 3))
    chances = (width ** (uniforms[:, -1:] ** 2) - 1) / width
    lengths = _LONGEST * (_SHORTEST / _LONGEST) ** uniforms[:, -2:-1]
    steps: Floats = stream.normal((count, width)) * lengths * genes(uniforms[:, :-2], chances)
    return steps


def genes(uniforms: Floats, chances: Floats) -> Rows:
    """Which genes change: each by its row's chance, and one that a spare last column picks."""
    chosen = uniforms[:, :-1] < chances
    chosen[np.arange(len(chosen)), pick(uniforms[:, -1], chosen.shape[1])] = True
    return chosen


def confine(trials: Rows, parents: Rows, domain: Cube, chance: float, stream: Stream) -> None:
    """Move genes that left the cube onto the bound by some chance, or else half way to it."""
    outside, bounds = domain.breaches(trials)
    if len(outside):
        onto = stream.uniform(len(outside)) < chance
        trials.put(outside, np.where(onto, bounds, (parents.take(outside) + bounds) / 2))
