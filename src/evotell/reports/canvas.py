"""A report's plots: their look, their axes, and how they get into the page."""

import io
import warnings
from base64 import b64encode
from collections.abc import Generator, Mapping
from contextlib import contextmanager
from typing import Literal

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, SymmetricalLogLocator

from evotell.core.arrays import Floats, Mask
from evotell.reports.blocks import Picture
from evotell.reports.drawing import blank_figure, scale_values
from evotell.reports.variables import Variable

BLUE, GREY, RED, ORANGE = "#2563a8", "#a9b1bb", "#c62f2f", "#f08c00"

_STYLE = {
    "svg.fonttype": "none",  # the browser sets the text, in any script
    "svg.hashsalt": "evotell",
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.formatter.limits": (-4, 6),
    "axes.formatter.useoffset": False,
    "xtick.color": "#57606a",
    "ytick.color": "#57606a",
    "legend.frameon": False,
}
LARGEST = 1e150  # beyond it, an axis's own arithmetic overflows
_WIDE = 20  # the ratio of values from which they get a log scale
_LEVEL = 1e-4
_ROUND = (1, 2, 5, 10)
_DECADES = 6  # below the typical poor value
_MOST_TICKS, _LABEL_LENGTH = 12, 14


@contextmanager
def styled() -> Generator[None]:
    """A context for drawing, in which the user's own settings of matplotlib do not count."""
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def new_axes(*, small: bool = False) -> Axes:
    """Axes on a figure whose text can still be read on a phone."""
    return blank_figure(*((3.3, 2.3) if small else (4.5, 2.8))).add_subplot()


def picture(ax: Axes, caption: str) -> Picture:
    """The finished plot. As an image, it cannot affect the page."""
    image = io.BytesIO()
    if figure := ax.get_figure(root=True):
        figure.savefig(image, format="svg", dpi=160, metadata={"Date": None, "Creator": None})
    return Picture(caption, f"data:image/svg+xml;base64,{b64encode(image.getvalue()).decode()}")


def label(text: str, length: int = 40) -> str:
    """A user's text, short enough for a plot and fit for XML."""
    text = "".join(character if character.isprintable() else " " for character in text)
    return text if len(text) <= length else f"{text[: length - 1]}…"


def drawable(values: Floats) -> Mask:
    """Which values an axis can hold."""
    return abs(values) < LARGEST


def dots(ax: Axes, x: Floats, y: Floats, groups: Mapping[str, Mask]) -> None:
    """Some points in each colour. Many become pixels, so that the file stays small."""
    size, alpha = (4.2, 0.75) if len(x) < 400 else (2.8, 0.45)
    for colour, which in groups.items():
        shown = which & drawable(y)
        marker, edge = ("x", 0.9) if colour == RED else ("o", 0)
        [line] = ax.plot(x[shown], y[shown], marker, color=colour, ms=size, mew=edge, alpha=alpha)
        line.set_rasterized(len(x) > 100)


def answer(ax: Axes, x: Floats, y: Floats) -> None:
    """Mark the best point, or the points of a front."""
    size = 7 if len(x) == 1 else 4
    ax.plot(x, y, "D", color=ORANGE, ms=size, mec="white", mew=size / 8, rasterized=len(x) > 20)


def value_axis(ax: Axes, values: Floats, *, cropped: bool = False) -> None:
    """Scale the y axis, once all is drawn. A cropped one spends no room on a few extreme values."""
    values = values[drawable(values)]
    if not len(values):
        return
    least, low, high, most = np.quantile(values, [0, 0.05, 0.95, 1])
    if least >= 0 and most > _WIDE * least and np.median(values) < most / 10:
        scale_values(ax, values, high * 0.1**_DECADES if cropped else 0)
        _plain_ticks(ax.yaxis)
    elif most - least < _LEVEL * abs(most):  # or rounding errors would look like differences
        ax.set_ylim(least - _LEVEL * abs(most), most + _LEVEL * abs(most))
    elif cropped and 0 < 10 * (usual := high - low) < most - least:
        _crop(
            ax, max(least, low - 2 * usual) - usual / 10, min(most, high + 2 * usual) + usual / 10
        )


def _crop(ax: Axes, bottom: float, top: float) -> None:
    """Points that are off the scale become arrowheads at its edge."""
    for line in list(ax.lines):
        x, y = np.transpose(line.get_xydata())
        for marker, edge, off in ("v", bottom, y < bottom), ("^", top, y > top):
            [heads] = ax.plot(x[off], np.full(off.sum(), edge), marker, color=line.get_color())
            heads.set(markersize=3.5, markeredgewidth=0, clip_on=False, in_layout=False)
    ax.set_ylim(bottom, top)


def count_axis(ax: Axes, name: str, *, log: bool = False) -> None:
    """Mark the x axis with whole numbers."""
    if log:
        ax.set_xscale("log")
        _plain_ticks(ax.xaxis)
    else:
        ax.xaxis.set_major_locator(MaxNLocator(4, integer=True, steps=_ROUND, min_n_ticks=3))
    ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.set_xlabel(name)


def parameter_axis(ax: Axes, which: Literal["x", "y"], variable: Variable) -> Floats:
    """Make an axis span a parameter's range. It gives the sample's positions along that axis."""
    axis, (low, high) = ax.xaxis if which == "x" else ax.yaxis, variable.ends
    scale, limit = (ax.set_xscale, ax.set_xlim) if which == "x" else (ax.set_yscale, ax.set_ylim)
    if count := len(variable.choices):
        names = [label(choice, max(_LABEL_LENGTH, 40 // count)) for choice in variable.choices]
        every = -(-count // _MOST_TICKS)
        crowded = which == "x" and count * max(map(len, names)) > 32
        slant = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
        axis.set_ticks(range(0, count, every), names[::every], minor=False, **slant)
        limit(-0.5, count - 0.5)
        return variable.values + np.random.default_rng(0).uniform(-0.25, 0.25, len(variable.values))
    if variable.smallest and high > 10 * variable.smallest:
        scale("log") if low else scale("symlog", linthresh=variable.smallest)
        margin = (high / variable.smallest) ** 0.04
        limit(low / margin if low else -variable.smallest / 2, high * margin)
        _plain_ticks(axis)
    else:
        whole = not np.nansum(variable.spread % 1)
        axis.set_major_locator(MaxNLocator(6, integer=whole, steps=_ROUND))
        limit(low - 0.04 * (high - low), high + 0.04 * (high - low))
    return variable.values


def _plain_ticks(axis: Axis) -> None:
    """A log scale's own labels are maths, which is switched off."""
    locator = axis.get_major_locator()
    if isinstance(locator, LogLocator | SymmetricalLogLocator):
        locator.set_params(numticks=5 if isinstance(axis, XAxis) else 7)
    axis.set_major_formatter("{x:g}")
    axis.set_minor_locator(NullLocator())
