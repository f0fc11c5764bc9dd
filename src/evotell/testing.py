"""The contract that every strategy and controller must meet, yours as well as evotell's.

```python
from evotell.testing import check_strategy

check_strategy(MyStrategy(), et.Box(low=-1, high=1, dim=3))
```

Each of `CONTRACTS` is a function of the same two arguments, so that a test runner can show them
one by one. A broken contract raises an AssertionError that says what was expected. A strategy for
several objectives is checked with two.
"""

import math
import random
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from evotell.core.domain import Domain
from evotell.core.reason import Reason
from evotell.core.several import Several
from evotell.core.space import Space
from evotell.core.strategy import Strategy
from evotell.driver.batch import Batch, Candidate
from evotell.driver.fronts.front import Front
from evotell.driver.fronts.optimizer import ParetoOptimizer
from evotell.driver.inputs.objectives import Direction
from evotell.driver.optimizer import Optimizer
from evotell.driver.result import NoResult

__all__ = ["CONTRACTS", "check_strategy"]


_BUDGET = 300
_TINY = 4  # populations: a space with no more points may as well be listed
_PATIENCE = 10  # budgets, for a strategy that samples at length before it learns

_Trace = list[tuple[int, bytes]]
type _Run[X] = Optimizer[X] | ParetoOptimizer[X]
type Checked[D: Domain] = Strategy[D] | Strategy[Several[D]]


class Contract(Protocol):
    """One promise that a strategy keeps on a space."""

    __name__: str

    def __call__[D: Domain, X](self, strategy: Checked[D], space: Space[D, X], /) -> None:
        """Raise an AssertionError if it is broken."""


def _expect(holds: object, promise: str) -> None:
    if not holds:
        raise AssertionError(promise)


def _bowl[X](space: Space[Domain, X]) -> Callable[[X], float]:
    """An objective for any space: the distance of a point's row from a fixed one."""
    goal = space.domain.points(np.random.default_rng(0).random((1, space.domain.draws)))[0]
    weights = np.sqrt(np.arange(1, len(goal) + 1))
    # Encoding also raises if a candidate is outside the space.
    return lambda x: float(weights @ np.abs(space.encode(x) - goal.astype(np.float64)))


def _is_for_several(strategy: Strategy[Any]) -> bool:
    return any(isinstance(part, Strategy) and part.serves == "several" for part in strategy.parts())


def _start[X](
    space: Space[Domain, X], strategy: Strategy[Any], *, seed: int, budget: int, up: bool = False
) -> _Run[X]:
    if not _is_for_several(strategy):
        return Optimizer(space, strategy, seed=seed, budget=budget, maximize=up)
    direction: Direction = "max" if up else "min"
    objectives = {"value": direction, "sine": direction}
    return ParetoOptimizer(space, strategy, objectives=objectives, seed=seed, budget=budget)


def _tell[X](opt: _Run[X], told: Sequence[Candidate[X]], values: list[float]) -> None:
    """For several objectives the second is the first's sine, which conflicts with it in places."""
    if isinstance(opt, ParetoOptimizer):
        opt.tell(told, [(v, math.sin(v) if math.isfinite(v) else v) for v in values])
    elif isinstance(told, Batch):
        opt.tell(told, values)
    else:
        opt.tell(told[0], values[0])


def _global_generators() -> str:
    return f"{random.getstate()} {np.random.get_state()}"  # noqa: NPY002


def _trace[X](candidates: Iterable[Candidate[X]], space: Space[Domain, X]) -> _Trace:
    return [(candidate.id, space.encode(candidate.x).tobytes()) for candidate in candidates]


def _in_batches[X](opt: _Run[X], space: Space[Domain, X], f: Callable[[X], float]) -> _Trace:
    trace: _Trace = []
    while not opt.done:
        batch = opt.ask()
        _expect(batch, "with nothing pending, a run that is not done offers a candidate")
        trace += _trace(batch, space)
        with np.errstate(all="raise"):
            _tell(opt, batch, [f(candidate.x) for candidate in batch])
    return trace


