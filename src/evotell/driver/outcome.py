"""What one evaluation gave."""

import math
import pickle
import signal
lazy import traceback

import attrs


@attrs.frozen
class Constrained:
    """What a function returns when only the evaluation itself shows whether a point is feasible."""

    value: float
    violation: float
    """Above 0: a constraint is broken, by that much."""


@attrs.frozen
class Failure:
    """Why an evaluation gave no value."""

    message: str
    error: BaseException | None = None
    """What to raise if the function turns out never to work."""

    @staticmethod
    def of(error: BaseException) -> Failure:
        """The failure that an exception stands for."""
        return Failure(f"{type(error).__name__}: {error}".removesuffix(": "), error)

    def __reduce__(self) -> tuple[type[Failure], tuple[str, BaseException | None]]:
        # Pickling drops a traceback, and an exception that cannot be unpickled breaks a whole pool.

        if self.error is None:
            return Failure, (self.message, None)
        try:
            copy: BaseException = pickle.loads(pickle.dumps(self.error))
        except Exception:
            copy = RuntimeError(self.message)
        if frames := traceback.format_tb(self.error.__traceback__):
            copy.add_note("In the worker:\n" + "".join(frames).rstrip())
        return Failure, (self.message, copy)


type Outcome = tuple[float, float, Failure | None]
"""The value with the user's sign, the violation, and the failure if there was one."""


def failed(error: BaseException) -> Outcome:
    """The outcome of an evaluation that raised."""
    return math.nan, 0.0, Failure.of(error)


def describe_exit(status: int) -> str:
    """How a process ended, as a predicate."""
    if status < 0:
        return f"was killed by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}"
