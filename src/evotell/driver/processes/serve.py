"""What runs in a worker process.

Its first message is None once it is ready, or else the `Failure` of its start. After that it
answers each message with the function's result.
"""

import mmap
import multiprocessing
import os
import pickle
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing import connection as pipes
from typing import NoReturn

import numpy as np

from evotell.driver.inputs.failure import Failure
from evotell.driver.processes import descendants

if sys.platform == "win32":
    Pipe = pipes.PipeConnection
else:
    Pipe = pipes.Connection

type Function = Callable[[object], object]


def as_interpreter(messages: int, lifeline: int) -> None:
    """Serve the parcel on standard input, until the other end of the lifeline is closed."""

    def load() -> Function:
        # Workers share the file's position, so it is mapped and not read.
        with mmap.mmap(0, 0, access=mmap.ACCESS_READ) as parcel:
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            function: Function = pickle.loads(parcel)
        return function

    _serve(Pipe(messages), partial(pipes.wait, [Pipe(lifeline)]), load)


def as_child(messages: Pipe, function: Function, prepare: Callable[[], object]) -> None:
    """Serve a function in a process of `multiprocessing`, until its parent ends."""

    def load() -> Function:
        np.random.seed()  # noqa: NPY002 - forked workers would all draw the same numbers
        prepare()
        return function

    if parent := multiprocessing.parent_process():
        _serve(messages, parent.join, load)


def _serve(
    messages: Pipe, await_parent: Callable[[], object], load: Callable[[], Function]
) -> None:
    descendants.keep_track()
    threading.Thread(target=_end_after, args=(await_parent,), daemon=True).start()
    reply: object = None
    try:
        function = load()
    except Exception as error:
        reply = Failure.of(error)
    while True:
        try:
            messages.send(reply)
            message = messages.recv_bytes()
        except EOFError, ConnectionError:
            _end_after(await_parent)
        reply = function(pickle.loads(message))
        descendants.reap()
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()


def _end_after(wait: Callable[[], object]) -> NoReturn:
    with suppress(OSError):
        wait()
    descendants.kill(os.getpid())
    os._exit(1)
