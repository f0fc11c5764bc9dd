"""Crossover and mutation for the orders and subsets in a cube, where arithmetic does poorly."""

import numpy as np

from evotell.core.arrays import Rows
from evotell.core.stream import Stream
from evotell.operators.crossover import OrderCrossover
from evotell.operators.draws import stretches
from evotell.spaces.blocks import Arrangement, Ranking
from evotell.spaces.cube import Cube


def arranged(first: Rows, second: Rows, domain: Cube, stream: Stream) -> Rows:
    """For each pair of parents, a child's coordinates on the axes that are not loose."""
    blocks, children = domain.arrangements, []
    chance = 1 / (len(blocks) + domain.loose.any())
    for block in blocks:
        rows = _crossed(block, first[:, block.axes], second[:, block.axes], stream)
        uniforms = stream.uniform((len(rows), 4))
        for index in np.flatnonzero(uniforms[:, -1] < chance):
            rows[index] = block.changed(rows[index], uniforms[index])
        children.append(rows)
    return np.hstack(children)


def _crossed(block: Arrangement, first: Rows, second: Rows, stream: Stream) -> Rows:
    if isinstance(block, Ranking):
        kept = stretches(len(first), block.width, stream)[2]
        return block.rows(OrderCrossover().cross(block.items(first), block.items(second), kept))
    # What both parents have comes first, and then what either has, at random.
    return block.canonical(first + second + 0.1 * stream.uniform(first.shape))
