"""Any sequence of calls, on any composition. For a long run: pytest --hypothesis-profile=long"""

import math
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import attrs
import numpy as np
import pytest
from hypothesis import seed as with_seed
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import evotell as et
from evotell.driver.inputs.suitability import as_strategy
from tests.catalogue import CONTROLLERS, SPACES, STRATEGIES, controllers_for

WILD = st.floats(min_value=-1.7e308) | st.sampled_from([math.nan, math.inf, 0.0, 1e300, -1e300])
MARGINS = st.sampled_from([0.0, 0.0, -1.0, 0.5, 1e300])
SCALES = st.sampled_from([1.0, 1.0, 1.0, 0.0, 1e-310, 1e-150, 1e150, 1e300])
SEEDS = st.integers(0, 99)
TOLERANCE = 0.25


@cache
def strategies_for(name):
    """Every strategy that accepts a space, whether or not the catalogue pairs the two."""
    accepted = []
    for strategy, _ in STRATEGIES:
        with suppress(TypeError, ValueError):
            accepted.append(as_strategy(SPACES[name], strategy, 1))
    return accepted


@st.composite
def compositions(draw, name):
    """Strategies alone or as the lanes of a race, inside up to three controllers."""
    leaves = st.sampled_from(strategies_for(name))
    strategy = draw(leaves)
    if lanes := draw(st.just([]) | st.lists(leaves, max_size=2)):
        strategy = et.Portfolio(lanes=(strategy, *lanes), runs=2)
    for controller in draw(st.lists(st.sampled_from(controllers_for(name)), max_size=3)):
        strategy = CONTROLLERS[controller](strategy)
    return strategy


@st.composite
def compositions_for_fronts(draw):
    strategy = et.NSGA2(size=draw(st.sampled_from([2, 7, None])))
    for controller in draw(st.lists(st.sampled_from(["IPOP", "ParameterLess"]), max_size=2)):
        strategy = CONTROLLERS[controller](strategy)
    return strategy


class Evaluation(NamedTuple):
    """What a function gave at a point."""

    row: bytes
    numbers: tuple[float, ...]
    """The value, the residuals or the objectives. Lower is better."""
    margin: float = 0.0
    balance: float = 0.0

    @property
    def failed(self):
        return any(map(math.isnan, self.numbers))


@attrs.frozen
class Problem:
    """A function on a space, and the form in which it is told."""

    space: et.Space
    signs: tuple[float, ...]
    """One for each number."""
    scale: float
    constraints: str
    """They are "none", a "total", or "named": an inequality and an equality."""
    outputs: bool

    def row(self, x):
        return self.space.encode(x).tobytes()  # it raises outside the space

    def point(self, seed):
        """One to hand in, and the same as it comes back: perhaps with other last digits."""
        space = self.space
        draws = np.random.default_rng(seed).random((1, space.domain.draws))
        [x] = space.decode(space.domain.points(draws))
        return x, space.decode(space.encode(x)[None])[0]

    def evaluate(self, x):
        """Bowls around different points, and constraints that cut through the space."""
        row = self.space.encode(x)
        places = row.astype(float).tolist() or [0.0]
        numbers = (
            self.scale * sum(i * (place - goal) ** 2 for i, place in enumerate(places, 1))
            for goal in (0.3, 0.8, 2.0)[: len(self.signs)]
        )
        return Evaluation(row.tobytes(), tuple(numbers), 0.35 - places[0], places[-1] - 0.8)

    def wild(self, x, numbers, margin):
        return Evaluation(self.row(x), tuple(numbers[: len(self.signs)]), margin)

    def signed(self, told):
        return [sign * number for sign, number in zip(self.signs, told.numbers, strict=True)]

    def named(self, told):
        named = {"margin": told.margin, "balance": told.balance}
        return named if self.constraints == "named" else {}

    def others(self, told):
        return {"mass": told.margin + 1} if self.outputs else {}

    def violation(self, told):
        if self.constraints == "none":
            return 0.0
        excess = abs(told.balance) - TOLERANCE if self.constraints == "named" else 0.0
        return max(told.margin, 0.0) + max(excess, 0.0)

    def keywords(self, told):
        """Those of `tell` and `add`. The order of the names varies."""
        keywords = {"outputs": self.others(told)} if self.outputs else {}
        if self.constraints == "named":
            named = {"margin": told.margin, "balance": et.Equal(told.balance, TOLERANCE)}
            keywords["violation"] = dict(sorted(named.items(), reverse=told.margin > 0))
        elif self.constraints == "total":
            keywords["violation"] = told.margin
        return keywords


