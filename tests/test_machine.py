"""Any sequence of calls, on any composition. For a long run: pytest --hypothesis-profile=long"""

import math
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

import evotell as et
from tests.catalogue import CONTROLLERS, SPACES, STRATEGIES, bowl, controllers_for

WILD = st.floats(min_value=-1.7e308) | st.sampled_from([math.nan, math.inf, 0.0, 1e300, -1e300])
SCALES = st.sampled_from([1.0, 1.0, 0.0, 1e-310, 1e-150, 1e150, 1e300])


@st.composite
def compositions(draw):
    strategy, names = draw(st.sampled_from(STRATEGIES))
    name = draw(st.sampled_from(names))
    for controller in draw(st.lists(st.sampled_from(controllers_for(name)), max_size=3)):
        strategy = CONTROLLERS[controller](strategy)
    return SPACES[name], strategy


class Run(RuleBasedStateMachine):
    @initialize(
        composition=compositions(),
        budget=st.none() | st.integers(1, 2000),
        seed=st.integers(0, 99),
        scale=SCALES,
    )
    def begin(self, composition, budget, seed, scale):
        self.space, self.strategy = composition
        self.opt = et.Optimizer(self.space, self.strategy, seed=seed, budget=budget)
        self.budget, self.scale, self.f = budget, scale, bowl(self.space)
        self.open, self.closed, self.told = {}, [], []

    def take(self, n):
        batch = self.opt.ask(n)
        assert n is None or len(batch) <= n
        assert batch or n == 0 or self.open or self.opt.done, "the run has stalled"
        for candidate in batch:
            assert candidate.id not in self.open
            self.space.encode(candidate.x)  # raises outside the space
            self.open[candidate.id] = candidate
        return batch

    def close(self, candidate, value=None, violation=0.0):
        self.closed.append(self.open.pop(candidate.id))
        if value is not None:
            self.told.append((violation, value, self.space.encode(candidate.x).tobytes()))

    def pick(self, place):
        return list(self.open.values())[place % len(self.open)]

    @rule(n=st.none() | st.integers(0, 40))
    def ask(self, n):
        self.take(n)

    @rule(rounds=st.integers(1, 40))
    def run_on(self, rounds):
        for _ in range(rounds):
            self.take(None)
            candidates = list(self.open.values())
            values = [self.scale * self.f(candidate.x) for candidate in candidates]
            self.opt.tell(candidates, values)
            for candidate, value in zip(candidates, values, strict=True):
                self.close(candidate, value)

    @precondition(lambda self: self.open)
    @rule(place=st.integers(0), value=WILD, violation=st.sampled_from([0.0, 0.0, 0.5, 1e300]))
    def tell(self, place, value, violation):
        self.opt.tell(candidate := self.pick(place), value, violation=violation)
        self.close(candidate, value, violation)

    @precondition(lambda self: self.open)
    @rule(place=st.integers(0))
    def fail(self, place):
        self.opt.fail(candidate := self.pick(place), "crashed")
        self.close(candidate, math.nan)

    @precondition(lambda self: self.open)
    @rule(place=st.integers(0))
    def cancel(self, place):
        self.opt.cancel(candidate := self.pick(place))
        self.close(candidate)

    @precondition(lambda self: self.open and self.closed)
    @rule(kind=st.integers(0, 5))
    def misuse(self, kind):
        good, before = self.pick(0), self.saved()
        told, values = [
            (good, "1.5"),
            (good, -math.inf),
            ([good, good], [1.0, 2.0]),
            ([good, self.closed[-1]], [1.0, 2.0]),
            ([good, 10**9], [1.0, 2.0]),
            ([good], [1.0, 2.0]),
        ][kind]
        with pytest.raises((TypeError, ValueError)):
            self.opt.tell(told, values)
        assert self.saved() == before

    @rule()
    def resume(self):
        self.saved(load=True)

    def saved(self, *, load=False):
        self.opt.pending()  # it may change how the open candidates are stored
        with tempfile.TemporaryDirectory() as folder:
            self.opt.save(path := Path(folder, "run"))
            if load:
                self.opt = et.Optimizer.load(path, self.space)
            return path.read_bytes()

    @invariant()
    def the_budget_is_exact(self):
        assert self.opt.evaluations == len(self.told)
        assert list(self.opt.pending().ids) == list(self.open)
        if self.budget:
            assert len(self.told) + len(self.open) <= self.budget
            assert self.opt.done or len(self.told) < self.budget

    @invariant()
    def the_best_is_true(self):
        succeeded = [entry for entry in self.told if not math.isnan(entry[1])]
        if not succeeded:
            with pytest.raises(et.NoResult):
                self.opt.result()
            return
        result = self.opt.result()
        assert result.failures == len(self.told) - len(succeeded)
        if not self.strategy.noisy:
            assert (result.violation, result.f) == min(succeeded)[:2]
            assert (result.violation, result.f, self.space.encode(result.x).tobytes()) in succeeded


def test_no_sequence_of_calls_breaks_a_run():
    with np.errstate(all="raise", under="ignore"):
        runs = 60 if settings.get_current_profile_name() == "quick" else settings().max_examples
        Run.TestCase.settings = settings(stateful_step_count=25, max_examples=runs)
        Run.TestCase().runTest()
