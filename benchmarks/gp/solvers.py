"""Each solver gives its best formula as a function, and the evaluations that it spent."""

import operator
import random
from functools import partial

from deap import algorithms, base, creator, gp, tools

import evotell as et
from benchmarks.gp.formulas import CONSTANTS, PRIMITIVES, RECOVERED
from evotell.spaces.trees import Trees
from evotell.strategies.gp import GP

creator.create("Error", base.Fitness, weights=(-1.0,))
creator.create("Tree", gp.PrimitiveTree, fitness=creator.Error)
_CONSTANT = partial(random.choice, CONSTANTS)


def ours(objective, variables, budget, seed, strategy=None):
    space = Trees(PRIMITIVES, variables=list(variables), constants=CONSTANTS)
    strategy = strategy or GP()
    result = et.minimize(objective, space, strategy, seed=seed, budget=budget, target=RECOVERED)
    return result.x, result.evaluations


def deap(objective, variables, budget, seed):
    """The settings of DEAP's symbolic regression example, with its primitives on arrays."""
    random.seed(seed)
    parts = gp.PrimitiveSet("main", len(variables))
    for function in PRIMITIVES:
        parts.addPrimitive(function, getattr(function, "nin", 2))
    parts.addEphemeralConstant("constant", _CONSTANT)
    toolbox = base.Toolbox()
    toolbox.register("mate", gp.cxOnePoint)
    toolbox.register("mutate", gp.mutUniform, expr=partial(gp.genFull, min_=0, max_=2), pset=parts)
    for name in ("mate", "mutate"):
        toolbox.decorate(name, gp.staticLimit(operator.attrgetter("height"), 17))

    population = [creator.Tree(gp.genHalfAndHalf(parts, 1, 2)) for _ in range(300)]
    spent, least, best = 0, float("inf"), None
    while True:  # eaSimple's loop, ended by evaluations instead of generations
        for tree in population:
            if not tree.fitness.valid:
                function = gp.compile(tree, parts)
                tree.fitness.values = (value := objective(function),)
                spent += 1
                if value <= least:
                    least, best = value, function
                if spent == budget or least <= RECOVERED:
                    return best, spent
        parents = tools.selTournament(population, len(population), tournsize=3)
        population = algorithms.varAnd(parents, toolbox, cxpb=0.5, mutpb=0.1)
