"""The reproduction's tables and plots."""

import math
from pathlib import Path
from statistics import fmean, median, stdev

import numpy as np
lazy from scipy import stats

from evotell.studies import plots
from evotell.studies.cftp.paper import (
    FIGURE_3,
    PAPER,
    REFERENCE,
    REFERENCE_RUNS,
    SCHEDULES,
    Row,
)
from evotell.studies.cftp.plan import Cell, Results
from evotell.studies.intervals import Interval, mean, proportion
from evotell.studies.tables import Table
from evotell.studies.trials import Trials


def times(trials: Trials) -> list[int]:
    """T of each run."""
    return [t.coalescence.time for t in trials if t.coalescence and t.coalescence.time]


def coalesced_at_optima(trials: Trials) -> int:
    """How many runs ended with a population of optima alone."""
    return sum(set(t.coalescence.values) == {t.optimum} for t in trials if t.coalescence)


def found_an_optimum(trials: Trials) -> int:
    """How many runs evaluated an optimum at any time."""
    return sum(trial.f == trial.optimum for trial in trials)


def paper_table(results: Results, experiment: int) -> Table:
    """One of the tables 1 to 4, beside the paper's."""
    rows = []
    for row, trials in _by_row(results, experiment).items():
        time, paper = mean(times(trials)), PAPER[row]
        rows.append(
            [
                *(row.replicas, row.size, len(trials)),
                *(_whole(time), f"{paper.time:,.0f}", f"{paper.time / time.estimate:.2f}"),
                *(_share(coalesced_at_optima(trials), trials), f"{paper.success:.3f}"),
                f"{fmean(trial.evaluations for trial in trials):,.0f}",
            ]
        )
    header = ("r", "n", "runs", "T", "paper's T", "paper ÷ T", "p", "paper's p", "evaluations")
    return Table(header, rows)


def distribution(results: Results) -> Table:
    """Figure 3 as numbers, with a test of normality."""
    found = times(results[Cell(FIGURE_3, "paper")])
    normality = _p(stats.shapiro(found[:5000]).pvalue)
    return Table(
        ("runs", "mean", "paper's mean", "median", "skewness", "Shapiro-Wilk P"),
        [
            [
                *(len(found), _whole(mean(found)), f"{PAPER[FIGURE_3].time:,.0f}"),
                *(f"{median(found):,.0f}", f"{stats.skew(found):.2f}", normality),
            ]
        ],
    )


def trends(results: Results) -> Table:
    """Whether p rises with r, by Kendall's test over the runs of each experiment and size."""
    groups: dict[tuple[int, int], dict[int, Trials]] = {}
    for experiment in (3, 4):  # in the others, next to no run fails
        for row, trials in _by_row(results, experiment).items():
            groups.setdefault((experiment, row.size), {})[row.replicas] = trials
    rows = []
    for (experiment, size), group in groups.items():
        runs = [
            (r, coalesced_at_optima(Trials([t]))) for r, trials in group.items() for t in trials
        ]
        replicas, successes = np.transpose(runs)
        if len(group) > 1:
            shares = (f"{coalesced_at_optima(t) / len(t):.3f}" for t in group.values())
            test = stats.kendalltau(replicas, successes, alternative="greater")
            listed = ", ".join(map(str, group)), ", ".join(shares)
            rows.append([experiment, size, *listed, _p(test.pvalue)])
    return Table(("experiment", "n", "r", "p", "P of no rise"), rows)


def contest(results: Results) -> Table:
    """How often coupled and independent runs find an optimum, at equal mean evaluations."""
    rows = []
    for row in (cell.row for cell in results if cell.method == "independent"):
        coupled = results[Cell(row, "paper")]
        rivals = results[Cell(row, "independent")], results[Cell(row, "independent with memory")]
        found = found_an_optimum(coupled)
        cells = [*row, len(coupled), f"{rivals[0][0].evaluations:,}", _share(found, coupled)]
        for rival in rivals:
            theirs = found_an_optimum(rival)
            cells += [_share(theirs, rival), _p(fisher(found, len(coupled), theirs, len(rival)))]
        rows.append(cells)
    methods = ("coupled", "independent", "P", "independent with memory", "P")
    return Table(("experiment", "r", "n", "runs", "evaluations", *methods), rows)


