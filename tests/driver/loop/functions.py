"""Objectives that worker processes can import, however they are started."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

import evotell as et

BOX = et.Box(low=-5, high=5, dim=3)


def sphere(x):
    return float(np.sum((x - 1) ** 2))


def spheres(x):
    return np.sum((x - 1) ** 2, axis=1)


def jittery(x):
    time.sleep(int.from_bytes(os.urandom(1)) * 4e-6)
    return sphere(x)


def segfaults(x, seed):
    if seed % 8 == 0:
        os.kill(os.getpid(), signal.SIGKILL)
    return sphere(x)


def hangs_with_children(folder, x):
    """The first call starts a child, one in a session of its own, and a daemon. All hang."""
    with suppress(FileExistsError), Path(folder, "pids").open("x") as file:
        sleep = [sys.executable, "-S", "-c", "import time; time.sleep(60)"]
        children = [subprocess.Popen(sleep, start_new_session=own) for own in (False, True)]
        daemon = subprocess.check_output(
            ["sh", "-c", "sleep 60 >&- & echo $!"], start_new_session=True
        )
        pids = os.getpid(), *(child.pid for child in children), int(daemon)
        print(*pids[: None if sys.platform == "linux" else -1], file=file, flush=True)
        time.sleep(60)
    return sphere(x)


class AwkwardError(Exception):
    def __init__(self, first, second):
        super().__init__(f"{first} and {second}")


def raises_what_cannot_be_unpickled(x):
    if x[0] < 0:
        raise AwkwardError("this", "that")
    return sphere(x)


def misspelt(x):
    return x.summ()


def prepare(offset):
    os.environ["OFFSET"] = str(offset)


def needs_preparing(x, seed):
    return segfaults(x, seed) + int(os.environ["OFFSET"])


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def same(first, second):
    """Whether two results list the same evaluations in the same order."""
    return first.reason == second.reason and all(
        np.array_equal(column, second.history[name], equal_nan=True)
        for name, column in first.history.items()
    )
