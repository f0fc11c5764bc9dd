"""Ctrl-C, held back while the optimizer is half way through a change."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Shield:
    """Within `with shield:`, a first Ctrl-C waits until the block ends."""

    def __init__(self) -> None:
        self._up = False
        self._waiting = False

    def __enter__(self) -> None:
        self._up = True

    def __exit__(self, *_: object) -> None:
        self._up = False
        if self._waiting:
            self._waiting = False
            raise KeyboardInterrupt

    @contextmanager
    def installed(self) -> Iterator[None]:
        """Take charge of Ctrl-C, unless the program handles it in a way of its own."""
        main = threading.current_thread() is threading.main_thread()
        if not main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
            yield
            return
        signal.signal(signal.SIGINT, self._handle)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, signal.default_int_handler)

    def _handle(self, *_: object) -> None:
        if not self._up or self._waiting:
            self._waiting = False
            raise KeyboardInterrupt
        self._waiting = True
