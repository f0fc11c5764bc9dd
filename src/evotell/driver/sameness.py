"""Whether a stored run is the one that a call asks for, although defaults may have changed."""

from evotell.controllers.auto import Auto
from evotell.core.config import Config
from evotell.driver.checkpoint import FORMAT
from evotell.driver.optimizer import Optimizer


def difference[X](saved: Optimizer[X], wanted: Optimizer[X]) -> str | None:
    """What the stored run has that the call has not, if anything."""
    was, now = saved.settings, wanted.settings
    # A run's identity holds its strategy as it was written: without what was then the default.
    if saved._run != wanted._run:
        plan = Auto().plan(wanted._space) if saved._saved.begun_in < FORMAT else None
        if not _same_call(was.strategy, now.strategy, plan):
            return f"strategy={was.strategy!r}, not {now.strategy!r}"
    for name in ("maximize", "history"):
        if getattr(was, name) != getattr(now, name):
            return f"{name}={getattr(was, name)!r}, not {getattr(now, name)!r}"
    return "another seed" if saved._engine.stream.address != wanted._engine.stream.address else None


def _same_call(was: object, now: object, plan: Config | None) -> bool:
    """Whether two settings are equal, but for what each took over from the plan of its day."""
    if not (plan and isinstance(now, Config) and type(was) is type(now)):
        return was == now
    usual = plan if type(plan) is type(now) else None
    return all(
        (usual and value == getattr(usual, name))
        or _same_call(getattr(was, name), value, _inner(usual, name) or plan)
        for name, value in now
    )


def _inner(plan: Config | None, name: str) -> Config | None:
    return inner if isinstance(inner := getattr(plan, name, None), Config) else None
