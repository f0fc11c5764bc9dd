"""Keeps the library's matrix work on one core, and out of the way of the user's workers."""

import threading
from collections.abc import Generator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from threadpoolctl import ThreadpoolController

_TOO_SMALL_TO_SPREAD = 50_000  # multiplications
_NOTHING = nullcontext()
# The setting is global: without turns, one thread could restore what another had set.
_TURN = threading.RLock()


def one_core(multiplications: int) -> AbstractContextManager[None]:
    """A context in which BLAS uses one thread, which also makes its rounding repeatable."""
    return _NOTHING if multiplications < _TOO_SMALL_TO_SPREAD else _limited()


@contextmanager
def _limited() -> Generator[None]:
    with _TURN, _libraries().limit(limits=1, user_api="blas"):
        yield


@cache
def _libraries() -> "ThreadpoolController":
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
