"""Why the copies of a chain can never all meet, where that can be told in advance."""

from collections.abc import Sequence

import numpy as np
lazy from scipy.sparse import csr_array
lazy from scipy.sparse.csgraph import breadth_first_order, connected_components, dijkstra

from evotell.core.arrays import Ints

_MAX_PAIR_MOVES = 4_000_000


class NoCoalescence(Exception):  # noqa: N818
    """The copies of a chain cannot all meet, or did not from as far back as was allowed."""


def check_moves(states: Sequence[object], sources: Ints, targets: Ints) -> None:
    """Raise unless a chain with these possible moves has one closed class, with no period."""
    graph = _graph(len(states), sources, targets)
    count, labels = connected_components(graph, connection="strong")
    leaky = labels[sources[labels[sources] != labels[targets]]]
    closed = np.setdiff1d(np.arange(count), leaky)
    first, *others = (int((labels == label).argmax()) for label in closed[:2])
    if others:
        raise NoCoalescence(
            f"the chain cannot coalesce: {states[first]!r} and {states[others[0]]!r} never lead "
            "to a common state, so it has more than one stationary distribution"
        )
    depths = dijkstra(graph, indices=[first], unweighted=True)[0]
    inside = labels[sources] == labels[first]
    detours = depths[sources[inside]] + 1 - depths[targets[inside]]
    if (period := np.gcd.reduce(detours.astype(np.int64))) > 1:
        raise NoCoalescence(
            f"the chain cannot coalesce: it has the period {period}. Let it stay where it is "
            "half of the time, which keeps its stationary distribution"
        )


def check_maps(states: Sequence[object], images: Ints) -> None:
    """Raise unless some sequence of maps, each a row of images, takes all states to one.

    There is one if every pair of states can be merged. Among very many pairs only the chain's
    moves are checked, and the bound on the horizon does the rest.
    """
    count = len(states)
    check_moves(states, np.tile(np.arange(count), len(images)), images.ravel())
    if images.size * count > _MAX_PAIR_MOVES:
        return
    # The pair (i, j) is the node i·count + j, and every merged pair is the node 0.
    left, right = images[:, :, None], images[:, None, :]
    after = np.where(left == right, 0, left * count + right).ravel()
    backwards = _graph(count**2, after, np.tile(np.arange(count**2), len(images)))
    mergeable = breadth_first_order(backwards, 0, return_predecessors=False)
    if len(apart := np.setdiff1d(np.arange(count**2), mergeable)):
        one, other = divmod(int(apart[0]), count)
        raise NoCoalescence(
            f"the chain cannot coalesce: no sequence of its maps takes {states[one]!r} and "
            f"{states[other]!r} to the same state. Give its transition matrix instead"
        )


def _graph(nodes: int, sources: Ints, targets: Ints) -> csr_array[np.float64, tuple[int, int]]:
    return csr_array((np.ones(len(sources)), (sources, targets)), shape=(nodes, nodes))
