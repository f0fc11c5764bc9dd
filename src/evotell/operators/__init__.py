"""The swappable parts of `GA` and `SteadyStateDE`. Each works on whole arrays."""

from evotell.operators.crossover import (
    Blend,
    Crossover,
    OneGene,
    OnePoint,
    OrderCrossover,
    PartiallyMatched,
    Uniform,
)
from evotell.operators.mutation import BitFlip, Gaussian, Inversion, Mutation
from evotell.operators.replacement import Generational, Plus, Replacement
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
    "OneGene",
    "OnePoint",
    "OrderCrossover",
    "PartiallyMatched",
    "Plus",
    "Replacement",
    "Selection",
    "Tournament",
    "Uniform",
]
