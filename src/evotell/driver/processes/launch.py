"""The two ways to start a worker process."""

import os
import pickle
import subprocess
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import Pipe as make_pipe  # noqa: N813
from multiprocessing.context import DefaultContext
from tempfile import TemporaryFile
from typing import Protocol

import attrs

from evotell.driver.processes.parcel import Parcel
from evotell.driver.processes.serve import Pipe, as_child

_MAIN = f"""\
import sys
sys.path[:] = sys.argv[3:]
from {as_child.__module__} import as_interpreter
as_interpreter(int(sys.argv[1]), int(sys.argv[2]))"""


class Process(Protocol):
    """The part of `multiprocessing.Process` that is needed of a worker."""

    @property
    def pid(self) -> int | None:
        """Its id."""

    @property
    def exitcode(self) -> int | None:
        """Its status, once it has ended."""

    def kill(self) -> None:
        """End it."""

    def join(self, timeout: float | None = None) -> None:
        """Wait for it to end."""


class Launcher(ABC):
    """Starts processes that serve one function."""

    @abstractmethod
    def start(self, messages: Pipe, sample: object) -> Process:
        """A new process that listens on a pipe, for messages like the sample."""

    @abstractmethod
    def encode(self, message: object) -> bytes:
        """A pickle that those processes can read."""

    def close(self) -> None:
        """Start no more."""


class Interpreters(Launcher):
    """New interpreters, which get the function in a parcel.

    Unlike forks they are safe beside threads. Unlike the other processes of `multiprocessing`,
    they do not run the script again, and leave no helper process behind.
    """

    def __init__[T](self, function: Callable[[T], object]) -> None:
        self._function = function
        self._parcel: Parcel | None = None
        self._file = TemporaryFile()  # noqa: SIM115
        self._lifeline, self._held = make_pipe(duplex=False)

    def start(self, messages: Pipe, sample: object) -> Process:
        """A new process that listens on a pipe, for messages like the sample."""
        self._packed(sample)
        handles = [messages.fileno(), self._lifeline.fileno()]
        options = [f"-W{option}" for option in sys.warnoptions] + ["-O"] * sys.flags.optimize
        command = [sys.executable, *options, "-c", _MAIN, *map(str, [*handles, *sys.path])]
        if sys.platform == "win32":
            for handle in handles:
                os.set_handle_inheritable(handle, True)
            inherited = subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles})
            return _Interpreter(subprocess.Popen(command, stdin=self._file, startupinfo=inherited))
        return _Interpreter(
            subprocess.Popen(command, stdin=self._file, pass_fds=handles, start_new_session=True)
        )

    def encode(self, message: object) -> bytes:
        """A pickle that those processes can read."""
        return self._packed(message).seal(message)

    def close(self) -> None:
        """Start no more. A process whose start was interrupted ends with its lifeline."""
        for resource in (self._file, self._lifeline, self._held):
            resource.close()

    def _packed(self, sample: object) -> Parcel:
        if self._parcel is None:
            self._parcel = Parcel(self._function, sample)
            self._parcel.write(self._file)
        return self._parcel


@attrs.frozen
class Children[T](Launcher):
    """Processes of `multiprocessing`, which alone can inherit its queues and locks."""

    function: Callable[[T], object]
    context: DefaultContext
    prepare: Callable[[], object]

    def start(self, messages: Pipe, sample: object) -> Process:
        """A new process that listens on a pipe."""
        arguments = messages, self.function, self.prepare
        process = self.context.Process(target=as_child, args=arguments, name="evotell worker")
        process.start()
        return process

    def encode(self, message: object) -> bytes:
        """A pickle that those processes can read."""
        return pickle.dumps(message)


@attrs.frozen
class _Interpreter:
    popen: subprocess.Popen[bytes]

    @property
    def pid(self) -> int:
        return self.popen.pid

    @property
    def exitcode(self) -> int | None:
        return self.popen.poll()

    def kill(self) -> None:
        self.popen.kill()

    def join(self, timeout: float | None = None) -> None:
        with suppress(subprocess.TimeoutExpired):
            self.popen.wait(timeout)
