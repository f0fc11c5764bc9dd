"""Typed black-box optimization by evolutionary algorithms, through ask and tell."""

from evotell import operators
from evotell.controllers.agreement.search import Agreement
from evotell.controllers.auto import Auto
from evotell.controllers.bipop import BIPOP
from evotell.controllers.chain import Chain
from evotell.controllers.coupled import Coupled
from evotell.controllers.guarantee import Guarantee
from evotell.controllers.hop import Hop
from evotell.controllers.ipop import IPOP, Stall
from evotell.controllers.kick import Kick
from evotell.controllers.noisy import Noisy
from evotell.controllers.parameter_less import ParameterLess
from evotell.controllers.remember import Remember
from evotell.controllers.surrogate.search import Surrogate
from evotell.core.arrays import Matrix, Vector
from evotell.core.reason import Reason
from evotell.core.space import Space
from evotell.core.strategy import Strategy
from evotell.driver.batch import Batch, Candidate
from evotell.driver.checkpoint import CheckpointError
from evotell.driver.minimize import maximize, minimize
from evotell.driver.optimizer import Optimizer
from evotell.driver.outcome import Constrained
from evotell.driver.result import NoResult, Result
from evotell.spaces.bits import Bits
from evotell.spaces.box import Box
from evotell.spaces.lattice import Lattice
from evotell.spaces.params import Log, Params
from evotell.spaces.permutations import Permutations
from evotell.spaces.trees import Formula, Trees
from evotell.strategies.annealing.search import Annealing
from evotell.strategies.cma.search import CMAES
from evotell.strategies.de import DE
from evotell.strategies.ep import EP
from evotell.strategies.es import ES
from evotell.strategies.ga import GA
from evotell.strategies.gea import GEA
from evotell.strategies.gp import GP
from evotell.strategies.local.quasi_newton import QuasiNewton
from evotell.strategies.local.sweep import Sweep
from evotell.strategies.p3.search import P3
from evotell.strategies.steady_state_de import SteadyStateDE

__all__ = [
    "BIPOP",
    "CMAES",
    "DE",
    "EP",
    "ES",
    "GA",
    "GEA",
    "GP",
    "IPOP",
    "P3",
    "Agreement",
    "Annealing",
    "Auto",
    "Batch",
    "Bits",
    "Box",
    "Candidate",
    "Chain",
    "CheckpointError",
    "Constrained",
    "Coupled",
    "Formula",
    "Guarantee",
    "Hop",
    "Kick",
    "Lattice",
    "Log",
    "Matrix",
    "NoResult",
    "Noisy",
    "Optimizer",
    "ParameterLess",
    "Params",
    "Permutations",
    "QuasiNewton",
    "Reason",
    "Remember",
    "Result",
    "Space",
    "Stall",
    "SteadyStateDE",
    "Strategy",
    "Surrogate",
    "Sweep",
    "Trees",
    "Vector",
    "maximize",
    "minimize",
    "operators",
]
