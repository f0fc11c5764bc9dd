"""Whether a stored run is the one that a call asks for, although defaults may have changed."""

import numpy as np

from evotell.controllers.auto import Auto
from evotell.core.config import Config
from evotell.core.domain import Domain
from evotell.core.ordering import Population
from evotell.core.space import Space
from evotell.driver.inputs import checks
from evotell.driver.storage.checkpoint import FORMAT
from evotell.driver.storage.saved import Saved
lazy from evotell.controllers.race.recipes import Racing


def difference[X](saved: Saved, call: Saved, space: Space[Domain, X]) -> str | None:
    """The setting that the stored run has and the call has not, if any."""
    was, now = saved.engine, call.engine
    if was.objectives != now.objectives:
        return f"{was.objectives or 'one objective'}, not {now.objectives or 'one'}"
    # A run's identity holds its strategy as it was written: without what was then the default.
    if saved.run != call.run:
        plan = Auto().plan(space) if saved.begun_in < FORMAT else None
        if not _same_call(was.strategy, now.strategy, plan):
            return f"strategy={was.strategy!r}, not {now.strategy!r}"
    if saved.sign != call.sign:
        return f"maximize={saved.sign < 0}, not {call.sign < 0}"
    if was.history.keep != now.history.keep:
        return f"history={was.history.keep!r}, not {now.history.keep!r}"
    return "another seed" if was.stream.address != now.stream.address else None


def known_in[X](stored: Space[Domain, X], call: Saved, space: Space[Domain, X]) -> Population:
    """A call's known points, in the rows of the space as an older format read it."""
    known = call.engine.known
    if stored is space:
        return known
    if not len(known):
        return stored.domain.nobody()
    rows = [checks.as_row("a known point", x, stored) for x in space.decode(known.rows)]
    return Population(np.array(rows), known.scores)


def revoked(saved: Saved, known: Population) -> str | None:
    """Whether the result holds a known point whose value the call has corrected for the worse."""
    held = saved.engine.borrowed()
    for place, row in enumerate(held.rows if len(known) else ()):
        was, now = held.scores[place : place + 1], known.scores[(known.rows == row).all(axis=1)]
        as_good = (now.violations == was.violations) & (now.objectives <= was.objectives).all(
            axis=1
        )
        if len(now) and not (as_good | (now.violations < was.violations)).any():
            return "another value for a known point"
    return None


def _same_call(was: object, now: object, plan: Config | None) -> bool:
    """Whether two settings are equal, but for what each took over from the plan of its day."""
    alike = type(was) is type(now) or (isinstance(was, Racing) and isinstance(now, Racing))
    if not (plan and isinstance(now, Config) and alike):
        return was == now
    usual = plan if type(plan) is type(now) else None
    return all(
        (usual and value == getattr(usual, name))
        or _same_call(getattr(was, name, None), value, _inner(usual, name) or plan)
        for name, value in now
    )


def _inner(plan: Config | None, name: str) -> Config | None:
    return inner if isinstance(inner := getattr(plan, name, None), Config) else None
