"""Reading what a program printed: its value, or else why it failed."""

import json
import math
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from difflib import get_close_matches
lazy import ast

from evotell.driver.inputs.outcome import parse
from evotell.driver.inputs.returns import Constrained, Equal, Residuals, Violation, WithOutputs

type ByName = Mapping[str, float]

_KEYS = frozenset({"value", "violation", "residuals", "outputs"})
_NUMBER = re.compile(
    r"(?P<digits>[-+]?(?:\d+\.?\d*|\.\d+))(?:[edq](?P<exponent>[-+]?\d+))?"
    r"|(?P<fortran>[-+]?\d?\.\d+)(?P<long>[-+]\d{3})"  # past 99, the exponent takes the E's place
    r"|(?P<word>[-+]?(?:inf|infinity|nan))"
    r"|(?P<missing>na|-?nan\(ind\)|\*+)",  # in R, on Windows, and where a Fortran field overflows
    re.IGNORECASE,
)
_WRAPPED = re.compile(
    r"\[1\] +(.*)"  # R
    r"|\[(.*)\]"
    r'|"(.*)"'
    r"|(?:np\.float\d+|array|tensor)\(([^,]*)(?:, \w+=.*)?\)",
    re.IGNORECASE,
)
_LABELLED = re.compile(r"(?P<label>[^\W\d][\w ()./^-]{0,60}?)\s*[=:]\s*(?P<rest>[^=:]+)")
_VALUE_LABEL = re.compile(
    r"(?:^|[ _])(?:cost|f|f\(x\)|fitness|loss|misfit|objective|result|r?mse|score|value)$"
)
_OTHER_LABEL = re.compile(
    r"time|elapsed|took|duration|seconds|step|iter|epoch|seed|code|status|line|warning|violation"
)
_DIVERGED = re.compile(r"diverge|(?:not?|n't|failed to) converge", re.IGNORECASE)
_ERROR = re.compile(r"\S*(?:Error|Exception)\b|ERROR|Fortran runtime error")


class CommandError(Exception):
    """The program gave no value."""


class OutputError(CommandError, TypeError):
    """The program ran, but its answer cannot be read. Like any TypeError, that is a mistake."""


def answer(lines: Sequence[str], worst: float | ByName = math.inf) -> float | WithOutputs:
    """What the program gave. An infeasible point that it did not evaluate has the worst value.

    Where `worst` has several objectives, the program gives them by name or in their order.

    Raises:
        CommandError: If the last line does not give them, naming the cause.
    """
    if not lines:
        raise OutputError("its last line should be a number, but it printed nothing")
    line = lines[-1]
    try:
        if line.startswith("{"):
            return _record(line, worst)
        return WithOutputs(_numbers(line, worst)) if isinstance(worst, Mapping) else _value(lines)
    except ValueError as cause:
        if _DIVERGED.search(line):
            raise CommandError(f"{line:.200}") from None
        wanted = f"{len(worst)} numbers" if isinstance(worst, Mapping) else "a number"
        raise OutputError(
            f'its last line should be {wanted}, or JSON with "value" and "violation", '
            f"got {line!r:.200}: {cause}"
        ) from None


def complaint(lines: Sequence[str]) -> Sequence[str]:
    """The line that best says why a program failed, if there is any. R and Node print on."""
    return ([line for line in lines if _ERROR.match(line)] or lines)[-1:]


def _value(lines: Sequence[str]) -> float:
    label, text = _split(lines[-1])
    if (number := _number(text)) is None:
        if re.fullmatch(r"[-+]?[\d.]+,\d+(?:[eE][-+]?\d+)?", text):
            raise ValueError("a comma is ambiguous, so print a decimal point and no separators")
        several = len(re.findall(r"(?<![\w.])\.?\d[\w.+-]*", text)) > 1
        raise ValueError(f"it has {'several numbers' if several else 'no number on its own'}")
    if label and not _VALUE_LABEL.search(label):
        rivals = [name for name, rest in map(_split, lines[-2:-1]) if _number(rest) is not None]
        if _OTHER_LABEL.search(label) or rivals not in ([], [label]):
            raise ValueError(f"`{label}` may not be the value, so print that last and alone")
    return number


