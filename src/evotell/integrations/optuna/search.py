"""The search behind one study."""

import math
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256

import numpy as np
from optuna.distributions import BaseDistribution
from optuna.study import Study
from optuna.trial import FrozenTrial, TrialState

from evotell.integrations.optuna.conditions import Conditions
from evotell.integrations.optuna.terms import axes_of, axis_of, mark_of, trials_of
from evotell.integrations.runs import Loan, Mark, Recipe, Runs
from evotell.spaces.params.named import Named, When

_POINT = "evotell:point"  # a system attribute


class StudySearch:
    """The search for one study. It starts again, from the best trials, when the space changes."""

    def __init__(
        self,
        strategy: Recipe | None,
        seeds: np.random.SeedSequence,
        distributions: dict[str, BaseDistribution],
    ) -> None:
        self._strategy, self._seeds, self._distributions = strategy, seeds, distributions
        self._random = np.random.default_rng(seeds.spawn(1)[0])
        self._runs: Runs | None = None
        self._conditions = Conditions({})
        self._when: dict[str, When] = {}
        self._loans: dict[int, tuple[Runs, Loan]] = {}
        """By the number of the trial, ours or another's, that evaluates each."""
        self._others = _OtherTrials()
        self._finer: set[tuple[str, BaseDistribution]] = set()

    def begin(self, study: Study, trial: FrozenTrial) -> None:
        """Choose a trial's candidate."""
        # Enqueued and retried trials come with parameters, so their results are outside data.
        if not self._distributions or trial.params or trial.system_attrs.get("fixed_params"):
            return
        trials = trials_of(study)
        if self._runs is None:
            self._runs = self._restart(study, trials)
        loan = self._new_loan(self._runs, study, trials)
        self._loans[trial.number] = self._runs, loan
        self._others.own.add(trial.number)
        study._storage.set_trial_system_attr(trial._trial_id, _POINT, _digest(loan))

    def _restart(self, study: Study, trials: Sequence[FrozenTrial]) -> Runs:
        self._conditions = Conditions(axes := axes_of(self._distributions))
        for past in trials:
            if past.state == TrialState.COMPLETE:
                self._conditions.observe(past.params)
        self._when = self._conditions.found()
        space, objectives = Named(axes, self._when), len(study.directions)
        runs = Runs(space, self._strategy, self._seeds.spawn(1)[0], objectives)
        for past in trials:
            _learn(runs, past, mark_of(study, past, past.state, past.values))
        return runs

    def _new_loan(self, runs: Runs, study: Study, trials: Sequence[FrozenTrial]) -> Loan:
        """A candidate that no other process has taken. For one that is, their result serves."""
        self._others.read(trials)
        while True:
            for number in self._loans.keys() - self._others.own:
                if (other := trials[number]).state.is_finished():
                    self._settle(other, mark_of(study, other, other.state, other.values))
            [loan] = runs.ask(1)
            noisy = self._strategy is not None and self._strategy.noisy
            if noisy or (taken := self._others.numbers.pop(_digest(loan), None)) is None:
                return loan
            self._loans[taken] = runs, loan

    def _settle(self, trial: FrozenTrial, mark: Mark) -> None:
        runs, loan = self._loans.pop(trial.number)
        runs.tell(loan, mark)

    def sample(self, trial: FrozenTrial, name: str, distribution: BaseDistribution) -> object:
        """One parameter of a trial's candidate, or a random value if that has none."""
        coordinate = None
        if trial.number in self._loans:
            runs, loan = self._loans[trial.number]
            if name in loan.candidate.x:
                axis = runs.space.axes[name]
                current = runs is self._runs and distribution == self._distributions[name]
                if current or str(axis) == str(axis_of(distribution)):
                    return loan.candidate.x[name]
                # Its range depends on the trial: keep its place within the range.
                coordinate = axis.coordinate(loan.candidate.x[name])
        row = np.array([[self._random.random() if coordinate is None else coordinate]])
        return Named(axes_of({name: distribution})).decode(row)[0][name]

    def end(self, trial: FrozenTrial, state: TrialState, mark: Mark) -> None:
        """Learn from a trial, and from the parameters that it had."""
        if trial.number in self._loans:
            self._settle(trial, mark)
        elif self._runs:
            _learn(self._runs, trial, mark)
        grown = {n: kind for n, kind in trial.distributions.items() if self._outgrows(n, kind)}
        if grown:
            self._distributions, self._runs = self._distributions | grown, None
        elif state == TrialState.COMPLETE and self._conditions.observe(trial.params):
            self._runs = self._runs if self._conditions.found() == self._when else None

    def _outgrows(self, name: str, distribution: BaseDistribution) -> bool:
        """Whether a parameter is new, or has more values than its axis can tell apart."""
        if name not in self._distributions:
            return True
        if distribution == self._distributions[name]:
            return False
        had, has = (
            axis_of(d).levels or math.inf for d in (self._distributions[name], distribution)
        )
        if has <= had:
            return False
        # A range that creeps up with every trial must not restart the search each time.
        again = (name, distribution) in self._finer
        self._finer.add((name, distribution))
        return again or has >= 2 * had


class _OtherTrials:
    """The points that other samplers have taken in a study."""

    def __init__(self) -> None:
        self.own: set[int] = set()
        self.numbers: dict[str, int] = {}
        """The trial of each point, by its digest."""
        self._unread: list[int] = []
        self._count = 0

    def read(self, trials: Sequence[FrozenTrial]) -> None:
        """Catch up with a study. A trial that has just begun may not have its point yet."""
        numbers = [*self._unread, *range(self._count, len(trials))]
        self._unread, self._count = [], len(trials)
        for trial in (trials[number] for number in numbers if number not in self.own):
            if _POINT in trial.system_attrs and not trial.system_attrs.get("fixed_params"):
                self.numbers[trial.system_attrs[_POINT]] = trial.number
            elif not trial.state.is_finished():
                self._unread.append(trial.number)


def _digest(loan: Loan) -> str:
    return sha256(repr(loan.candidate.x).encode()).hexdigest()[:16]


def _learn(runs: Runs, trial: FrozenTrial, mark: Mark) -> None:
    axes = runs.space.axes
    point = {name: trial.params.get(name, axis.value(0.5)) for name, axis in axes.items()}
    with suppress(ValueError):  # Optuna allows parameters outside their ranges
        runs.space.encode(point)
        runs.learn(point, mark)
