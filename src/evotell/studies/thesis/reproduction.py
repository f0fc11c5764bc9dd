"""Running the thesis's grid, and writing its figures and tables."""

from collections.abc import Sequence
from pathlib import Path

from evotell.reports.files import write_whole
from evotell.studies import plots
from evotell.studies.jobs import finished, run_jobs
from evotell.studies.thesis import findings
from evotell.studies.thesis.findings import Outcome
from evotell.studies.thesis.grid import MODELS, Grid
from evotell.studies.trials import StudyError, Trials

_NAMES = dict(zip(MODELS, ("GA", "steady-state model"), strict=True))
_DOTS_PER_INCH = 80


def reproduce(
    grid: Grid,
    folder: Path,
    *,
    runs: int,
    workers: int = 1,
    run: bool = True,
    pictures: bool = True,
    progress: bool = False,
) -> str:
    """Do the runs that the folder lacks, unless `run` is false, and write and return report.md."""
    jobs = grid.jobs(runs)
    trials = (
        run_jobs(jobs, folder, workers=workers, progress=progress)
        if run
        else finished(jobs, folder)
    )
    problems = trials.by_problem()
    outcomes = [
        Outcome.of(panel, problems.get(panel.problem, Trials(())))
        for panel in (*grid.figures.values(), *grid.comparisons)
    ]
    if not all(outcome.repeats for outcome in outcomes):
        raise StudyError(f"{folder} does not yet hold a run of every setting")
    figures = dict(zip(grid.figures, outcomes, strict=False))
    compared = {m: [o for o in outcomes[len(figures) :] if o.panel.model == m] for m in MODELS}
    parts = [
        "# The thesis on population sizes\n",
        f"{len(trials):,} of {len(jobs):,} runs, with {sum(t.evaluations for t in trials):,} "
        "evaluations. Values are distances from the optimum, and intervals are at 95%.\n",
    ]
    for number, outcome in figures.items():
        parts += [
            f"## Figure {number}: {_title(outcome)}\n",
            f"{outcome.repeats} runs a setting. The Kruskal-Wallis test gives "
            f"p = {outcome.differ():.2g}, where a small p means that the settings differ.\n",
            findings.figure_table(outcome).markdown(),
        ]
        if pictures:
            parts.append(_draw([outcome], folder / f"figure-{number}.png"))
    for model, group in compared.items():
        parts += [f"## Fixed sizes of the {_NAMES[model]}\n", findings.size_table(group).markdown()]
        parts += [
            f"## The race, IPOP and fixed sizes of the {_NAMES[model]}\n",
            findings.comparison_table(group).markdown(),
        ]
        if pictures:
            parts.append(_draw(group, folder / f"comparison-{model}.png"))
    report = "\n".join(parts)
    write_whole(folder / "report.md", report)
    return report


def _title(outcome: Outcome) -> str:
    panel = outcome.panel
    return f"{panel.topic}, {_NAMES[panel.model]} on {panel.problem}"


def _draw(outcomes: Sequence[Outcome], path: Path) -> str:
    """Save the mean curves of some panels, and return the Markdown that shows them."""
    if len(outcomes) == 1:
        figure = plots.new_figure()
        ax = plots.convergence(outcomes[0].runs, average="mean", ax=figure.add_subplot())
        ax.set_title(_title(outcomes[0]), fontsize="medium")
    else:
        rows = -(-len(outcomes) // 4)
        figure = plots.new_figure(13, 0.5 + 2.7 * rows)
        for place, outcome in enumerate(outcomes, 1):
            ax = figure.add_subplot(rows, 4, place)
            plots.convergence(outcome.runs, average="mean", spread=False, ax=ax)
            for line in ax.lines[-2:]:
                line.set(color="black", linestyle="-" if line.get_label() == "race" else "--")
            ax.set(xlabel="", ylabel="")
            ax.legend().remove()
        figure.legend(handles=list(ax.lines), loc="outside upper center", ncols=len(ax.lines))
        figure.supxlabel("evaluations")
        figure.supylabel("distance from the optimum (mean)")
    figure.savefig(path, dpi=_DOTS_PER_INCH)
    return f"![{path.stem}]({path.name})\n"
