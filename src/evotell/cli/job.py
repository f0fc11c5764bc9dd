"""The job file: what to search, how, and by which command."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated, ClassVar, Self

import attrs
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationInfo,
    field_validator,
    model_validator,
)

from evotell.cli.command import NAME, check_placeholders
from evotell.cli.files import UsageError, read_toml
from evotell.controllers.auto import Auto
from evotell.core.domain import Domain
from evotell.core.strategy import Strategy
from evotell.driver.optimizer import Optimizer
from evotell.driver.returns import Loss, Misfit
from evotell.spaces.params.axes import Axis, Choices, LogSteps, Reals, Steps, exact
from evotell.spaces.params.named import Named

type Point = Mapping[str, object]

MAX_PARAMETERS = 1000
MAX_WORKERS = 1024


def _whole(value: object) -> object:
    """TOML reads 1e5 as a float."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _text(text: str) -> str:
    if "\0" in text:
        raise ValueError("text cannot hold a NUL character")
    return text


def _choice(value: object) -> object:
    if isinstance(value, str):
        return _text(value)
    if isinstance(value, int | float) and abs(value) < float("inf"):
        return value
    raise ValueError(f"should be text, a finite number, true or false, got {value!r:.60}")


def _point(guess: Point, info: ValidationInfo) -> Point:
    if parameters := info.data.get("parameters"):
        if unknown := sorted(guess.keys() - parameters.keys()):
            raise ValueError(f"{unknown[0]:.100} is not a parameter")
        _space(parameters).encode(guess)
    return guess


type Whole = Annotated[int, BeforeValidator(_whole)]
type Text = Annotated[str, AfterValidator(_text)]
type Choice = Annotated[object, PlainValidator(_choice)]
type Guess = Annotated[dict[str, Choice], AfterValidator(_point)]


class _Table(BaseModel):
    model_config: ClassVar[ConfigDict] = ConfigDict(
        extra="forbid", strict=True, allow_inf_nan=False, defer_build=True
    )


class Parameter(_Table):
    """A number between bounds, or one of some choices."""

    low: float | None = None
    high: float | None = None
    log: bool = False
    integer: bool = False
    step: float | None = Field(default=None, gt=0)
    choices: list[Choice] | None = None

    @model_validator(mode="before")
    @classmethod
    def _is_a_table(cls, data: object) -> object:
        if not isinstance(data, dict):
            raise ValueError(
                f"should be such as {{ low = 0, high = 1 }} or {{ choices = [1, 2] }}, got "
                f"{data!r:.60}. The job's own settings go above [parameters]"
            )
        return data

    @model_validator(mode="after")
    def _is_searchable(self) -> Self:
        self.axis()
        return self

    def axis(self) -> Axis:
        """Its values."""
        if self.choices is not None:
            if others := sorted(self.model_fields_set - {"choices"}):
                raise ValueError(f"`choices` cannot go with `{others[0]}`")
            if len(set(map(repr, self.choices))) < len(self.choices):
                raise ValueError("a choice is listed twice")
            return Choices(self.choices)
        if self.low is None or self.high is None:
            raise ValueError("give both `low` and `high`, or else `choices`")
        if not self.integer and self.step is None:
            return Reals(self.low, self.high, log=self.log)
        numbers = self.low, self.high, self.step or 1.0
        if self.integer and not all(n.is_integer() and abs(n) < 2**53 for n in numbers):
            raise ValueError("an integer's `low`, `high` and `step` must be whole, and below 2**53")
        low, high, step = map(exact, numbers)
        return (LogSteps if self.log else Steps)(int if self.integer else float, low, high, step)


class Settings(_Table):
    """The keys of a job file."""

    parameters: dict[str, Parameter] = Field(min_length=1, max_length=MAX_PARAMETERS)
    command: list[Text] | None = Field(default=None, min_length=1)
    strategy: Strategy[Domain] = Field(default_factory=Auto)
    seed: Whole = Field(default=0, ge=0, lt=2**128)
    budget: Whole | None = Field(default=None, ge=1, le=10**15)
    target: float | None = None
    maximize: bool = False
    guess: Guess | None = None
    guesses: list[Guess] = []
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


def _space(parameters: Mapping[str, Parameter]) -> Named:
    # In a table the order means nothing, so changing it must not make a checkpoint unusable.
    return Named({name: parameters[name].axis() for name in sorted(parameters)})


@attrs.frozen(eq=False)
class Job:
    """A job file that has been read, and found sound."""

    path: Path
    settings: Settings
    space: Named
    optimizer: Optimizer[Point]
    """At the start of the run."""

    @property
    def misfit(self) -> Misfit | None:
        """The robust loss, if there is one. The program's answers are then always residuals."""
        settings = self.settings
        return None if settings.loss == "linear" else Misfit(settings.loss, settings.f_scale)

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
    space = _space(settings.parameters)
    begin = partial(
        Optimizer,
        space,
        settings.strategy,
        seed=settings.seed,
        budget=settings.budget,
        target=settings.target,
        maximize=settings.maximize,
        guess=settings.guess,
        guesses=settings.guesses,
        history=settings.history,
    )
    with _mistakes_in(path, "strategy"):
        optimizer = begin()
    if settings.known:
        with _mistakes_in(path, "known"):
            optimizer = begin(known=path.parent / settings.known)
    return Job(path, settings, space, optimizer)


@contextmanager
def _mistakes_in(path: Path, key: str) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError) as error:
        raise UsageError(f"{path}: {key}: {error}") from None
