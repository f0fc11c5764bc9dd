"""Optuna's distributions and trials, in evotell's terms."""

import math
from collections.abc import Mapping, Sequence

from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.study import Study, StudyDirection
from optuna.trial import FrozenTrial, TrialState

from evotell.integrations.runs import Mark
from evotell.spaces.params.axes import Axis, Choices, LogSteps, Reals, Steps, exact

_BEST_FINITE = -1e300  # stands in for an infinitely good value, which Optuna allows


def trials_of(study: Study) -> list[FrozenTrial]:
    """Every trial, by its number. Under Hyperband, `get_trials` has only those of one bracket."""
    return study._storage.get_all_trials(study._study_id, deepcopy=False)


def mark_of(
    study: Study, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None
) -> Mark:
    """A trial's result. A pruned one ranks behind those that are complete."""
    if state not in (TrialState.COMPLETE, TrialState.PRUNED):
        return Mark()
    signs = [-1.0 if way == StudyDirection.MAXIMIZE else 1.0 for way in study.directions]
    lowered = tuple(
        max(sign * values[at], _BEST_FINITE) if values else math.inf
        for at, sign in enumerate(signs)
    )
    violation = sum(max(excess, 0.0) for excess in trial.constraints.values())
    if state == TrialState.PRUNED:
        # An early value is not comparable with a late one: the further it got, the better.
        return Mark(lowered, violation + 1 / (1 + len(trial.intermediate_values)))
    return Mark(lowered, violation, trial.constraints)


def axes_of(distributions: Mapping[str, BaseDistribution]) -> dict[str, Axis]:
    """The axis of each, in the order of their names."""
    axes = {}
    for name, distribution in sorted(distributions.items()):
        try:
            axes[name] = axis_of(distribution)
        except (TypeError, ValueError) as error:
            raise type(error)(f"the parameter {name} cannot be searched: {error}") from None
    return axes


def axis_of(distribution: BaseDistribution) -> Axis:
    """A distribution's values."""
    if isinstance(distribution, CategoricalDistribution):
        return Choices.ranked(distribution.choices)
    if not isinstance(distribution, FloatDistribution | IntDistribution):
        raise TypeError(f"evotell does not know {distribution}")
    low, high, step = distribution.low, distribution.high, distribution.step
    if step is None:
        return Reals(low, high, log=distribution.log)
    kind = int if isinstance(distribution, IntDistribution) else float
    return (LogSteps if distribution.log else Steps)(kind, exact(low), exact(high), exact(step))
