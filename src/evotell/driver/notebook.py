"""How Jupyter shows a result."""

from collections.abc import Mapping
from html import escape
from itertools import islice

lazy from evotell.spaces.params.columns import is_empty

_MOST_ROWS = 20


def as_table(*groups: Mapping[str, object]) -> str:
    """HTML with a row for each name, or for the first few of a long group."""
    bodies = []
    for group in filter(None, groups):
        rows = [_row(name, value) for name, value in islice(group.items(), _MOST_ROWS)]
        if more := len(group) - len(rows):
            rows.append(_row("…", f"and {more:,} more"))
        bodies.append(f"<tbody>{''.join(rows)}</tbody>")
    # The classes keep MathJax from reading the text between two dollar signs.
    return f'<table class="tex2jax_ignore mathjax_ignore">{"".join(bodies)}</table>'


def in_use(point: Mapping[str, object]) -> dict[str, object]:
    """A point without its empty cells."""
    return {name: value for name, value in point.items() if not is_empty(value)}


def shown(value: object) -> str:
    """A value as people read it, with floats to six digits."""
    if isinstance(value, float):
        return f"{value + 0.0:.6g}"
    return f"{value:,}" if type(value) is int else str(value)


def _row(name: str, value: object) -> str:
    return f"<tr><th>{escape(name)}</th><td>{escape(shown(value))}</td></tr>"
