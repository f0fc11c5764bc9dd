"""Linkage trees: which variables a population suggests belong together."""

from collections.abc import Iterator
from itertools import product

import attrs
import numpy as np
lazy from scipy.cluster.hierarchy import linkage
lazy from scipy.spatial.distance import squareform

from evotell.core.arrays import Floats, Ints, Rows
from evotell.core.blas import one_core
from evotell.core.state import state
from evotell.core.stream import Stream

_MAX_LEAVES = 1024  # clustering takes memory and time by the square of this


@state
@attrs.frozen(eq=False)
class Linkage:
    """Nested clusters of variables. Each is a stretch of one order, so they take linear memory."""

    variables: Ints
    starts: Ints
    sizes: Ints
    """Rising, so that the smallest clusters come first."""

    @staticmethod
    def learn(genes: Rows, stream: Stream) -> Linkage:
        """Cluster the columns of a population by average linkage, with ties broken at random.

        Variables that determine each other are never parted, and the cluster of all is left out.
        """
        width = genes.shape[1]
        shuffled = stream.uniform(width).argsort()
        leaves = _inseparable(genes, shuffled)
        variables: list[Ints] = []
        clusters: list[tuple[int, int]] = []
        placed = 0
        for group in _groups(genes, leaves):
            clusters += _tree(genes, group, variables, placed)
            placed += sum(map(len, group))
        starts, sizes = np.array(clusters).T
        order = (sizes + stream.uniform(len(sizes))).argsort()
        order = order[sizes[order] < width]
        return Linkage(np.concatenate(variables), starts[order], sizes[order])

    def __len__(self) -> int:
        return len(self.sizes)

    def cluster(self, index: int) -> Ints:
        """The variables of one cluster."""
        start = self.starts.item(index)
        return self.variables[start : start + self.sizes.item(index)]


def distances(first: Rows, second: Rows) -> Floats:
    """Between each column of one and each of the other, 2 - (H(a) + H(b)) / H(a, b), H the entropy.

    It runs from 0 for variables that determine each other to 1 for independent ones.
    """
    shares = np.arange(1, len(first) + 1) / len(first)
    surprise = np.append(0, -shares * np.log(shares))  # each count's term in an entropy
    left, right = ([(g == s).astype(np.float32) for s in np.unique(g)] for g in (first, second))
    joint = np.zeros((first.shape[1], second.shape[1]))
    with one_core(len(first) * joint.size):
        for a, b in product(left, right):
            joint += surprise.take((a.T @ b).astype(np.intp))
    rows, columns = (
        np.sum([surprise.take(has.sum(axis=0).astype(np.intp)) for has in side], axis=0)
        for side in (left, right)
    )
    ratio = np.divide(rows[:, None] + columns, joint, out=np.full_like(joint, 2), where=joint > 0)
    apart: Floats = (2 - ratio).round(9)
    return apart


def _inseparable(genes: Rows, variables: Ints) -> list[Ints]:
    """The sets of variables at distance 0: those that sort the members into the same classes."""
    columns = genes.T[variables]
    # Naming each value by the first member that has it makes such columns equal.
    named = np.zeros(columns.shape, np.int32)
    for symbol in np.unique(genes):
        has = columns == symbol
        named += has * has.argmax(axis=1).astype(np.int32)[:, None]
    sets: dict[bytes, list[int]] = {}
    for variable, column in zip(variables.tolist(), named, strict=True):
        sets.setdefault(column.tobytes(), []).append(variable)
    return [np.array(members) for members in sets.values()]


def _groups(genes: Rows, leaves: list[Ints]) -> Iterator[list[Ints]]:
    """Halve the leaves until few enough remain to cluster, so that close ones stay together."""
    if len(leaves) <= _MAX_LEAVES:
        yield leaves
        return
    columns = genes[:, [leaf[0] for leaf in leaves]]
    pivots = np.linspace(0, len(leaves) - 1, 16).astype(np.int64)
    apart = distances(columns[:, pivots], columns)
    order = (apart[::2].min(axis=0) - apart[1::2].min(axis=0)).argsort(kind="stable")
    for half in np.array_split(order, 2):
        yield from _groups(genes, [leaves[index] for index in np.sort(half)])


def _tree(
    genes: Rows, leaves: list[Ints], variables: list[Ints], placed: int
) -> list[tuple[int, int]]:
    """Append the leaves to `variables` in the tree's order, and give each node's start and size."""
    sizes = [len(leaf) for leaf in leaves]
    merges: list[list[int]] = []
    if len(leaves) > 1:
        columns = genes[:, [leaf[0] for leaf in leaves]]
        apart = squareform(distances(columns, columns), checks=False)
        merges = linkage(apart, "average")[:, :2].astype(np.int64).tolist()
    for left, right in merges:
        sizes.append(sizes[left] + sizes[right])
    starts = [placed] * len(sizes)
    for node, (left, right) in reversed(list(enumerate(merges, len(leaves)))):
        starts[left], starts[right] = starts[node], starts[node] + sizes[left]
    variables += (leaves[index] for index in np.argsort(starts[: len(leaves)]))
    return list(zip(starts, sizes, strict=True))
