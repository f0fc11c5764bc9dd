"""An Optuna sampler that runs any evotell strategy."""

import math
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress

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
        self._searches: dict[tuple[str, StudyDirection], _StudySearch] = {}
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
        key = study.study_name, study.direction
        if key not in self._searches:
            trials = study.get_trials(deepcopy=False)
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

    def begin(self, study: Study, trial: FrozenTrial) -> None:
        # Enqueued and retried trials come with parameters, so their results are outside data.
        if not self._distributions or trial.params or trial.system_attrs.get("fixed_params"):
            return
        if self._runs is None:
            space = _space(self._distributions)
            self._runs = Runs(space, self._strategy, self._seeds.spawn(1)[0])
            for past in study.get_trials(deepcopy=False):
                _learn(self._runs, past, _score(study, past, past.state, past.values))
        self._loans[trial.number] = self._runs, self._runs.ask(1)[0]

    def sample(self, trial: FrozenTrial, name: str, distribution: BaseDistribution) -> object:
        coordinate = None
        if trial.number in self._loans:
            runs, loan = self._loans[trial.number]
            if name in loan.candidate.x:
                if distribution == self._distributions[name]:
                    return loan.candidate.x[name]
                # Its range depends on the trial: keep its place within the range.
                coordinate = runs.space.axes[name].coordinate(loan.candidate.x[name])
        row = np.array([[self._random.random() if coordinate is None else coordinate]])
        return _space({name: distribution}).decode(row)[0][name]

    def end(self, trial: FrozenTrial, score: Score) -> None:
        if trial.number in self._loans:
            runs, loan = self._loans.pop(trial.number)
            runs.tell(loan, score)
        elif self._runs:
            _learn(self._runs, trial, score)
        if trial.distributions.keys() - self._distributions.keys():
            self._distributions, self._runs = trial.distributions | self._distributions, None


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
    constraints: Mapping[str, float] = getattr(trial, "constraints", {})  # from Optuna 5 on
    violation = sum(max(excess, 0.0) for excess in constraints.values())
    if state == TrialState.PRUNED:
        # An early value is not comparable with a late one: the further it got, the better.
        violation += 1 / (1 + len(trial.intermediate_values))
    return Score.of(max(sign * values[0], _BEST_FINITE) if values else math.inf, violation)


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
