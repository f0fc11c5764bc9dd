"""The outcome of a run with several objectives, in the user's terms."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Generic

import attrs
import numpy as np
lazy from matplotlib.axes import Axes

from evotell.core.arrays import Floats, Matrix, Vector
from evotell.core.reason import Reason
from evotell.core.space import Column
from evotell.driver.batch import X_co
from evotell.driver.fronts import choice
from evotell.driver.inputs.checks import Number, as_float
from evotell.driver.inputs.objectives import Direction, Objectives
from evotell.driver.inputs.returns import Values
from evotell.driver.records.record import Record
lazy from evotell.driver.fronts import plot
lazy from evotell.driver.notebook import as_table


@attrs.frozen(eq=False)
class FrontPoint(Generic[X_co]):
    """One point of a front."""

    x: X_co
    f: Mapping[str, float]
    """Its objectives, by name."""
    constraints: Mapping[str, float] = attrs.field(repr=False)
    outputs: Mapping[str, float] = attrs.field(repr=False)


@attrs.frozen(eq=False, repr=False)
class Front(Generic[X_co]):
    """The points that no other evaluation dominates, from the best in the first objective on.

    Of points with the same objectives it has the first. Past 2,000 points it is thinned evenly.
    """

    x: Sequence[X_co]
    f: Matrix[np.float64]
    """A row for each point, and a column for each objective."""
    evaluations: int
    failures: int
    reason: Reason
    violation: float
    """Above 0 only if no point was feasible. The front is then that of the least violation."""
    errors: Mapping[str, int]
    """The failures' messages, and how often each came."""
    constraints: Mapping[str, Vector[np.float64]]
    """Each constraint that was given by itself, at every point. Unnamed ones are g0, g1..."""
    outputs: Mapping[str, Vector[np.float64]]
    """The other outputs at every point."""
    _objectives: Objectives
    _table: Mapping[str, Column]
    _record: Record

    @property
    def objectives(self) -> Mapping[str, Direction]:
        """Each objective's direction, in the order of the columns of `f`."""
        return self._objectives.directions

    @property
    def history(self) -> dict[str, Column]:
        """The record of evaluations, as columns. By default it has the latest 2**19 numbers."""
        return self._record.columns

    def __len__(self) -> int:
        return len(self.f)

    def __getitem__(self, index: int) -> FrontPoint[X_co]:
        def at(columns: Mapping[str, Vector[np.float64]]) -> dict[str, float]:
            return {name: column.item(index) for name, column in columns.items()}

        objectives = at(dict(zip(self.objectives, self.f.T, strict=True)))
        return FrontPoint(self.x[index], objectives, at(self.constraints), at(self.outputs))

    def __iter__(self) -> Iterator[FrontPoint[X_co]]:
        return map(self.__getitem__, range(len(self)))

    def __repr__(self) -> str:
        return (
            f"Front(points={len(self)}, {self._objectives}, evaluations={self.evaluations}, "
            f"failures={self.failures}, reason={self.reason!r})"
        )

    def _repr_html_(self) -> str:
        counts = {"reason": self.reason, "evaluations": self.evaluations, "failures": self.failures}
        ranges = {
            f"{name} ({way})": f"{column.min():.6g} to {column.max():.6g}"
            for (name, way), column in zip(self.objectives.items(), self.f.T, strict=True)
        }
        return as_table({"points": len(self)} | counts, ranges)

    def table(self) -> dict[str, Column]:
        """Its points as columns that pandas and polars take, under the names of the history's."""
        return dict(self._table)

    def hypervolume(self, reference: Values | None = None) -> float:
        """The volume that it dominates, in the objectives' own units. Infeasible points have none.

        It is exact, but for a large front in five or more objectives, where it is an estimate.

        Args:
            reference: The worst value that counts in each objective. By default it lies a tenth of
                the front's range beyond its worst. Give the same one to compare two fronts.
        """
        corner = None if reference is None else self._objectives.ordered(reference)
        if corner is not None and not np.isfinite(corner).all():
            raise ValueError(f"the reference must be finite, got {reference!r:.80}")
        corner = None if corner is None else self._objectives.lowered(corner)
        return 0.0 if self.violation else choice.hypervolume(self._lowered, corner)

    def knee(self) -> FrontPoint[X_co]:
        """The point beyond which gaining in one objective costs most in the others.

        On a front that does not bulge towards the ideal, it is the most balanced point.
        """
        return self[choice.knee(self._lowered)]

    def best(
        self,
        objective: str,
        *,
        at_most: Mapping[str, Number] = frozendict(),
        at_least: Mapping[str, Number] = frozendict(),
    ) -> FrontPoint[X_co]:
        """The best point in one objective, among those within limits on objectives by name.

        Raises:
            ValueError: If a name is unknown, or no point is within the limits.
        """
        values, within = self._lowered[:, self._objectives.index(objective)], np.arange(len(self))
        for limits, sign, words in ((at_most, 1, "at most"), (at_least, -1, "at least")):
            for name, limit in limits.items():
                column = sign * self.f[within, self._objectives.index(name)]
                met = column <= sign * as_float(f"the limit on {name}", limit)
                if not met.any():
                    others = " within the other limits" * (len(within) < len(self))
                    raise ValueError(
                        f"no point of the front{others} has {name} {words} {limit}: "
                        f"the nearest has {sign * column.min():.6g}"
                    )
                within = within[met]
        return self[int(within[values[within].argmin()])]

    def plot(self, axes: Axes | None = None) -> Axes:
        """Draw it, with its knee, on some axes or in a new figure. It needs the extra `plot`."""
        axes = axes or plot.new_axes()
        plot.draw_front(axes, self.f, self.objectives, choice.knee(self._lowered))
        return axes

    @property
    def _lowered(self) -> Floats:
        return self._objectives.lowered(self.f)


@attrs.frozen(eq=False)
class FrontProgress(Generic[X_co]):
    """How far a run with several objectives has come."""

    evaluations: int
    """How many results have been told, failures and those of earlier calls included."""
    seconds: float
    """Since this call began."""
    _result: Callable[[], Front[X_co]] = attrs.field(repr=False)

    def result(self) -> Front[X_co]:
        """The front, as it stands when this is called.

        Raises:
            NoResult: If no evaluation has succeeded.
        """
        return self._result()
