"""What the plots of reports and of studies have in common."""

from collections.abc import Sequence

import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

from evotell.core.arrays import Floats
from evotell.core.extras import needs_extra

COLOURS = 10
"""How many are in matplotlib's cycle."""


def blank_figure(width: float, height: float) -> Figure:
    """A figure that pyplot does not know of."""
    with needs_extra("plot"):
        return Figure((width, height), layout="constrained")


def scale_values(ax: Axes, values: Floats, floor: float = 0.0) -> None:
    """Make the y axis logarithmic, unless some values are negative. Below `floor` it is linear."""
    values = values[np.isfinite(values)]
    if (values < 0).any() or not values.any():
        return
    if values.min() > floor:
        ax.set_yscale("log")
    else:  # an exact 0 gets a place below the smallest decade
        decade = 10 ** np.floor(np.log10(max(values[values > 0].min(), floor, 1e-100)))
        ax.set_yscale("symlog", linthresh=decade)
        ax.set_ylim(bottom=-decade / 4)


def spans(ax: Axes, runs: Sequence[tuple[str, float, int, int]], width: float) -> None:
    """A bar for each (label, height, start, end), in a colour for each label."""
    for index, label in enumerate(dict.fromkeys(run[0] for run in runs)):
        heights, starts, ends = np.array([run[1:] for run in runs if run[0] == label], float).T
        colour = f"C{index % COLOURS}"
        ax.hlines(heights, starts, ends, color=colour, linewidth=width, label=label)
        ax.plot(ends, heights, "|", color=colour, markersize=2.5 * width)
