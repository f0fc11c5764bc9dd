"""How the search went: its progress, its runs, and the optima at which they ended."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from evotell.driver.notebook import shown
from evotell.driver.result import Result, Run
from evotell.reports import canvas
from evotell.reports.blocks import Blocks, Cell, Gallery, Picture, Table, percent
from evotell.reports.drawing import spans
from evotell.reports.evaluations import Evaluations
from evotell.reports.improvements import Steps, improvements_of, records
from evotell.reports.sections.answer import point

_MOST_OPTIMA = 10
_LONG = 100  # evaluations, from which they get a log scale
_FEW = 3  # too few to be worth a plot


def progress(result: Result[object], seen: Evaluations) -> Blocks:
    """The best so far against evaluations."""
    table, total, what = seen.record.sample.table, result.evaluations, "best value"
    if not (steps := improvements_of(table, seen.record.maximize)) and result.violation:
        steps, what = records(table, seen.violations, maximize=False), "least violation"
    if total < 2 or not steps:
        return
    last, best = steps[-1]
    sentences = [f"The {what} came at evaluation {last:,} of {total:,}."]
    if earlier := [value for time, value in steps if time <= total // 2 < last]:
        gain = abs(earlier[-1] - best)
        sentences.append(f"The second half of the run improved it by {gain:.3g}.")
    if what == "best value" and result.standard_error is None and best != result.f:
        sentences = [f"No evaluation beat the known point. The best of them gave {shown(best)}."]
    yield " ".join(sentences)
    yield Gallery([curve(steps, total, what), *every_evaluation(seen)])


def curve(steps: Steps, total: int, name: str) -> Picture:
    """A line that steps down or up, and goes on to the last evaluation."""
    times, values = np.transpose([*steps, (total, steps[-1][1])])
    ax, fit = canvas.new_axes(), canvas.drawable(values)
    ax.step(times[fit], values[fit], where="post", color=canvas.BLUE)
    canvas.count_axis(ax, "evaluations", log=total > 10 * times[0] and total > _LONG)
    canvas.value_axis(ax, values)
    ax.set_ylabel(name)
    return canvas.picture(ax, f"The {name} so far")


def every_evaluation(seen: Evaluations) -> Iterator[Picture]:
    """The recorded values in order, if there are any to draw."""
    if canvas.drawable(seen.values).any():
        ax, times, feasible = canvas.new_axes(), seen.column("evaluation"), seen.violations == 0
        canvas.dots(ax, times, seen.values, {canvas.GREY: ~feasible, canvas.BLUE: feasible})
        canvas.count_axis(ax, "evaluation")
        canvas.value_axis(ax, seen.values, cropped=True)
        ax.set_ylabel(canvas.label(seen.name, 30))
        yield canvas.picture(ax, f"Each evaluation's {seen.name}")


def runs(result: Result[object], seen: Evaluations) -> Blocks:
    """What each strategy's runs cost and found."""
    started = result.runs
    while len(started := tuple(run for run in started if run.evaluations)) == 1:
        started = started[0].runs
    if not started:
        return
    lanes: dict[str, list[Run]] = defaultdict(list)
    for run in started:
        lanes[run.strategy].append(run)
    rows = [_lane(name, lane, maximize=seen.record.maximize) for name, lane in lanes.items()]
    if (others := result.evaluations - sum(run.evaluations for run in started)) > 0:
        rows.append(["Outside these runs", None, others, None])
    yield Table(["Strategy", "Best value", "Evaluations", "Runs"], rows)
    if (seen.violations > 0).any():
        yield "A run's best value may be that of a point that breaks a constraint."
    bars = [
        (canvas.label(run.strategy), run.f, run.started, run.ended)
        for run in started
        if run.f is not None and abs(run.f) < canvas.LARGEST
    ]
    if len(bars) > _FEW:
        ax = canvas.new_axes()
        spans(ax, bars, width=2)
        canvas.count_axis(ax, "evaluations")
        canvas.value_axis(ax, np.array([bar[1] for bar in bars]))
        ax.set_ylabel("best value")
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
        yield Gallery([canvas.picture(ax, "Each run, from its start to its end")])


def optima(result: Result[object], seen: Evaluations) -> Blocks:
    """Where independent runs ended."""
    if not (evidence := result.evidence) or evidence.runs < 2:
        return
    yield (
        f"{evidence.agreeing:,} of {evidence.runs:,} independent runs ended at the best "
        f"value. A better basin that draws over {percent(evidence.unseen)} of random starts would "
        "very likely have been found."
    )
    if len(evidence.optima) > 1:
        rows: list[list[Cell]] = [
            [optimum.f, optimum.runs, point(seen, place)]
            for place, optimum in enumerate(evidence.optima[:_MOST_OPTIMA], 1)
        ]
        yield Table(["Value", "Runs", "Point"], rows)
        if len(evidence.optima) > len(rows):
            yield f"These are the best {len(rows)} of {len(evidence.optima):,}."


def _lane(name: str, lane: list[Run], *, maximize: bool) -> list[Cell]:
    found = [run.f for run in lane if run.f is not None]
    ends = Counter(run.outcome for run in lane).most_common()
    return [
        name,
        (max if maximize else min)(found, default=None),
        sum(run.evaluations for run in lane),
        ", ".join(f"{count:,} {outcome}" for outcome, count in ends),
    ]
