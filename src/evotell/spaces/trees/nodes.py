"""What formulas are made of, and how the user's functions become typed nodes."""

import inspect
import keyword
import operator
from collections.abc import Callable, Iterator
from typing import Any, NewType, get_args, get_origin

import attrs
import numpy as np

type Function = Callable[..., object]
type Primitive = Function | tuple[str, Function]
"""A function on arrays, or a name and such a function."""

type Type = type | NewType
"""`float` for any numbers, `bool` for truth values, or a type of the user's own."""

_OPERATORS: dict[str, tuple[Function, ...]] = {
    "+": (np.add, operator.add),
    "-": (np.subtract, operator.sub, np.negative, operator.neg),
    "*": (np.multiply, operator.mul),
    "/": (np.divide, operator.truediv),
    "%": (np.remainder, operator.mod),
    "**": (np.power, operator.pow),
    "<": (np.less, operator.lt),
    "<=": (np.less_equal, operator.le),
    ">": (np.greater, operator.gt),
    ">=": (np.greater_equal, operator.ge),
    "==": (np.equal, operator.eq),
    "!=": (np.not_equal, operator.ne),
    "&": (np.logical_and, operator.and_),
    "|": (np.logical_or, operator.or_),
    "^": (np.logical_xor, operator.xor),
    "~": (np.logical_not, operator.invert),
}
_LOGICAL = [function for sign in "&|^~" for function in _OPERATORS[sign]]
_NUMBERS = (int, float, np.number)


@attrs.frozen
class Node:
    """A primitive if it has a function, a constant if it has a value, and else a variable."""

    name: str
    gives: Type = attrs.field(eq=False)
    takes: tuple[Type, ...] = attrs.field(default=(), eq=False)
    function: Function | None = attrs.field(default=None, eq=False)
    value: float | None = attrs.field(default=None, eq=False)
    arity: int = attrs.field(init=False)

    def __attrs_post_init__(self) -> None:
        object.__setattr__(self, "arity", len(self.takes))


def constant(value: object) -> Node:
    """The node of a number or a truth value. Its name reads back as the same value."""
    if isinstance(value, bool | np.bool_):
        return Node(str(value), bool, value=bool(value))
    if not isinstance(value, int | float | np.integer | np.floating):
        raise TypeError(f"a constant must be a number or a bool, got {value!r:.80}")
    if not np.isfinite(number := float(value) + 0.0):
        raise ValueError(f"a constant must be finite, got {value}")
    return Node(repr(number).removesuffix(".0"), float, value=number)


def variable(name: object, annotation: object) -> Node:
    """The node of an input."""
    if not _is_name(name):
        raise ValueError(f"a variable's name must be a Python identifier, got {name!r:.80}")
    return Node(str(name), type_of(annotation))


def primitive(given: Primitive) -> Node:
    """The node of a function, typed by its annotations and by a trial on small arrays."""
    name, function = given if isinstance(given, tuple) else (None, given)
    if not callable(function):
        raise TypeError(f"a primitive must be a function such as numpy.add, got {given!r:.80}")
    signs = (sign for sign, functions in _OPERATORS.items() if function in functions)
    name = name or next(signs, getattr(function, "__name__", ""))
    takes, gives = _signature(name, function)
    arities = {"-": (1, 2), "~": (1,)}.get(name, (2,))
    if not (len(takes) in arities if name in _OPERATORS else _is_name(name)):
        raise ValueError(
            f"the primitive {function!r:.80} cannot be written as {name!r}: "
            'give it a name, as in ("square", lambda x: x * x)'
        )
    if takes and {gives, *takes} <= {float, bool}:
        gives = _try_out(name, function, takes)
    return Node(name, gives, takes, function)


def type_of(annotation: object) -> Type:
    """The type that an annotation stands for. Arrays count as their elements."""
    if isinstance(annotation, NewType):
        return annotation
    classes = set(_classes(annotation)) - {Any, inspect.Parameter.empty, np.ndarray, np.generic}
    if classes and classes <= {bool, np.bool_}:
        return bool
    if not classes or any(issubclass(cls, _NUMBERS) for cls in classes):
        return float
    if isinstance(annotation, type):
        return annotation
    raise TypeError(f"{annotation} is not a type of node: use float, bool, a class or a NewType")


def _classes(annotation: object) -> Iterator[type]:
    if isinstance(annotation, type):
        yield annotation
    elif get_origin(annotation) is not tuple:  # an array's shape says nothing of its elements
        for argument in get_args(annotation):
            yield from _classes(argument)


def _is_name(name: object) -> bool:
    return isinstance(name, str) and name.isidentifier() and not keyword.iskeyword(name)


def _signature(name: str, function: Function) -> tuple[tuple[Type, ...], Type]:
    if function is np.where:
        return (bool, float, float), float
    plain = bool if function in _LOGICAL else float
    if isinstance(function, np.ufunc):
        return (plain,) * function.nin, plain
    try:
        signature = inspect.signature(function, eval_str=True)
    except (ValueError, NameError) as error:
        raise TypeError(f"cannot read the signature of the primitive {name}: {error}") from error
    takes = tuple(
        plain if parameter.annotation is parameter.empty else type_of(parameter.annotation)
        for parameter in signature.parameters.values()
        if parameter.default is parameter.empty and parameter.kind is not parameter.VAR_KEYWORD
    )
    return takes, type_of(signature.return_annotation)


def _try_out(name: str, function: Function, takes: tuple[Type, ...]) -> Type:
    """The type that a function gives. One made for single numbers is refused before any run."""
    problem = f"the primitive {name} must map arrays to an array, element by element"
    try:
        with np.errstate(all="ignore"):
            given = np.asarray(function(*(np.ones(3, taken.__name__) for taken in takes)))
    except Exception as error:
        raise TypeError(f"{problem}, but it raised {error!r}") from error
    if given.shape != (3,) or given.dtype.kind not in "biuf":
        raise TypeError(f"{problem}, but for three elements it gave {given!r:.80}")
    return bool if given.dtype.kind == "b" else float
