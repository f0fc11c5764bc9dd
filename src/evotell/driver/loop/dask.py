"""A Dask client's executor, whose futures do not say when they start."""

import os
from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import suppress
from typing import Protocol, cast, override

import distributed

from evotell.driver.inputs.outcome import Outcome
from evotell.driver.loop.objective import Job, Objective
from evotell.driver.loop.pools import Borrowed


class _Client(Protocol):
    def subscribe_topic(self, topic: str, handler: Callable[[tuple[float, int]], None]) -> None: ...
    def unsubscribe_topic(self, topic: str) -> None: ...


class TimedOnDask(Borrowed):
    """Each task announces its start, so that its time in a queue does not count."""

    def __init__(
        self, executor: Executor, objective: Objective, workers: int | None, timeout: float
    ) -> None:
        super().__init__(executor, objective, workers, timeout)
        self._client = cast("_Client", vars(executor)["_client"])
        self._topic = f"evotell-{os.urandom(8).hex()}"
        self._begun: set[int] = set()
        self._client.subscribe_topic(self._topic, lambda event: self._begun.add(event[1]))

    @override
    def close(self) -> None:
        super().close()
        with suppress(Exception):  # the client has been closed
            self._client.unsubscribe_topic(self._topic)

    @override
    def _send(self, job: Job) -> Future[list[Outcome]]:
        future = self._executor.submit(_announced, self._topic, self._objective, job)
        future.add_done_callback(lambda _: self._begun.discard(job.ids[0]))
        return future

    @override
    def _is_queued(self, job: Job, future: Future[list[Outcome]]) -> bool:
        return job.ids[0] not in self._begun


def _announced(topic: str, objective: Objective, job: Job) -> list[Outcome]:
    distributed.get_worker().log_event(topic, job.ids[0])
    return objective(job)
