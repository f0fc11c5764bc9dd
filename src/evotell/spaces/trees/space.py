"""The space of formulas."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from itertools import groupby, islice

import numpy as np

from evotell.core.arrays import Rows
from evotell.core.space import Column, Space
from evotell.spaces.trees.formula import Formula
from evotell.spaces.trees.grammar import ROOT, Grammar, Symbol, least_sizes
from evotell.spaces.trees.nodes import (
    Node,
    Primitive,
    Type,
    constant,
    primitive,
    type_of,
    variable,
)
from evotell.spaces.trees.notation import read

MAX_SIZE = 1000
MAX_CONSTANTS = 100_000


class Trees[ValueT: (np.float64, np.bool_) = np.float64](Space[Grammar, Formula[ValueT]]):
    """Formulas made of your primitives, variables and constants. Every one is well typed.

    Args:
        primitives: Functions that work on whole arrays, such as `numpy.add` or your own. Their
            annotations say what they take and give: numbers, unless they say truth values or a
            type of your own. A pair such as `("/", safe_divide)` gives one another name.
        variables: The names of the inputs, or a mapping from the names to their types.
        constants: The numbers and truth values that may appear. However many there are, a random
            leaf is a constant as often as it is any one variable.
        max_size: The most nodes in a formula.
        returns: `numpy.bool_` for formulas that are true or false. By default they give numbers.

    Raises:
        TypeError: If a primitive is not a function on arrays.
        ValueError: If a name is used twice, or the types leave a part with no place in any formula.
    """

    def __init__(
        self,
        primitives: Iterable[Primitive],
        *,
        variables: Iterable[str] | Mapping[str, object],
        constants: Iterable[float | np.floating | np.integer] = (),
        max_size: int = 50,
        returns: type[ValueT] | None = None,
    ) -> None:
        if not isinstance(max_size, int | np.integer) or not 1 <= max_size <= MAX_SIZE:
            raise ValueError(f"max_size must be an int from 1 to {MAX_SIZE:,}, got {max_size!r}")
        self._gives = type_of(returns)
        if self._gives not in (float, bool):
            raise TypeError(f"returns must be numpy.float64 or numpy.bool_, got {returns!r}")
        self._variables = _variables(variables)
        groups = [[node] for node in (*map(primitive, primitives), *self._variables)]
        groups += _constants(constants)
        self._nodes = [node for group in groups for node in group]
        # No name is that of both a function and a variable, but "-" may be two operators.
        names = Counter((node.name, node.name == "-" and node.arity) for node in self._nodes)
        if repeated := [name for (name, _), count in names.items() if count > 1]:
            raise ValueError(f"the name {repeated[0]} is given twice")
        self._opcodes = {(n.name, n.arity): code for code, n in enumerate(self._nodes, start=1)}
        self._grammar = _grammar(groups, self._gives, int(max_size))

    @property
    def domain(self) -> Grammar:
        """What strategies search."""
        return self._grammar

    def parse(self, text: str) -> Formula[ValueT]:
        """The formula that prints as a text, for a `guess` or to use a result again later.

        Raises:
            ValueError: If the text is not a formula of this space, naming the part that is not.
        """
        words: list[tuple[str, int]] = []
        for name, arity in read(text):
            negative = words[-1:] == [("-", 1)] and not arity and (f"-{name}", 0) in self._opcodes
            words.append((words.pop()[0] + name if negative else name, arity))
        return self.decode(self._row(words)[None])[0]

    def decode(self, rows: Rows) -> Sequence[Formula[ValueT]]:
        """The formulas of some rows."""
        used = rows > 0
        nodes = map(self._nodes.__getitem__, (rows[used] - 1).tolist())
        sizes: list[int] = used.sum(axis=1).tolist()
        return [Formula(tuple(islice(nodes, size)), self._variables) for size in sizes]

    def encode(self, x: Formula[ValueT]) -> Rows:
        """The row of a formula, which may come from another space with the same names."""
        given: object = x
        if not isinstance(given, Formula):
            raise TypeError(f"expected a formula, such as space.parse(text) gives, got {x!r:.80}")
        return self._row([(node.name, node.arity) for node in x.nodes])

    def encode_named(self, values: Mapping[str, object]) -> Rows:
        """The row of the text under `formula`."""
        if not isinstance(text := values.get("formula"), str):
            raise TypeError(f"formula must be text, got {text!r:.80}")
        return self.encode(self.parse(text))

    def columns(self, rows: Rows) -> dict[str, Column]:
        """The columns `formula`, as text, and `nodes`."""
        texts: list[object] = [str(formula) for formula in self.decode(rows)]
        return {"formula": texts, "nodes": np.count_nonzero(rows, axis=1)}

    def fingerprint(self) -> str:
        """The size cap, and a digest of the names and types. It cannot see what functions do."""
        parts = repr((list(self._opcodes), self._grammar.symbols))
        return f"Trees of {self._grammar.max_size} ({sha256(parts.encode()).hexdigest()[:16]})"

    def __repr__(self) -> str:
        primitives = " ".join(node.name for node in self._nodes if node.function)
        variables = ", ".join(node.name for node in self._variables)
        return f"<Trees in {variables} of {primitives}, at most {self._grammar.max_size} nodes>"

    def _row(self, words: list[tuple[str, int]]) -> Rows:
        row = np.zeros(self._grammar.max_size, np.int32)
        if len(words) > len(row):
            raise ValueError(f"the formula has {len(words)} nodes, and max_size is {len(row)}")
        wanted = [self._gives]
        for place, (name, arity) in enumerate(words):
            if (name, arity) not in self._opcodes:
                part = f"primitive {name} of arity {arity}" if arity else f"leaf {name}"
                raise ValueError(f"the space has no {part}")
            row[place] = opcode = self._opcodes[name, arity]
            node, expected = self._nodes[opcode - 1], wanted.pop()
            if node.gives is not expected:
                gives, needed = node.gives.__name__, expected.__name__
                raise ValueError(f"{name} gives {gives}, where the formula needs {needed}")
            wanted += reversed(node.takes)
        return row


def _variables(given: Iterable[str] | Mapping[str, object]) -> tuple[Node, ...]:
    if isinstance(given, str | set):
        raise TypeError(f'variables must be names in order, such as ["x", "y"], got {given!r:.80}')
    typed = given.items() if isinstance(given, Mapping) else ((name, float) for name in given)
    return tuple(variable(name, annotation) for name, annotation in typed)


def _constants(values: Iterable[object]) -> list[list[Node]]:
    """The constants of each type, in rising order."""
    given = list(islice(values, MAX_CONSTANTS + 1))
    if len(given) > MAX_CONSTANTS:
        raise ValueError(f"there can be at most {MAX_CONSTANTS:,} constants")
    nodes = sorted(set(map(constant, given)), key=lambda node: (node.gives is bool, node.value))
    return [list(group) for _, group in groupby(nodes, key=lambda node: node.gives)]


def _grammar(groups: list[list[Node]], gives: Type, max_size: int) -> Grammar:
    """The grammar in which each group of nodes is a symbol, if all of them are of use."""
    numbers = {gives: ROOT}
    symbols: list[Symbol] = []
    for node, *others in groups:
        opcode = symbols[-1].opcode + symbols[-1].count if symbols else 1
        *takes, given = (numbers.setdefault(t, len(numbers)) for t in (*node.takes, node.gives))
        symbols.append(Symbol(opcode, 1 + len(others), tuple(takes), given))
    least = least_sizes(symbols, len(numbers))
    needed = {ROOT}
    for _ in numbers:
        needed.update(*(symbol.takes for symbol in symbols if symbol.gives in needed))
    for (node, *_), symbol in zip(groups, symbols, strict=True):
        if symbol.gives not in needed:
            raise ValueError(
                f"{node.name} gives {node.gives.__name__}, "
                f"for which a formula that returns {gives.__name__} has no use"
            )
    for kind, size in zip(numbers, least, strict=True):
        if size == math.inf:
            raise ValueError(f"no variable, constant or primitive of those gives {kind.__name__}")
    if least[ROOT] > max_size:
        raise ValueError(f"max_size is {max_size}, but the smallest formula has {least[0]} nodes")
    return Grammar(symbols, [int(size) for size in least], max_size)
