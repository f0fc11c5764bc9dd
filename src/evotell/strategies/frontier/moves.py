"""How children come from parents, in any domain."""

import numpy as np

from evotell.core.arrays import Floats, Rows, pick
from evotell.core.domain import Domain
from evotell.core.stream import Stream
from evotell.operators import Gaussian
from evotell.operators.cells import into_cells
from evotell.operators.defaults import default_operators
from evotell.spaces.bits import BitStrings
from evotell.spaces.cube import Cube
from evotell.spaces.permutations import Orders
from evotell.spaces.trees.grammar import Grammar
from evotell.spaces.trees.subtrees import graft
from evotell.strategies.paced_de.moves import genes

_MUTATED = 0.4  # the share of children that have one parent
_SHORTEST = 0.03  # step, as a share of the longest


def offspring(domain: Domain, parents: Rows, mates: Rows, donors: Rows, stream: Stream) -> Rows:
    """A child of each parent: a mutant, or a cross with a neighbour on the front or any donor."""
    if isinstance(domain, Cube):
        return _of_numbers(domain, parents, mates, donors, stream)
    kinds = stream.uniform((count := len(parents), 1))
    alone, others = kinds < _MUTATED, np.where(kinds < 0.85, mates, donors)
    if isinstance(domain, BitStrings | Orders):
        crossover, mutation = default_operators(domain)
        crossed = crossover.cross(
            parents.copy(), others, crossover.draw(count, domain, stream)[::2]
        )
        children = np.where(alone, parents, crossed)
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
    chosen = _genes(density, domain.width, stream)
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
    return into_cells(parents + steps, inherited, domain, stream)


def _of_numbers(domain: Cube, parents: Rows, mates: Rows, donors: Rows, stream: Stream) -> Rows:
    kinds, lengths, density = stream.uniform((3, len(parents), 1))
    chosen = _genes(density**2, domain.width, stream)
    mutation = Gaussian(rate=1, step=0.4, decades=1.2)
    shifts = mutation.draw(len(parents), domain, stream) * chosen
    mutants = mutation.mutate(parents.copy(), shifts, domain)
    between = parents + (mates - parents) * (1.6 * lengths - 0.6) * ~domain.unordered
    crossed = np.where(kinds < 0.7, between, np.where(chosen, donors, parents))
    return domain.snap(np.where(kinds < _MUTATED, mutants, crossed))


def _genes(density: Floats, width: int, stream: Stream) -> Rows:
    """Which genes change: one at a density of 0, and nearly all at 1."""
    return genes(stream.uniform((len(density), width + 1)), (width**density - 1) / width)
