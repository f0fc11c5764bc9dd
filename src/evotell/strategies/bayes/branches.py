"""Which branch of a conditional space to work on: a race between their best points."""

import numpy as np

from evotell.core.arrays import Ints, Mask, Rows
from evotell.spaces.cube import Cube

_HASTE = 1.5  # a branch's share of the evaluations falls as this power of its rank


def gates(domain: Cube) -> Mask:
    """The axes on which others depend."""
    mask = np.zeros(domain.width, np.bool_)
    mask[[condition.gate for condition in domain.conditions]] = True
    return mask


def branch(domain: Cube, row: Rows) -> bytes:
    """A key that is the same for canonical points that have the same axes in use."""
    return domain.cells(row)[gates(domain)].tobytes()


def most_deserving(domain: Cube, ranked: Rows) -> int:
    """The best point of the branch that has had least for its rank, among sorted canonical ones."""
    _, firsts, counts = np.unique(
        ranked[:, gates(domain)], axis=0, return_index=True, return_counts=True
    )
    ranks: Ints = 1 + firsts.argsort().argsort()
    return int(firsts[(counts * ranks**_HASTE).argmin()])
