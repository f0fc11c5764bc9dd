"""Keeping track of every process that a worker starts, so that all can be ended with it."""

import os
import signal
import sys
from contextlib import suppress
lazy import ctypes

lazy import psutil

_PR_SET_CHILD_SUBREAPER = 36


def keep_track() -> None:
    """Make this process the head of a group, which the terminal's Ctrl-C does not reach."""
    if sys.platform == "win32":
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        return
    with suppress(PermissionError):  # it was started in a session of its own
        os.setsid()
    if sys.platform == "linux":
        # A daemon leaves its group and its parent. It then becomes our child, and not init's.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def reap() -> None:
    """Clear away the adopted processes that have ended."""
    if sys.platform == "linux":
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


def kill(head: int, *, alive: bool = True) -> None:
    """Kill a process and all that it started: by descent while it lives, and then by its group."""
    killed: set[psutil.Process] = set()
    with suppress(psutil.Error):
        if alive and head != os.getpid():
            psutil.Process(head).suspend()  # or it would go on, and start more
        while alive and (members := set(psutil.Process(head).children(recursive=True)) - killed):
            for member in members:
                with suppress(psutil.Error):
                    member.kill()
            killed |= members
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(head, signal.SIGKILL)
