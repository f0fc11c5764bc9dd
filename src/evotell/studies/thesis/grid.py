"""The thesis's experiments: its problems, its settings, and which of them each figure shows."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

import attrs
import numpy as np

from evotell.controllers.ipop import IPOP, Stall
from evotell.controllers.parameter_less import ParameterLess
from evotell.core.space import Space
from evotell.core.strategy import Strategy
from evotell.operators.defaults import Genes
from evotell.problems import TSP, Griewank, Problem, Rastrigin, Rosenbrock, read_tsplib
from evotell.problems.tsp import Starts
from evotell.spaces.cube import Cube
from evotell.strategies.ga import GA
from evotell.strategies.steady_state_de import SteadyStateDE
from evotell.studies.jobs import Job
from evotell.studies.task import Task

MODELS = ("GA", "steady")
FIRST_SIZE = 20
"""Of the race and of IPOP. The section of the thesis that gives it is missing."""
OPTIMA = {"eil51": 426, "berlin52": 7542, "eil76": 538, "pr76": 108159, "rat99": 1211}
STARTS: tuple[Starts, ...] = ("random", "nearest")
QUICK_BUDGET = 1500


class Setting(NamedTuple):
    """A way to size a population. Figures that show the same setting share its runs."""

    control: str
    size: int = FIRST_SIZE
    evaluations: int = 0
    generations: int = 10

    def name(self, model: str) -> str:
        """The name of its runs."""
        name = f"{model} {self.control} {self.size}"
        if self.control != "IPOP":
            return name
        return f"{name} after {self.evaluations or f'{self.generations}n'}"

    def strategy(self, model: str, space: Space[Genes, object]) -> Strategy[Genes]:
        """The model under this setting."""
        inner = (GA.thesis if model == "GA" else SteadyStateDE.thesis)(space, self.size)
        if self.control == "IPOP":
            stall = Stall(evaluations=self.evaluations, generations=self.generations)
            return IPOP(inner=inner, stall=stall)
        return ParameterLess.thesis(inner) if self.control == "race" else inner


FIXED = {f"size {size}": Setting("fixed", size) for size in (20, 40, 80, 160, 320, 640)}
COMPARED = FIXED | {"race": Setting("race"), "IPOP": Setting("IPOP")}
_FIRST = (2, 10, 20, 50, 100, 200)
_RACES = {f"first size {size}": Setting("race", size) for size in _FIRST}
_RESTARTS = {f"first size {size}": Setting("IPOP", size) for size in _FIRST}
_STALLS = {
    **{f"{n} evaluations": Setting("IPOP", evaluations=n, generations=0) for n in (200, 1000)},
    **{f"{n} times the size": Setting("IPOP", generations=n) for n in (10, 100, 1000)},
}


@attrs.frozen
class Panel:
    """Settings of one model on one problem, under their labels."""

    topic: str
    """What a figure varies, or the family of a comparison's problem."""
    model: str
    problem: str
    settings: dict[str, Setting]


@attrs.frozen
class Grid:
    """What to run, and how to show it."""

    tasks: dict[str, Task[Genes]]
    figures: dict[str, Panel]
    comparisons: list[Panel]

    def jobs(self, runs: int) -> list[Job[Genes]]:
        """Each run once, seed by seed, so that a part is a whole grid with fewer runs.

        The steady-state model's comparisons take most of the time. So after the first seed they
        wait until everything else has all of its runs.
        """
        costly: dict[tuple[str, str, Setting], bool] = {}
        for panel in (*self.figures.values(), *self.comparisons):
            waits = panel.model == "steady" and panel in self.comparisons
            for setting in panel.settings.values():
                costly.setdefault((panel.problem, panel.model, setting), waits)
        ordered = sorted(
            product(range(1, runs + 1), costly), key=lambda run: run[0] > 1 and costly[run[1]]
        )
        return [
            Job(
                self.tasks[on],
                setting.name(model),
                setting.strategy(model, self.tasks[on].space),
                seed,
            )
            for seed, (on, model, setting) in ordered
        ]


def full_grid(tsplib: Path) -> Grid:
    """The thesis's sixteen problems, with the five files of TSPLIB from a folder."""
    functions = [kind(dim) for kind in (Rosenbrock, Griewank, Rastrigin) for dim in (5, 20)]
    tours = {
        f"{name}-{starts}": read_tsplib(tsplib / f"{name}.tsp", starts=starts, optimum=optimum)
        for starts in STARTS
        for name, optimum in OPTIMA.items()
    }
    return _grid(functions, tours, "berlin52-random", None)


def quick_grid() -> Grid:
    """Every figure on a small budget, with 30 cities in rows in place of TSPLIB's."""
    cities = 10 * np.argwhere(np.ones((6, 5)))
    tours = {f"rows30-{starts}": TSP(cities, starts=starts, optimum=300) for starts in STARTS}
    return _grid([Rosenbrock(5), Rosenbrock(20)], tours, "rows30-random", QUICK_BUDGET)


def _grid(
    functions: Sequence[Problem[Cube, np.float64]],
    tours: dict[str, TSP],
    shown_tour: str,
    budget: int | None,
) -> Grid:
    tasks: dict[str, Task[Genes]] = {}
    for function in (*functions, Griewank(10)):
        tasks[function.name] = Task.of(function, budget=budget or 10_000 * function.space.dim)
    for name, tour in tours.items():
        tasks[name] = Task.of(tour, budget=budget or 2000 * tour.space.dim, name=name)
    compared = {function.name: "functions" for function in functions}
    compared |= {name: f"{name.rpartition('-')[2]} starts" for name in tours}
    figures = {
        "4.1": Panel("Fixed sizes", "GA", "rosenbrock-20", FIXED),
        "4.2": Panel("Fixed sizes", "steady", "rosenbrock-20", FIXED),
        "4.3": Panel("The race's first size", "GA", "rosenbrock-20", _RACES),
        "4.4": Panel("IPOP's first size", "GA", "rosenbrock-20", _RESTARTS),
        "4.5": Panel("Stagnation rules", "steady", "griewank-10", _STALLS),
        "4.6": Panel("Stagnation rules", "GA", "rosenbrock-5", _STALLS),
        # Its caption is missing. The other two are on reals, so this one is on tours.
        "4.7": Panel("Stagnation rules", "GA", shown_tour, _STALLS),
    }
    comparisons = [
        Panel(family, model, name, COMPARED)
        for model in MODELS
        for name, family in compared.items()
    ]
    return Grid(tasks, figures, comparisons)
