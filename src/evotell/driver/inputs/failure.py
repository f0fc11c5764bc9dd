"""Why an evaluation gave nothing."""

import pickle
import signal
from contextlib import suppress
lazy import traceback

import attrs

from evotell.driver.inputs import mistakes
lazy from evotell.driver.processes.parcel import seal_reply


@attrs.frozen
class Failure:
    """Why an evaluation gave no value."""

    message: str
    error: BaseException | None = None
    """What to raise if the function turns out never to work."""

    @staticmethod
    def of(error: BaseException) -> Failure:
        """The failure that an exception stands for."""
        return Failure(mistakes.describe(error), error)

    def __reduce__(self) -> tuple[object, ...]:
        # Pickling drops a traceback, and an exception that cannot be unpickled breaks a whole pool.
        if self.error is None:
            return Failure, (self.message,)
        frames = "".join(traceback.format_tb(self.error.__traceback__)).rstrip()
        for dumps in (pickle.dumps, seal_reply):
            with suppress(Exception):
                return _received, (self.message, dumps(self.error), frames)
        return _received, (self.message, b"", frames)


def _received(message: str, pickled: bytes, frames: str) -> Failure:
    try:
        error: BaseException = pickle.loads(pickled)
    except Exception:
        error = RuntimeError(message)
    if frames:
        error.add_note(f"In the worker:\n{frames}")
    return Failure(message, error)


def timed_out(timeout: float) -> TimeoutError:
    """The error of an evaluation that hung."""
    return TimeoutError(f"no result after {timeout:g} s")


def describe_exit(status: int) -> str:
    """How a process ended, as a predicate."""
    if status < 0:
        return f"was killed by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}"
