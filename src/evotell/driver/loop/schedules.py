"""The loops: when to ask, and in which order to tell."""

from collections import deque

from evotell.driver.loop.objective import outcomes
from evotell.driver.loop.session import Session
lazy from evotell.driver.loop.workers import Workers


def one_by_one[X](session: Session[X]) -> None:
    """Evaluate here, and tell each batch once it is complete or has met the target."""
    optimizer, objective, held = session.optimizer, session.objective, session.held
    batch = optimizer.pending()
    while not optimizer.done:
        batch = batch or session.ask()
        count = 0
        for identity, x in zip(batch.ids, batch.points, strict=True):
            if identity not in held and not (session.constraints and session.refuse(identity, x)):
                outcome = (
                    objective.one(x, batch[count].seed) if objective.seeded else objective.one(x)
                )
                if session.watched or outcome[2]:
                    session.record((identity,), (outcome,))
                    session.pause()
                else:
                    held[identity] = outcome
            count += 1
            if session.goal is not None and session.on_target(identity):
                break
        session.tell(batch.ids[:count])
        batch = batch[count:]


def by_matrix[X](session: Session[X]) -> None:
    """Evaluate here, in one call for each batch."""
    optimizer, objective = session.optimizer, session.objective
    batch = optimizer.pending()
    while not optimizer.done:
        batch = batch or session.ask()
        if indices := session.screen(batch):
            job = objective.job(batch, indices)
            told, whole = objective.many(job), len(indices) == len(batch)
            if whole and not isinstance(told, list) and session.tell_whole(batch, told):
                batch = batch[:0]
                continue
            session.record(job.ids, outcomes(told))
        session.pause()
        session.tell(batch.ids)
        batch = batch[:0]


def as_completed[X](session: Session[X], workers: Workers[X]) -> None:
    """Tell each result as it arrives, and ask for whichever workers are free."""
    optimizer = session.optimizer
    workers.add(optimizer.pending())
    while not optimizer.done or workers.running or session.held:
        if not session.held and workers.free and not optimizer.done:
            workers.add(session.ask(workers.free))
        if session.held:
            session.tell(list(session.held))
            session.tick()
        else:
            workers.wait()


def in_order[X](session: Session[X], workers: Workers[X], ahead: int | None) -> None:
    """Tell in the order asked, so that timing decides nothing.

    With `ahead`, so many candidates are kept open. Without, the asks and tells are exactly those
    of a run with no workers.
    """
    optimizer, vectorized = session.optimizer, session.objective.vectorized
    batch = optimizer.pending()
    order = deque(batch.ids)
    workers.add(batch)
    while not optimizer.done:
        if len(order) < (ahead or 1):
            batch = session.ask(ahead and ahead - len(order))
            order.extend(batch.ids)
            workers.add(batch)
        ready: list[int] = []
        while order:
            while order[0] not in session.held:
                if optimizer.done and not workers.running:  # by a result from elsewhere
                    session.tell(ready)
                    return
                workers.wait()
            ready.append(order.popleft())
            if ahead or (not vectorized and session.on_target(ready[-1])):
                break
        session.tell(ready)
        session.tick()
