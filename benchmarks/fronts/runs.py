"""The record of a run, and its score.

A run is scored on all the feasible points that it evaluated, whatever the solver kept of them. The
objectives are scaled so that the best known front spans 0 to 1 in each, and the gap is the share of
that front's hypervolume, up to 1.1, that the run has missed. A finite set always misses some.
"""

import json
import time
import warnings
from contextlib import suppress
from pathlib import Path

import moocore
import numpy as np

from benchmarks.fronts.problems import problem

MARKS, FLOOR, CORNER = (200, 1_000, 5_000), 1e-4, 1.1
BEST = json.loads(Path(__file__).with_name("best.json").read_text())


class SpentError(Exception):
    """The budget has been used up."""


class Run:
    """Evaluates rows of a problem within a budget, and keeps the results and their time."""

    def __init__(self, name, budget):
        self.name, self.problem, self.budget = name, problem(name), budget
        self.values, self.feasible = [], []
        self.seconds = 0.0

    def __call__(self, rows):
        room, started = self.budget - len(self.values), time.process_time()
        if room == 0:
            raise SpentError
        found = self.problem.f(np.asarray(rows, float)[:room])
        values, constraints = (np.nan_to_num(a, nan=1e30, posinf=1e30) for a in found)
        self.values.extend(values.copy())
        self.feasible.extend((constraints <= 0).all(axis=1))
        self.seconds += time.process_time() - started
        if len(rows) > room:
            raise SpentError
        return values, constraints

    def by(self, solver, seed):
        with warnings.catch_warnings(action="ignore"), suppress(SpentError):
            solver(self, seed)
        return self

    def front(self, mark=None):
        points = np.array(self.values[:mark])[self.feasible[:mark]]
        return moocore.filter_dominated(points) if len(points) else points

    def gaps(self):
        best = BEST[self.name]
        found = (volume(self.front(mark), best) for mark in MARKS if mark <= self.budget)
        return [max(1 - some / best["volume"], FLOOR) for some in found]


def volume(points, best):
    points = (points - best["ideal"]) / np.subtract(best["nadir"], best["ideal"])
    points = points[(points < CORNER).all(axis=1)]
    if not len(points):
        return 0.0
    if points.shape[1] > 5:
        return moocore.hv_approx(points, ref=CORNER, nsamples=2**15)
    return moocore.hypervolume(points, ref=CORNER)
