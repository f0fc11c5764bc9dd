"""Keeps the library's matrix work on one core, and out of the way of the user's workers."""

import sys
import threading
from contextlib import AbstractContextManager, nullcontext
from functools import cache

lazy from threadpoolctl import LibController, ThreadpoolController

_TOO_SMALL_TO_SPREAD = 50_000  # multiplications
_NOTHING = nullcontext()
# The setting is global: without turns, one thread could restore what another had set.
_TURN = threading.RLock()


def one_core(multiplications: int) -> AbstractContextManager[None]:
    """A context in which BLAS uses one thread, which also makes its rounding repeatable."""
    return _NOTHING if multiplications < _TOO_SMALL_TO_SPREAD else _OneCore()


class _OneCore:
    """What threadpoolctl's `limit` does, in a tenth of the time."""

    def __enter__(self) -> None:
        libraries = _libraries("scipy.linalg" in sys.modules)
        _TURN.acquire()
        self.before = [(lib, count) for lib in libraries if (count := lib.get_num_threads()) != 1]
        for library, _ in self.before:
            library.set_num_threads(1)

    def __exit__(self, *_: object) -> None:
        for library, count in self.before:
            library.set_num_threads(count)
        _TURN.release()


@cache
def _libraries(_with_scipy: bool) -> list[LibController]:
    """Those that are loaded. scipy brings one of its own."""
    return ThreadpoolController().select(user_api="blas").lib_controllers
