"""What a study keeps of each run, and how that is read back."""

from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import ClassVar, Self, overload

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from evotell.core.arrays import Vector
from evotell.core.reason import Reason
from evotell.driver.storage.checkpoint import FORMAT, too_new


class StudyError(ValueError):
    """A study cannot start: its parts do not fit, or its folder holds damaged or different runs."""


class _Record(BaseModel):
    model_config: ClassVar[ConfigDict] = ConfigDict(
        frozen=True, from_attributes=True, ser_json_inf_nan="strings", defer_build=True
    )


class _Header(_Record):
    format: int = 1


class PopulationRecord(_Record):
    """One population that a controller ran, as in `Result.runs`."""

    strategy: str
    size: int
    started: int
    ended: int = 0
    evaluations: int
    f: float | None
    outcome: str


class CoalescenceRecord(_Record):
    """How the replicas of `Coupled` merged, as in `Result.coalescence`."""

    time: int | None
    distinct: tuple[tuple[int, int], ...]
    values: tuple[float, ...]


class Trial(_Record):
    """One finished run. Its solutions are in the log beside it."""

    problem: str
    strategy: str
    seed: int
    f: float | None
    """The best value, or None if every evaluation failed."""
    evaluations: int
    failures: int
    reason: Reason
    maximize: bool
    target: float | None = Field(repr=False)
    optimum: float | None = Field(repr=False)
    improvements: tuple[tuple[int, float], ...] = Field(default=(), repr=False)
    """(evaluations, value) at each new best."""
    runs: tuple[PopulationRecord, ...] = Field(default=(), repr=False)
    coalescence: CoalescenceRecord | None = Field(default=None, repr=False)
    settings: dict[str, str] = Field(repr=False)
    format: int = Field(default=1, repr=False)
    """That of the release which wrote it."""

    def best_after(self, evaluations: Vector[np.int64]) -> Vector[np.float64]:
        """The best value within each number of evaluations. It is infinitely bad before any."""
        times, values = np.reshape(self.improvements, (-1, 2)).T
        values = np.append(-np.inf if self.maximize else np.inf, values)
        best: Vector[np.float64] = values[times.searchsorted(evaluations, "right")]
        return best

    def evaluations_to(self, target: float) -> int | None:
        """When a value as good as a target was first told, if it was."""
        sign = -1 if self.maximize else 1
        return next((at for at, value in self.improvements if sign * value <= sign * target), None)


class Trials(Sequence[Trial]):
    """Finished runs, in the study's order."""

    def __init__(self, trials: Iterable[Trial]) -> None:
        self._trials = tuple(trials)

    @classmethod
    def load(cls, folder: str | PathLike[str]) -> Self:
        """Every run that has finished in a study's folder, even while the study goes on.

        Raises:
            StudyError: If the folder holds no run, or a damaged one.
        """
        trials = [read_trial(path) for path in Path(folder).glob("runs/*/*/[0-9]*.json")]
        if not trials:
            raise StudyError(f"{folder} holds no finished runs of a study")
        return cls(sorted(trials, key=lambda trial: (trial.problem, trial.strategy, trial.seed)))

    def where(self, *, problem: str | None = None, strategy: str | None = None) -> Trials:
        """The runs on a problem, or of a strategy, or both."""
        for what, name, known in (
            ("problem", problem, self.by_problem()),
            ("strategy", strategy, self.by_strategy()),
        ):
            if name is not None and name not in known:
                raise ValueError(f"there is no {what} {name!r}: there are {', '.join(known)}")
        return Trials(
            t for t in self if problem in (None, t.problem) and strategy in (None, t.strategy)
        )

    def by_problem(self) -> dict[str, Trials]:
        """The runs on each problem."""
        return self._grouped(trial.problem for trial in self)

    def by_strategy(self) -> dict[str, Trials]:
        """The runs of each strategy."""
        return self._grouped(trial.strategy for trial in self)

    def _grouped(self, names: Iterable[str]) -> dict[str, Trials]:
        groups: dict[str, list[Trial]] = {}
        for name, trial in zip(names, self, strict=True):
            groups.setdefault(name, []).append(trial)
        return {name: Trials(group) for name, group in groups.items()}

    @overload
    def __getitem__(self, index: int) -> Trial: ...
    @overload
    def __getitem__(self, index: slice) -> Trials: ...
    def __getitem__(self, index: int | slice) -> Trial | Trials:
        return Trials(self._trials[index]) if isinstance(index, slice) else self._trials[index]

    def __iter__(self) -> Iterator[Trial]:
        return iter(self._trials)

    def __len__(self) -> int:
        return len(self._trials)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Trials) and self._trials == other._trials

    def __hash__(self) -> int:
        return hash(len(self))

    def __repr__(self) -> str:
        return f"<Trials: {len(self)} runs>"


def read_trial(path: Path) -> Trial:
    """The run that a file records."""
    content = path.read_bytes()
    try:
        if (number := _Header.model_validate_json(content).format) > FORMAT:
            raise StudyError(too_new(path, number))
        return Trial.model_validate_json(content)
    except ValidationError as error:
        cause = error.errors()[0]["msg"]
        raise StudyError(f"{path} is damaged ({cause}): delete it to run it again") from error
