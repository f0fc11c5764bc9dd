"""Calls in other environments, for the peers that cannot be installed beside evotell.

    MINIONPY.call(function, *arguments)

The function, its arguments and its result travel by pickle. So its module must import there: in an
older Python, with no evotell.
"""

import atexit
import os
import pickle
import subprocess
import sys
import time
import traceback
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_spent = {}


@dataclass(frozen=True)
class Environment:
    """A process that uv starts at the first call, and that lasts as long as this one."""

    python: str
    requirements: tuple

    def call(self, function, /, *arguments, **keywords):
        """What a function returns there. If it raises, a RuntimeError holds the traceback."""
        process = _start(self, os.getpid())
        try:
            _send(process.stdin, pickle.dumps((function, arguments, keywords)))
            result, error, seconds = pickle.load(process.stdout)
        except (BrokenPipeError, EOFError):  # fmt: skip  # 3.13 needs the parentheses
            raise RuntimeError(f"{self} exited with status {process.wait()}") from None
        _spent[self] = _spent.get(self, 0.0) + seconds
        if error:
            raise RuntimeError(f"in {self}:\n{error}")
        return result


MINIONPY = Environment("3.14", ("minionpy>=1.9.1", "ioh>=0.4", "threadpoolctl>=3.8"))
PYRIBS = Environment("3.14", ("ribs>=0.12",))  # numba holds numpy back
FCMAES = Environment("3.13", ("fcmaes>=2.0",))


def process_time():
    """The CPU seconds of this process, and of the calls that it has made elsewhere."""
    return time.process_time() + sum(_spent.values())


@cache
def _start(environment, _owner):
    """A forked process must not share its parent's pipes, so each owner has its own."""
    command = [sys.executable, "-m", "uv", "run", "--quiet", "--no-project", "--isolated"]
    command += ["--python", environment.python]
    command += [f"--with={requirement}" for requirement in environment.requirements]
    process = subprocess.Popen(
        [*command, "python", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        cwd=Path(__file__).parents[1],
        env=os.environ | _ONE_THREAD,
    )
    atexit.register(process.communicate)
    return process


def _send(pipe, message):
    pickle.dump(message, pipe)
    pipe.flush()


def _serve():
    # Whatever the peers print, from C++ too, must stay out of the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    while sys.stdin.buffer.peek():
        request, started = pickle.load(sys.stdin.buffer), time.process_time()
        try:
            function, arguments, keywords = pickle.loads(request)
            result, error = function(*arguments, **keywords), None
        except Exception:
            result, error = None, traceback.format_exc()
        _send(replies, (result, error, time.process_time() - started))


if __name__ == "__main__":
    _serve()
