"""The swappable parts of `GA` and `SteadyStateDE`. Each works on whole arrays."""

from evotell.operators.crossover import Blend, Crossover, OnePoint, OrderCrossover, Uniform
from evotell.operators.mutation import BitFlip, Gaussian, Inversion, Mutation
from evotell.operators.replacement import Generational, Plus, Replacement, ReplaceWorst
from evotell.operators.selection import LinearRank, Selection, Tournament

__all__ = [
    "BitFlip",
    "Blend",
    "Crossover",
    "Gaussian",
    "Generational",
    "Inversion",
    "LinearRank",
    "Mutation",
    "OnePoint",
    "OrderCrossover",
    "Plus",
    "ReplaceWorst",
    "Replacement",
    "Selection",
    "Tournament",
    "Uniform",
]
