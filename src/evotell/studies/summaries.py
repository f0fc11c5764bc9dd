"""What many runs say: curves, success rates, expected evaluations and rank tests."""

import math
from collections.abc import Iterable, Iterator
from itertools import combinations
from statistics import median

import attrs
import numpy as np
lazy from scipy.stats import mannwhitneyu

from evotell.core.arrays import Vector
from evotell.studies import intervals
from evotell.studies.intervals import Interval
from evotell.studies.trials import Trial, Trials

_POINTS = 250


@attrs.frozen(eq=False)
class Curve:
    """The best value so far, over runs. A run that has ended keeps its last value."""

    evaluations: Vector[np.int64]
    mean: Vector[np.float64]
    median: Vector[np.float64]
    lower_quartile: Vector[np.float64]
    upper_quartile: Vector[np.float64]


@attrs.frozen
class Summary:
    """The runs of one strategy on one problem. A run without a result counts as infinitely bad."""

    problem: str
    strategy: str
    runs: int
    mean: Interval
    """Of the final values, as are the next three."""
    median: float
    best: float
    worst: float
    success: Interval | None
    """The share of runs that reached the target, if there is one."""
    expected_evaluations: Interval | None
    """To reach the target, restarting after each failed run: the evaluations per success."""


@attrs.frozen
class Comparison:
    """A two-sided Mann-Whitney test between two strategies on one problem."""

    problem: str
    first: str
    second: str
    superiority: float
    """The chance that a run of the first beats one of the second, ties counting half."""
    p: float
    """Adjusted by Holm's method for all of the pairs on this problem."""

    @property
    def winner(self) -> str | None:
        """The better strategy, if the difference is significant at 5%."""
        if self.p >= 0.05:
            return None
        return self.first if self.superiority > 0.5 else self.second


def curve(trials: Iterable[Trial], evaluations: Iterable[int] | None = None) -> Curve:
    """The curves of one strategy on one problem.

    By default they have up to 500 points, which suit a linear axis and a logarithmic one.
    """
    runs = list(trials)
    if len({(trial.problem, trial.strategy) for trial in runs}) != 1:
        raise ValueError("a curve takes one strategy on one problem: choose them with `where`")
    if evaluations is None:
        last = max(trial.evaluations for trial in runs)
        spaced = np.append(np.geomspace(1, last, _POINTS), np.linspace(1, last, _POINTS))
        evaluations = np.unique(spaced.round())
    times = np.fromiter(evaluations, np.int64)
    values = np.sort([trial.best_after(times) for trial in runs], axis=0)
    # Quartiles are runs' own values, since interpolation fails beside a run without any yet.
    middle, quarter = (len(runs) - 1) // 2, len(runs) // 4
    halfway = values[middle] / 2 + values[~middle] / 2
    return Curve(
        times, (values / len(runs)).sum(axis=0), halfway, values[quarter], values[~quarter]
    )


def summarize(trials: Iterable[Trial], target: float | None = None) -> list[Summary]:
    """A summary of each strategy on each problem. A target replaces those of the problems."""
    return [
        _summary(runs, target)
        for group in Trials(trials).by_problem().values()
        for runs in group.by_strategy().values()
    ]


def compare(trials: Iterable[Trial]) -> list[Comparison]:
    """A rank test between each two strategies on each problem.

    Runs that reached the problem's target rank by how soon, and the others after them by value.
    """
    return [test for group in Trials(trials).by_problem().values() for test in _tests(group)]


def _final(trial: Trial) -> float:
    return (-math.inf if trial.maximize else math.inf) if trial.f is None else trial.f


def _summary(runs: Trials, target: float | None) -> Summary:
    first = runs[0]
    finals = sorted(map(_final, runs), reverse=first.maximize)
    success = expected = None
    if (goal := first.target if target is None else target) is not None:
        times = [trial.evaluations_to(goal) for trial in runs]
        reached = [time is not None for time in times]
        costs = [time or trial.evaluations for time, trial in zip(times, runs, strict=True)]
        success = intervals.proportion(sum(reached), len(runs))
        expected = intervals.cost_per_success(costs, reached)
    return Summary(
        first.problem,
        first.strategy,
        len(runs),
        intervals.mean(finals),
        median(finals),
        finals[0],
        finals[-1],
        success,
        expected,
    )


def _merit(trial: Trial) -> tuple[bool, float]:
    if trial.target is not None and (time := trial.evaluations_to(trial.target)):
        return False, time
    return True, -_final(trial) if trial.maximize else _final(trial)


def _tests(trials: Trials) -> Iterator[Comparison]:
    places = {merit: place for place, merit in enumerate(sorted(set(map(_merit, trials))))}
    ranks = {name: [places[_merit(t)] for t in runs] for name, runs in trials.by_strategy().items()}
    pairs = list(combinations(ranks, 2))
    tests = [mannwhitneyu(ranks[second], ranks[first]) for first, second in pairs]
    adjusted = holm([float(test.pvalue) for test in tests])
    for (first, second), test, p in zip(pairs, tests, adjusted, strict=True):
        superiority = float(test.statistic) / (len(ranks[first]) * len(ranks[second]))
        yield Comparison(trials[0].problem, first, second, superiority, p)


def holm(p_values: list[float]) -> list[float]:
    """The p-values of a family of tests, adjusted for their number."""
    raw = np.nan_to_num(p_values, nan=1.0)  # samples that are tied throughout give NaN
    order = raw.argsort()
    raw[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1)).clip(max=1)
    return [float(p) for p in raw]
