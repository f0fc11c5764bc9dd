"""Independent pieces of work on several processes, with a progress bar."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial
from itertools import islice

lazy from rich import progress as bars
lazy from rich.console import Console

from evotell.driver.inputs.checks import as_int
from evotell.driver.inputs.failure import Failure
lazy from evotell.driver.processes.crew import Crew
lazy from evotell.driver.processes.launch import Interpreters


def completed[T, R](
    function: Callable[[T], R],
    items: Sequence[T],
    *,
    workers: int = 1,
    progress: bool = False,
    earlier: int = 0,
) -> list[R]:
    """The function's result for each item, in their order, which is also the order of starting.

    One worker is this process itself. After an exception, what is under way is finished and nothing
    more is started. The bar counts `earlier` pieces as done already.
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
    waiting = iter(range(len(items)))
    failure: Failure | None = None
    with closing(Crew[int, R](Interpreters(partial(_attempt, function, items)))) as crew:
        while True:
            for index in islice(waiting, 0 if failure else workers - len(crew)):
                crew.submit(index)
            if not crew:
                break
            for index, reply in crew.collect(patience=1):
                if isinstance(reply, Failure):
                    failure = failure or reply
                else:
                    yield index, reply
    if failure:
        raise failure.error or RuntimeError(failure.message)


def _attempt[T, R](function: Callable[[T], R], items: Sequence[T], index: int) -> R | Failure:
    try:
        return function(items[index])
    except Exception as error:
        return Failure.of(error)
