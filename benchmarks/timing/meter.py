"""Measuring a solver's own CPU time per evaluation."""

import gc
import math
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import numpy as np

from benchmarks import elsewhere

LOW, HIGH = -3.0, 7.0
LONGEST_RUN = 1.5  # seconds


class FinishedError(Exception):
    """Raised through a solver once it has been timed for long enough."""


@cache
def _weights(dim):
    return np.logspace(0, 6, dim)


def ellipsoid(x):
    """Of one vector, or of each row of a matrix. It is as good as any on bits and tours."""
    return (x * x) @ _weights(x.shape[-1])


def rippled(x):
    return ellipsoid(np.sinh((x - np.roll(x, 1, axis=-1) / 2) / 4)) + np.sin(3 * x).sum(axis=-1)


class Meter:
    """An objective that times its caller, from the end of the first `skipped` evaluations."""

    def __init__(self, function, skipped, evaluations):
        self.function, self.skipped, self.wanted = function, skipped, evaluations
        self.evaluations = self.calls = 0
        self.started = self.last = None
        self.seconds = 0.0

    def __call__(self, x, count=1):
        values = self.function(x)
        self.evaluations += count
        self.calls += 1
        if self.started is None:
            if self.evaluations >= self.skipped:
                self.evaluations = self.calls = 0
                self.started = time.process_time()
        elif self.evaluations >= self.wanted or self._overdue(count):
            self.seconds, self.last = time.process_time() - self.started, (x, count)
            raise FinishedError
        return values

    def _overdue(self, count):
        # The clock takes a microsecond to read, which a small step would feel.
        due = self.evaluations % max(self.skipped, 64) < count
        return due and time.process_time() - self.started > LONGEST_RUN

    def own_seconds(self):
        """The time between calls. What the calls cost is found by repeating the last."""
        replay, repeats = Meter(self.function, self.skipped, math.inf), min(self.calls, 200)
        replay.started = time.process_time()
        with suppress(FinishedError):
            for _ in range(repeats):
                replay(*self.last)
        return self.seconds - (time.process_time() - replay.started) / replay.calls * self.calls


@dataclass(frozen=True)
class Run:
    """A solver at work. It is called as solve(meter, seed), and again if it stops too soon."""

    solve: object
    evaluations: int
    skipped: int = 1
    function: object = ellipsoid
    uneven: bool = False
    """Whether its batches differ in size, so that each call must be timed."""

    def __call__(self):
        """Its own seconds per evaluation."""
        calls = []

        def timed(x):
            started = time.process_time()
            values = self.function(x)
            calls.append(time.process_time() - started)
            return values

        meter = Meter(timed if self.uneven else self.function, self.skipped, self.evaluations)
        with suppress(FinishedError):
            for seed in range(1, 10_000):
                self.solve(meter, seed)
        own = meter.seconds - sum(calls[-meter.calls :]) if self.uneven else meter.own_seconds()
        return own / meter.evaluations


@dataclass(frozen=True)
class Call:
    """A function of no arguments, which `prepare` makes."""

    prepare: object

    def __call__(self):
        """The seconds that one call takes."""
        function = self.prepare()
        started = time.process_time()
        function()
        return time.process_time() - started


def fastest(measurements, seconds=0.3, repeats=7):
    """The least result of each measurement. They take turns, each for about so many seconds."""
    best, spent = [math.inf] * len(measurements), [0.0] * len(measurements)
    for _ in range(repeats):
        for index, measure in enumerate(measurements):
            if spent[index] < seconds:
                started = elsewhere.process_time()
                gc.collect(1)
                best[index] = min(best[index], measure())
                spent[index] += elsewhere.process_time() - started
    return best
