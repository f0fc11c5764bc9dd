"""Each parameter against the value, and its share in the value's variation."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from evotell.core.arrays import Floats
from evotell.reports import canvas
from evotell.reports.blocks import Bar, Blocks, Cell, Flag, Gallery, Picture, Table, percent
from evotell.reports.evaluations import Evaluations
from evotell.reports.variables import Variable

_MOST_PLOTS = 15


def against_value(seen: Evaluations, best: Sequence[float]) -> Blocks:
    """A plot for each parameter. `best` holds the values of the first points that were found."""
    valued = canvas.drawable(seen.values)
    if valued.sum() < 2 or not (variables := seen.variables):
        return
    key = ["Each dot is an evaluation, and orange marks the answer."]
    key += ["Grey ones broke a constraint."] * bool((seen.violations[valued] > 0).any())
    key += ["Red marks along the top show failures."] * bool(seen.failed.any())
    if len(variables) > _MOST_PLOTS:
        key.append(f"Of {len(variables):,} parameters, these {_MOST_PLOTS} seem to matter most.")
        variables = sorted(variables, key=lambda v: -seen.shares.by_name[v.name])
    yield " ".join(key)
    yield Gallery([_panel(seen, v, best) for v in variables[:_MOST_PLOTS]], small=True)


def sensitivity(seen: Evaluations) -> Blocks:
    """The shares, or why there are none."""
    if len(seen.variables) < 2 or np.isfinite(seen.values).sum() < 2:
        return
    shares, doubt = seen.shares
    if doubt:
        yield Flag(f"The record is too thin to tell which parameters matter: {doubt}.")
    if np.isnan(list(shares.values())).any():
        return
    what = "the value" if seen.name == "value" else seen.name
    yield (
        f"Each parameter's share in the variation of {what} over the whole space, with its "
        "interactions. The shares come from a model of the evaluations, and depend on the ranges."
    )
    ranked = sorted(shares, key=lambda name: -shares[name])
    rows: list[list[Cell]] = [
        [name, Bar(shares[name], faint=bool(doubt)), percent(shares[name])] for name in ranked
    ]
    yield Table(["Parameter", "", "A guess" if doubt else "Share"], rows)


def _panel(seen: Evaluations, variable: Variable, best: Sequence[float]) -> Picture:
    ax, values = canvas.new_axes(small=True), seen.values
    places, feasible = canvas.parameter_axis(ax, "x", variable), seen.violations == 0
    canvas.dots(ax, places, values, {canvas.GREY: ~feasible, canvas.BLUE: feasible})
    found = np.array([variable.number(value) for value in seen.record.found[variable.name]])
    marked = canvas.drawable(np.array(best))
    canvas.answer(ax, found[: len(best)][marked], np.array(best)[marked])
    canvas.value_axis(ax, np.append(values, best), cropped=True)
    _rug(ax, places[seen.failed])
    ax.set_ylabel(canvas.label(seen.name, 24))
    return canvas.picture(ax, variable.name)


def _rug(ax: Axes, places: Floats) -> None:
    if len(places):
        top, edge = np.full(len(places), 1.07), ax.get_xaxis_transform()
        [marks] = ax.plot(places, top, "|", color=canvas.RED, alpha=0.6, transform=edge)
        marks.set(clip_on=False, rasterized=True)
