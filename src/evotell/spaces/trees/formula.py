"""The candidates of `Trees`."""

from collections.abc import Sequence

import attrs
import numpy as np

from evotell.spaces.trees.nodes import Node
from evotell.spaces.trees.notation import write

type Values[ValueT: np.generic] = np.ndarray[tuple[int, ...], np.dtype[ValueT]]


@attrs.frozen(repr=False)
class Formula[ValueT: (np.float64, np.bool_) = np.float64]:
    """An expression tree. Call it on arrays, print it, or take its `len`: its number of nodes.

    Formulas can be compared and hashed, and pickled if their primitives can be.
    """

    nodes: tuple[Node, ...]
    """In prefix order."""
    variables: tuple[Node, ...]

    def __call__(self, /, *inputs: object, **named: object) -> Values[ValueT]:
        """Its value for each element of the inputs, as a new array of their common shape.

        Give every variable of the space, in order or by name. Where the arithmetic is undefined or
        overflows, the value is NaN or infinite, and there is no warning.
        """
        values, shape = _bind(self.variables, inputs, named)
        dtype = bool if self.nodes[0].gives is bool else float
        result: Values[ValueT] = np.empty(shape or (1,), dtype)
        result[...] = np.asarray(_evaluate(self.nodes, values, result.shape))
        return result if shape else result.reshape(())

    def __len__(self) -> int:
        return len(self.nodes)

    def __str__(self) -> str:
        return write(self.nodes)

    def __repr__(self) -> str:
        return f"<Formula {self}>"


def _bind(
    variables: Sequence[Node], inputs: Sequence[object], named: dict[str, object]
) -> tuple[dict[str, object], tuple[int, ...]]:
    """The inputs by name, and their shape. Primitives are given whole arrays, never scalars."""
    names = [variable.name for variable in variables]
    if len(inputs) + len(named) != len(names) or named.keys() != set(names[len(inputs) :]):
        raise TypeError(
            f"the formula takes ({', '.join(names)}), "
            f"got {len(inputs)} in order and {sorted(named)} by name"
        )
    values = dict(zip(names, inputs, strict=False), **named)
    arrays: dict[str, np.ndarray[tuple[int, ...], np.dtype[np.generic]]] = {}
    for variable in variables:
        value, gives = values[variable.name], variable.gives
        if gives is float or gives is bool:
            arrays[variable.name] = np.asarray(value, float if gives is float else bool)
        elif isinstance(value, np.ndarray):
            arrays[variable.name] = value
    shapes = {array.shape for array in arrays.values()}
    if len(shapes) == 1 and () not in shapes:
        return values | arrays, shapes.pop()
    shape = np.broadcast_shapes(*shapes)
    return values | {name: np.broadcast_to(a, shape or (1,)) for name, a in arrays.items()}, shape


@np.errstate(all="ignore")
def _evaluate(nodes: Sequence[Node], values: dict[str, object], shape: tuple[int, ...]) -> object:
    stack: list[object] = []
    push, pop = stack.append, stack.pop
    for node in reversed(nodes):
        function = node.function
        if function is None:
            push(values[node.name] if node.value is None else np.full(shape, node.value))
        elif node.arity == 2:
            push(function(pop(), pop()))
        elif node.arity == 1:
            push(function(pop()))
        else:
            push(function(*[pop() for _ in node.takes]))
    return pop()
