"""Typed black-box optimization by evolutionary algorithms, through ask and tell."""

lazy from evotell import operators
lazy from evotell.controllers.auto import Auto
lazy from evotell.controllers.bipop import BIPOP
lazy from evotell.controllers.chain import Chain
lazy from evotell.controllers.coupled import Coupled
lazy from evotell.controllers.guarantee import Guarantee
lazy from evotell.controllers.hop import Hop
lazy from evotell.controllers.ipop import IPOP, Stall
lazy from evotell.controllers.kick import Kick
lazy from evotell.controllers.noisy import Noisy
lazy from evotell.controllers.opening import Opening
lazy from evotell.controllers.parameter_less import ParameterLess
lazy from evotell.controllers.race.recipes import Agreement, Portfolio
lazy from evotell.controllers.remember import Remember
lazy from evotell.controllers.surrogate.search import Surrogate
lazy from evotell.core.arrays import Matrix, Vector
lazy from evotell.core.reason import Reason
lazy from evotell.core.space import Space
lazy from evotell.core.strategy import Strategy
lazy from evotell.driver.batch import Batch, Candidate
lazy from evotell.driver.fits.fit import fit
lazy from evotell.driver.fits.result import Fit
lazy from evotell.driver.fronts.front import Front, FrontPoint, FrontProgress
lazy from evotell.driver.fronts.optimizer import ParetoOptimizer
lazy from evotell.driver.fronts.pareto import pareto
lazy from evotell.driver.inputs.returns import Constrained, Equal, WithOutputs
lazy from evotell.driver.minimize import maximize, minimize
lazy from evotell.driver.optimizer import Optimizer
lazy from evotell.driver.progress import Progress
lazy from evotell.driver.result import Coalescence, Evidence, NoResult, Optimum, Result, Run
lazy from evotell.driver.storage.checkpoint import CheckpointError
lazy from evotell.reports.page import report
lazy from evotell.reports.sensitivity import sensitivity
lazy from evotell.reports.sheets import write_history
lazy from evotell.spaces.around import Around
lazy from evotell.spaces.bits import Bits
lazy from evotell.spaces.box import Box
lazy from evotell.spaces.lattice import Lattice
lazy from evotell.spaces.params import Log, Params
lazy from evotell.spaces.permutations import Permutations
lazy from evotell.spaces.shares import Shares
lazy from evotell.spaces.subsets import Subsets
lazy from evotell.spaces.trees import Formula, Trees
lazy from evotell.strategies.annealing.search import Annealing
lazy from evotell.strategies.bayes.search import Bayes
lazy from evotell.strategies.cma.search import CMAES
lazy from evotell.strategies.de import DE
lazy from evotell.strategies.ep import EP
lazy from evotell.strategies.es import ES
lazy from evotell.strategies.ga import GA
lazy from evotell.strategies.gea import GEA
lazy from evotell.strategies.gp import GP
lazy from evotell.strategies.greedy.search import Greedy
lazy from evotell.strategies.local.quasi_newton import QuasiNewton
lazy from evotell.strategies.local.sweep import Sweep
lazy from evotell.strategies.nsga2.search import NSGA2
lazy from evotell.strategies.p3.search import P3
lazy from evotell.strategies.paced_de.search import PacedDE
lazy from evotell.strategies.steady_state_de import SteadyStateDE
lazy from evotell.strategies.trust_region.search import TrustRegion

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
    "NSGA2",
    "P3",
    "Agreement",
    "Annealing",
    "Around",
    "Auto",
    "Batch",
    "Bayes",
    "Bits",
    "Box",
    "Candidate",
    "Chain",
    "CheckpointError",
    "Coalescence",
    "Constrained",
    "Coupled",
    "Equal",
    "Evidence",
    "Fit",
    "Formula",
    "Front",
    "FrontPoint",
    "FrontProgress",
    "Greedy",
    "Guarantee",
    "Hop",
    "Kick",
    "Lattice",
    "Log",
    "Matrix",
    "NoResult",
    "Noisy",
    "Opening",
    "Optimizer",
    "Optimum",
    "PacedDE",
    "ParameterLess",
    "Params",
    "ParetoOptimizer",
    "Permutations",
    "Portfolio",
    "Progress",
    "QuasiNewton",
    "Reason",
    "Remember",
    "Result",
    "Run",
    "Shares",
    "Space",
    "Stall",
    "SteadyStateDE",
    "Strategy",
    "Subsets",
    "Surrogate",
    "Sweep",
    "Trees",
    "TrustRegion",
    "Vector",
    "WithOutputs",
    "fit",
    "maximize",
    "minimize",
    "operators",
    "pareto",
    "report",
    "sensitivity",
    "write_history",
]
