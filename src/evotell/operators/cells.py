"""What strategies that move by arithmetic need on the integers and choices of a cube."""

import numpy as np

from evotell.core.arrays import Rows
from evotell.core.stream import Stream
from evotell.operators.mutation import Gaussian
from evotell.spaces.cube import Cube


def into_cells(children: Rows, inherited: Rows, domain: Cube, stream: Stream) -> Rows:
    """Children whose choices are inherited whole, and some of whose discrete genes are mutated.

    Arithmetic means nothing on choices, and stops moving an integer once its steps are shorter
    than a cell.
    """
    if domain.continuous:
        return domain.snap(children)
    mutation = Gaussian(rate=0.5 / domain.width)
    shifts = mutation.draw(len(children), domain, stream) * (domain.levels > 0)
    children = domain.snap(np.where(domain.unordered, inherited, children))
    return domain.snap(mutation.mutate(children, shifts, domain))
