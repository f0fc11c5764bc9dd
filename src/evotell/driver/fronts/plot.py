"""The picture of a front."""

from collections.abc import Mapping

import numpy as np

from evotell.core.arrays import Floats
from evotell.core.dominance import Scale
from evotell.core.extras import needs_extra

with needs_extra("plot"):
    from matplotlib.axes import Axes
    from matplotlib.collections import LineCollection


def new_axes() -> Axes:
    """Those of a new figure, which notebooks and `pyplot.show` display."""
    from matplotlib import pyplot  # noqa: PLC0415

    return pyplot.figure(layout="constrained").add_subplot()


def draw_front(axes: Axes, values: Floats, directions: Mapping[str, str], knee: int) -> None:
    """Draw two objectives against each other, or more as a line across them for each point."""
    labels = [f"{name} ({direction})" for name, direction in directions.items()]
    if len(labels) == 2:
        axes.plot(*values.T, ".", color="C0")
        axes.plot(*values[knee], "o", color="C1", label="knee")
        axes.set(xlabel=labels[0], ylabel=labels[1])
    else:
        scale, places = Scale.of(values), np.arange(len(labels))
        heights = scale(values).clip(-0.1, 1.1)
        lines = [np.column_stack([places, row]) for row in heights]
        faint = min(1, 3 / len(values) ** 0.5)
        axes.add_collection(LineCollection(lines, color="C0", alpha=faint, linewidth=0.8))
        axes.plot(places, heights[knee], "o-", color="C1", label="knee")
        for place, low, span in zip(places.tolist(), scale.low, scale.span, strict=True):
            axes.text(place, -0.03, f"{2 * low:.4g}", ha="center", va="top")
            axes.text(place, 1.03, f"{2 * (low + span):.4g}", ha="center", va="bottom")
        axes.set(xticks=places, xticklabels=labels, yticks=[], ylim=(-0.12, 1.12))
        axes.grid(axis="x")
    axes.legend()