def schedules(results: Results) -> Table:
    """Each schedule, beside a simulation that shares no code with evotell."""
    rows = []
    for row in filter(lambda row: Cell(row, "paper") in results, REFERENCE):
        theirs = REFERENCE_RUNS[row.experiment]
        for schedule, (time, success) in zip(SCHEDULES, REFERENCE[row], strict=True):
            trials = results[Cell(row, schedule)]
            found, successes = times(trials), coalesced_at_optima(trials)
            # If the two agree, their runs have the same spread.
            error = stdev(found) * math.sqrt(1 / len(found) + 1 / theirs)
            same_time = 2 * stats.norm.sf(abs(fmean(found) - time) / error) if error else math.nan
            same_success = fisher(successes, len(trials), round(success * theirs), theirs)
            rows.append(
                [
                    *(*row, schedule, len(trials)),
                    *(_whole(mean(found)), f"{time:,.0f}", _p(same_time)),
                    *(_share(successes, trials), f"{success:.3f}", _p(same_success)),
                ]
            )
    figures = ("T", "reference T", "P", "p", "reference p", "P")
    return Table(("experiment", "r", "n", "schedule", "runs", *figures), rows)


def fisher(successes: int, runs: int, other_successes: int, other_runs: int) -> float:
    """The two-sided P value of a difference between two shares."""
    table = [[successes, runs - successes], [other_successes, other_runs - other_successes]]
    return float(stats.fisher_exact(np.array(table)).pvalue)


def draw(results: Results, folder: Path) -> None:
    """Write figure 3, how replicas merge, and all four tables against the paper's."""
    figure = plots.new_figure()
    ax = plots.coalescence_times(results[Cell(FIGURE_3, "paper")], ax=figure.add_subplot())
    ax.set(title="Experiment 1, r = 30, n = 32", xlabel="T")
    figure.savefig(folder / "cftp-figure-3.png")

    figure = plots.new_figure()
    ax = plots.coalescence(results[Cell(Row(4, 20, 10), "paper")][:20], ax=figure.add_subplot())
    ax.set_title("Experiment 4, r = 20, n = 10")
    figure.savefig(folder / "cftp-replicas.png")

    figure = plots.new_figure(9, 4.2)
    left, right = figure.subplots(1, 2)
    for experiment in (1, 2, 3, 4):
        rows = _by_row(results, experiment)
        paper = np.transpose([PAPER[row] for row in rows])
        ours = (
            [mean(times(trials)) for trials in rows.values()],
            [proportion(coalesced_at_optima(trials), len(trials)) for trials in rows.values()],
        )
        for ax, theirs, intervals in zip((left, right), paper, ours, strict=True):
            centre, *ends = np.transpose(intervals)
            label = f"experiment {experiment}"
            ax.errorbar(theirs, centre, np.abs(ends - centre), fmt="o", ms=4, lw=1, label=label)
    left.plot([30, 30_000], [30, 30_000], ":", color="grey", label="equal")
    left.set(xscale="log", yscale="log", xlabel="the paper's T", ylabel="T")
    right.plot([0.55, 1], [0.55, 1], ":", color="grey")
    right.set(xlabel="the paper's p", ylabel="p")
    left.legend(fontsize="small")
    figure.savefig(folder / "cftp-tables.png")


def _by_row(results: Results, experiment: int) -> dict[Row, Trials]:
    return {
        row: trials
        for (row, method), trials in results.items()
        if (row.experiment, method) == (experiment, "paper")
    }


def _whole(interval: Interval) -> str:
    return f"{interval._replace(low=max(0, interval.low)):,.0f}"


def _share(successes: int, trials: Trials) -> str:
    return f"{proportion(successes, len(trials)):.3f}"


def _p(value: float) -> str:
    return "" if math.isnan(value) else "< 0.001" if value < 0.001 else f"{value:.3f}"
