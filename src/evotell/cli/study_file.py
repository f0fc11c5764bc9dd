"""The file that `evotell study` reads."""

import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import chdir, contextmanager
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, ClassVar, cast

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, StrictInt, ValidationError

from evotell import problems
from evotell.cli.files import UsageError, describe, read_toml
from evotell.core.domain import Domain
from evotell.core.strategy import Strategy
from evotell.spaces.bits import Bits
from evotell.spaces.box import Box
from evotell.spaces.lattice import Lattice
from evotell.spaces.permutations import Permutations
from evotell.studies import Study, Task

Budget = Annotated[StrictInt, Field(ge=1)]

_SPACES = {space.__name__: space for space in (Box, Lattice, Bits, Permutations)}
_PROBLEMS = {
    name: found
    for name, found in vars(problems).items()
    if isinstance(found, type) and problems.Problem in found.__mro__[1:]
} | {"TSPLIB": problems.read_tsplib}


class _Imports(BaseModel):
    imports: tuple[str, ...] = ()


class _Kind(BaseModel):
    """A class by name. The other keys are its arguments."""

    model_config: ClassVar[ConfigDict] = ConfigDict(extra="allow", allow_inf_nan=False)

    kind: str | None = None


class _Problem(_Kind):
    budget: Budget | None = None
    target: float | None = None


class _OwnProblem(BaseModel):
    model_config: ClassVar[ConfigDict] = ConfigDict(extra="forbid", allow_inf_nan=False)

    function: str
    space: str | dict[str, object]
    maximize: bool = False
    optimum: float | None = None
    vectorized: bool = False


class _StudyFile(_Imports):
    model_config: ClassVar[ConfigDict] = ConfigDict(extra="forbid")

    seeds: object = 15
    """`Study` checks it, and says more plainly than pydantic what is wrong."""
    budget: Budget | None = None
    strategies: dict[str, Strategy[Domain]]
    problems: dict[str, _Problem]


def read_study(path: Path) -> Study[Domain]:
    """The study that a file describes. Modules and paths are found from the file's folder."""
    home = path.resolve().parent
    sys.path.insert(0, str(home))
    for module in read_toml(path, _Imports).imports:
        with _blaming(f"{path}: imports: "):
            _imported(module)
    file = read_toml(path, _StudyFile)
    tasks = []
    for name, entry in file.problems.items():
        with _blaming(f"{path}: problems.{name:.80}: "), chdir(home):
            tasks.append(_task(name, entry, entry.budget or file.budget))
    with _blaming(f"{path}: "):
        return Study(tasks, file.strategies, seeds=cast("int", file.seeds))


@contextmanager
def _blaming(prefix: str) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise UsageError(describe(error, prefix.removesuffix(": ") + ".")) from None
    except (TypeError, ValueError, OSError) as error:
        raise UsageError(f"{prefix}{error}") from None


def _task(name: str, entry: _Problem, budget: int | None) -> Task[Domain]:
    if entry.kind is not None:
        problem = cast("problems.Problem[Domain, np.generic]", _built(entry, _PROBLEMS))
        return Task.of(problem, name=name, budget=budget, target=entry.target)
    if "function" not in (entry.model_extra or {}):
        raise ValueError(f"give a `function` and its `space`, or a `kind`: {', '.join(_PROBLEMS)}")
    own = _OwnProblem.model_validate(entry.model_extra)
    if isinstance(own.space, str):
        space = _imported(own.space)
    else:
        space = _built(_Kind.model_validate(own.space), _SPACES)
    return cast("Callable[..., Task[Domain]]", Task)(
        _imported(own.function),
        space,
        name=name,
        budget=budget,
        target=entry.target,
        **own.model_dump(exclude={"function", "space"}),
    )


def _built(entry: _Kind, makers: Mapping[str, Callable[..., object]]) -> object:
    known = {name.casefold(): maker for name, maker in makers.items()}
    if (maker := known.get(str(entry.kind).casefold())) is None:
        raise ValueError(f"unknown kind {entry.kind!r:.80}: expected one of {', '.join(makers)}")
    arguments, signature = entry.model_extra or {}, inspect.signature(maker)
    if strays := [key for key in arguments if key not in signature.parameters]:
        takes = ", ".join(signature.parameters)
        raise ValueError(f"unknown key {strays[0]!r:.80}: {entry.kind} takes {takes}")
    signature.bind(**arguments)
    return maker(**arguments)


def _imported(name: str) -> object:
    if ".py:" in name or name.endswith(".py"):
        raise ValueError(f"{name!r:.80} names a file: leave out the .py, as in 'model:loss'")
    try:
        return resolve_name(name)
    except (ImportError, AttributeError) as error:
        raise ValueError(f"cannot import {name!r:.80}: {error}") from error
