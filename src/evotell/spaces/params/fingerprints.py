"""How a stored run knows its model again, and what one from format 1 did not search."""

from collections.abc import Mapping

from pydantic import BaseModel

from evotell.spaces.params.axes import Choices, plain
from evotell.spaces.params.describe import UNKNOWN, describe, is_simple, same
from evotell.spaces.params.instances import Instances
from evotell.spaces.params.named import Named


def of[M: BaseModel](instances: Instances[M]) -> str:
    """Each field with its values, and what the validators do."""
    texts = {f.name: _fixed_text(f.value) for f in instances.fixed if not f.varies}
    known = {name: text for name, text in texts.items() if text != UNKNOWN}
    validation = f" validated as {instances.effects}" if instances.effects else ""
    return _listed(instances.named, known) + validation + " as in format 1" * instances.shallow


def in_format_1[M: BaseModel](instances: Instances[M]) -> str:
    """What format 1 stored, which left out the validators and most fixed values."""
    simple = {f.name: _fixed_text(f.value) for f in instances.fixed if is_simple(f.value)}
    return _listed(instances.named, simple)


def gained[M: BaseModel](then: Instances[M], now: Instances[M]) -> list[str]:
    """The fields to which a row of an older reading does not give today's values."""
    before, today = then.named.parameters, now.named.parameters
    if differing := [name for name, axis in today.items() if str(before.get(name)) != str(axis)]:
        return differing
    pairs = [(now.validated(row), then.validated(row)) for row in now.samples]
    names = [*before, *(fixed.name for fixed in now.fixed if fixed.inherited)]
    return [n for n in names if any(not same(new.get(n), old.get(n)) for new, old in pairs)]


def only_ranked(name: str, then: Named, now: Named) -> bool:
    """Whether a field has the choices that it had, and they have only gained an order."""
    old, new = then.axes.get(name), now.axes.get(name)
    return isinstance(new, Choices) and new.ordered and str(old) == str(Choices(new.listed))


def _listed(named: Named, fixed: Mapping[str, str]) -> str:
    listed = "".join(f"; {name} = {text}" for name, text in fixed.items())
    return f"Params({named.fingerprint()}{listed})"


def _fixed_text(value: object) -> str:
    return repr(plain(value)) if is_simple(value) else describe(value)
