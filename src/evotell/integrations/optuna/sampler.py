"""The sampler, which keeps a search for each study."""

import threading
from collections.abc import Mapping, Sequence
from uuid import uuid4

import numpy as np
from optuna.distributions import BaseDistribution, FloatDistribution
from optuna.samplers import BaseSampler
from optuna.study import Study
from optuna.trial import FrozenTrial, TrialState

from evotell.driver.inputs.checks import as_int
from evotell.integrations.optuna.search import StudySearch
from evotell.integrations.optuna.terms import axes_of, mark_of, trials_of
from evotell.integrations.runs import Recipe, Runs
from evotell.spaces.params.named import Named

_STUDY = "evotell:study"  # a system attribute


class EvotellSampler(BaseSampler):
    """Samples floats, ints and categories together, for one objective or several.

    The space is every parameter that a finished trial has had. A parameter is sampled at random
    until then, and so is what an enqueued trial leaves open. The trials also show which parameters
    depend on which choices.

    Args:
        strategy: Any strategy for numbers, or for several objectives if the study has those. The
            default is `Auto(self_stop=False)`.
        seed: Fixes every random choice, if trials run one at a time.
        search_space: Parameters that are known before the first trial.
    """

    def __init__(
        self,
        strategy: Recipe | None = None,
        *,
        seed: int,
        search_space: Mapping[str, BaseDistribution] | None = None,
    ) -> None:
        self._strategy = strategy
        self._seed = as_int("seed", seed, 0)
        self._given = dict(search_space or {})
        self._searches: dict[tuple[str, str], StudySearch] = {}
        self._lock = threading.Lock()
        # Refuses an unsuitable strategy now, and not in the second trial.
        space = Named(axes_of(self._given or {"x": FloatDistribution(0, 1)}))
        try:
            Runs(space, strategy, self._seeds(0), 2)
        except TypeError:
            Runs(space, strategy, self._seeds(0), 1)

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
            self._search(study, trial).end(trial, state, mark_of(study, trial, state, values))

    def _seeds(self, first_trial: int) -> np.random.SeedSequence:
        # Processes that share a study, or resume it, must not repeat each other's points.
        return np.random.SeedSequence(self._seed, spawn_key=(first_trial,))

    def _search(self, study: Study, trial: FrozenTrial) -> StudySearch:
        key = study.study_name, _identity(study)
        if key not in self._searches:
            trials = trials_of(study)
            seen = {name: kind for past in trials for name, kind in past.distributions.items()}
            seeds = self._seeds(trial.number)
            self._searches[key] = StudySearch(self._strategy, seeds, seen | self._given)
        return self._searches[key]


def _identity(study: Study) -> str:
    """What tells a study from others of its name, in another storage or since deleted."""
    storage, key = study._storage, study._study_id
    if (identity := storage.get_study_system_attrs(key).get(_STUDY)) is None:
        storage.set_study_system_attr(key, _STUDY, identity := uuid4().hex)
    return str(identity)
