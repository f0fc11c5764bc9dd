"""Which parameters of a study are conditional, as its complete trials show."""

from collections import defaultdict
from collections.abc import Mapping

from evotell.spaces.params.axes import Axis
from evotell.spaces.params.named import When

_MOST_VALUES = 32  # of a parameter on which others may depend

type _Branch = tuple[str, ...]
"""The names that a trial suggested, in their order."""


class Conditions:
    """Finds the earlier choice whose value tells the trials with a parameter from those without.

    Under a value that has not been seen yet, the parameter counts as in use.
    """

    def __init__(self, axes: Mapping[str, Axis]) -> None:
        self._names = list(axes)
        self._gates = {name: axis for name, axis in axes.items() if 1 < axis.levels <= _MOST_VALUES}
        self._cells = defaultdict[_Branch, dict[str, set[int]]](dict)
        """Those that each gate has had, in each branch."""

    def observe(self, params: Mapping[str, object]) -> bool:
        """Take in the parameters of a complete trial, and say whether they showed anything new."""
        news = tuple(params) not in self._cells
        cells = self._cells[tuple(params)]
        for name in params.keys() & self._gates.keys():
            if (coordinate := self._gates[name].coordinate(params[name])) is not None:
                cell = int(coordinate * self._gates[name].levels)
                news |= cell not in cells.setdefault(name, set())
                cells[name].add(cell)
        return news

    def found(self) -> dict[str, When]:
        """The condition of each parameter that has one."""
        return {name: when for name in self._names if (when := self._condition(name))}

    def _condition(self, name: str) -> When | None:
        having = [branch for branch in self._cells if name in branch]
        lacking = [branch for branch in self._cells if name not in branch]
        if not (having and lacking):
            return None
        earlier = set(self._gates).intersection(*(b[: b.index(name)] for b in having))
        # A whole number separates a few trials by chance sooner than a choice does.
        for gate in sorted(earlier, key=lambda g: (self._gates[g].ordered, having[0].index(g))):
            axis = self._gates[gate]
            used, unused = (self._seen(gate, branches) for branches in (having, lacking))
            if axis.ordered and used and unused:  # it is a threshold, as with a number of layers
                above = min(unused) > max(used)
                unused = set(range(min(unused), axis.levels) if above else range(max(unused) + 1))
            if used and unused and used.isdisjoint(unused):
                cells = sorted(set(range(axis.levels)) - unused)
                return When(gate, [axis.value((cell + 0.5) / axis.levels) for cell in cells])
        return None

    def _seen(self, gate: str, branches: list[_Branch]) -> set[int]:
        return set[int]().union(*(self._cells[branch].get(gate, ()) for branch in branches))
