"""The runs that are stored with each release, and what must come back from their files."""

import json
import math
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Annotated, Literal

import attrs
import numpy as np
from pydantic import BaseModel, Field

import evotell as et
from evotell.core.built_in import HOME, is_built_in, load_built_ins
from evotell.core.config import _KINDS
from evotell.core.state import _CLASSES
from tests import catalogue

Unit = Annotated[float, Field(ge=0, le=1)]


@dataclass(frozen=True)
class Gains:
    p: Unit = 0.25
    i: Unit = 0.75


class Order(Enum):
    FOURTH = 4
    FIRST = 1
    SECOND = 2


class Fixed(BaseModel):
    """Fields that format 1 leaves out of the search and out of the fingerprint."""

    x: Unit
    y: Unit
    data: Path = Path("monday.csv")
    shape: tuple[int, int] = (3, 4)


class Nested(BaseModel):
    """In format 1, `gains` is fixed."""

    x: Unit
    gains: Gains = Gains()
    y: Unit


class Numeric(BaseModel):
    """In format 1, these choices have no order."""

    x: Unit
    size: Literal[64, 8, 512, 16]
    order: Order


SPACES = catalogue.SPACES | {
    "cube": et.Box(low=-5, high=5, dim=3),
    "fixed": et.Params(Fixed),
    "nested": et.Params(Nested),
    "numeric": et.Params(Numeric),
}


def rough(x):
    """The function of the killed runs. It crashes on part of the cube."""
    if x[1] > 4:
        raise ValueError('two\nlines, "é"')
    return float(np.sum((x - 1) ** 2 - 3 * np.cos(3 * (x - 1))))


KILLED = {
    "serial": ({}, 150),
    "workers": ({"workers": 3}, 150),
    "ahead": ({"workers": 3, "reproducible": True, "ahead": 6}, 150),
    "ga": ({"strategy": et.GA(size=10), "history": True}, 37),
}
"""Keywords of `minimize` beyond those below, and how many calls came before the kill."""
CALL = {"seed": 1, "budget": 400}


def contents(opt):
    """All that a user can read from an optimizer, as JSON holds it."""

    def plain(value):
        if attrs.has(type(value)):
            return {f.name: plain(getattr(value, f.name)) for f in attrs.fields(type(value))}
        match value:
            case np.ndarray():
                return plain(value.tolist())
            case BaseModel():
                return value.model_dump(mode="json")
            case dict():
                return {name: plain(member) for name, member in value.items()}
            case list() | tuple():
                return [plain(member) for member in value]
            case float() if not math.isfinite(value):
                return str(value)
        return value

    def described(value):
        return str(value) if isinstance(value, et.Formula) else value

    try:
        result = opt.result()
    except et.NoResult as error:
        found = {"reason": error.reason, "errors": opt.errors}
    else:
        names = ["history", *(f.name for f in attrs.fields(et.Result) if f.name == f.alias)]
        found = {name: plain(described(getattr(result, name))) for name in names}
    pending = [[c.id, c.seed, plain(described(c.x))] for c in opt.pending()]
    return json.loads(json.dumps({"result": found, "pending": pending}, default=str))


def space_of(path):
    """A checkpoint's name ends in that of its space."""
    return SPACES[path.stem.partition("-")[2]]


def classes():
    """The fields of today's state classes and settings, by their labels and kinds."""
    load_built_ins()
    state = {name: homes[HOME] for name, homes in _CLASSES.items() if HOME in homes}
    kinds = {c.kind: c for c in _KINDS.values() if is_built_in(c) and not c.__abstractmethods__}
    # A study stores no run midway, so its classes are in no file.
    state, kinds = (
        {name: cls for name, cls in found.items() if ".studies." not in cls.__module__}
        for found in (state, kinds)
    )
    return {
        "state": {name: list(attrs.fields_dict(state[name])) for name in sorted(state)},
        "settings": {kind: list(kinds[kind].model_fields) for kind in sorted(kinds)},
    }
