"""Plots of a study or of a single run. They need the extra `plot`.

Each draws on `ax`, or else on a new pyplot figure, and returns the axes.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

from evotell.core.arrays import Floats, Vector
from evotell.driver.result import Result
from evotell.problems import TSP
from evotell.problems.metrics import degrees
from evotell.reports.drawing import COLOURS, blank_figure, scale_values, spans
from evotell.reports.improvements import improvements_of
from evotell.studies.summaries import curve
from evotell.studies.trials import Trial, Trials
lazy from evotell.driver.fronts.plot import new_axes

type AnyRun = Result[object] | Trial

_LINES = ("-", "--", ":", "-.")


def convergence(
    runs: AnyRun | Iterable[Trial] | Mapping[str, Iterable[Trial]],
    *,
    average: Literal["median", "mean"] = "median",
    spread: bool = True,
    optimum: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The best value so far against evaluations, with a line for each strategy on one problem.

    The values' axis is logarithmic unless some are negative.

    Args:
        runs: A result, or a study's runs, or those grouped under labels.
        average: What the lines show.
        spread: Whether to shade the range between the quartiles.
        optimum: The distance from it is shown. By default it is the problem's, if that is known.
        ax: Where to draw.
    """
    if average not in ("median", "mean"):
        raise ValueError(f'average must be "median" or "mean", got {average!r}')
    if isinstance(runs, Result):
        title, lines = "", [_single(runs)]
    else:
        groups = _groups(runs)
        first = next(iter(groups.values()))[0]
        title, optimum = first.problem, first.optimum if optimum is None else optimum
        lines = [_averaged(label, group, average) for label, group in groups.items()]
    ax = ax or new_axes()
    shown: list[Floats] = []
    for index, (label, times, values) in enumerate(lines):
        centre, *band = values if optimum is None else np.abs(values - optimum)
        colour, style = f"C{index % COLOURS}", _LINES[index // COLOURS % len(_LINES)]
        ax.step(times, centre, where="post", label=label, color=colour, linestyle=style)
        if spread and band:
            ax.fill_between(times, band[0], band[1], step="post", color=colour, alpha=0.15, lw=0)
            shown += band
        shown.append(centre)
    scale_values(ax, np.concatenate(shown))
    what = "best value" if not optimum else "distance from the optimum"
    last = max(times[-1] for _, times, _ in lines)
    ax.set(xlim=(1, 1.2 * last), xscale="log", xlabel="evaluations", title=title)
    ax.set_ylabel(what if isinstance(runs, Result | Trial) else f"{what} ({average})")
    if title:
        ax.legend(fontsize="small")
    return ax


def population_sizes(run: AnyRun, *, ax: Axes | None = None) -> Axes:
    """A bar for each population that a controller ran, from its start to its end."""
    if not run.runs:
        raise ValueError("the run lists no populations: that takes a controller, such as IPOP")
    ax = ax or new_axes()
    spans(ax, [(p.outcome, p.size, p.started, p.ended) for p in run.runs], width=4)
    ax.set_yscale("log", base=2)
    ax.yaxis.set_major_formatter("{x:,.0f}")
    ax.set(xlabel="evaluations", ylabel="population size")
    ax.legend(title="how it ended", fontsize="small", loc="upper left")
    return ax


def coalescence(runs: AnyRun | Iterable[AnyRun], *, ax: Axes | None = None) -> Axes:
    """How many replicas of `Coupled` were distinct at each step, with a line for each run."""
    records = _coalescences(runs)
    ax = ax or new_axes()
    for _, distinct in records:
        steps, counts = np.reshape(distinct, (-1, 2)).T
        ax.step(steps, counts, where="post", color="C0", alpha=max(0.1, len(records) ** -0.5))
    ax.set_xscale("symlog", linthresh=1, linscale=0.3)
    ax.locator_params(axis="y", integer=True)
    ax.set(xlabel="steps", ylabel="distinct replicas", xlim=(0, None), ylim=(0, None))
    return ax


def coalescence_times(runs: AnyRun | Iterable[AnyRun], *, ax: Axes | None = None) -> Axes:
    """The distribution of the coalescence time, rounded up to a power of 2."""
    times = [time for time, _ in _coalescences(runs)]
    powers = Counter(max(0, time - 1).bit_length() for time in times if time is not None)
    span = range(min(powers, default=0), max(powers, default=-1) + 1)
    counts = {f"{2**power:,}": powers[power] for power in span}
    if None in times:
        counts["never"] = times.count(None)
    ax = ax or new_axes()
    ax.bar(list(counts), [count / len(times) for count in counts.values()])
    ax.set(xlabel="coalescence time, up to", ylabel="share of runs")
    return ax


def tour(problem: TSP, order: Vector[np.int64] | Sequence[int], *, ax: Axes | None = None) -> Axes:
    """A round trip through the cities, such as `result.x`."""
    if problem.coordinates is None or problem.coordinates.shape[1] < 2:
        raise ValueError(f"{problem.name} has no coordinates on a plane to draw")
    length, cities = problem(order), np.asarray(order, np.int64)
    points: Floats = problem.coordinates[np.append(cities, cities[0]), :2]
    ax = ax or new_axes()
    if problem.metric == "GEO":
        points = degrees(points[:, ::-1])
        ax.set(xlabel="longitude", ylabel="latitude")
    ax.plot(*points.T, "o-", markersize=3 if len(cities) < 300 else 1, linewidth=1)
    ax.set(aspect="equal", title=f"{problem.name}: length {length:,.10g}".replace("$", r"\$"))
    return ax


def new_figure(width: float = 6.4, height: float = 4.2) -> Figure:
    """A figure to save, which pyplot does not know of: it opens no window, and needs no closing."""
    return blank_figure(width, height)


def _groups(runs: Trial | Iterable[Trial] | Mapping[str, Iterable[Trial]]) -> dict[str, Trials]:
    if isinstance(runs, Mapping):
        groups = {label: Trials(group) for label, group in runs.items()}
    else:
        groups = Trials([runs] if isinstance(runs, Trial) else runs).by_strategy()
    if len({trial.problem for group in groups.values() for trial in group}) != 1:
        raise ValueError("a plot takes the runs on one problem: choose them with `where`")
    return groups


def _averaged(label: str, trials: Trials, average: str) -> tuple[str, Vector[np.int64], Floats]:
    found = curve(trials)
    centre = found.mean if average == "mean" else found.median
    return label, found.evaluations, np.array([centre, found.lower_quartile, found.upper_quartile])


def _single(result: Result[object]) -> tuple[str, Vector[np.int64], Floats]:
    if not (steps := improvements_of(result.history, result._record.maximize)):
        raise ValueError("the run has no feasible, finite value to draw")
    times, values = zip(*steps, (result.evaluations, steps[-1][1]), strict=True)
    return "", np.fromiter(times, np.int64), np.array([values])


def _coalescences(
    runs: AnyRun | Iterable[AnyRun],
) -> list[tuple[int | None, tuple[tuple[int, int], ...]]]:
    each = [runs] if isinstance(runs, Result | Trial) else list(runs)
    records = [(c.time, c.distinct) for run in each if (c := run.coalescence)]
    if not records or len(records) < len(each):
        raise ValueError("every run must be one of Coupled, which alone has replicas")
    return records
