"""Each parameter against the value, and its share in the value's variation."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from evotell.core.arrays import Floats
from evotell.reports import canvas
from evotell.reports.blocks import Bar, Blocks, Cell, Flag, Gallery, Picture, Table, listed, percent
from evotell.reports.evaluations import Evaluations
from evotell.reports.variables import Variable

_MOST_PLOTS = 15


def against_value(each: Sequence[Evaluations], best: Floats) -> Blocks:
    """A plot for each parameter and objective. `best` has a row for each point of the answer."""
    first, most = each[0], _MOST_PLOTS // len(each)
    if (valued := canvas.drawable(first.values)).sum() < 2 or not (count := len(first.variables)):
        return
    key = [f"Each dot is an evaluation, and orange marks the {'front' if each[1:] else 'answer'}."]
    key += ["Grey ones broke a constraint."] * bool((first.violations[valued] > 0).any())
    key += ["Red marks along the top show failures."] * bool(first.failed.any())
    gaps = any(np.isnan(variable.values).any() for variable in first.variables)
    key += ["A plot leaves out the points at which its parameter has no value."] * gaps
    key += [f"Of {count:,} parameters, these seem to matter most."] * (count > most)
    yield " ".join(key)
    for seen, found in zip(each, best.T, strict=False):
        variables = seen.variables
        if count > most:
            variables = sorted(variables, key=lambda v: -seen.shares.by_name[v.name])[:most]
        yield Gallery([_panel(seen, variable, found) for variable in variables], small=True)


def sensitivity(each: Sequence[Evaluations]) -> Blocks:
    """The shares in each objective, or why there are none."""
    first = each[0]
    if len(first.variables) + len(first.arrangements) < 2 or np.isfinite(first.values).sum() < 2:
        return
    yield (
        "Each parameter's share in the variation over the whole space, with its interactions. "
        "The shares come from a model of the evaluations, and depend on the ranges."
    )
    if unbounded := [variable.name for variable in first.variables if not variable.bounded]:
        yield f"For lack of bounds, the range of {listed(unbounded)} is as wide as the run went."
    for seen in each:
        (shares, doubt), what = seen.shares, seen.name if each[1:] else "the value"
        if doubt:
            yield Flag(f"The record is too thin to tell what matters to {what}: {doubt}.")
        if not np.isnan(list(shares.values())).any():
            rows: list[list[Cell]] = [
                [name, Bar(share, faint=bool(doubt)), percent(share)]
                for name, share in sorted(shares.items(), key=lambda entry: -entry[1])
            ]
            yield Table(["Parameter", f"Share in {what}", "A guess" * bool(doubt)], rows)


def _panel(seen: Evaluations, variable: Variable, best: Floats) -> Picture:
    ax = canvas.new_axes(small=True)
    values = np.where(np.isnan(variable.values), np.nan, seen.values)
    places, feasible = canvas.parameter_axis(ax, "x", variable), seen.violations == 0
    canvas.dots(ax, places, values, {canvas.GREY: ~feasible, canvas.BLUE: feasible})
    found = np.array([variable.number(value) for value in seen.record.found[variable.name]])
    marked = canvas.drawable(best) & ~np.isnan(found := found[: len(best)])
    canvas.answer(ax, found[marked], best[marked])
    canvas.value_axis(ax, np.append(values, best[marked]), cropped=True)
    _rug(ax, places[seen.failed])
    ax.set_ylabel(canvas.label(seen.name, 24))
    return canvas.picture(ax, variable.name)


def _rug(ax: Axes, places: Floats) -> None:
    if len(places):
        top, edge = np.full(len(places), 1.07), ax.get_xaxis_transform()
        [marks] = ax.plot(places, top, "|", color=canvas.RED, alpha=0.6, transform=edge)
        marks.set(clip_on=False, rasterized=True)
