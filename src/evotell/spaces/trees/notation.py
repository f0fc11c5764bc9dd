"""Formulas as text, in Python's notation. Nothing here runs that text."""

import ast
from collections.abc import Iterator, Sequence

from evotell.spaces.trees.nodes import Node, constant

_COMPARISON, _UNARY, _POWER, _ATOM = 0, 6, 7, 8

# Each operator's sign, and how tightly it binds between two operands.
_OPERATORS: dict[type[ast.AST], tuple[str, int]] = {
    ast.Lt: ("<", _COMPARISON),
    ast.LtE: ("<=", _COMPARISON),
    ast.Gt: (">", _COMPARISON),
    ast.GtE: (">=", _COMPARISON),
    ast.Eq: ("==", _COMPARISON),
    ast.NotEq: ("!=", _COMPARISON),
    ast.BitOr: ("|", 1),
    ast.BitXor: ("^", 2),
    ast.BitAnd: ("&", 3),
    ast.Add: ("+", 4),
    ast.Sub: ("-", 4),
    ast.USub: ("-", 4),
    ast.Mult: ("*", 5),
    ast.Div: ("/", 5),
    ast.Mod: ("%", 5),
    ast.Invert: ("~", _UNARY),
    ast.Pow: ("**", _POWER),
}
_BINDING = dict(_OPERATORS.values())


def write(nodes: Sequence[Node]) -> str:
    """The text of a tree in prefix order, with only the brackets that its structure needs."""
    stack: list[tuple[str, int]] = []

    def operand(at_least: int) -> str:
        text, binding = stack.pop()
        return text if binding >= at_least else f"({text})"

    for node in reversed(nodes):
        binding = _BINDING.get(node.name)
        if node.function is None:
            stack.append((node.name, _UNARY if node.name[0] == "-" else _ATOM))
        elif binding is None:
            stack.append((f"{node.name}({', '.join(operand(0) for _ in node.takes)})", _ATOM))
        elif node.arity == 1:
            stack.append((node.name + operand(_POWER), _UNARY))
        else:
            left = operand(binding + (binding in (_COMPARISON, _POWER)))
            stack.append((f"{left} {node.name} {operand(binding + 1)}", binding))
    return operand(0)


def read(text: str) -> Iterator[tuple[str, int]]:
    """The name and the number of arguments of each node of a text, in prefix order."""
    try:
        stack = [ast.parse(text.strip(), mode="eval").body]
    except (SyntaxError, RecursionError, MemoryError) as error:  # the last two: nested too deeply
        raise ValueError(f"cannot read the formula {text!r:.80}: {error}") from None
    while stack:
        name, arguments = _split(stack.pop())
        yield name, len(arguments)
        stack += reversed(arguments)


def _split(expression: ast.expr) -> tuple[str, list[ast.expr]]:
    match expression:
        case ast.Name(name):
            return name, []
        case ast.Constant(int(value) | float(value)):
            return constant(value).name, []
        case ast.Call(ast.Name(name), arguments, []):
            return name, arguments
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)][0], [operand]
        case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]) if (
            type(sign) in _OPERATORS
        ):
            return _OPERATORS[type(sign)][0], [left, right]
        case _:
            raise ValueError(f"{ast.unparse(expression)!r:.80} cannot be part of a formula")
