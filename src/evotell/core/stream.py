"""Randomness as an address, so that any step of a run can be replayed."""

import math
import threading
from functools import cache
from hashlib import blake2b
from numbers import Integral
from statistics import NormalDist

import numpy as np

from evotell.core.arrays import Floats, Ints, pick
from evotell.core.state import state

Shape = int | tuple[int, ...]


class _Engine(threading.local):
    """One generator a thread. Re-keying it for a draw takes a tenth of the time of making one."""

    def __init__(self) -> None:
        self.bits = np.random.PCG64DXSM(0)
        self.generator = np.random.Generator(self.bits)


_ENGINE = _Engine()
_MANY = 400


@cache
def _quantiles() -> Floats:
    return np.array(list(map(NormalDist().inv_cdf, (np.arange(0.5, 2**16) / 2**16).tolist())))


@state
class Stream:
    """A sequence of random draws, fixed by a seed and a path.

    The k-th draw depends on the address and on k alone, not on the sizes of the draws before it.
    Draw few, large arrays: each call costs about as much as 500 numbers.
    """

    address: bytes
    draws: int = 0

    @staticmethod
    def from_seed(seed: int | np.random.SeedSequence) -> Stream:
        """The root of all of a run's streams."""
        given: object = seed
        if isinstance(given, Integral) and not isinstance(given, bool):
            if int(given) < 0:
                raise ValueError(f"seed must not be negative, got {seed}")
            given = np.random.SeedSequence(int(given))
        if not isinstance(given, np.random.SeedSequence):
            raise TypeError(f"seed must be an int or a numpy SeedSequence, got {seed!r}")
        return Stream(given.generate_state(4).astype("<u4").tobytes())

    def child(self, index: int) -> Stream:
        """The stream one level down, at its first draw. It is independent of this one."""
        return Stream(self.address + index.to_bytes(8))

    def uniform(self, shape: Shape) -> Floats:
        """Numbers in [0, 1)."""
        return self._next().random(shape)

    def normal(self, shape: Shape) -> Floats:
        """Standard normal numbers. Many are drawn from 65,536 quantiles, four times as fast."""
        count = shape if isinstance(shape, int) else math.prod(shape)
        if count < _MANY:
            return self._next().standard_normal(shape)
        words = self._next().bit_generator.random_raw(count // 4 + 1).astype("<u8", copy=False)
        normals: Floats = _quantiles().take(words.view("<u2")[:count], mode="wrap")
        return normals.reshape(shape)

    def integers(self, count: int, shape: Shape) -> Ints:
        """Integers from 0 to `count` - 1."""
        return pick(self.uniform(shape), count)

    def generator(self) -> np.random.Generator:
        """A numpy generator, for other distributions. Use it within one step: it is not saved."""
        return np.random.default_rng(self._next().integers(2**63, size=2))

    def skip(self) -> None:
        """Pass over a draw."""
        self.draws += 1

    def _next(self) -> np.random.Generator:
        key = blake2b(self.address + self.draws.to_bytes(8), digest_size=32).digest()
        self.draws += 1
        _ENGINE.bits.state = {
            "bit_generator": "PCG64DXSM",
            "state": {"state": int.from_bytes(key[:16]), "inc": int.from_bytes(key[16:]) | 1},
            "has_uint32": 0,
            "uinteger": 0,
        }
        return _ENGINE.generator
