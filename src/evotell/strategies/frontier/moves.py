"""How children come from parents, in any domain."""

import numpy as np

from evotell.core.arrays import Floats, Mask, Rows, pick
from evotell.core.domain import Domain
from evotell.core.stream import Stream
from evotell.operators import Gaussian
from evotell.operators.arrangements import arranged
from evotell.operators.cells import into_cells
from evotell.operators.defaults import default_operators
from evotell.spaces.bits import BitStrings
from evotell.spaces.cube import Cube
from evotell.spaces.permutations import Orders
from evotell.spaces.trees.grammar import Grammar
from evotell.spaces.trees.subtrees import graft

_MUTATED = 0.4  # the share of children that have one parent
_SHORTEST = 0.03  # step, as a share of the longest
_JUMP = Gaussian(rate=1, step=0.4, decades=1.2)


def offspring(domain: Domain, parents: Rows, mates: Rows, donors: Rows, stream: Stream) -> Rows:
    """A child of each parent: a mutant, or a cross with a neighbour on the front or any donor."""
    if isinstance(domain, Cube):
        return _of_numbers(domain, parents, mates, donors, stream)
    kinds = stream.uniform((count := len(parents), 1))
    alone, others = kinds < _MUTATED, np.where(kinds < 0.85, mates, donors)
    if isinstance(domain, BitStrings | Orders):
        crossover, mutation = default_operators(domain)
        crossings = crossover.draw(count, domain, stream)[::2]
        children = np.where(alone, parents, crossover.cross(parents.copy(), others, crossings))
        mutants = mutation.mutate(children.copy(), mutation.draw(count, domain, stream), domain)
        return np.where(kinds < 0.7, mutants, children)
    uniforms = stream.uniform((count, 2 + domain.draws))
    pairs = zip(parents, uniforms[:, 2:], strict=True)
    mutants = np.array([domain.neighbour(parent, draws, None) for parent, draws in pairs])
    if isinstance(domain, Grammar):
        return np.where(alone, mutants, graft(parents, others, domain, uniforms[:, :2]))
    return mutants


def trials(
    domain: Cube, parents: Rows, stream: Stream, *, cloud: Rows, mates: Rows, radius: float
) -> Rows:
    """A point near each parent, for a model to judge. The first mates are the likeliest."""
    kinds, lengths, density, dense, *picks = stream.uniform((7, len(parents), 1))
    first, second = (cloud[pick(uniforms[:, 0], len(cloud))] for uniforms in picks[:2])
    mates = mates[pick(picks[2][:, 0] ** 2, len(mates))]
    parents, chosen = _prepared(domain, parents, first, density, stream)
    normal = stream.normal(parents.shape) * chosen / np.sqrt(chosen.sum(axis=1, keepdims=True))
    steps = np.select(
        [kinds < 0.35, kinds < 0.6, kinds < 0.8],
        [
            normal * (radius * _SHORTEST**lengths),
            (first - second) * 0.1**lengths * (chosen | (dense < 0.7)),  # in the cloud's shape
            (mates - parents) * (2 * lengths - 1),  # along the front
        ],
        (mates - parents) * chosen,
    )
    inherited = np.where((kinds >= 0.8) & chosen, mates, parents)
    children = into_cells(parents + steps, inherited, domain, stream)
    return _rearranged(domain, children, parents, np.where(kinds < 0.6, parents, mates), stream)


def _of_numbers(domain: Cube, parents: Rows, mates: Rows, donors: Rows, stream: Stream) -> Rows:
    kinds, lengths, density = stream.uniform((3, len(parents), 1))
    parents, chosen = _prepared(domain, parents, donors, density**2, stream)
    shifts = _JUMP.draw(len(parents), domain, stream) * chosen
    mutants = _JUMP.mutate(parents.copy(), shifts, domain)
    between = parents + (mates - parents) * (1.6 * lengths - 0.6) * ~domain.unordered
    crossed = np.where(kinds < 0.7, between, np.where(chosen, donors, parents))
    children = domain.snap(np.where(kinds < _MUTATED, mutants, crossed))
    return _rearranged(domain, children, parents, np.where(kinds < 0.6, parents, mates), stream)


def _prepared(
    domain: Cube, parents: Rows, donors: Rows, density: Floats, stream: Stream
) -> tuple[Rows, Mask]:
    """The parents, and which of their genes in use change: one at a density of 0, and all at 1.

    A gene that is out of use becomes the donor's, in case a changed choice brings it into use.
    """
    active = domain.active(parents)
    movable = active & domain.loose
    count = np.maximum(movable.sum(axis=1, keepdims=True), 1)
    chances, lots = stream.uniform((2, *parents.shape))
    chosen = movable & (chances * count < count**density - 1)
    chosen[np.arange(len(chosen)), (lots + movable).argmax(axis=1)] = True
    return np.where(active, parents, donors), chosen


def _rearranged(domain: Cube, children: Rows, parents: Rows, mates: Rows, stream: Stream) -> Rows:
    """Children whose orders and subsets come from the operators for those, not from arithmetic.

    Where a parent's was changed with no help from a mate, the child keeps the parent's numbers.
    """
    if not domain.arrangements:
        return children
    blocks = arranged(parents, mates, domain, stream)
    changed = (blocks != parents[:, ~domain.loose]).any(axis=1)
    children = np.where((changed & (parents == mates).all(axis=1))[:, None], parents, children)
    children[:, ~domain.loose] = blocks
    return children
