"""An Optuna sampler that runs any evotell strategy."""

import math
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from uuid import uuid4

import numpy as np

from evotell.core.extras import needs_extra
from evotell.core.ordering import FAILED, Score
from evotell.core.strategy import Strategy
from evotell.driver.inputs import as_int
from evotell.integrations.runs import Loan, Runs
from evotell.spaces.cube import Cube
from evotell.spaces.params.axes import Axis, Choices, LogSteps, Reals, Steps, exact
from evotell.spaces.params.named import Named

with needs_extra("optuna"):
    from optuna.distributions import (
        BaseDistribution,
        CategoricalDistribution,
        FloatDistribution,
        IntDistribution,
    )
    from optuna.samplers import BaseSampler
    from optuna.study import Study, StudyDirection
    from optuna.trial import FrozenTrial, TrialState

__all__ = ["EvotellSampler"]

_BEST_FINITE = -1e300  # stands in for an infinitely good value, which Optuna allows
_STUDY, _POINT = "evotell:study", "evotell:point"  # system attributes


class EvotellSampler(BaseSampler):
    """Samples floats, ints and categories together, for a study with one objective.

    The space is every parameter that a finished trial has had, conditional ones included. A
    parameter is sampled at random until then, and so is what an enqueued trial leaves open.

    Args:
        strategy: Any strategy for numbers. The default is `Auto(self_stop=False)`.
        seed: Fixes every random choice, if trials run one at a time.
        search_space: Parameters that are known before the first trial.
    """

    def __init__(
        self,
        strategy: Strategy[Cube] | None = None,
        *,
        seed: int,
        search_space: Mapping[str, BaseDistribution] | None = None,
    ) -> None:
        self._strategy = strategy
        self._seed = as_int("seed", seed, 0)
        self._given = dict(search_space or {})
        self._searches: dict[tuple[str, str], _StudySearch] = {}
        self._lock = threading.Lock()
        # Refuses an unsuitable strategy now, and not in the second trial.
        Runs(_space(self._given or {"x": FloatDistribution(0, 1)}), strategy, self._seeds(0))

    def __getstate__(self) -> dict[str, object]:
        """Only the settings: an unpickled sampler goes on from its study's trials."""
        return vars(self) | {"_searches": {}, "_lock": None}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state, _lock=threading.Lock())

    # A relative space must be the same in every trial, so everything is sampled independently,
    # from one candidate for each trial.
    def infer_relative_search_space(
        self, study: Study, trial: FrozenTrial
    ) -> dict[str, BaseDistribution]:
        """Nothing."""
        return {}

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, object]:
        """Nothing."""
        return {}

    def before_trial(self, study: Study, trial: FrozenTrial) -> None:
        """Choose the trial's candidate."""
        self._raise_error_if_multi_objective(study)
        with self._lock:
            self._search(study, trial).begin(study, trial)

    def sample_independent(
        self,
        study: Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> object:
        """One parameter of the trial's candidate."""
        with self._lock:
            return self._search(study, trial).sample(trial, param_name, param_distribution)

    def after_trial(
        self, study: Study, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None
    ) -> None:
        """Learn from the trial. Pruned trials rank behind complete ones, and failed ones last."""
        with self._lock:
            self._search(study, trial).end(trial, _score(study, trial, state, values))

    def _seeds(self, first_trial: int) -> np.random.SeedSequence:
        # Processes that share a study, or resume it, must not repeat each other's points.
        return np.random.SeedSequence(self._seed, spawn_key=(first_trial,))

    def _search(self, study: Study, trial: FrozenTrial) -> _StudySearch:
        key = study.study_name, _identity(study)
        if key not in self._searches:
            trials = _trials(study)
            seen = {name: kind for past in trials for name, kind in past.distributions.items()}
            seeds = self._seeds(trial.number)
            self._searches[key] = _StudySearch(self._strategy, seeds, seen | self._given)
        return self._searches[key]


class _StudySearch:
    """The search for one study. It starts again, from the best trials, when the space grows."""

    def __init__(
        self,
        strategy: Strategy[Cube] | None,
        seeds: np.random.SeedSequence,
        distributions: dict[str, BaseDistribution],
    ) -> None:
        self._strategy, self._seeds, self._distributions = strategy, seeds, distributions
        self._random = np.random.default_rng(seeds.spawn(1)[0])
        self._runs: Runs | None = None
        self._loans: dict[int, tuple[Runs, Loan]] = {}
        """By the number of the trial, ours or another's, that evaluates each."""
        self._others = _OtherTrials()
        self._finer: set[tuple[str, BaseDistribution]] = set()

    def begin(self, study: Study, trial: FrozenTrial) -> None:
        # Enqueued and retried trials come with parameters, so their results are outside data.
        if not self._distributions or trial.params or trial.system_attrs.get("fixed_params"):
            return
        trials = _trials(study)
        if self._runs is None:
            space = _space(self._distributions)
            self._runs = Runs(space, self._strategy, self._seeds.spawn(1)[0])
            for past in trials:
                _learn(self._runs, past, _score(study, past, past.state, past.values))
        loan = self._new_loan(self._runs, study, trials)
        self._loans[trial.number] = self._runs, loan
        self._others.own.add(trial.number)
        study._storage.set_trial_system_attr(trial._trial_id, _POINT, _digest(loan))

    def _new_loan(self, runs: Runs, study: Study, trials: Sequence[FrozenTrial]) -> Loan:
        """A candidate that no other process has taken. For one that is, their result serves."""
        self._others.read(trials)
        while True:
            for number in self._loans.keys() - self._others.own:
                if (other := trials[number]).state.is_finished():
                    self._settle(other, _score(study, other, other.state, other.values))
            [loan] = runs.ask(1)
            noisy = self._strategy is not None and self._strategy.noisy
            if noisy or (taken := self._others.numbers.pop(_digest(loan), None)) is None:
                return loan
            self._loans[taken] = runs, loan

    def _settle(self, trial: FrozenTrial, score: Score) -> None:
        runs, loan = self._loans.pop(trial.number)
        constraints = _constraints(trial)
        # A pruned trial ranks by more than its constraints.
        runs.tell(loan, score, constraints if score.violation == _total(constraints) else {})

    def sample(self, trial: FrozenTrial, name: str, distribution: BaseDistribution) -> object:
        coordinate = None
        if trial.number in self._loans:
            runs, loan = self._loans[trial.number]
            if name in loan.candidate.x:
                axis = runs.space.axes[name]
                current = runs is self._runs and distribution == self._distributions[name]
                if current or str(axis) == str(_axis(distribution)):
                    return loan.candidate.x[name]
                # Its range depends on the trial: keep its place within the range.
                coordinate = axis.coordinate(loan.candidate.x[name])
        row = np.array([[self._random.random() if coordinate is None else coordinate]])
        return _space({name: distribution}).decode(row)[0][name]

    def end(self, trial: FrozenTrial, score: Score) -> None:
        if trial.number in self._loans:
            self._settle(trial, score)
        elif self._runs:
            _learn(self._runs, trial, score)
        grown = {n: kind for n, kind in trial.distributions.items() if self._outgrows(n, kind)}
        if grown:
            self._distributions, self._runs = self._distributions | grown, None

    def _outgrows(self, name: str, distribution: BaseDistribution) -> bool:
        """Whether a parameter is new, or has more values than its axis can tell apart."""
        if name not in self._distributions:
            return True
        if distribution == self._distributions[name]:
            return False
        had, has = (_axis(d).levels or math.inf for d in (self._distributions[name], distribution))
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


def _identity(study: Study) -> str:
    """What tells a study from others of its name, in another storage or since deleted."""
    storage, key = study._storage, study._study_id
    if (identity := storage.get_study_system_attrs(key).get(_STUDY)) is None:
        storage.set_study_system_attr(key, _STUDY, identity := uuid4().hex)
    return str(identity)


def _trials(study: Study) -> list[FrozenTrial]:
    """Every trial, by its number. Under Hyperband, `get_trials` has only those of one bracket."""
    return study._storage.get_all_trials(study._study_id, deepcopy=False)


def _digest(loan: Loan) -> str:
    return sha256(repr(loan.candidate.x).encode()).hexdigest()[:16]


def _learn(runs: Runs, trial: FrozenTrial, score: Score) -> None:
    axes = runs.space.axes
    point = {name: trial.params.get(name, axis.value(0.5)) for name, axis in axes.items()}
    with suppress(ValueError):  # Optuna allows parameters outside their ranges
        runs.space.encode(point)
        runs.learn(point, score)


def _score(
    study: Study, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None
) -> Score:
    if state not in (TrialState.COMPLETE, TrialState.PRUNED):
        return FAILED
    sign = -1.0 if study.direction == StudyDirection.MAXIMIZE else 1.0
    violation = _total(_constraints(trial))
    if state == TrialState.PRUNED:
        # An early value is not comparable with a late one: the further it got, the better.
        violation += 1 / (1 + len(trial.intermediate_values))
    return Score.of(max(sign * values[0], _BEST_FINITE) if values else math.inf, violation)


def _constraints(trial: FrozenTrial) -> Mapping[str, float]:
    return getattr(trial, "constraints", {})  # from Optuna 5 on


def _total(constraints: Mapping[str, float]) -> float:
    return sum(max(excess, 0.0) for excess in constraints.values())


def _space(distributions: Mapping[str, BaseDistribution]) -> Named:
    axes = {}
    for name, distribution in sorted(distributions.items()):
        try:
            axes[name] = _axis(distribution)
        except (TypeError, ValueError) as error:
            raise type(error)(f"the parameter {name} cannot be searched: {error}") from None
    return Named(axes)


def _axis(distribution: BaseDistribution) -> Axis:
    if isinstance(distribution, CategoricalDistribution):
        return Choices(distribution.choices)
    if not isinstance(distribution, FloatDistribution | IntDistribution):
        raise TypeError(f"evotell does not know {distribution}")
    low, high, step = distribution.low, distribution.high, distribution.step
    if step is None:
        return Reals(low, high, log=distribution.log)
    kind = int if isinstance(distribution, IntDistribution) else float
    return (LogSteps if distribution.log else Steps)(kind, exact(low), exact(high), exact(step))
