"""The failures, by message and by place."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from evotell.core.arrays import Mask
from evotell.reports import canvas
from evotell.reports.blocks import Blocks, Cell, Code, Gallery, Picture, Table, percent
from evotell.reports.evaluations import Evaluations
from evotell.reports.subject import Ending
from evotell.reports.variables import Variable

_CHANCE = 2.0  # Kolmogorov and Smirnov's bound, which luck passes once in a thousand times
_LEAST_GAP = 0.3


class _Rule(NamedTuple):
    """A condition on a parameter, and the shares of the failures and of the rest that meet it."""

    variable: Variable
    text: str
    failed: float
    others: float

    @property
    def gap(self) -> float:
        return self.failed - self.others


def failures(ending: Ending, seen: Evaluations) -> Blocks:
    """What the failures said, and where they lie."""
    if not ending.failures:
        return
    messages = sorted(ending.errors.items(), key=lambda entry: -entry[1])
    rows: list[list[Cell]] = [[count, Code(message)] for message, count in messages]
    if (silent := ending.failures - sum(ending.errors.values())) > 0:
        rows.append([silent, "No message: the value was NaN, or none was given"])
    yield Table(["Count", "Message"], rows)
    variables, failed = seen.variables, seen.failed
    if not variables or not failed.any():
        return
    if not failed.all():
        rules = [max(_rules(v, failed), key=lambda rule: rule.gap) for v in variables]
        rules.sort(key=lambda rule: -rule.gap)
        variables = [rule.variable for rule in rules]
        yield _verdict(rules[0], failed)
    # Across or upward, a parameter that is not always in use would hide some of the failures.
    if shown := [variable for variable in variables if not np.isnan(variable.values[failed]).any()]:
        yield Gallery([_map(seen, *shown[:2])])


def _rules(variable: Variable, failed: Mask) -> Iterator[_Rule]:
    """Each choice, or the thresholds that best set the failures apart."""
    values, name = variable.values, variable.name
    meeting = {f"{name} = {choice}": values == at for at, choice in enumerate(variable.choices)}
    if not meeting and (count := np.count_nonzero(~np.isnan(values))):
        order = values.argsort()[:count]
        lead = failed[order].cumsum() / failed.sum() - (~failed[order]).cumsum() / (~failed).sum()
        lead[:-1][values[order][1:] == values[order][:-1]] = 0  # equal values cannot be parted
        low, high = (_between(*values[order[at : at + 2]]) for at in (lead.argmax(), lead.argmin()))
        meeting = {f"{name} ≤ {low:.15g}": values <= low, f"{name} > {high:.15g}": values > high}
    if variable.optional or not meeting:
        meeting[f"no value for {name}"] = np.isnan(values)
    for text, met in meeting.items():
        yield _Rule(variable, text, met[failed].mean(), met[~failed].mean())


def _between(low: float, high: float = np.inf) -> float:
    """The roundest number that parts two values."""
    rounded = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(1, 16))
    return next((number for number in rounded if low <= number < high), low)


def _verdict(rule: _Rule, failed: Mask) -> str:
    luck = _CHANCE * np.sqrt(1 / failed.sum() + 1 / (~failed).sum())
    if rule.gap < max(luck, _LEAST_GAP):
        return "No single parameter clearly sets the failures apart."
    return (
        f"Of the recorded failures, {percent(rule.failed)} have {rule.text}, "
        f"against {percent(rule.others)} of the other evaluations."
    )


def _map(seen: Evaluations, across: Variable, upward: Variable | None = None) -> Picture:
    ax = canvas.new_axes()
    x = canvas.parameter_axis(ax, "x", across)
    y = canvas.parameter_axis(ax, "y", upward) if upward else seen.column("evaluation")
    canvas.dots(ax, x, y, {canvas.GREY: ~seen.failed, canvas.RED: seen.failed})
    ax.set_xlabel(canvas.label(across.name))
    ax.set_ylabel(canvas.label(upward.name, 30) if upward else "evaluation")
    return canvas.picture(ax, "The failures, as red crosses")