class Run(RuleBasedStateMachine):
    """A run beside a list of all that it was told. A subclass says what kind of run it is."""

    SIGNS = st.sampled_from([(1.0,), (-1.0,)])

    def __init__(self, name):
        super().__init__()
        self.name, self.space = name, SPACES[name]

    def strategies(self):
        return compositions(self.name)

    def start(self, **settings):
        return et.Optimizer(self.space, self.strategy, maximize=self.sign < 0, **settings)

    def given(self, told):
        return self.problem.signed(told)[0]

    def report(self, method, whom, given, keywords):
        method(whom, given, **keywords)

    def limits(self, budget, target):
        return {"budget": budget, "target": None if target is None else self.sign * target}

    def value(self, told):
        return told.numbers[0]

    @initialize(data=st.data(), seed=SEEDS)
    def begin(self, data, seed):
        draw = data.draw
        self.strategy = et.Auto() if draw(st.integers(0, 2)) == 2 else draw(self.strategies())
        constraints = draw(st.sampled_from(["none", "total", "named"]))
        self.problem = Problem(
            self.space, draw(self.SIGNS), draw(SCALES), constraints, draw(st.booleans())
        )
        self.sign, self.target = self.problem.signs[0], None
        self.budget, self.history = draw(st.none() | st.integers(1, 2000)), draw(st.booleans())
        points = list(map(self.problem.point, draw(st.lists(SEEDS, max_size=3))))
        guesses = [x for x, _ in points]
        self.opt = self.start(seed=seed, budget=self.budget, guesses=guesses, history=self.history)
        self.loaded_at, self.twins = None, []
        self.guesses = [self.problem.row(back) for _, back in points]
        self.open, self.closed, self.told, self.added = {}, [], {}, []

    def standing(self):
        return len(self.open), len(self.closed), len(self.added), self.budget, self.target

    def everywhere(self):
        """The run and, once that has been loaded, its twin that never was."""
        return [self.opt, *self.twins]

    def take(self, n):
        batch = self.opt.ask(n)
        assert n is None or len(batch) <= n
        assert batch or n == 0 or self.open or self.opt.done, "the run has stalled"
        for twin in self.twins:
            assert twin.ask(n).rows.tobytes() == batch.rows.tobytes(), "a load changed the run"
        for candidate in batch:
            assert candidate.id not in self.open
            row = self.problem.row(candidate.x)
            assert not self.guesses or row in self.guesses, "the guesses come first"
            self.open[candidate.id] = candidate
        return batch

    def close(self, candidate, told=None):
        self.closed.append(self.open.pop(candidate.id))
        if told:
            self.told[candidate.id] = told
            if self.guesses:
                self.guesses.remove(told.row)

    def pick(self, place):
        return list(self.open.values())[place % len(self.open)]

    @rule(n=st.none() | st.integers(0, 40))
    def ask(self, n):
        self.take(n)

    @rule(rounds=st.integers(1, 40))
    def run_on(self, rounds):
        for _ in range(rounds):
            batch = self.take(None)
            candidates = batch if len(batch) == len(self.open) else list(self.open.values())
            told = [self.problem.evaluate(candidate.x) for candidate in candidates]
            each = list(map(self.problem.keywords, told))
            keywords = {key: [one[key] for one in each] for key in (each[0] if each else ())}
            for opt in self.everywhere():
                self.report(opt.tell, candidates, list(map(self.given, told)), keywords)
            for candidate, one in zip(candidates, told, strict=True):
                self.close(candidate, one)

    @precondition(lambda self: self.open)
    @rule(place=st.integers(0), numbers=st.tuples(WILD, WILD, WILD), margin=MARGINS)
    def tell(self, place, numbers, margin):
        told = self.problem.wild((candidate := self.pick(place)).x, numbers, margin)
        for opt in self.everywhere():
            self.report(opt.tell, candidate, self.given(told), self.problem.keywords(told))
        self.close(candidate, told)

    @rule(seed=SEEDS, numbers=st.none() | st.tuples(WILD, WILD, WILD), margin=MARGINS)
    def add(self, seed, numbers, margin):
        (x, back), problem = self.problem.point(seed), self.problem
        told = problem.wild(back, numbers, margin) if numbers else problem.evaluate(back)
        for opt in self.everywhere():
            self.report(opt.add, x, self.given(told), problem.keywords(told))
        self.added.append(told)

    @precondition(lambda self: self.open)
    @rule(place=st.integers(0))
    def fail(self, place):
        candidate = self.pick(place)
        for opt in self.everywhere():
            opt.fail(candidate, "crashed")
        self.close(candidate, self.problem.wild(candidate.x, [math.nan] * 3, 0.0))

    @precondition(lambda self: self.open)
    @rule(place=st.integers(0))
    def cancel(self, place):
        candidate = self.pick(place)
        for opt in self.everywhere():
            opt.cancel(candidate)
        self.close(candidate)

    @rule(more=st.none() | st.integers(-1, 500), goal=st.sampled_from([None, None, 1e-3, 1.0]))
    def set_limits(self, more, goal):
        budget = None if more is None else len(self.told) + len(self.open) + more
        limits = self.limits(budget, goal)
        if self.budget if more is None else more < 0 or not budget:
            self.refuse(lambda: self.opt.set_limits(**limits))
            return
        for opt in self.everywhere():
            opt.set_limits(**limits)
        self.budget, self.target = budget, goal

    @precondition(lambda self: self.open and self.closed)
    @rule(kind=st.integers(0, 7))
    def misuse(self, kind):
        good = self.pick(0)
        sound = self.given(self.problem.evaluate(good.x))
        told, given, keywords = [
            (good, "1.5", {}),
            (good, self.infinitely_good(), {}),
            ([good, good], [sound, sound], {}),
            ([good, self.closed[-1]], [sound, sound], {}),
            ([good, 10**9], [sound, sound], {}),
            ([good], [sound, sound], {}),
            (good, sound, {"violation": {"margin": True}}),
            (good, sound, {"outputs": {"violation": 1.0}}),
        ][kind]
        self.refuse(lambda: self.report(self.opt.tell, told, given, keywords))

    def infinitely_good(self):
        return self.given(Evaluation(b"", (-math.inf,) * len(self.problem.signs)))

    def refuse(self, call):
        before = self.saved()
        with pytest.raises((TypeError, ValueError)):
            call()
        assert self.saved() == before

    @precondition(lambda self: self.history and self.opt.failures < len(self.told))
    @rule()
    def read_history(self):
        assert list(self.opt.result().history["id"]) == list(self.told)

    @precondition(lambda self: self.loaded_at != self.standing())
    @rule()
    def resume(self):
        self.twins, self.loaded_at = self.twins or [self.opt], self.standing()
        self.saved(load=True)

    def saved(self, *, load=False):
        self.opt.pending()  # it may change how the open candidates are stored
        with tempfile.TemporaryDirectory() as folder:
            self.opt.save(path := Path(folder, "run"))
            if load:
                self.opt = self.opt.load(path, self.space)
            return path.read_bytes()

    @invariant()
    def the_budget_is_exact(self):
        assert self.opt.evaluations == len(self.told)
        assert self.opt.failures == sum(told.failed for told in self.told.values())
        assert list(self.opt.pending().ids) == list(self.open)
        if self.budget:
            assert len(self.told) + len(self.open) <= self.budget
            assert self.opt.done or len(self.told) < self.budget

    @invariant()
    def the_result_is_true(self):
        succeeded = [told for told in (*self.added, *self.told.values()) if not told.failed]
        if not succeeded:
            with pytest.raises(et.NoResult):
                self.opt.result()
            return
        result = self.opt.result()
        assert (result.reason != "unfinished") == self.opt.done
        assert result.failures == self.opt.failures
        if (
            not self.strategy.noisy
        ):  # that estimates its result, and may find a rise of the budget too small
            assert result.reason != "budget" or len(self.told) == self.budget
            assert result.violation == min(map(self.problem.violation, succeeded))
            self.check(
                result, [t for t in succeeded if self.problem.violation(t) == result.violation]
            )

    def check(self, result, rivals):
        """Compare a result with the evaluations that break the constraints least."""
        least = min(map(self.value, rivals))
        assert self.sign * result.f == least
        met = self.target is not None and least <= self.target and not result.violation
        assert (result.reason == "target") == met
        self.find(result, [told for told in rivals if self.value(told) == least])

    def find(self, point, evaluations):
        """Those of some evaluations that a point shows. There must be one."""
        problem, shown = self.problem, (self.problem.row(point.x), point.constraints, point.outputs)
        found = [t for t in evaluations if (t.row, problem.named(t), problem.others(t)) == shown]
        assert found
        return found


