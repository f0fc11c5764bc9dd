"""Independent pieces of work on several processes, with a progress bar."""

import multiprocessing
import os
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from contextlib import closing
from itertools import islice

lazy from rich import progress as bars
lazy from rich.console import Console

from evotell.driver.inputs import as_int


def completed[T, R](
    function: Callable[[T], R],
    items: Sequence[T],
    *,
    workers: int = 1,
    progress: bool = False,
    earlier: int = 0,
) -> list[R]:
    """The function's result for each item, in their order, which is also the order of starting.

    One worker is this process itself. After an exception, nothing more is started. The bar counts
    `earlier` pieces as done already.
    """
    workers = min(as_int("workers", workers, 1), len(items))
    results: dict[int, R] = {}
    columns = (*bars.Progress.get_default_columns(), bars.MofNCompleteColumn())
    bar = bars.Progress(*columns, console=Console(stderr=True), disable=not progress)
    with bar, closing(_finishing(function, items, workers)) as finishing:
        runs = bar.add_task("Runs", total=earlier + len(items), completed=earlier)
        for index, result in finishing:
            results[index] = result
            bar.advance(runs)
    return [results[index] for index in range(len(items))]


def _finishing[T, R](
    function: Callable[[T], R], items: Sequence[T], workers: int
) -> Generator[tuple[int, R]]:
    if workers <= 1:
        yield from enumerate(map(function, items))
        return
    waiting = enumerate(items)
    running: dict[Future[R], int] = {}
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(workers, context, initializer=_end_with_parent) as pool:
        while True:
            # Nothing waits in the pool's own queue, where it would start after an interruption.
            for index, item in islice(waiting, workers - len(running)):
                running[pool.submit(function, item)] = index
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()


def _end_with_parent() -> None:
    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