def _in_disorder[X](opt: _Run[X], space: Space[Domain, X], rounds: range) -> _Trace:
    """Act as workers that finish out of order, and sometimes crash or give up."""
    f, trace = _bowl(space), _Trace()
    for turn in rounds:
        if opt.done:
            break
        rng = np.random.default_rng(turn)
        trace += _trace(opt.ask(int(rng.integers(1, 30))), space)
        pending = opt.pending()
        _expect(pending or opt.done, "a run that is not done has something to evaluate")
        _expect(opt.evaluations + len(pending) <= _BUDGET, "told and pending stay in the budget")
        for index in rng.permutation(len(pending))[: 1 + 2 * len(pending) // 3].tolist():
            candidate, fate = pending[index], rng.random()
            if fate < 0.05:
                opt.cancel(candidate)
            elif fate < 0.1:
                opt.fail(candidate)
            else:
                _tell(opt, [candidate], [f(candidate.x)])
    return trace


def loads_from_its_settings[D: Domain, X](strategy: Checked[D], space: Space[D, X], /) -> None:
    """Its settings survive JSON."""
    loaded = Strategy.model_validate_json(strategy.model_dump_json())
    _expect(loaded == strategy, f"{strategy!r} loads as itself, not as {loaded!r}")


def keeps_the_budget[D: Domain, X](strategy: Checked[D], space: Space[D, X], /) -> None:
    """It spends exactly the budget, unless it stops by itself."""
    for budget in (1, 5, 105):
        opt = _start(space, strategy, seed=1, budget=budget)
        asked = len(_in_batches(opt, space, _bowl(space)))
        _expect(asked == opt.evaluations <= budget, f"it asks at most {budget}, not {asked}")
        _expect(asked == budget or opt.result().reason is not Reason.BUDGET, "it spends the budget")


def depends_on_the_seed_alone[D: Domain, X](strategy: Checked[D], space: Space[D, X], /) -> None:
    """The same seed gives the same run, in either direction, with no use of global generators."""
    f, before = _bowl(space), _global_generators()
    down = _in_batches(_start(space, strategy, seed=2, budget=_BUDGET), space, f)
    opt = _start(space, strategy, seed=2, budget=_BUDGET, up=True)
    _expect(down == _in_batches(opt, space, lambda x: -f(x)), "a seed fixes the whole run")
    _expect(before == _global_generators(), "global generators are untouched")


def heeds_its_results[D: Domain, X](strategy: Checked[D], space: Space[D, X], /) -> None:
    """With the same seed, opposite results sooner or later lead to other candidates."""
    domain: Any = Several(space.domain, 2) if _is_for_several(strategy) else space.domain
    size = strategy.first_size(domain)
    # A population that is set to one member has nobody to select.
    if strategy.size == 1 or space.domain.cardinality <= _TINY * size:
        return
    f, budget = _bowl(space), _PATIENCE * (size + _BUDGET)
    runs = [_start(space, strategy, seed=6, budget=budget, up=up) for up in (False, True)]
    while not any(opt.done for opt in runs):
        batches = [opt.ask() for opt in runs]
        if _trace(batches[0], space) != _trace(batches[1], space):
            return
        values = [f(candidate.x) for candidate in batches[0]]
        for opt, batch in zip(runs, batches, strict=True):
            _tell(opt, batch, values)
    raise AssertionError("its candidates depend on the results that it is told")


def survives_bad_values[D: Domain, X](strategy: Checked[D], space: Space[D, X], /) -> None:
    """Failures and infinities cause no error or warning, and the best is the best told."""
    f, rng, told = _bowl(space), np.random.default_rng(3), list[float]()

    def unreliable(x: X) -> float:
        told.append([math.nan, math.inf, f(x), f(x)][int(rng.integers(4))] if told else f(x))
        return told[-1]

    opt = _start(space, strategy, seed=3, budget=_BUDGET)
    _in_batches(opt, space, unreliable)
    result = opt.result()
    _expect(result.failures == sum(map(math.isnan, told)), "each NaN counts as a failure")
    x, value = (result.x[0], result.f[0, 0]) if isinstance(result, Front) else (result.x, result.f)
    _expect(strategy.noisy or value == np.nanmin(told) == f(x), "the best is true")


def claims_nothing_on_a_plateau[D: Domain, X](strategy: Checked[D], space: Space[D, X], /) -> None:
    """Equal values end as `flat`, and failures as `all_failed`."""
    if space.domain.cardinality == 1:
        return
    opt = _start(space, strategy, seed=4, budget=_BUDGET)
    _in_batches(opt, space, lambda _: 7.0)
    _expect(opt.result().reason is Reason.FLAT, "equal values end as flat")
    opt = _start(space, strategy, seed=4, budget=_BUDGET)
    _in_batches(opt, space, lambda _: math.nan)
    try:
        reason = opt.result().reason
    except NoResult as error:
        reason = error.reason
    _expect(reason is Reason.ALL_FAILED, "failures end as all_failed")


def resumes_bit_for_bit[D: Domain, X](strategy: Checked[D], space: Space[D, X], /) -> None:
    """Saved and loaded again and again with candidates open, it runs as if it never was."""
    straight = _start(space, strategy, seed=5, budget=_BUDGET)
    resumed = _start(space, strategy, seed=5, budget=_BUDGET)
    with tempfile.TemporaryDirectory() as folder:
        for start in range(0, 10 * _BUDGET, 5):
            resumed.save(Path(folder, "run"))
            resumed = resumed.load(Path(folder, "run"), space)
            rounds = range(start, start + 5)
            same = _in_disorder(straight, space, rounds) == _in_disorder(resumed, space, rounds)
            _expect(same, "after a load, the same results give the same candidates")
            if straight.done:
                break
    _expect(straight.done and resumed.done, "results in any order lead to the end of the run")


CONTRACTS: tuple[Contract, ...] = (
    loads_from_its_settings,
    keeps_the_budget,
    depends_on_the_seed_alone,
    heeds_its_results,
    survives_bad_values,
    claims_nothing_on_a_plateau,
    resumes_bit_for_bit,
)


def check_strategy[D: Domain, X](strategy: Checked[D], space: Space[D, X]) -> None:
    """Check every contract, and raise an AssertionError at the first that is broken."""
    for contract in CONTRACTS:
        contract(strategy, space)
