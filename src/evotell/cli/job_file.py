"""The job file: what to search, how, and by which command."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Self

import attrs
from pydantic import (
    AfterValidator,
    Field,
    PlainValidator,
    ValidationInfo,
    field_validator,
    model_validator,
)

from evotell.cli.command import NAME, check_placeholders
from evotell.cli.files import UsageError, read_toml
from evotell.cli.parameters import Parameter
from evotell.cli.space import JobSpace, Point
from evotell.cli.values import Table, Text, Whole
from evotell.controllers.auto import Auto
from evotell.core.strategy import Strategy
from evotell.driver.base import BaseOptimizer
from evotell.driver.inputs.objectives import Objectives
from evotell.driver.inputs.outcome import Form
from evotell.driver.inputs.returns import Loss, Misfit
from evotell.driver.optimizer import Optimizer
lazy from evotell.driver.fronts.optimizer import ParetoOptimizer

MAX_PARAMETERS = 1000
MAX_WORKERS = 1024
_FOR_ONE_OBJECTIVE = {"target", "maximize", "loss", "f_scale"}


def _point(guess: Point, info: ValidationInfo) -> Point:
    if parameters := info.data.get("parameters"):
        if unknown := sorted(guess.keys() - parameters.keys()):
            raise ValueError(f"{unknown[0]:.100} is not a parameter")
        JobSpace(parameters).encode(guess)
    return guess


def _objectives(given: object) -> Objectives:
    try:
        return Objectives.of(given)
    except TypeError:
        raise ValueError('should be a count, or such as { drag = "min", lift = "max" }') from None


type Guess = Annotated[dict[str, object], AfterValidator(_point)]


class Settings(Table):
    """The keys of a job file."""

    parameters: dict[str, Parameter] = Field(min_length=1, max_length=MAX_PARAMETERS)
    command: list[Text] | None = Field(default=None, min_length=1)
    strategy: Strategy[Any] = Field(default_factory=Auto)
    seed: Whole = Field(default=0, ge=0, lt=2**128)
    budget: Whole | None = Field(default=None, ge=1, le=10**15)
    objectives: Annotated[Objectives | None, PlainValidator(_objectives)] = None
    target: float | None = None
    maximize: bool = False
    guess: Guess | None = None
    guesses: list[Guess] = Field(default=[])
    known: Text | None = Field(default=None, min_length=1)
    loss: Loss = "linear"
    f_scale: float = Field(default=1.0, gt=0)
    history: bool = False
    workers: Whole = Field(default=1, ge=1, le=MAX_WORKERS)
    timeout: float | None = Field(default=None, gt=0)
    time_limit: float | None = Field(default=None, gt=0)
    reproducible: bool = False
    checkpoint: Text | None = Field(default=None, min_length=1)

    @field_validator("parameters")
    @classmethod
    def _have_names(cls, parameters: dict[str, Parameter]) -> dict[str, Parameter]:
        for name in parameters:
            if not NAME.fullmatch(name):
                raise ValueError(
                    f"{name!r:.60} is not a name: start with a letter, and go on with at most 99 "
                    "letters, digits, dots, hyphens and underscores"
                )
        JobSpace(parameters)
        return parameters

    @field_validator("command", mode="before")
    @classmethod
    def _is_a_list(cls, command: object) -> object:
        if isinstance(command, str):
            raise ValueError('no shell reads it, so list its arguments: ["python", "simulate.py"]')
        return command

    @field_validator("command")
    @classmethod
    def _names_parameters(cls, command: list[str], info: ValidationInfo) -> list[str]:
        if "parameters" in info.data:
            check_placeholders(command, info.data["parameters"])
        return command

    @field_validator("strategy", mode="before")
    @classmethod
    def _may_be_a_kind(cls, strategy: object) -> object:
        return {"kind": strategy} if isinstance(strategy, str) else strategy

    @model_validator(mode="after")
    def _suits_the_objectives(self) -> Self:
        if self.objectives and (keys := sorted(self.model_fields_set & _FOR_ONE_OBJECTIVE)):
            raise ValueError(f"`objectives` cannot go with `{keys[0]}`")
        return self


@attrs.frozen(eq=False)
class Job:
    """A job file that has been read, and found sound."""

    path: Path
    settings: Settings
    space: JobSpace
    optimizer: BaseOptimizer[Point]
    """At the start of the run."""

    @property
    def form(self) -> Form:
        """The objectives or the robust loss. Under that, a program's answers are residuals."""
        settings = self.settings
        if settings.loss == "linear":
            return settings.objectives
        return Misfit(settings.loss, settings.f_scale)

    @property
    def worst(self) -> float | Mapping[str, float]:
        """What stands for the answer at an infeasible point that was not evaluated."""
        if several := self.settings.objectives:
            return {
                n: sign * math.inf for n, sign in zip(several.names, several.signs, strict=True)
            }
        return -math.inf if self.settings.maximize else math.inf

    @property
    def checkpoint(self) -> Path:
        """By default the job file's name, ending in `.ckpt`."""
        return self.path.parent / (self.settings.checkpoint or f"{self.path.stem}.ckpt")


def read_job(path: Path) -> Job:
    """Read a job file.

    Raises:
        UsageError: If it has a mistake, naming the key.
    """
    settings = read_toml(path, Settings)
    space = JobSpace(settings.parameters)
    with _mistakes_in(path, "strategy"):
        optimizer = _begin(settings, space, ())
    if settings.known:
        with _mistakes_in(path, "known"):
            optimizer = _begin(settings, space, path.parent / settings.known)
    return Job(path, settings, space, optimizer)


def _begin(settings: Settings, space: JobSpace, known: Path | tuple[()]) -> BaseOptimizer[Point]:
    shared = settings.model_dump(include={"seed", "budget", "guess", "guesses", "history"})
    if settings.objectives:
        named = settings.objectives.directions
        return ParetoOptimizer(space, settings.strategy, objectives=named, known=known, **shared)
    target, maximize = settings.target, settings.maximize
    return Optimizer(
        space, settings.strategy, target=target, maximize=maximize, known=known, **shared
    )


@contextmanager
def _mistakes_in(path: Path, key: str) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError) as error:
        raise UsageError(f"{path}: {key}: {error}") from None