class FitRun(Run):
    SIGNS = st.just((1.0, 1.0, 1.0))

    def given(self, told):
        return list(told.numbers)

    def infinitely_good(self):
        """No residuals are, so those of another length stand in."""
        return [1.0] if any(not told.failed for told in self.told.values()) else []

    def report(self, method, whom, given, keywords):
        method(whom, residuals=given, **keywords)

    def value(self, told):
        first, second, third = (residual * residual for residual in told.numbers)
        return first + second + third

    def check(self, result, rivals):
        super().check(result, rivals)
        fit = self.opt.fit()
        assert tuple(fit.residuals) in [told.numbers for told in self.find(fit, rivals)]
        for name, error in fit.uncertainty.items():
            assert name in fit.doubts or error >= 0


class FrontRun(Run):
    SIGNS = st.lists(st.sampled_from([1.0, -1.0]), min_size=2, max_size=3).map(tuple)

    def strategies(self):
        return st.just(et.Auto()) if self.name == "trees" else compositions_for_fronts()

    def start(self, **settings):
        ways = {f"f{i}": "min" if sign > 0 else "max" for i, sign in enumerate(self.problem.signs)}
        return et.ParetoOptimizer(self.space, self.strategy, objectives=ways, **settings)

    def given(self, told):
        return self.problem.signed(told)

    def limits(self, budget, target):
        return {"budget": budget}

    def check(self, front, rivals):
        """No evaluation is better than the front, and until it is thinned it lacks none."""
        by_numbers = {}
        for told in rivals:
            by_numbers.setdefault(told.numbers, []).append(told)
        kept, every = front.f * self.problem.signs, np.array(list(by_numbers))
        assert len(np.unique(kept, axis=0)) == len(kept)
        if len(rivals) <= 2000:
            # A front is sifted in finite halves, so a few extreme values tie.
            kept, every = np.nan_to_num(kept) / 2, np.nan_to_num(every) / 2
            assert (kept[:, None] <= every).all(axis=2).any(axis=0).all()
            assert not (
                (every <= kept[:, None]).all(axis=2) & (every < kept[:, None]).any(axis=2)
            ).any()
        for point in front[0], front[-1], front.knee():
            self.find(
                point, by_numbers[tuple(np.multiply([*point.f.values()], self.problem.signs))]
            )
        assert front.hypervolume() >= 0


@pytest.mark.parametrize("name", SPACES)
@pytest.mark.parametrize(
    ("machine", "runs", "steps"), [(Run, 3, 25), (FitRun, 2, 15), (FrontRun, 2, 15)]
)
def test_no_sequence_of_calls_breaks_a_run(machine, runs, steps, name):
    def factory():
        return machine(name)

    if settings.get_current_profile_name() == "quick":  # or all would make the same choices
        factory = with_seed(f"{machine.__name__} {name}")(factory)
    else:
        runs, steps = settings().max_examples // (3 * len(SPACES)), 25
    with np.errstate(all="raise", under="ignore"):
        chosen = settings(stateful_step_count=steps, max_examples=runs)
        run_state_machine_as_test(factory, settings=chosen)
