"""Coupling from the past (J. Propp and D. Wilson, 1996).

A copy of the chain starts in every state at the time -T, and all run to 0 on the same random
numbers. If they have not all met, T doubles, and each time keeps the numbers that it had.
"""

from bisect import bisect
from collections.abc import Callable, Container, Hashable, Iterable, Sequence
from itertools import islice
from numbers import Integral
from typing import cast

import numpy as np
lazy from scipy.sparse import csr_array, sparray

from evotell.core.arrays import Floats, Matrix
from evotell.core.doubling import Clock
from evotell.core.stream import Stream
from evotell.exact.obstacles import NoCoalescence, check_maps, check_moves

type Transitions = Sequence[Sequence[float]] | Matrix[np.float64] | sparray

MAX_STATES = 1_000_000
_MAX_COPIES = 2**16  # that run at once, unless one sample needs more


class MarkovChain[S: Hashable]:
    """A finite chain, from which to draw exact samples of its stationary distribution.

    Args:
        states: Every state. They may be any hashable values.
        update: The next state, from a state and a uniform number in [0, 1). It must depend on
            nothing else, since every copy of the chain and every replay gets the same number.
    """

    def __init__(self, states: Iterable[S], update: Callable[[S, float], S]) -> None:
        self._states = frozenset(_listed(states))
        self._draws = 1
        self._step: Callable[..., S] = update

    @staticmethod
    def from_maps[T: Hashable](
        states: Iterable[T],
        maps: Sequence[Callable[[T], T]],
        probabilities: Sequence[float] | None = None,
    ) -> MarkovChain[T]:
        """The chain that applies one of some maps at each step: by default, each as often.

        Raises:
            NoCoalescence: If no sequence of the maps takes all states to one.
        """
        listed = _listed(states)
        if not maps:
            raise ValueError("maps is empty")
        even = np.full(len(maps), 1 / len(maps))
        chances = even if probabilities is None else np.array(probabilities, np.float64)
        if chances.shape != even.shape:
            raise ValueError(f"there are {len(maps)} maps, but {chances.size} probabilities")
        bounds = _cumulative("the probabilities", chances).tolist()
        tables = [{state: function(state) for state in listed} for function in maps]
        places = {state: place for place, state in enumerate(listed)}
        for index, table in enumerate(tables):
            _require_states(f"map {index}", table.values(), table)
        images = np.array([[places[image] for image in table.values()] for table in tables])
        check_maps(listed, images[chances > 0])
        return MarkovChain(listed, lambda state, u: tables[bisect(bounds, u)][state])

    @staticmethod
    def from_matrix(matrix: Transitions) -> MarkovChain[int]:
        """The chain on 0, 1, 2... whose row i gives the chance of each move from i.

        The matrix may be a sparse array of scipy's.

        Raises:
            NoCoalescence: If the chain is periodic, or has several stationary distributions.
        """
        rows = csr_array(cast("Matrix[np.float64]", matrix), dtype=np.float64, copy=True)
        if rows.shape != rows.shape[:1] * 2:
            raise ValueError(f"a transition matrix is square, got the shape {rows.shape}")
        states = _listed(range(rows.shape[0]))
        rows.sum_duplicates()
        rows.eliminate_zeros()
        starts = rows.indptr.tolist()
        for state, chances in enumerate(np.split(rows.data, starts[1:-1])):
            chances[:] = _cumulative(f"row {state}", chances)
        check_moves(states, np.repeat(states, np.diff(starts)), rows.indices.astype(np.int64))
        bounds, targets = rows.data.data, rows.indices.data

        def step(state: int, uniform: float, coin: float, shift: float) -> int:
            # One number for all states merges most chains fastest, but leaves some apart for ever.
            # So half of the steps give states pairwise independent numbers: any two can then meet.
            if coin < 0.5:
                uniform = (uniform + state * shift) % 1
            return targets[bisect(bounds, uniform, starts[state], starts[state + 1])]

        chain = MarkovChain(states, lambda state, _: state)
        chain._draws, chain._step = 3, step
        return chain

    def sample(
        self, count: int, *, seed: int | np.random.SeedSequence, max_steps: int = 2**17
    ) -> list[S]:
        """Independent samples. A smaller count gives the first of a larger one's.

        Args:
            count: How many.
            seed: Fixes them.
            max_steps: How far into the past it may go.

        Raises:
            NoCoalescence: If a sample needs more. None is returned then, since the samples that
                coalesce early are not distributed as the others are.
        """
        for name, value, least in ("count", count, 0), ("max_steps", max_steps, 1):
            if not isinstance(value, Integral):
                raise TypeError(f"{name} must be an int, got {value!r}")
            if int(value) < least:
                raise ValueError(f"{name} must be at least {least}, got {value}")
        root, samples = Stream.from_seed(seed), list[S]()
        while (done := len(samples)) < count:
            # Blocks start small, so that a chain which does not coalesce is found out by one.
            block = min(done + 1, count - done, max(1, _MAX_COPIES // len(self._states)))
            samples += self._block(block, Clock(root.child(done), "backward"), max_steps)
        return samples

    def _block(self, count: int, clock: Clock, max_steps: int) -> list[S]:
        ends: dict[int, S] = {}
        while True:
            copies = {sample: self._states for sample in range(count) if sample not in ends}
            self._run_to_zero(copies, clock)
            ends |= {sample: next(iter(left)) for sample, left in copies.items() if len(left) == 1}
            if len(ends) == count:
                return [ends[sample] for sample in range(count)]
            if 2 * clock.horizon > max_steps:
                left = max(copies.values(), key=len)
                one, other = sorted(map(repr, left))[:2]
                raise NoCoalescence(
                    f"from {clock.horizon:,} steps back, the copies still end in {len(left):,} "
                    f"states, such as {one} and {other}. Either the chain mixes slowly (raise "
                    "max_steps), or its update never takes these to the same state"
                )
            clock.extend()

    def _run_to_zero(self, copies: dict[int, frozenset[S]], clock: Clock) -> None:
        shape, step = (max(copies) + 1, self._draws), self._step
        while True:
            numbers = clock.map().uniform(shape)
            for sample, states in copies.items():
                uniforms = numbers[sample].tolist()
                copies[sample] = after = frozenset([step(state, *uniforms) for state in states])
                if not after <= self._states:
                    _require_states("update", after, self._states)
            if clock.tick():
                return


def _listed[S: Hashable](states: Iterable[S]) -> list[S]:
    listed = list(islice(states, MAX_STATES + 1))
    if not 1 <= len(listed) <= MAX_STATES:
        raise ValueError(f"a chain must have from 1 to {MAX_STATES:,} states")
    return list(dict.fromkeys(listed))


def _cumulative(name: str, chances: Floats) -> Floats:
    """The running total of probabilities, ending at exactly 1."""
    if not (chances >= 0).all():
        raise ValueError(f"{name} must not be negative or NaN, got {chances.min()}")
    if not abs(chances.sum() - 1) <= 1e-6:
        raise ValueError(f"{name} must add up to 1, not {chances.sum():.9g}")
    totals = chances.cumsum()
    shares: Floats = totals / totals[-1]
    return shares


def _require_states[S: Hashable](name: str, images: Iterable[S], states: Container[S]) -> None:
    for image in images:
        if image not in states:
            raise ValueError(f"{name} gives {image!r}, which is not one of the states")