def _numbers(line: str, names: Collection[str]) -> ByName:
    """Several objectives, with spaces or commas between them, and perhaps each after its name."""
    text = re.sub(r"\s*([=:])\s*", r"\1", _unwrapped(re.sub(r"^\((.*)\)$", r"\1", line)))
    words = [_split(word) for word in re.split(r"\s*[,;]\s*|\s+", text)]
    if any(label for label, _ in words):
        spelt = {name.lower(): name for name in names}
        return _objectives({spelt.get(label, label): rest for label, rest in words}, names)
    return _objectives([rest for _, rest in words], names)


def _objectives(given: object, names: Collection[str]) -> ByName:
    if isinstance(given, dict):
        if given.keys() != set(names):
            raise ValueError(f"the objectives are called {', '.join(names):.200}")
        return {name: _field(given[name], name) for name in names}
    values = list(given) if isinstance(given, list | tuple) else [given]
    if len(values) == 1 and math.isnan(_field(values[0], "value")):
        values *= len(names)
    if len(values) != len(names):
        raise ValueError(f"it has {len(values):,} of them")
    return {name: _field(value, name) for name, value in zip(names, values, strict=True)}


def _split(line: str) -> tuple[str, str]:
    """A line's label, which may be empty, and the rest."""
    labelled = _LABELLED.fullmatch(line := _unwrapped(line))
    return (labelled["label"].lower(), _unwrapped(labelled["rest"])) if labelled else ("", line)


def _unwrapped(text: str) -> str:
    while wrapped := _WRAPPED.fullmatch(text := text.strip()):
        text = wrapped[wrapped.lastindex or 0]
    return text


def _number(text: str) -> float | None:
    if (match := _NUMBER.fullmatch(text.replace("−", "-"))) is None:
        return None
    if digits := match["digits"] or match["fortran"]:
        return float(f"{digits}e{match['exponent'] or match['long'] or 0}")
    return float(match["word"]) if match["word"] else math.nan


def _record(line: str, worst: float | ByName) -> WithOutputs:
    fields = _mapping(line)
    if isinstance(worst, Mapping) and "value" not in fields and fields.keys() & worst.keys():
        fields["value"] = {name: fields.pop(name) for name in worst if name in fields}
    for key in fields.keys() - _KEYS:
        meant = get_close_matches(str(key).lower(), _KEYS - {"value", *fields}, 1, 0.8)
        if meant and meant != ["outputs"]:
            raise ValueError(f'"{key}" would be ignored, so write "{meant[0]}"')
    violation = _violation(fields.get("violation", 0))
    value: float | Residuals | ByName
    if "residuals" in fields and not isinstance(worst, Mapping):
        listed = fields["residuals"]
        value = Residuals(
            [_field(r, "residuals") for r in (listed if isinstance(listed, list) else [listed])]
        )
    elif fields.get("value") is None and parse(0.0, violation)[1] > 0:
        value = worst
    elif "value" in fields and isinstance(worst, Mapping):
        value = _objectives(fields["value"], worst)
    elif "value" in fields:
        value = _field(fields["value"], "value")
    else:
        raise ValueError('it has no "value"')
    if not isinstance(outputs := fields.get("outputs", {}), dict):
        raise ValueError('its "outputs" are not numbers by name')
    named = {str(name): _field(output, "outputs") for name, output in outputs.items()}
    return WithOutputs(Constrained(value, violation), **named)


def _violation(given: object) -> Violation:
    match given:
        case list():
            return list(map(_constraint, given))
        case dict() if "equal" not in given:
            return {str(name): _constraint(one) for name, one in given.items()}
    return _constraint(given)


def _constraint(given: object) -> float | Equal[float]:
    match given:
        case {"equal": value, **rest} if rest.keys() <= {"tolerance"}:
            return Equal(_field(value, "equal"), *(_field(t, "tolerance") for t in rest.values()))
    return _field(given, "violation")


def _mapping(line: str) -> dict[object, object]:
    """A JSON object, or a dict as Python prints it."""
    for read in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if isinstance(fields := read(line), dict):
                return fields
    raise ValueError("it is not valid JSON")


def _field(given: object, key: str) -> float:
    match given:
        case float():
            return given
        case None | [None] if key != "violation":  # how JavaScript and R write NaN
            return math.nan
        case [member] | member if (number := _number(str(member))) is not None:
            return number
    raise ValueError(f'its "{key}" is not a number')
