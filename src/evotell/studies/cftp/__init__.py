"""The experiments of the paper on stopping by sampled coupling from the past."""

from os import PathLike
from pathlib import Path

from evotell.driver.inputs.checks import as_int
from evotell.reports.files import write_whole
from evotell.studies import plots
from evotell.studies.cftp import findings
from evotell.studies.cftp.plan import MAX_RUNS, Plan

__all__ = ["reproduce"]


def reproduce(
    folder: str | PathLike[str],
    *,
    runs: int | None = None,
    quick: bool = False,
    workers: int = 1,
    progress: bool = False,
    pictures: bool = True,
) -> str:
    """Run the experiments, write the plots and report.md, and return the report.

    Args:
        folder: Where each run is kept as it ends. Runs that it holds are not done again.
        runs: For each row: by default 50, or 4 if `quick`. Experiment 1 gets five times as many,
            up to the paper's 1,000.
        quick: Whether to do only the first row of each table, and the row of figure 3.
        workers: How many processes.
        progress: Whether to show a progress bar.
        pictures: Whether to draw the plots, which takes the extra `plot`.
    """
    runs = (4 if quick else 50) if runs is None else as_int("runs", runs, 2)
    if runs > MAX_RUNS:
        raise ValueError(f"runs must be at most {MAX_RUNS:,}, got {runs:,}")
    if pictures:
        plots.new_figure()  # a missing extra shows now, not after the runs
    home = Path(folder)
    results = Plan(runs, quick).run(home, workers, progress)
    tables = {f"Table {number}": findings.paper_table(results, number) for number in (1, 2, 3, 4)}
    tables |= {
        "Figure 3: the distribution of T": findings.distribution(results),
        "Does p rise with r?": findings.trends(results),
        "Coupled against independent runs": findings.contest(results),
        "The three schedules, beside a reference simulation": findings.schedules(results),
    }
    report = "\n".join(
        f"## {title}\n\n{table.markdown()}" for title, table in tables.items() if table.rows
    )
    write_whole(home / "report.md", report)
    if pictures:
        findings.draw(results, home)
    return report
